import { firstLane } from '../../warp/lanes.js';
import type { Context } from '../instructions/compute.js';
import { scalarOf, wideAddressOf } from '../instructions/scalars.js';
import { tensorBoxReader } from '../instructions/tensor-maps.js';
import type { Period } from '../machine/period.js';
import { lowZeros, type Slot, type Warp } from '../machine/warp.js';
import { bitsOf, isInteger, isSigned } from '../parse/types.js';
import { itemsOf, type Operation, spaceOf, type Value } from '../program/operation.js';
import { memoriesOf } from '../program/slice.js';
import type { Strides } from './strides.js';

/** An instruction that is about to run, and that reads a register which moves. */
export interface Issue {
  warp: Warp;
  lanes: number;
  strides: Strides;
  period: Period;
}

/** Gives the stride of an instruction's result, and limits the periods for which that holds. */
export type StrideRule = (issue: Issue) => number;

const IRREGULAR: StrideRule = () => NaN;
/** A counter that wraps round within this many periods is better taken as part of a longer period. */
const SHORT_CYCLE = 16;
const MEMORY = /^(?:ldu?|st|atom|red|cp|wmma|prefetch)$/;

/** An integer operand. Its values are NaN where a double cannot hold them. */
class Operand {
  private readonly slot?: Slot;
  private readonly constant: number = NaN;
  private readonly least: number;
  private readonly most: number;

  constructor(
    value: Value | undefined,
    private readonly bits: number,
    private readonly signed: boolean,
    { slots }: Context,
  ) {
    this.slot =
      value?.kind === 'register'
        ? slots.registers.get(value.register.id)
        : value?.kind === 'special'
          ? slots.specials.get(value.name)
          : undefined;
    if (value?.kind === 'integer')
      this.constant = Number(BigInt[signed || bits > 32 ? 'asIntN' : 'asUintN'](bits, value.value));
    this.most = Math.min(2 ** (signed ? bits - 1 : bits) - 1, Number.MAX_SAFE_INTEGER);
    this.least = signed ? -this.most : 0;
  }

  stride({ strides, lanes }: Issue): number {
    return this.slot ? strides.of(this.slot.index, lanes) : 0;
  }

  isUnknown({ warp, lanes }: Issue): boolean {
    return this.slot !== undefined && (lanes & ~warp.unknown[this.slot.index]) === 0;
  }

  /** The lanes that may differ: one for all, if it is uniform. */
  lanesIn({ warp, lanes }: Issue): number {
    return !this.slot || warp.offsets[this.slot.index] === warp.uniform ? lanes & -lanes : lanes;
  }

  in(warp: Warp, lane: number): number {
    if (!this.slot) return this.constant;
    const low = warp.word(this.slot, lane);
    if (this.bits <= 32) return this.signed ? low : low >>> 0;
    const high = warp.highWord(this.slot, lane);
    return Math.abs(high) < 2 ** 20 ? high * 2 ** 32 + (low >>> 0) : NaN;
  }

  /** Its one value, if it stays and all lanes have it. */
  fixed(issue: Issue): number {
    const { warp, lanes } = issue;
    const value = this.stride(issue) === 0 ? this.in(warp, firstLane(lanes)) : NaN;
    for (let rest = this.lanesIn(issue); rest !== 0; rest &= rest - 1)
      if (this.in(warp, firstLane(rest)) !== value) return NaN;
    return value;
  }

  /** Its stride as a number, and not modulo the register's size, for as long as it does not wrap round. */
  unwrapped(issue: Issue, least = this.least): number {
    const { warp, period } = issue;
    const stride = this.stride(issue);
    for (let rest = stride ? this.lanesIn(issue) : 0; rest !== 0; rest &= rest - 1) {
      const value = this.in(warp, firstLane(rest));
      if (!(value >= least)) return NaN;
      period.keepWithin(value, stride, least, this.most);
    }
    return stride;
  }
}

