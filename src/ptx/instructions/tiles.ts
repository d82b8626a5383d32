import { MATRIX_ROW_BYTES, MATRIX_ROWS } from '../../warp/banks.js';
import type { AccessShape } from '../machine/meter.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import { firstLane, lanesWhere, type Step } from '../machine/warp.js';
import { addressOf, type Operation } from '../program/operation.js';
import { isMatrixProduct, matrixShape } from '../program/work.js';
import { addressing, decodeAddress, type Handler, measuring } from './addressing.js';
import { type Context, forgetting, inSequence } from './compute.js';
import { addressIn, both, overwriting } from './memory.js';

/** One request of a `wmma` load or store: for each lane, a line of the matrix and a byte in that line. */
type Piece = (lane: number) => [line: number, byte: number];

const QUAD = 4;

/** `cp.async`, which reads nothing for a lane whose source size is 0. Bulk and tensor copies are not modelled. */
export function decodeAsyncCopy(operation: Operation, context: Context): Step | undefined {
  const { modifiers, operands } = operation;
  if (modifiers.some((modifier) => /^(?:commit|wait)_/.test(modifier))) return undefined;
  const size = operands[2];
  if (modifiers.includes('bulk') || size?.kind !== 'integer' || ![4n, 8n, 16n].includes(size.value))
    unsupported();
  const width = Number(size.value);
  const read = addressing(
    decodeAddress(addressOf(operation, 1), 'global', context),
    measuring(operation, { op: 'load', width, counted: true, assembled: true }, context),
  );
  const write = addressing(
    decodeAddress(addressOf(operation), 'shared', context),
    both(
      overwriting(width, context),
      measuring(operation, { op: 'store', width, counted: false, assembled: true }, context),
    ),
  );
  const limit = operands.length - Number(modifiers.includes('L2::cache_hint')) > 3 ? operands[3] : undefined;
  if (!limit) return inSequence([read, write]);

  const isIgnoreFlag = limit.kind === 'register' && limit.register.bits === 1;
  const { at, index } = context.slots.source(limit, isIgnoreFlag ? 'pred' : 'u32');
  return (warp, lanes) => {
    const { values, unknown, doubt } = warp;
    const wanted = isIgnoreFlag ? ~values[at] : lanesWhere(lanes, (lane) => values[at + lane] !== 0);
    const reading = (wanted | unknown[index]) & lanes;
    warp.doubt |= unknown[index] & lanes;
    if (reading !== 0) read(warp, reading);
    warp.doubt = doubt;
    write(warp, lanes);
  };
}

export function decodeMatrixAccess(operation: Operation, context: Context): Step | undefined {
  const { name, modifiers } = operation;
  const count = Number(modifiers.find((modifier) => /^x[124]$/.test(modifier))?.[1] ?? unsupported());
  const matrices = modifiers.includes('m16n16') ? 2 * count : count;
  if (matrices > 4) unsupported();
  const op = name === 'ldmatrix' ? name : 'stmatrix';
  const shape = { op, width: MATRIX_ROW_BYTES, matrices, counted: true, assembled: true } as AccessShape;
  const write = op === 'stmatrix' ? overwriting(MATRIX_ROW_BYTES, context) : undefined;
  // Without `.shared` the address is generic, but it must lie in shared memory, whose offset is its low word.
  const step = addressing(
    decodeAddress(addressOf(operation), 'shared', context),
    both(write, measuring(operation, shape, context)),
  );
  const rows = -1 >>> (LANES - matrices * MATRIX_ROWS);
  return inSequence([
    (warp, lanes) => (lanes & rows ? step(warp, lanes & rows) : undefined),
    forgetting(operation, context),
  ]);
}

/**
 * PTX hides how `wmma` spreads a matrix over the lanes. The machine code uses the fragments of `mma`: four
 * lanes to a line and eight lines to a request, or `ldmatrix` for 8- and 16-bit operands in shared memory.
 */
