import { emptyLanes } from '../../warp/lanes.js';
import { type AddressMap, type Region, WINDOW_BYTES, WINDOWS } from '../machine/address-map.js';
import { Halt } from '../machine/halt.js';
import type { AccessShape, Request } from '../machine/meter.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import { firstLane, lanesWhere, type Slot, type Step, type Warp } from '../machine/warp.js';
import type { Operation, Value } from '../program/operation.js';
import type { Context } from './compute.js';

export type AddressSpace = Region['space'] | 'const';

/** An address operand. Without a space it is generic. */
export interface Address {
  base: Slot;
  offset: number;
  space?: AddressSpace;
}

/** What is done for the lanes whose addresses lie in one space. It may change the request. */
export type Handler = (warp: Warp, request: Request, space: AddressSpace) => void;

/** No allocation lies this low, so such an address is a number that was given in place of a pointer. */
const LOWEST_ADDRESS = 2 ** 32;
const WORD_BYTES = 4;

const request: Request = { ...emptyLanes(), hidden: 0, isRigid: false };

/** The window of a generic address, from its high word. */
export function windowOf(high: number): number {
  return (high + 128) >> 8;
}

export function decodeAddress(
  value: Value | undefined,
  space: AddressSpace | undefined,
  { slots }: Context,
): Address {
  if (!value) unsupported();
  const isNarrow = value.kind === 'register' && value.register.bits < 64;
  const base = slots.source(value, isNarrow ? 'u32' : 'u64');
  const named = value.kind === 'variable' ? spaceOfVariable(value) : undefined;
  if (isNarrow && (space ?? 'global') === 'global') unsupported();
  return { base, offset: 'offset' in value ? value.offset : 0, space: space ?? named };
}

function spaceOfVariable({ variable, owner }: Value & { kind: 'variable' }): AddressSpace {
  return owner
    ? 'local'
    : variable.space === 'shared' || variable.space === 'global'
      ? variable.space
      : 'const';
}

/** Works out each lane's address, and hands the lanes on by the space that it lies in. */
export function addressing({ base, offset, space }: Address, handle: Handler): Step {
  const inSpace = (warp: Warp, lanes: number, found: AddressSpace): void => {
    const { values } = warp;
    const { addresses } = request;
    const low = base.at;
    if (found === 'global')
      for (let i = 0; i < LANES; i++)
        addresses[i] = values[low + LANES + i] * 2 ** 32 + (values[low + i] >>> 0) + offset;
    else for (let i = 0; i < LANES; i++) addresses[i] = (values[low + i] + offset) | 0;
    request.mask = lanes;
    request.hidden = warp.unknown[base.index] & lanes;
    request.isRigid = request.hidden !== 0 && warp.isRigid(base, lanes);
    handle(warp, request, found);
  };
  if (space) return (warp, lanes) => inSpace(warp, lanes, space);

  return (warp, lanes) => {
    const spaceIn = (lane: number): AddressSpace =>
      spaceOfWindow(windowOf(warp.values[base.at + LANES + lane]));
    for (let rest = lanes; rest !== 0;) {
      const found = spaceIn(firstLane(rest));
      const group = lanesWhere(rest, (lane) => spaceIn(lane) === found);
      inSpace(warp, group, found);
      rest &= ~group;
    }
  };
}

function spaceOfWindow(window: number): AddressSpace {
  if (window === WINDOWS.shared) return 'shared';
  return window === WINDOWS.local ? 'local' : window === WINDOWS.const ? 'const' : 'global';
}

/** Reports requests to the meter, with the array that they go to. Constant memory has no cost here. */
export function measuring(operation: Operation, shape: AccessShape, { meter, addresses }: Context): Handler {
  const probe = meter.access(operation, shape);
  const cell = Math.max(shape.width, WORD_BYTES);
  let region = addresses.anywhere.local;
  return (warp, request, space) => {
    if (space === 'const') return;
    if (space === 'local') {
      // The hardware interleaves the lanes' local memories, so that one variable of a warp is contiguous.
      for (let i = 0; i < LANES; i++)
        request.addresses[i] = (Math.floor(request.addresses[i] / cell) * LANES + i) * cell;
      return probe(warp, addresses.anywhere.local, request);
    }
    if (region.space !== space || !holdsAll(region, request)) {
      region =
        space === 'shared' ? sharedRegion(request, region, addresses) : globalRegion(request, addresses);
      const sure = request.mask & ~request.hidden & ~warp.doubt;
      const address = request.addresses[firstLane(sure || 1)];
      if (sure && space === 'global' && Math.abs(address) < LOWEST_ADDRESS)
        throw new Halt(
          'bad-value',
          `the kernel uses the address ${address}, which is in no buffer`,
          operation,
        );
    }
    probe(warp, region, request);
  };
}

function holdsAll(
  { name, space, base, bytes = WINDOW_BYTES / 2 }: Region,
  { addresses, mask }: Request,
): boolean {
  const [from, to] =
    space === 'global' ? [base - WINDOW_BYTES / 2, base + WINDOW_BYTES / 2] : [base, base + bytes];
  for (let i = 0; i < LANES; i++)
    if ((addresses[i] < from || addresses[i] >= to) && (mask >>> i) & 1) return false;
  return name !== undefined;
}

export function globalRegion(request: Request, map: AddressMap): Region {
  const buffer = map.bufferIn(Math.round(request.addresses[firstLane(request.mask)] / WINDOW_BYTES));
  return holdsAll(buffer, request) ? buffer : map.anywhere.global;
}

/** A request that leaves the arrays is put down to the one that it most likely meant, and shows as a fault there. */
function sharedRegion(request: Request, previous: Region, map: AddressMap): Region {
  const { addresses, mask, hidden } = request;
  const inside = lanesWhere(mask, (lane) => map.sharedArrayAt(addresses[lane]) !== undefined);
  if (inside === 0) {
    if (previous.space === 'shared' && previous.name) return previous;
    const below = map.sharedArrays.findLast(({ base }) => base <= addresses[firstLane(mask)]);
    return below ?? map.sharedArrays[0] ?? map.anywhere.shared;
  }
  const array = map.sharedArrayAt(addresses[firstLane(inside)]) as Region;
  return inside !== mask || hidden !== 0 || holdsAll(array, request) ? array : map.anywhere.shared;
}
