import { EXTENDED, SCRATCH, type Slots, SPARE, unsupported, ZERO } from '../machine/slots.js';
import { IRREGULAR } from '../machine/registers.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import { bitsOf, isInteger, isSigned } from '../parse/types.js';
import { itemsOf, type Operation, type Value } from '../program/operation.js';
import { isOrderUniform } from './affine.js';
import { type Comparison, comparisonOf, floatTest } from './comparisons.js';
import { computing, type Context, inSequence, keepLanes } from './compute.js';
import { elementsOf } from './float.js';
import { byWord, or, select } from './integer-loops.js';
import { lookUpBits, onWords } from './integer-words.js';
import { floatBits } from './number-formats.js';

/** A predicate operand. `flip` is -1 when it is negated. */
export interface Condition {
  slot: Slot;
  flip: number;
}

const LOGIC = ['and', 'or', 'xor'];
const OUTCOME: Condition = { slot: { ...SPARE, words: 0 }, flip: 0 };

export function conditionOf(value: Value | undefined, slots: Slots): Condition {
  return { slot: slots.source(value, 'pred'), flip: value?.kind === 'register' && value.negated ? -1 : 0 };
}

export function setPredicate(
  warp: Warp,
  result: Slot,
  lanes: number,
  truth: number,
  unknownLanes: number,
  isUniform = false,
): void {
  warp.values[result.at] = (warp.values[result.at] & ~lanes) | (truth & lanes & ~unknownLanes);
  warp.wrote(result, lanes, unknownLanes & lanes, isUniform);
}

export function decodePredicateLogic({ name, operands }: Operation, { slots }: Context): Step {
  const [result, a] = [slots.result(operands[0], 'pred'), conditionOf(operands[1], slots)];
  if (LOGIC.includes(name)) return combining(name, result, a, conditionOf(operands[2], slots));
  if (name !== 'mov' && name !== 'not') unsupported();
  const source = name === 'not' ? negated(a) : a;
  return combining('and', result, source, source);
}

/** `setp`, whose second result is the opposite, or that of the upper halves of packed operands. */
export function decodeSetp(operation: Operation, { slots, slice }: Context): Step {
  const { modifiers, type, operands } = operation;
  const results = itemsOf(operands[0]).map((item) => slots.result(item, 'pred'));
  const [a, b] = [1, 2].map((i) => slots.source(operands[i], type));
  const logic = modifiers.find((modifier) => LOGIC.includes(modifier));
  const { element, shifts } = elementsOf(type);
  const compare = (result: Slot, shift: number): Step =>
    comparing(comparisonOf(modifiers, element, shift), result, a, b, type);
  if (results.length === 1 && !logic) {
    if (!slice.presumed.has(operation)) return compare(results[0], 0);
    const comparison = comparisonOf(modifiers, type);
    return (warp, lanes) => setPredicate(warp, results[0], lanes, inEachLane(comparison, warp, a, b), 0);
  }

  const other = logic && conditionOf(operands[3], slots);
  const steps = results.map((result, i) => {
    const outcome = i === 1 && shifts.length === 1 ? negated(OUTCOME) : OUTCOME;
    return [
      compare(OUTCOME.slot, shifts[i] ?? 0),
      combining(logic ?? 'and', result, outcome, other || outcome),
    ];
  });
  // The first result may be the predicate that both are combined with.
  const clobbers = other && other.slot.index === results[0].index;
  return inSequence((clobbers ? steps.reverse() : steps).flat()) ?? unsupported();
}

export function decodeSet(operation: Operation, context: Context): Step {
  const { modifiers, types, operands } = operation;
  const { slots } = context;
  const [to, from] = types;
  const [a, b] = [1, 2].map((i) => slots.source(operands[i], from));
  const logic = modifiers.find((modifier) => LOGIC.includes(modifier));
  const result = slots.result(operands[0], to);
  const { element, shifts } = elementsOf(from);
  const one = isInteger(to) ? (shifts.length > 1 ? 0xffffn : -1n) : floatBits(1, elementsOf(to).element);
  // The lower half of a packed result waits in a slot of its own, since the result may be an operand.
  const lower = shifts.length > 1 ? EXTENDED[0] : result;
  const steps = shifts.flatMap((shift) => [
    comparing(comparisonOf(modifiers, element, shift), OUTCOME.slot, a, b),
    logic ? combining(logic, OUTCOME.slot, OUTCOME, conditionOf(operands[3], slots)) : undefined,
    selecting(shift ? result : lower, slots.constant(one << BigInt(shift), 1), ZERO, OUTCOME),
  ]);
  return inSequence([
    ...steps,
    lower === result ? undefined : computing(or, result, [result, lower]),
  ]) as Step;
}

export function decodeSelect({ name, modifiers, types, operands }: Operation, { slots }: Context): Step {
  const result = slots.result(operands[0], types[0]);
  const [a, b] = [1, 2].map((i) => slots.source(operands[i], types[0]));
  if (name === 'selp') return selecting(result, a, b, conditionOf(operands[3], slots));
  const tested = slots.source(operands[3], types[1]);
  const test = comparing(
    comparisonOf(['ge', ...modifiers], types[1]),
    OUTCOME.slot,
    tested,
    slots.constant(0n, 1),
  );
  return inSequence([test, selecting(result, a, b, OUTCOME)]) as Step;
}