export function decodeWmma(operation: Operation, context: Context): Step | undefined {
  if (isMatrixProduct(operation)) return forgetting(operation, context);
  const { modifiers, bits, operands } = operation;
  const { m, n, k } = matrixShape(operation) ?? unsupported();
  const matrix = modifiers.find((modifier) => /^[abcd]$/.test(modifier)) ?? unsupported();
  const [rows, columns] = matrix === 'a' ? [m, k] : matrix === 'b' ? [k, n] : [m, n];
  const isColumnMajor = modifiers.includes('col');
  const [lines, lineBytes] = isColumnMajor ? [columns, (rows * bits) / 8] : [rows, (columns * bits) / 8];
  if (bits === 0 || lines * lineBytes > 4096) unsupported();
  const stride = context.slots.source(
    operands[2] ?? { kind: 'integer', value: BigInt((lineBytes * 8) / bits) },
    'u32',
  );

  const isOperand = matrix === 'a' || matrix === 'b';
  const op = modifiers[0] === 'load' ? 'load' : 'store';
  const transposed = !isOperand && isColumnMajor;
  const width = Math.min(
    isOperand ? Math.max(4, bits / 8) : transposed ? bits / 8 : bits / 4,
    lineBytes / QUAD,
  );
  const pieces = transposed
    ? transposedPieces(lines, lineBytes, width)
    : fragmentPieces(lines, lineBytes, width);
  const requesting = (shape: Omit<AccessShape, 'assembled'>, parts: Piece[]): Handler => {
    const write = op === 'store' ? overwriting(shape.width, context) : undefined;
    const handle = both(write, measuring(operation, { ...shape, assembled: true }, context));
    const layouts = parts.map((piece) => Array.from({ length: LANES }, (_, lane) => piece(lane)));
    return (warp, request, space) => {
      const lane = firstLane(request.mask);
      const [start, pitch] = [request.addresses[lane], (warp.values[stride.at + lane] * bits) / 8];
      if (warp.unknown[stride.index] & request.mask)
        [request.hidden, request.isRigid] = [request.mask, false];
      for (const layout of layouts) {
        for (let i = 0; i < LANES; i++) request.addresses[i] = start + layout[i][0] * pitch + layout[i][1];
        handle(warp, request, space);
      }
    };
  };

  const fromGlobal = requesting({ op, width, counted: true }, pieces);
  const tiles = (lines / MATRIX_ROWS) * (lineBytes / MATRIX_ROW_BYTES);
  const matrices = Math.min(tiles, 4) as AccessShape['matrices'];
  const fromShared =
    isOperand && bits <= 16 && Number.isInteger(lineBytes / MATRIX_ROW_BYTES)
      ? requesting(
          { op: 'ldmatrix', width: MATRIX_ROW_BYTES, matrices, counted: false },
          matrixPieces(lines, tiles),
        )
      : requesting({ op, width, counted: false }, pieces);
  const step = addressing(addressIn(operation, context), (warp, request, space) =>
    (space === 'shared' ? fromShared : fromGlobal)(warp, request, space),
  );
  return inSequence([step, forgetting(operation, context)]);
}

function fragmentPieces(lines: number, lineBytes: number, width: number): Piece[] {
  return tiling(lines / MATRIX_ROWS, lineBytes / (QUAD * width), (down, across) => (lane) => [
    down * MATRIX_ROWS + Math.floor(lane / QUAD),
    (across * QUAD + (lane % QUAD)) * width,
  ]);
}

/** An accumulator's lanes hold pairs of neighbouring columns, which lie on different lines here. */
function transposedPieces(lines: number, lineBytes: number, width: number): Piece[] {
  return tiling(lines / QUAD, lineBytes / (MATRIX_ROWS * width), (down, across) => (lane) => [
    (down >> 1) * MATRIX_ROWS + 2 * (lane % QUAD) + (down & 1),
    (across * MATRIX_ROWS + Math.floor(lane / QUAD)) * width,
  ]);
}

function matrixPieces(lines: number, tiles: number): Piece[] {
  return tiling(Math.ceil(tiles / 4), 1, (group) => (lane) => {
    const row = (group * LANES + lane) % (tiles * MATRIX_ROWS);
    return [row % lines, Math.floor(row / lines) * MATRIX_ROW_BYTES];
  });
}

function tiling(down: number, across: number, pieceAt: (down: number, across: number) => Piece): Piece[] {
  return Array.from({ length: down * across }, (_, i) => pieceAt(i % down, Math.floor(i / down)));
}
