import { sum } from '../../base/arithmetic.js';
import { forEachLane } from '../../warp/lanes.js';
import type { Context } from '../instructions/compute.js';
import { type Condition, conditionOf } from '../instructions/predicates.js';
import type { Cfg } from '../program/cfg.js';
import { type Operation, spaceOf } from '../program/operation.js';
import type { LoopSpan } from '../program/order.js';
import { pollingOf } from '../program/polling.js';
import type { DecodedBlock, Frame } from './frame.js';
import type { Slot, Warp } from '../machine/warp.js';

type Leave = DecodedBlock['leave'];

/** Passes through a loop that data may end, when a known bound would end it too. */
const MOST_SPECULATIVE_PASSES = 1024;
/** Warp instructions of a block, after which such loops are no longer followed to their bound. */
const SPECULATION_BUDGET = 2_000_000;
const CONNECTIVES = new Set(['and', 'or', 'xor', 'not', 'mov']);

export function jumping(to: number): Leave {
  return (_, frame) => frame.goTo(to, frame.lanes);
}

/** Lanes for which data decides go both ways, but never into a failed assertion. */
export function branching(operation: Operation, [to, next]: number[], cfg: Cfg, { slots }: Context): Leave {
  const { slot, flip } = conditionOf(operation.guard, slots);
  const [mayTake, mayPass] = [to, next].map((target) => !cfg.basicBlocks[target].doomed);
  return (warp, frame) => {
    const { lanes } = frame;
    const unknownLanes = warp.unknown[slot.index] & lanes;
    const truth = warp.values[slot.at] ^ flip;
    const taken = (truth & lanes & ~unknownLanes) | (mayTake ? unknownLanes : 0);
    const passed = (~truth & lanes & ~unknownLanes) | (mayPass || !mayTake ? unknownLanes : 0);
    warp.launch.meter.branch(operation, lanes, taken & passed ? undefined : taken);
    if (passed === 0) return frame.goTo(to, taken);
    if (taken & passed) frame.split(unknownLanes, warp.isUniform(slot, unknownLanes));
    frame.defer(to, taken);
    frame.goTo(next, passed);
  };
}

/** `brx.idx`. With a guard, the last successor takes the lanes that fail it. */
export function switching(operation: Operation, successors: number[], { slots }: Context): Leave {
  const index = slots.source(operation.operands[0], 'u32');
  const guard = operation.guard && conditionOf(operation.guard, slots);
  return (warp, frame) => {
    const { lanes } = frame;
    const unknownLanes = (warp.unknown[index.index] | (guard ? warp.unknown[guard.slot.index] : 0)) & lanes;
    const jumps = guard ? warp.values[guard.slot.at] ^ guard.flip : -1;
    const groups = successors.map(() => unknownLanes);
    forEachLane(lanes & ~unknownLanes, (lane) => {
      const chosen = (jumps >>> lane) & 1 ? warp.word(index, lane) >>> 0 : Infinity;
      groups[Math.min(chosen, groups.length - 1)] |= 1 << lane;
    });
    warp.launch.meter.branch(operation, lanes, unknownLanes ? undefined : groups.find(Boolean));
    if (unknownLanes !== 0) frame.split(unknownLanes, !guard && warp.isUniform(index, unknownLanes));
    successors.forEach((to, i) => frame.defer(to, groups[i]));
    frame.resume();
  };
}

/**
 * A loop's latch. While data may have ended the loop, lanes go round again only if a known bound is sure to
 * stop them (`i < n && a[i] != key`). Otherwise they are dropped, and the loop is open unless it only polls.
 */
export function repeating(loop: LoopSpan, cfg: Cfg, context: Context): Leave {
  let bounds: Slot[][] | undefined;
  const exits = exitsOf(loop, cfg);
  const polling = pollingOf(loop, cfg, exits);
  for (const { instruction } of polling?.reads ?? []) instruction.polls = true;
  const spin =
    polling?.isSpin && polling.reads.every((read) => spaceOf(read) !== 'global') && polling.reads[0];
  return (warp, frame) => {
    const { lanes, speculations, routine } = frame;
    if (warp.mayExecute === 0 && spin) return waitForWrite(warp, frame, loop, spin);
    if (warp.mayExecute === 0 && !speculations) return frame.goTo(loop.header, lanes);

    const state = speculations?.get(loop.latch) ?? { passes: 0, left: 0 };
    frame.speculations ??= new Map();
    for (const latch of frame.speculations.keys()) if (latch < loop.latch) frame.speculations.delete(latch);
    frame.speculations.set(loop.latch, state);
    let dropped = state.left & lanes;
    state.left = 0;
    const isAffordable =
      dropped !== 0 &&
      !polling &&
      ++state.passes < MOST_SPECULATIVE_PASSES &&
      warp.block.cluster.warpInstructions < SPECULATION_BUDGET;
    if (isAffordable) {
      for (const operands of (bounds ??= boundsOf(loop, cfg, context)))
        dropped &= operands.reduce((unknownLanes, { index }) => unknownLanes | warp.unknown[index], 0);
    }
    if (dropped !== 0) {
      for (let at = loop.header; at < loop.latch; at++) frame.forget(routine.basicBlocks[at].writes, dropped);
      const place = polling ? undefined : exits.at(-1)?.place;
      if (place) warp.launch.openLoops.add(place);
      warp.block.cluster.isUncertain ||= !polling;
    }
    frame.goTo(loop.header, lanes & ~dropped);
  };
}

/** A warp that spins on shared memory goes round again only after a write to it. */
function waitForWrite(warp: Warp, frame: Frame, { header }: LoopSpan, operation: Operation): void {
  const version = (): number => sum(warp.block.cluster.blocks, ({ shared }) => shared.version);
  const seen = version();
  let retries = false;
  warp.wait = {
    operation,
    isOver: () => version() !== seen,
    describe: () => 'a write to the value that it polls',
    fail: () => (retries = true),
    finish: () => {
      if (retries || version() !== seen) return frame.goTo(header, frame.lanes);
      warp.launch.openLoops.add(operation.place);
      frame.resume();
    },
  };
}

/** The branches that leave a loop. */
export function exitsOf({ header, latch }: LoopSpan, { basicBlocks }: Cfg): Operation[] {
  return basicBlocks
    .slice(header, latch)
    .filter(({ successors }) => successors.some((to) => to > latch && !basicBlocks[to].doomed))
    .flatMap(({ operations }) => operations.at(-1) ?? []);
}

/** The operands of the comparisons in a loop's exit conditions that look at something the loop changes. */
function boundsOf(loop: LoopSpan, cfg: Cfg, { slice, slots }: Context): Slot[][] {
  const inside = new Set(
    cfg.basicBlocks.slice(loop.header, loop.latch).flatMap(({ operations }) => operations),
  );
  const writersOf = (id: number): Operation[] => slice.writers[id].filter((writer) => inside.has(writer));
  const predicates = new Set(exitsOf(loop, cfg).flatMap(({ guard }) => guard?.register.id ?? []));
  const bounds: Slot[][] = [];
  for (const id of predicates) {
    for (const { name, instruction } of writersOf(id)) {
      if (CONNECTIVES.has(name)) for (const read of instruction.reads) predicates.add(read);
      else if (name === 'setp' && instruction.reads.some((read) => writersOf(read).length > 0))
        bounds.push(instruction.reads.map((read) => slots.register(read)));
    }
  }
  return bounds;
}

/** The lanes that pass a guard, or may. */
export function passing({ values, unknown }: Warp, { slot, flip }: Condition): number {
  return (values[slot.at] ^ flip) | unknown[slot.index];
}