export function strideRuleOf(operation: Operation, context: Context): StrideRule {
  const { name, modifiers, types, type, bits, operands } = operation;
  if (modifiers.includes('tensor')) return tensorCopyRule(operation, context);
  if (MEMORY.test(name)) return memoryRule(operation, context);
  const isPlain =
    types.every((each) => isInteger(each) && (bitsOf(each) === 32 || bitsOf(each) === 64)) &&
    !modifiers.some((word) => /^(?:sat|hi|cc|relu)$/.test(word) && name !== 'setp') &&
    operands.every((operand, i) => !('items' in operand) || (i === 0 && name === 'shfl'));
  if (!isPlain || types.length === 0) return IRREGULAR;

  const isWide = modifiers.includes('wide');
  const [a, b, c] = [1, 2, 3].map((i) => {
    const size = i === 2 && /^sh[lr]$/.test(name) ? 32 : i === 3 && isWide ? 64 : bits;
    return new Operand(operands[i], size, isSigned(type), context);
  });
  const isLong = isWide || bitsOf(types[0]) === 64;
  const fit = (stride: number): number =>
    !Number.isSafeInteger(stride) ? NaN : isLong ? stride : stride | 0;
  const product = (issue: Issue): number => {
    const [moving, other] = a.stride(issue) === 0 ? [b, a] : [a, b];
    const stride = isWide ? moving.unwrapped(issue) : moving.stride(issue);
    return stride === 0 ? 0 : stride * other.fixed(issue);
  };
  const factor = (issue: Issue): number => (b.fixed(issue) >>> 0 < bits ? 2 ** b.fixed(issue) : NaN);
  /** For `a >> n`, `a / n` and `a % n`. */
  const quotient = (issue: Issue, divisor: number, least?: number): number => {
    const stride = a.unwrapped(issue, least);
    return divisor > 0 && issue.period.divides(divisor, stride) ? stride / divisor : NaN;
  };

  switch (name) {
    case 'mov':
    case 'cvta':
      return (issue) => a.stride(issue);
    case 'shfl':
      return (issue) => (b.stride(issue) === 0 && operands[0].kind === 'register' ? a.stride(issue) : NaN);
    case 'cvt':
      return (issue) => fit(isLong && bits === 32 ? a.unwrapped(issue) : a.stride(issue));
    case 'neg':
    case 'not':
      return (issue) => fit(0 - a.stride(issue));
    case 'add':
      return (issue) => fit(a.stride(issue) + b.stride(issue));
    case 'sub':
      return (issue) => fit(a.stride(issue) - b.stride(issue));
    case 'mul':
      return (issue) => fit(product(issue));
    case 'mad':
      return (issue) => fit(product(issue) + c.stride(issue));
    case 'shl':
      return (issue) => fit(a.stride(issue) * factor(issue));
    case 'shr':
      return (issue) => quotient(issue, factor(issue));
    case 'div':
      return (issue) => quotient(issue, b.fixed(issue), 0);
    case 'rem':
      return (issue) => Math.abs(0 * quotient(issue, b.fixed(issue), 0));
    case 'and':
    case 'or':
    case 'xor':
      return (issue) =>
        a.stride(issue) === 0 ? bitwise(issue, name, b, a, bits) : bitwise(issue, name, a, b, bits);
    case 'selp':
      return selectRule(a, b, operands[3], context);
    case 'setp':
      return (issue) =>
        a.isUnknown(issue) || b.isUnknown(issue) ? 0 : 0 * order(issue, a, b) + c.stride(issue);
    case 'min':
    case 'max':
      return (issue) => {
        const signs = order(issue, a, b);
        return signs === 0 || Number.isNaN(signs)
          ? NaN
          : (signs < 0 === (name === 'min') ? a : b).stride(issue);
      };
    default:
      return IRREGULAR;
  }
}

/** Keeps each lane's two values in the order that they are in. Returns the sign of `a - b` if all lanes have it, else 0. */
function order(issue: Issue, a: Operand, b: Operand): number {
  const { warp, period } = issue;
  const stride = a.unwrapped(issue) - b.unwrapped(issue);
  let signs: number | undefined;
  for (let rest = a.lanesIn(issue) | b.lanesIn(issue); rest !== 0; rest &= rest - 1) {
    const difference = a.in(warp, firstLane(rest)) - b.in(warp, firstLane(rest));
    if (Number.isNaN(difference + stride)) return NaN;
    const sign = Math.sign(difference);
    period.keepWithin(difference, stride, sign < 0 ? -Infinity : sign, sign > 0 ? Infinity : sign);
    signs = (signs ?? sign) === sign ? sign : 0;
  }
  return signs ?? 0;
}

/** A stride leaves the bits below its lowest alone. So a mask must treat all the bits from there on alike. */
function bitwise(issue: Issue, name: string, moving: Operand, mask: Operand, bits: number): number {
  const { warp, lanes, period } = issue;
  if (mask.stride(issue) !== 0) return NaN;
  const stride = moving.stride(issue);
  let [unit, ones] = [1, 0];
  for (let rest = lanes; rest !== 0; rest &= rest - 1) {
    const value = mask.in(warp, firstLane(rest));
    const signed = bits > 32 ? value : Number.isNaN(value) ? NaN : value | 0;
    if (Number.isNaN(signed)) return NaN;
    if (signed < 0) ones |= rest & -rest;
    while (unit <= (signed < 0 ? -1 - signed : signed)) unit *= 2;
  }
  if (ones !== 0 && ones !== lanes) return NaN;
  const { multiple } = period;
  if (period.divides(unit, stride))
    return name === 'and' ? (ones ? stride : 0) : !ones ? stride : name === 'or' ? 0 : NaN;

  // A mask that only cuts off high bits, as in `i & 0x7fffffe0`, keeps the stride of a value that stays below them.
  const value = mask.fixed(issue);
  const lowest = 2 ** lowZeros(value | 0);
  if (name !== 'and' || value + lowest !== unit || stride % lowest !== 0 || period.multiple <= SHORT_CYCLE)
    return NaN;
  period.multiple = multiple;
  for (let rest = lanes; rest !== 0; rest &= rest - 1) {
    const within = moving.in(warp, firstLane(rest)) % unit;
    if (!(within >= 0)) return NaN;
    period.keepWithin(within, stride, 0, unit - 1);
  }
  return stride;
}

