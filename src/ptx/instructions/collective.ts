import { firstLane, forEachLane, lanesWhere } from '../../warp/lanes.js';
import { SCRATCH, unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import { isInteger, isSigned } from '../parse/types.js';
import { itemsOf, type Operation, type Value } from '../program/operation.js';
import { type Context, keepLanes } from './compute.js';
import { conditionOf, setPredicate } from './predicates.js';

type Reduction = (a: number, b: number) => number;

/** How `redux`, `atom` and `red` combine 32-bit integers, where the order does not matter. */
export function reductionOf({ modifiers, type, bits }: Operation): Reduction | undefined {
  if (!isInteger(type) || bits !== 32) return undefined;
  const bias = isSigned(type) ? 0 : 1 << 31;
  const reductions: Record<string, Reduction | undefined> = {
    add: (a, b) => (a + b) | 0,
    min: (a, b) => ((a ^ bias) < (b ^ bias) ? a : b),
    max: (a, b) => ((a ^ bias) > (b ^ bias) ? a : b),
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
  };
  return modifiers.map((modifier) => reductions[modifier]).find(Boolean);
}

export function decodeShuffle({ modifiers, operands }: Operation, { slots }: Context): Step {
  const [value, flag] = itemsOf(operands[0]);
  const result = slots.result(value, 'b32');
  const inRange = flag && slots.result(flag, 'pred');
  const operandSlots = [1, 2, 3].map((i) => slots.source(operands[i], 'b32'));
  const [source, choice, bounds] = operandSlots;
  const mode = ['up', 'down', 'bfly', 'idx'].find((name) => modifiers.includes(name)) ?? unsupported();

  return (warp, lanes) => {
    const { values, unknown } = warp;
    const undecided = (unknown[choice.index] | unknown[bounds.index]) & lanes;
    const missing = unknown[source.index] | ~lanes;
    // As when a compiler broadcasts the warp's number.
    if (
      (undecided | missing) === 0 &&
      !inRange &&
      result.words === 1 &&
      warp.offsetsOf(source) === warp.uniform
    ) {
      values[result.at] = values[source.at];
      return warp.wroteCompact(result, warp.uniform);
    }
    for (const slot of operandSlots) warp.expand(slot);
    let [unknownLanes, valid, sources] = [undecided, 0, 0];
    for (let lane = 0; lane < LANES; lane++) {
      if (((lanes >>> lane) & 1) === 0) continue;
      const b = values[choice.at + lane] & 31;
      const segment = (values[bounds.at + lane] >> 8) & 31;
      const bound = (lane & segment) | (values[bounds.at + lane] & 31 & ~segment);
      const wanted =
        mode === 'up'
          ? lane - b
          : mode === 'down'
            ? lane + b
            : mode === 'bfly'
              ? lane ^ b
              : (lane & segment) | (b & ~segment);
      const isValid = mode === 'up' ? wanted >= bound : wanted <= bound;
      const from = isValid ? wanted : lane;
      values[SCRATCH.at + lane] = (lanes >>> from) & 1 ? values[source.at + from] : 0;
      unknownLanes |= ((missing >>> from) & 1) << lane;
      valid |= Number(isValid) << lane;
      sources |= 1 << from;
    }
    // What comes from a lane that takes no part is undefined.
    const areRelated = (sources & ~lanes) === 0 && warp.hasUniformOffset(source, sources);
    const hasUniformOffset = undecided === 0 && ((sources & (sources - 1)) === 0 || areRelated);
    keepLanes(warp, result, lanes);
    warp.wrote(result, lanes, unknownLanes, hasUniformOffset);
    if (inRange) setPredicate(warp, inRange, lanes, valid, undecided);
  };
}

export function decodeVote({ modifiers, type, operands }: Operation, context: Context): Step {
  const { slots } = context;
  const result = slots.result(operands[0], type);
  const { slot, flip } = conditionOf(operands[1], slots);
  return byGroup(operands[2], [result], [], context, (warp, group) => {
    const unknownLanes = (warp.unknown[slot.index] | warp.mayExecute) & group;
    const yes = (warp.values[slot.at] ^ flip) & group & ~unknownLanes;
    const no = group & ~yes & ~unknownLanes;
    const [isAll, isAny] = [modifiers.includes('all'), modifiers.includes('any')];
    const isSettled = unknownLanes === 0 || (isAll ? no !== 0 : isAny && yes !== 0);
    if (!isSettled) return warp.forget(result, group, true);
    const holds = isAll ? no === 0 : isAny ? yes !== 0 : yes === 0 || no === 0;
    assign(warp, result, group, type === 'pred' ? -Number(holds) : yes);
  });
}

export function decodeMatch({ modifiers, type, operands }: Operation, context: Context): Step {
  const { slots } = context;
  const results = itemsOf(operands[0]).map((item, i) => slots.result(item, i === 0 ? 'b32' : 'pred'));
  const source = slots.source(operands[1], type);
  return byGroup(operands[2], results, [source], context, (warp, group) => {
    const { values } = warp;
    const [low, high] = [source.at, source.at + (source.words - 1) * LANES];
    const peersOf = (lane: number): number =>
      lanesWhere(
        group,
        (other) => values[low + other] === values[low + lane] && values[high + other] === values[high + lane],
      );
    if (modifiers.includes('all')) {
      const same = peersOf(firstLane(group)) === group ? group : 0;
      for (const result of results) assign(warp, result, group, same);
      return;
    }
    forEachLane(group, (lane) => (values[SCRATCH.at + lane] = peersOf(lane)));
    keepLanes(warp, results[0], group);
    warp.wrote(results[0], group, 0);
  });
}

export function decodeRedux(operation: Operation, context: Context): Step {
  const { type, operands } = operation;
  const reduce = reductionOf(operation) ?? unsupported();
  const [result, source] = [context.slots.result(operands[0], type), context.slots.source(operands[1], type)];
  return byGroup(operands[2], [result], [source], context, (warp, group) => {
    let total = warp.values[source.at + firstLane(group)];
    forEachLane(group & (group - 1), (lane) => (total = reduce(total, warp.values[source.at + lane])));
    assign(warp, result, group, total);
  });
}

export function decodeElect({ operands }: Operation, context: Context): Step {
  const [leader, isLeader] = ['b32', 'pred'].map((type, i) =>
    context.slots.result(itemsOf(operands[0])[i], type),
  );
  return byGroup(operands[1], [leader, isLeader], [], context, (warp, group) => {
    assign(warp, leader, group, firstLane(group));
    assign(warp, isLeader, group, group & -group);
  });
}

export function decodeActiveMask({ operands }: Operation, { slots }: Context): Step {
  const result = slots.result(operands[0], 'b32');
  return (warp, lanes) =>
    warp.mayExecute & lanes ? warp.forget(result, lanes, true) : assign(warp, result, lanes, lanes);
}

/** Runs `action` on each set of lanes that name the same members. One unknown input makes all results unknown. */
function byGroup(
  mask: Value | undefined,
  results: Slot[],
  inputs: Slot[],
  { slots }: Context,
  action: Step,
): Step {
  const members = mask ? slots.source(mask, 'b32') : slots.constant(-1n, 1);
  return (warp, lanes) => {
    const { unknown } = warp;
    for (const input of inputs) warp.expand(input);
    for (let rest = lanes; rest !== 0;) {
      const isUnknown = (unknown[members.index] & rest) !== 0;
      const group = isUnknown ? rest : (warp.word(members, firstLane(rest)) & rest) | (rest & -rest);
      if (isUnknown || inputs.some(({ index }) => (unknown[index] | warp.mayExecute) & group))
        for (const result of results) warp.forget(result, group);
      else action(warp, group);
      rest &= ~group;
    }
  };
}

function assign(warp: Warp, result: Slot, lanes: number, value: number): void {
  warp.fill(result, lanes, value);
  warp.wrote(result, lanes, 0);
}
