import { firstLane, forEachLane, lanesWhere } from '../../warp/lanes.js';
import { roundUp } from '../../base/arithmetic.js';
import { LIMITS } from '../../base/limits.js';
import type { Context } from '../instructions/compute.js';
import { conditionOf } from '../instructions/predicates.js';
import type { Call, Operation, Procedure, Value } from '../program/operation.js';
import { passing } from './control.js';
import {
  type ArgumentSlot,
  type ArgumentSlots,
  type CallStack,
  type DecodedBlock,
  type DecodedProcedure,
  Frame,
} from './frame.js';
import { Halt } from '../machine/halt.js';
import { LANES, type ArgumentValue, WHOLE_WORD } from '../machine/store.js';
import type { Warp } from '../machine/warp.js';

export interface CallContext extends Context {
  routineOf: (procedure: Procedure) => DecodedProcedure;
}

const FRAME_ALIGNMENT = 16;

/** Starts a procedure. Its local variables go on top of the warp's stack. */
export function enter(
  calls: CallStack,
  routine: DecodedProcedure,
  lanes: number,
  { slots }: Context,
  onReturn?: () => void,
): void {
  const { warp, frames } = calls;
  const base = frames.at(-1)?.stackTop ?? 0;
  const { frame, frameBytes } = routine.procedure;
  for (const [variable, offset] of frame) {
    const slot = slots.frameAddresses.get(variable);
    if (!slot) continue;
    warp.fill(slot, lanes, base + offset);
    warp.wrote(slot, lanes, 0);
  }
  const top = base + roundUp(frameBytes, FRAME_ALIGNMENT);
  frames.push(new Frame(calls, routine, lanes, top, onReturn));
}

/** `notModelled` is told of the lanes whose callee is not in the module, or not known. */
export function calling(
  operation: Operation,
  next: number,
  context: CallContext,
  notModelled: (warp: Warp, lanes: number) => void,
): DecodedBlock['leave'] {
  const call = operation.call as Call;
  const { slots, layout } = context;
  const guard = operation.guard && conditionOf(operation.guard, slots);
  const pointer = call.pointer && slots.source(call.pointer, 'u64');
  const [args, results] = [call.args, call.results].map((values) => argumentSlotsOf(values, context));
  const calleeOf = (warp: Warp, lane: number): Procedure | undefined => {
    if (!pointer) return call.procedure;
    if ((warp.unknown[pointer.index] >>> lane) & 1) return undefined;
    return layout.functionAt(warp.highWord(pointer, lane) * 2 ** 32 + (warp.word(pointer, lane) >>> 0));
  };

  return (warp, frame) => {
    if (frame.calls.frames.length > LIMITS.callDepth)
      throw new Halt('limit', `calls nest more than ${LIMITS.callDepth} deep`, operation);
    const undecided = guard ? warp.unknown[guard.slot.index] & frame.lanes : 0;
    const mayExecute = warp.mayExecute | undecided;
    const isWarpUniform = warp.isWarpUniform && undecided === 0;
    let rest = frame.lanes & (guard ? passing(warp, guard) : -1);

    // Lanes with different callees take turns.
    const callNext = (): void => {
      if (rest === 0) return frame.goTo(next, frame.lanes & warp.live);
      const callee = calleeOf(warp, firstLane(rest));
      const lanes = pointer ? lanesWhere(rest, (lane) => calleeOf(warp, lane) === callee) : rest;
      rest &= ~lanes;
      warp.mayExecute = mayExecute;
      warp.isWarpUniform = isWarpUniform;
      const routine = callee && context.routineOf(callee);
      // Recursion that only data can end is followed for one level.
      const repeats = frame.calls.frames.filter((outer) => outer.routine === routine);
      if (!routine || (repeats.length > 1 && (lanes & ~frame.ownMayExecute & ~undecided) === 0)) {
        for (const result of results) deliver(warp, result, lanes);
        notModelled(warp, lanes);
        return callNext();
      }

      const passed = args.map((argument) => pack(warp, argument, lanes));
      const restore = repeats.length > 0 ? saving(warp, routine.procedure, context) : undefined;
      enter(frame.calls, routine, lanes, context, () => {
        const returned = routine.results.map((result) => pack(warp, result, lanes));
        restore?.();
        results.forEach((result, i) => deliver(warp, result, lanes, undecided ? undefined : returned[i]));
        callNext();
      });
      routine.parameters.forEach((parameter, i) => deliver(warp, parameter, lanes, passed[i]));
    };
    callNext();
  };
}

/** Parameters in local memory are not moved when nothing depends on that memory. */
export function argumentSlotsOf(values: Value[], { slots, slice }: Context): ArgumentSlots {
  return values.map((value) => {
    if (value.kind === 'variable' && value.owner) {
      const slot = slots.source(value, 'u32');
      return slice.memories.has('local') ? { slot, bytes: value.variable.bytes, inMemory: true } : undefined;
    }
    if (value.kind === 'register') {
      const slot = slots.register(value.register.id);
      return slot.words > 0 ? { slot, bytes: 4 * slot.words, inMemory: false } : undefined;
    }
    return value.kind === 'integer'
      ? { slot: slots.constant(value.value, 2), bytes: 8, inMemory: false }
      : undefined;
  });
}

function pack(warp: Warp, argument: ArgumentSlot | undefined, lanes: number): ArgumentValue | undefined {
  if (!argument) return undefined;
  const { slot, bytes, inMemory } = argument;
  const rows = Math.ceil(bytes / 4);
  warp.expand(slot);
  if (inMemory) return warp.local.copyOut(warp.values[slot.at + firstLane(lanes)], rows);
  const known = new Uint8Array(rows * LANES).map((_, i) =>
    (warp.unknown[slot.index] >>> i) & 1 ? 0 : WHOLE_WORD,
  );
  return { words: warp.values.slice(slot.at, slot.at + rows * LANES), known };
}

/** Without `passed`, the value is unknown. */
function deliver(
  warp: Warp,
  argument: ArgumentSlot | undefined,
  lanes: number,
  passed?: ArgumentValue,
): void {
  if (!argument) return;
  const { slot, bytes, inMemory } = argument;
  warp.expand(slot);
  if (inMemory)
    return warp.local.copyIn(warp.values[slot.at + firstLane(lanes)], Math.ceil(bytes / 4), lanes, passed);
  forEachLane(lanes, (lane) => {
    for (let at = lane; at < slot.words * LANES; at += LANES)
      warp.values[slot.at + at] = passed?.words[at] ?? 0;
  });
  warp.wrote(
    slot,
    lanes,
    lanesWhere(lanes, (lane) => passed?.known[lane] !== WHOLE_WORD),
  );
}

/** Each procedure has one set of registers, so a recursive call puts them aside. */
function saving(warp: Warp, { registers, frame }: Procedure, { slots }: Context): () => void {
  const own = [
    ...registers.map(({ id }) => slots.registers.get(id)),
    ...[...frame.keys()].map((variable) => slots.frameAddresses.get(variable)),
  ];
  for (const slot of own) if (slot) warp.expand(slot);
  const saved = own.flatMap((slot) =>
    slot
      ? {
          slot,
          values: warp.values.slice(slot.at, slot.at + Math.max(slot.words, 1) * LANES),
          unknownLanes: warp.unknown[slot.index],
        }
      : [],
  );
  return () => {
    for (const { slot, values, unknownLanes } of saved) {
      warp.values.set(values, slot.at);
      warp.wrote(slot, -1, unknownLanes);
    }
  };
}
