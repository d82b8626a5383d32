import { MATRIX_ROW_BYTES, MATRIX_ROWS } from '../../warp/banks.js';
import { type AccessShape, laneAddress, type Request } from '../machine/meter.js';
import { SCRATCH, unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step } from '../machine/warp.js';
import { addressOf, itemsOf, type Operation } from '../program/operation.js';
import { decodeAddress, type Handler } from './addressing.js';
import { type Context, forgetting, inSequence, isWanted, keepLanes } from './compute.js';
import { measuredAccess } from './measuring.js';
import { overwriting } from './memory.js';

/** Where the lower or upper half of a lane's register lies, for one of the matrices. */
type Locate = (request: Request, matrix: number, lane: number, half: number) => number;

const upright: Locate = (request, matrix, lane, half) =>
  laneAddress(request, matrix * MATRIX_ROWS + (lane >> 2)) + 4 * (lane & 3) + 2 * half;
const transposed: Locate = (request, matrix, lane, half) =>
  laneAddress(request, matrix * MATRIX_ROWS + 2 * (lane & 3) + half) + 2 * (lane >> 2);

/** `ldmatrix` and `stmatrix`. Triton moves indices with them too, so 16-bit matrices keep their values. */
export function decodeMatrixAccess(operation: Operation, context: Context): Step | undefined {
  const { name, modifiers, type, operands } = operation;
  const count = Number(modifiers.find((modifier) => /^x[124]$/.test(modifier))?.[1] ?? unsupported());
  const matrices = modifiers.includes('m16n16') ? 2 * count : count;
  if (matrices > 4) unsupported();
  const isLoad = name === 'ldmatrix';
  const followsShared = context.slice.memories.has('shared');
  const keepsValues = type === 'b16' && followsShared && (!isLoad || isWanted(operation, context));
  const registers = (): Slot[] =>
    itemsOf(operands[isLoad ? 0 : 1])
      .slice(0, count)
      .map((item) => context.slots[isLoad ? 'result' : 'source'](item, 'b32'));
  const locate = modifiers.includes('trans') ? transposed : upright;
  const rows = (-1 >>> (LANES - matrices * MATRIX_ROWS)) | 0;

  let move = isLoad || !followsShared ? undefined : overwriting(MATRIX_ROW_BYTES);
  if (keepsValues) move = (isLoad ? loading : storing)(registers(), locate, rows);
  const shape = {
    op: name,
    width: MATRIX_ROW_BYTES,
    matrices,
    inPtx: true,
    inSass: true,
  } as AccessShape;
  // Without `.shared` the address is generic, but it must lie in shared memory, whose offset is its low word.
  const address = decodeAddress(addressOf(operation), 'shared', context);
  const step = measuredAccess(address, operation, shape, context, move);
  return inSequence([
    (warp, lanes) => (lanes & rows ? step(warp, lanes & rows) : undefined),
    keepsValues ? undefined : forgetting(operation, context),
  ]);
}

/** `movmatrix`. Each lane holds two neighbours of a row of the 8x8 matrix. */
export function decodeMatrixTranspose({ operands }: Operation, { slots }: Context): Step {
  const [result, source] = [slots.result(operands[0], 'b32'), slots.source(operands[1], 'b32')];
  return (warp, lanes) => {
    const { values } = warp;
    const missing = warp.unknown[source.index] | ~lanes;
    let unknownLanes = 0;
    warp.expand(source);
    for (let lane = 0; lane < LANES; lane++) {
      const from = 8 * (lane & 3) + (lane >> 3);
      const half = (at: number): number => (values[source.at + at] >> (lane & 4 ? 16 : 0)) & 0xffff;
      values[SCRATCH.at + lane] = half(from) | (half(from + 4) << 16);
      if ((missing >>> from) & 0b10001) unknownLanes |= 1 << lane;
    }
    keepLanes(warp, result, lanes);
    warp.wrote(result, lanes, unknownLanes & lanes);
  };
}

function loading(registers: Slot[], locate: Locate, rows: number): Handler {
  return (warp, request) => {
    const { shared } = warp.block;
    registers.forEach((slot, matrix) => {
      let unknownLanes = request.unknownLanes !== 0 || request.mask !== rows ? -1 : 0;
      for (let lane = 0; lane < LANES; lane++) {
        let word = 0;
        for (let half = 0; half < 2; half++) {
          word |= (shared.read(locate(request, matrix, lane, half), lane, 2) & 0xffff) << (16 * half);
          if (!shared.wasKnown) unknownLanes |= 1 << lane;
        }
        warp.values[slot.at + lane] = word;
      }
      warp.wrote(slot, -1, unknownLanes);
    });
  };
}

function storing(registers: Slot[], locate: Locate, rows: number): Handler {
  return (warp, request) => {
    const { shared } = warp.block;
    if (request.unknownLanes !== 0 || request.mask !== rows) return shared.forgetAll();
    registers.forEach((slot, matrix) => {
      const known = ~(warp.unknown[slot.index] | warp.mayExecute);
      if (known === 0 && !shared.holdsKnown) return;
      for (let lane = 0; lane < LANES; lane++) {
        for (let half = 0; half < 2; half++)
          shared.write(
            locate(request, matrix, lane, half),
            lane,
            2,
            warp.word(slot, lane) >> (16 * half),
            ((known >>> lane) & 1) === 1,
          );
      }
    });
  };
}
