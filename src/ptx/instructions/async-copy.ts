import { forEachLane } from '../../warp/lanes.js';
import { type AccessShape, laneAddress } from '../machine/meter.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import { addressOf, type Operation } from '../program/operation.js';
import { both, decodeAddress, type Handler } from './addressing.js';
import { type Context, inSequence } from './compute.js';
import { bufferOf, measuredAccess } from './measuring.js';
import { overwriting } from './memory.js';

/** `cp.async`, which reads nothing for a lane whose source size is 0. */
export function decodeAsyncCopy(operation: Operation, context: Context): Step | undefined {
  const { modifiers, operands } = operation;
  const size = operands[2];
  if (size?.kind !== 'integer' || ![4n, 8n, 16n].includes(size.value)) unsupported();
  const width = Number(size.value);
  const limit = operands.length - Number(modifiers.includes('L2::cache_hint')) > 3 ? operands[3] : undefined;
  const isIgnoreFlag = limit?.kind === 'register' && limit.register.bits === 1;
  const slot = limit && context.slots.source(limit, isIgnoreFlag ? 'pred' : 'u32');
  const bytesIn = (warp: Warp, lane: number): number =>
    !slot ? width : isIgnoreFlag ? ((warp.values[slot.at] >>> lane) & 1 ? 0 : width) : warp.word(slot, lane);

  const staged = context.slice.memories.has('shared') ? staging(width, bytesIn) : undefined;
  const source = decodeAddress(addressOf(operation, 1), 'global', context);
  const target = decodeAddress(addressOf(operation), 'shared', context);
  const load: AccessShape = { op: 'load', width, inPtx: true, inSass: true };
  const store: AccessShape = { op: 'store', width, inPtx: false, inSass: true };
  const read = measuredAccess(source, operation, load, context, staged?.read);
  const write = measuredAccess(
    target,
    operation,
    store,
    context,
    staged && both(overwriting(width), staged.write),
  );
  if (!slot) return inSequence([read, write]);

  const { at, index } = slot;
  return (warp, lanes) => {
    const { values, unknown, mayExecute, isWarpUniform } = warp;
    const wanted = isIgnoreFlag ? ~values[at] : lanesNotZero(warp, slot);
    const reading = (wanted | unknown[index]) & lanes;
    if (unknown[index] & lanes) warp.guardBy(reading, slot);
    if (reading !== 0) read(warp, reading);
    warp.mayExecute = mayExecute;
    warp.isWarpUniform = isWarpUniform;
    write(warp, lanes);
  };
}

function lanesNotZero(warp: Warp, slot: Slot): number {
  const { values } = warp;
  if (warp.offsets[slot.index] === warp.uniform) return values[slot.at] === 0 ? 0 : -1;
  warp.expand(slot);
  let lanes = 0;
  for (let lane = 0; lane < LANES; lane++) if (values[slot.at + lane] !== 0) lanes |= 1 << lane;
  return lanes;
}

/** Carries known values across, as for the indices that Triton prefetches. What a lane does not read is 0. */
function staging(
  width: number,
  bytesIn: (warp: Warp, lane: number) => number,
): { read: Handler; write: Handler } {
  const sources = new Float64Array(LANES);
  let known = 0;
  return {
    read: ({ block, launch, mayExecute }, request) => {
      known = block.global.mayKnow(bufferOf(request, launch.memory))
        ? request.mask & ~request.unknownLanes & ~mayExecute
        : 0;
      forEachLane(known, (lane) => (sources[lane] = laneAddress(request, lane)));
    },
    write: (warp, request) => {
      const { shared, global } = warp.block;
      forEachLane(request.unknownLanes === 0 ? known : 0, (lane) => {
        for (let at = 0; at < width; at += 4) {
          const left = bytesIn(warp, lane) - at;
          const word = left > 0 ? global.read(sources[lane] + at, 0, 4) : 0;
          shared.write(
            laneAddress(request, lane) + at,
            0,
            4,
            word,
            left <= 0 || (left >= 4 && global.wasKnown),
          );
        }
      });
      known = 0;
    },
  };
}
