import { firstLane, lanesWhere } from '../../warp/lanes.js';
import { BLOCK_WINDOW, rankOf } from '../machine/block.js';
import type { Allocation } from '../machine/launch-memory.js';
import type { Request } from '../machine/meter.js';
import { type AddressPattern, emptyPattern, fits } from '../machine/patterns.js';
import { holdsOnly } from '../machine/registers.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import { WINDOWS } from '../program/layout.js';
import type { Value } from '../program/operation.js';
import { staysInRange } from './affine.js';
import type { Context } from './compute.js';

export type AddressSpace = Allocation['space'] | 'const';

/** An address operand. Without a space it is generic. */
export interface Address {
  base: Slot;
  offset: number;
  space?: AddressSpace;
  /** It may be in the shared memory of another block of the cluster. */
  mayBeRemote?: boolean;
}

/** What is done for the lanes whose addresses lie in one space. It may change the request. */
export type Handler = (warp: Warp, request: Request, space: AddressSpace) => void;

const LAST_RANK = 15;
const NO_PATTERN = emptyPattern();
const ADDRESSES = new Float64Array(LANES);
const request = emptyRequest();

export function emptyRequest(): Request {
  return {
    mask: 0,
    address: NaN,
    pattern: NO_PATTERN,
    unknownLanes: 0,
    hasUniformOffset: false,
    knownZeros: 0,
    remote: undefined,
  };
}

export function both(first: Handler | undefined, second: Handler): Handler {
  if (!first) return second;
  return (warp, request, space) => {
    first(warp, request, space);
    second(warp, request, space);
  };
}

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
export function addressing({ base, offset, space, mayBeRemote }: Address, handle: Handler): Step {
  let last = NO_PATTERN;
  const patternIn = (warp: Warp, lanes: number, isWide: boolean): AddressPattern => {
    const offsets = warp.offsets[base.index];
    const isAffine = offsets?.isKept && (isWide || staysInRange(warp, base, true));
    if (isAffine && offsets.request?.mask === lanes) return offsets.request;

    const { values } = warp;
    const first = firstLane(lanes);
    warp.expand(base);
    const low = values[base.at + first] >>> 0;
    const staysInWord = low + last.lowest >= 0 && low + last.highest < 2 ** 32;
    if (last.mask !== lanes || !last.isKept || !staysInWord || !fits(last, values, base.at, first, isWide)) {
      for (let i = 0; i < LANES; i++) ADDRESSES[i] = numberIn(warp, base, i, isWide);
      last = warp.launch.patterns.of(ADDRESSES, lanes);
    }
    if (isAffine && last.isKept) offsets.request = last;
    return last;
  };
  const inMemory = (warp: Warp, lanes: number, found: AddressSpace, rank: number): void => {
    const isWide = found === 'global';
    let pattern = warp.patterns[base.index];
    if (pattern?.mask !== lanes) {
      pattern = patternIn(warp, lanes, isWide);
      if (pattern.isKept) warp.patterns[base.index] = pattern;
    }
    request.mask = lanes;
    request.address = numberIn(warp, base, firstLane(lanes), isWide) + offset - rank * BLOCK_WINDOW;
    request.remote =
      mayBeRemote && found === 'shared' && rank !== warp.block.rank
        ? warp.block.cluster.blocks[rank]
        : undefined;
    request.pattern = pattern;
    request.unknownLanes = warp.unknown[base.index] & lanes;
    request.hasUniformOffset = request.unknownLanes !== 0 && warp.hasUniformOffset(base, lanes);
    request.knownZeros = warp.knownZeros[base.index];
    handle(warp, request, found);
  };
  const inSpace = (warp: Warp, lanes: number, found: AddressSpace): void => {
    if (found !== 'shared' || (!mayBeRemote && warp.block.cluster.blocks.length === 1))
      return inMemory(warp, lanes, found, 0);
    const rankIn = (lane: number): number => Math.max(0, Math.min(rankOf(warp.word(base, lane)), LAST_RANK));
    for (let rest = lanes; rest !== 0;) {
      const rank = rankIn(firstLane(rest));
      const group = lanesWhere(rest, (lane) => rankIn(lane) === rank);
      inMemory(warp, group, found, rank);
      rest &= ~group;
    }
  };
  if (space === 'shared') return (warp, lanes) => inSpace(warp, lanes, space);
  if (space) return (warp, lanes) => inMemory(warp, lanes, space, 0);

  return (warp, lanes) => {
    const high = base.at + LANES;
    if (warp.offsets[base.index] && staysInRange(warp, base, false))
      return inSpace(warp, lanes, spaceOfWindow(windowOf(warp.values[high])));
    warp.expand(base);
    const first = warp.values[high + firstLane(lanes)];
    if (holdsOnly(warp.values, high, lanes, first))
      return inSpace(warp, lanes, spaceOfWindow(windowOf(first)));
    const spaceIn = (lane: number): AddressSpace => spaceOfWindow(windowOf(warp.values[high + lane]));
    for (let rest = lanes; rest !== 0;) {
      const found = spaceIn(firstLane(rest));
      const group = lanesWhere(rest, (lane) => spaceIn(lane) === found);
      inSpace(warp, group, found);
      rest &= ~group;
    }
  };
}

/** Outside global memory only the low word counts. It is signed, so that an index below 0 stays near its array. */
function numberIn(warp: Warp, base: Slot, lane: number, isWide: boolean): number {
  const low = warp.word(base, lane);
  return isWide ? warp.highWord(base, lane) * 2 ** 32 + (low >>> 0) : low;
}

function spaceOfWindow(window: number): AddressSpace {
  if (window === WINDOWS.shared) return 'shared';
  return window === WINDOWS.local ? 'local' : window === WINDOWS.const ? 'const' : 'global';
}