function selectRule(a: Operand, b: Operand, condition: Value, { slots }: Context): StrideRule {
  const slot =
    condition.kind === 'register' && !condition.negated && slots.registers.get(condition.register.id);
  if (!slot) return IRREGULAR;
  return (issue) => {
    const { warp, lanes, strides } = issue;
    if (strides.of(slot.index, lanes) !== 0) return NaN;
    const first = warp.values[slot.at] & lanes;
    const [ofA, ofB] = [a.stride({ ...issue, lanes: first }), b.stride({ ...issue, lanes: lanes & ~first })];
    return first === 0 ? ofB : first === lanes || ofA === ofB ? ofA : NaN;
  };
}

/** Only a global address may move. What is stored may too, where nothing reads it back. */
function memoryRule(operation: Operation, context: Context): StrideRule {
  const { name, modifiers, operands, instruction } = operation;
  const { slots, slice } = context;
  const spaces = modifiers.filter((word) => /^(?:shared|global|local|const|param)/.test(word));
  const addresses = operands.flatMap((operand) => (operand.kind === 'address' ? operand.items[0] : []));
  const at =
    name === 'cp' ? spaces.indexOf('global') : (spaceOf(operation) ?? 'global') === 'global' ? 0 : -1;
  const global = new Operand(addresses[at], 64, false, context);
  const globalId = addresses[at]?.kind === 'register' ? addresses[at].register.id : undefined;
  const isData =
    name !== 'cp' && name !== 'wmma' && !memoriesOf(operation).some((memory) => slice.memories.has(memory));
  const others = (isData ? addresses : operands.slice(instruction.writes.length > 0 ? 1 : 0))
    .flatMap((value) => ('items' in value ? value.items : value))
    .flatMap(
      (value) =>
        (value.kind === 'register' &&
          value.register.id !== globalId &&
          slots.registers.get(value.register.id)) ||
        [],
    );
  return (issue) => {
    const { warp, lanes, strides, period } = issue;
    const isOnChip = spaces.length === 0 && !(global.in(warp, firstLane(lanes)) >= 0);
    const stride = global.stride(issue);
    period.addressStride = Number.isNaN(stride) ? period.irregular() : stride;
    const isSteady =
      others.every(({ index }) => strides.of(index, lanes) === 0) && !(isOnChip && stride !== 0);
    return isSteady ? 0 : period.irregular();
  };
}

/** A box may move while it stays inside its tensor. */
function tensorCopyRule({ name, modifiers, operands }: Operation, context: Context): StrideRule {
  const operand = operands.find((value) => value.kind === 'address' && value.items.length > 1);
  if (
    name !== 'cp' ||
    !operand ||
    !('items' in operand) ||
    modifiers.some((word) => /im2col|gather|scatter/.test(word))
  )
    return IRREGULAR;
  const given = operand.items.slice(1).flatMap(itemsOf);
  const coordinates = given.map((value) => ({
    operand: new Operand(value, 32, true, context),
    scalar: scalarOf(value, context),
  }));
  const others = [...operands.filter((value) => value !== operand), operand.items[0]]
    .flatMap((value) => ('items' in value ? value.items : value))
    .map((value) => new Operand(value, 32, true, context));
  const [boxAt, mapAddress] = [tensorBoxReader(), wideAddressOf(operand, context)];
  return (issue) => {
    const { warp, lanes, period } = issue;
    const found = boxAt(warp, mapAddress(warp, firstLane(lanes)));
    if (others.some((other) => other.stride(issue) !== 0)) return period.irregular();
    if (!found?.isKnown) return 0;
    const { dims, strides, box, interleave } = found.box.map;
    coordinates.forEach(({ operand, scalar }, i) => {
      const [stride, position, last] = [
        operand.stride(issue),
        scalar(warp, firstLane(lanes)) ?? NaN,
        dims[i] - box[i],
      ];
      if (stride === 0) return;
      const isInside = position >= 0 && position <= last && !interleave && (lanes & (lanes - 1)) === 0;
      if (isInside && !Number.isNaN(stride)) period.keepWithin(position, stride, 0, last);
      period.addressStride += isInside
        ? stride * (i === 0 ? found.box.rowBytes / box[0] : strides[i - 1])
        : NaN;
    });
    return Number.isNaN(period.addressStride) ? period.irregular() : 0;
  };
}
