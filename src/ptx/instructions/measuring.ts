import { bitCount, firstLane, forEachLane, lanesWhere } from '../../warp/lanes.js';
import type { Allocation, LaunchMemory } from '../machine/launch-memory.js';
import type { GlobalView } from '../machine/global-view.js';
import { BLOCK_WINDOW } from '../machine/block.js';
import { Halt } from '../machine/halt.js';
import { type AccessShape, type AccessSite, holdsAll, laneAddress, type Request } from '../machine/meter.js';
import type { AddressPattern, Patterns } from '../machine/patterns.js';
import { LANES } from '../machine/store.js';
import type { Step } from '../machine/warp.js';
import type { Operation } from '../program/operation.js';
import { type Address, addressing, both, emptyRequest, type Handler } from './addressing.js';
import type { Context } from './compute.js';

/** No allocation lies this low, so such an address is a number that was given in place of a pointer. */
export const LOWEST_ADDRESS = 2 ** 32;
const WORD_BYTES = 4;
const ADDRESSES = new Float64Array(LANES);
const AGAIN = emptyRequest();

/** Reports requests to the meter, with the array that they go to. Constant memory has no cost here. */
export function measuring(operation: Operation, shape: AccessShape, context: Context): Handler {
  return measuringAt(newSite(operation, shape, context));
}

export function newSite(operation: Operation, shape: AccessShape, { sites }: Context): AccessSite {
  return (sites[sites.length] = { id: sites.length, operation, shape });
}

/** `move` carries the values that the executor follows. Most accesses have none, and take a short way when they repeat. */
export function measuredAccess(
  address: Address,
  operation: Operation,
  shape: AccessShape,
  context: Context,
  move?: Handler,
): Step {
  const site = newSite(operation, shape, context);
  const step = addressing(address, both(move, measuringAt(site)));
  const { base, offset, space, mayBeRemote } = address;
  if (move || mayBeRemote || (space !== 'global' && space !== 'shared')) return step;
  const { index, at } = base;
  const isWide = space === 'global';
  return (warp, lanes) => {
    const pattern = warp.patterns[index] ?? warp.offsets[index]?.request;
    if (pattern?.mask === lanes && (lanes & 1) !== 0 && (warp.mayExecute | warp.unknown[index]) === 0) {
      const { values } = warp;
      AGAIN.mask = lanes;
      AGAIN.pattern = pattern;
      AGAIN.address = offset + (isWide ? values[at + LANES] * 2 ** 32 + (values[at] >>> 0) : values[at]);
      if (
        (isWide || AGAIN.address + pattern.highest < BLOCK_WINDOW / 2) &&
        warp.launch.meter.accessAgain(site, warp, AGAIN)
      )
        return;
    }
    step(warp, lanes);
  };
}

function measuringAt(site: AccessSite): Handler {
  const { operation, shape } = site;
  const interleave = interleaving(localWidth(shape));
  return (warp, request, space) => {
    const { meter, memory, patterns } = warp.launch;
    if (space === 'const') return;
    if (space === 'local')
      return meter.access(site, warp, memory.anywhere.local, interleave(request, patterns));
    let target = meter.lastAllocation(site);
    if (target?.space !== space || !holdsAll(target, request)) {
      target = space === 'shared' ? sharedArrayOf(request, target, memory) : bufferOf(request, memory);
      const sure = request.mask & ~request.unknownLanes & ~warp.mayExecute;
      const address = sure ? laneAddress(request, firstLane(sure)) : Infinity;
      if (space === 'global' && Math.abs(address) < LOWEST_ADDRESS)
        throw new Halt(
          'bad-value',
          `the kernel uses the address ${address}, which is in no buffer`,
          operation,
        );
    }
    if (space === 'global' && shape.op !== 'load')
      forgetWritten(warp.block.global, target, request, shape.width);
    if (request.remote && shape.inSass)
      warp.launch.log.transfer(operation.instruction, {
        kind: 'remote',
        step: 0,
        bytes: bitCount(request.mask) * shape.width,
      });
    meter.access(site, warp, target, request);
  };
}

function forgetWritten(view: GlobalView, buffer: Allocation, request: Request, bytes: number): void {
  if (!view.mayKnow(buffer) && buffer.name !== undefined) return;
  if (request.unknownLanes !== 0) view.forgetBuffer(buffer);
  else forEachLane(request.mask, (lane) => view.forget(laneAddress(request, lane), lane, bytes));
}

export function localWidth({ width }: AccessShape): number {
  return Math.max(width, WORD_BYTES);
}

/** The hardware interleaves the lanes' local memories, so that one variable of a warp is contiguous. */
function interleaving(cell: number): (request: Request, patterns: Patterns) => Request {
  let last: { given: AddressPattern; within: number; pattern: AddressPattern } | undefined;
  return (request, patterns) => {
    const addressIn = (lane: number): number =>
      (Math.floor(laneAddress(request, lane) / cell) * LANES + lane) * cell;
    const { mask, pattern: given, unknownLanes, hasUniformOffset } = request;
    const address = addressIn(firstLane(mask));
    const within = request.address % cell;
    if (last?.given !== given || last.within !== within || !given.isKept || !last.pattern.isKept) {
      for (let lane = 0; lane < LANES; lane++) ADDRESSES[lane] = addressIn(lane);
      last = { given, within, pattern: patterns.of(ADDRESSES, mask) };
    }
    return { mask, address, pattern: last.pattern, unknownLanes, hasUniformOffset, knownZeros: 0 };
  };
}

export function bufferOf(request: Request, memory: LaunchMemory): Allocation {
  const buffer = memory.bufferAt(request.address);
  return holdsAll(buffer, request) ? buffer : memory.anywhere.global;
}

/** A request that leaves the arrays is put down to the one that it most likely meant, and shows as a fault there. */
function sharedArrayOf(request: Request, previous: Allocation | undefined, map: LaunchMemory): Allocation {
  const { address, mask, unknownLanes } = request;
  const inside = lanesWhere(mask, (lane) => map.sharedArrayAt(laneAddress(request, lane)) !== undefined);
  if (inside === 0) {
    if (previous?.space === 'shared' && previous.name) return previous;
    return (
      map.sharedArrays.findLast(({ base }) => base <= address) ?? map.sharedArrays[0] ?? map.anywhere.shared
    );
  }
  const array = map.sharedArrayAt(laneAddress(request, firstLane(inside))) as Allocation;
  return inside !== mask || unknownLanes !== 0 || holdsAll(array, request) ? array : map.anywhere.shared;
}
