import type { Context } from '../instructions/compute.js';
import { type Condition, conditionOf } from '../instructions/predicates.js';
import type { Flow } from '../program/flow.js';
import type { Operation } from '../program/operation.js';
import type { LoopSpan } from '../program/order.js';
import type { Stretch } from './routine.js';
import { forEachLane, type Slot, type Warp } from './warp.js';

type Leave = Stretch['leave'];

/** Passes through a loop that data may end, when a known bound would end it too. */
const MOST_SPECULATIVE_PASSES = 1024;
/** Warp instructions of a block, after which such loops are no longer followed to their bound. */
const SPECULATION_BUDGET = 2_000_000;
const CONNECTIVES = new Set(['and', 'or', 'xor', 'not', 'mov']);

export function jumping(to: number): Leave {
  return (_, frame) => frame.goTo(to, frame.lanes);
}

/** Lanes for which data decides go both ways, but never into a failed assertion. */
export function branching(
  operation: Operation,
  [to, next]: number[],
  flow: Flow,
  { slots, meter }: Context,
): Leave {
  const { slot, flip } = conditionOf(operation.guard, slots);
  const [mayTake, mayPass] = [to, next].map((target) => !flow.segments[target].doomed);
  const probe = meter.branch?.(operation);
  return (warp, frame) => {
    const { lanes } = frame;
    const hidden = warp.unknown[slot.index] & lanes;
    const truth = warp.values[slot.at] ^ flip;
    const taken = (truth & lanes & ~hidden) | (mayTake ? hidden : 0);
    const passed = (~truth & lanes & ~hidden) | (mayPass || !mayTake ? hidden : 0);
    probe?.(lanes, taken & passed ? undefined : taken);
    if (passed === 0) return frame.goTo(to, taken);
    if (taken & passed) frame.split(hidden, warp.isUniform(slot, hidden));
    frame.park(to, taken);
    frame.goTo(next, passed);
  };
}

/** `brx.idx`. With a guard, the last successor takes the lanes that fail it. */
export function switching(operation: Operation, successors: number[], { slots, meter }: Context): Leave {
  const index = slots.source(operation.operands[0], 'u32');
  const guard = operation.guard && conditionOf(operation.guard, slots);
  const probe = meter.branch?.(operation);
  return (warp, frame) => {
    const { lanes } = frame;
    const hidden = (warp.unknown[index.index] | (guard ? warp.unknown[guard.slot.index] : 0)) & lanes;
    const jumps = guard ? warp.values[guard.slot.at] ^ guard.flip : -1;
    const groups = successors.map(() => hidden);
    forEachLane(lanes & ~hidden, (lane) => {
      const chosen = (jumps >>> lane) & 1 ? warp.values[index.at + lane] >>> 0 : Infinity;
      groups[Math.min(chosen, groups.length - 1)] |= 1 << lane;
    });
    probe?.(lanes, hidden ? undefined : groups.find(Boolean));
    if (hidden !== 0) frame.split(hidden, !guard && warp.isUniform(index, hidden));
    successors.forEach((to, i) => frame.park(to, groups[i]));
    frame.resume();
  };
}

/**
 * A loop's latch. While data may have ended the loop, lanes go round again only if a known bound is sure to
 * stop them (`i < n && a[i] != key`). Otherwise the loop is open, and `giveUp` is told that they were dropped.
 */
export function repeating(loop: LoopSpan, flow: Flow, context: Context, giveUp: () => void): Leave {
  let bounds: Slot[][] | undefined;
  return (warp, frame) => {
    const { lanes, speculations, routine } = frame;
    if (warp.doubt === 0 && !speculations) return frame.goTo(loop.header, lanes);

    const state = speculations?.get(loop.latch) ?? { passes: 0, left: 0 };
    frame.speculations ??= new Map();
    for (const latch of frame.speculations.keys()) if (latch < loop.latch) frame.speculations.delete(latch);
    frame.speculations.set(loop.latch, state);
    let dropped = state.left & lanes;
    state.left = 0;
    const isAffordable =
      dropped !== 0 &&
      ++state.passes < MOST_SPECULATIVE_PASSES &&
      context.block.warpInstructions < SPECULATION_BUDGET;
    if (isAffordable) {
      for (const operands of (bounds ??= boundsOf(loop, flow, context)))
        dropped &= operands.reduce((hidden, { index }) => hidden | warp.unknown[index], 0);
    }
    if (dropped !== 0) {
      for (let at = loop.header; at < loop.latch; at++) frame.forget(routine.stretches[at].writes, dropped);
      giveUp();
    }
    frame.goTo(loop.header, lanes & ~dropped);
  };
}

/** The branches that leave a loop. */
export function exitsOf({ header, latch }: LoopSpan, { segments }: Flow): Operation[] {
  return segments
    .slice(header, latch)
    .filter(({ successors }) => successors.some((to) => to > latch && !segments[to].doomed))
    .flatMap(({ operations }) => operations.at(-1) ?? []);
}

/** The operands of the comparisons in a loop's exit conditions that look at something the loop changes. */
function boundsOf(loop: LoopSpan, flow: Flow, { relevance, slots }: Context): Slot[][] {
  const inside = new Set(
    flow.segments.slice(loop.header, loop.latch).flatMap(({ operations }) => operations),
  );
  const writersOf = (id: number): Operation[] => relevance.writers[id].filter((writer) => inside.has(writer));
  const predicates = new Set(exitsOf(loop, flow).flatMap(({ guard }) => guard?.register.id ?? []));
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