/** `lop3.and` and `lop3.or`, which also combine a predicate with whether their result is not 0. */
export function decodeLogicWithPredicate({ modifiers, operands }: Operation, { slots }: Context): Step {
  const [value, flag] = itemsOf(operands[0]);
  const result = slots.result(value, 'b32');
  const sources = operands.slice(1, 5).map((operand) => slots.source(operand, 'b32'));
  return inSequence([
    computing(onWords(lookUpBits), result, sources),
    comparing(comparisonOf(['ne'], 'b32'), OUTCOME.slot, result, ZERO),
    combining(
      modifiers.includes('and') ? 'and' : 'or',
      slots.result(flag, 'pred'),
      OUTCOME,
      conditionOf(operands[5], slots),
    ),
  ]) as Step;
}

export function decodeTestp({ modifiers, type, operands }: Operation, { slots }: Context): Step {
  const source = slots.source(operands[1], type);
  return comparing(
    floatTest(modifiers.find((modifier) => modifier !== type) ?? '', type),
    slots.result(operands[0], 'pred'),
    source,
    source,
  );
}

function negated({ slot, flip }: Condition): Condition {
  return { slot, flip: ~flip };
}

/** With the `type` of its operands, integers that are far enough apart are compared in one lane. */
function comparing(comparison: Comparison, result: Slot, a: Slot, b: Slot, type = ''): Step {
  const isOrdered = isInteger(type) && bitsOf(type) === 32 * a.words && a.words === b.words;
  const signed = isSigned(type);
  return (warp, lanes) => {
    const unknownLanes = (warp.unknown[a.index] | warp.unknown[b.index]) & lanes;
    if (isOrdered && unknownLanes === 0 && lanes === warp.launched && isOrderUniform(warp, a, b, signed))
      setPredicate(warp, result, lanes, -(comparison(warp.values, a.at, b.at, 1) & 1), 0);
    else if (unknownLanes !== lanes)
      setPredicate(warp, result, lanes, inEachLane(comparison, warp, a, b), unknownLanes);
    else warp.forget(result, lanes, warp.isUniform(a, lanes) && warp.isUniform(b, lanes));
  };
}

function inEachLane(comparison: Comparison, warp: Warp, a: Slot, b: Slot): number {
  warp.expand(a);
  warp.expand(b);
  return comparison(warp.values, a.at, b.at, LANES);
}

/** One known operand can settle an `and` or an `or`. */
function combining(logic: string, result: Slot, a: Condition, b: Condition): Step {
  const [isAnd, isOr] = [logic === 'and', logic === 'or'];
  return (warp, lanes) => {
    const { values, unknown } = warp;
    const x = values[a.slot.at] ^ a.flip;
    const y = values[b.slot.at] ^ b.flip;
    const xUnknown = unknown[a.slot.index];
    const yUnknown = unknown[b.slot.index];
    const settled = isAnd
      ? (~x & ~xUnknown) | (~y & ~yUnknown)
      : isOr
        ? (x & ~xUnknown) | (y & ~yUnknown)
        : 0;
    const unknownLanes = (xUnknown | yUnknown) & ~settled & lanes;
    const isUniform =
      unknownLanes !== 0 && warp.isUniform(a.slot, unknownLanes) && warp.isUniform(b.slot, unknownLanes);
    setPredicate(warp, result, lanes, isAnd ? x & y : isOr ? x | y : x ^ y, unknownLanes, isUniform);
  };
}

function selecting(result: Slot, first: Slot, second: Slot, { slot, flip }: Condition): Step {
  const [a, b] = flip ? [second, first] : [first, second];
  const lanewise = byWord(select, result.words);
  return (warp, lanes) => {
    const { values, unknown } = warp;
    const takesA = values[slot.at];
    const undecided = unknown[slot.index] & lanes;
    const unknownLanes = (undecided | (takesA & unknown[a.index]) | (~takesA & unknown[b.index])) & lanes;
    const isWhole = lanes === warp.launched;
    const taken = (takesA & lanes) === lanes ? a : (takesA & lanes) === 0 ? b : undefined;
    const offsets =
      isWhole && unknownLanes === 0 && taken?.words === result.words ? warp.offsetsOf(taken) : IRREGULAR;
    if (offsets !== IRREGULAR) {
      lanewise(values, result.at, a.at, b.at, slot.at, 0, 1);
      return warp.wroteCompact(result, offsets);
    }
    const hasUniformOffset =
      unknownLanes === lanes &&
      warp.isUniform(slot, lanes) &&
      (undecided
        ? warp.isUniform(a, lanes) && warp.isUniform(b, lanes)
        : warp.hasUniformOffset(takesA & lanes ? a : b, lanes));
    warp.expand(a);
    warp.expand(b);
    lanewise(values, isWhole ? result.at : SCRATCH.at, a.at, b.at, slot.at, 0, LANES);
    if (!isWhole) keepLanes(warp, result, lanes);
    warp.wrote(result, lanes, unknownLanes, hasUniformOffset);
  };
}
