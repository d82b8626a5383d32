import { type AddressMap, type Region, WINDOW_BYTES } from '../machine/address-map.js';
import { Halt } from '../machine/halt.js';
import { type AccessShape, laneAddress, type Request } from '../machine/meter.js';
import type { Pattern, Patterns } from '../machine/patterns.js';
import { LANES } from '../machine/store.js';
import { firstLane, lanesWhere } from '../machine/warp.js';
import type { Operation } from '../program/operation.js';
import type { Handler } from './addressing.js';
import type { Context } from './compute.js';

/** No allocation lies this low, so such an address is a number that was given in place of a pointer. */
const LOWEST_ADDRESS = 2 ** 32;
const WORD_BYTES = 4;
const ADDRESSES = new Float64Array(LANES);

/** Reports requests to the meter, with the array that they go to. Constant memory has no cost here. */
export function measuring(
  operation: Operation,
  shape: AccessShape,
  { meter, addresses, patterns }: Context,
): Handler {
  const probe = meter.access(operation, shape);
  const interleave = interleaving(localWidth(shape), patterns);
  let region = addresses.anywhere.local;
  return (warp, request, space) => {
    if (space === 'const') return;
    if (space === 'local') return probe(warp, addresses.anywhere.local, interleave(request));
    if (region.space !== space || !holdsAll(region, request)) {
      region =
        space === 'shared' ? sharedRegion(request, region, addresses) : globalRegion(request, addresses);
      const sure = request.mask & ~request.hidden & ~warp.doubt;
      const address = sure ? laneAddress(request, firstLane(sure)) : Infinity;
      if (space === 'global' && Math.abs(address) < LOWEST_ADDRESS)
        throw new Halt(
          'bad-value',
          `the kernel uses the address ${address}, which is in no buffer`,
          operation,
        );
    }
    if (region.contents !== undefined && shape.op !== 'load') region.contents = undefined;
    probe(warp, region, request);
  };
}

export function localWidth({ width }: AccessShape): number {
  return Math.max(width, WORD_BYTES);
}

/** The hardware interleaves the lanes' local memories, so that one variable of a warp is contiguous. */
function interleaving(cell: number, patterns: Patterns): (request: Request) => Request {
  let last: { given: Pattern; within: number; pattern: Pattern } | undefined;
  return (request) => {
    const addressIn = (lane: number): number =>
      (Math.floor(laneAddress(request, lane) / cell) * LANES + lane) * cell;
    const { mask, pattern: given, hidden, isRigid } = request;
    const address = addressIn(firstLane(mask));
    const within = request.address % cell;
    if (last?.given !== given || last.within !== within || !given.isKept || !last.pattern.isKept) {
      for (let lane = 0; lane < LANES; lane++) ADDRESSES[lane] = addressIn(lane);
      last = { given, within, pattern: patterns.of(ADDRESSES, mask) };
    }
    return { mask, address, pattern: last.pattern, hidden, isRigid, grain: 0 };
  };
}

function holdsAll(
  { name, space, base, bytes = WINDOW_BYTES }: Region,
  { address, pattern }: Request,
): boolean {
  const from = space === 'global' ? base - WINDOW_BYTES / 2 : base;
  const to = from + (space === 'global' ? WINDOW_BYTES : bytes);
  return name !== undefined && address + pattern.lowest >= from && address + pattern.highest < to;
}

export function globalRegion(request: Request, map: AddressMap): Region {
  const buffer = map.bufferIn(Math.round(request.address / WINDOW_BYTES));
  return holdsAll(buffer, request) ? buffer : map.anywhere.global;
}

/** A request that leaves the arrays is put down to the one that it most likely meant, and shows as a fault there. */
function sharedRegion(request: Request, previous: Region, map: AddressMap): Region {
  const { address, mask, hidden } = request;
  const inside = lanesWhere(mask, (lane) => map.sharedArrayAt(laneAddress(request, lane)) !== undefined);
  if (inside === 0) {
    if (previous.space === 'shared' && previous.name) return previous;
    return (
      map.sharedArrays.findLast(({ base }) => base <= address) ?? map.sharedArrays[0] ?? map.anywhere.shared
    );
  }
  const array = map.sharedArrayAt(laneAddress(request, firstLane(inside))) as Region;
  return inside !== mask || hidden !== 0 || holdsAll(array, request) ? array : map.anywhere.shared;
}
