import { bitCount } from '../../warp/lanes.js';
import { Halt } from '../machine/halt.js';
import { CARRY, SPARE, unsupported, ZERO } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step } from '../machine/warp.js';
import { bitsOf, isSigned, type Opcode } from '../parse/types.js';
import { isCallParameter, type Operation, registersIn, spaceOf } from '../program/operation.js';
import type { Linear } from './affine.js';
import { computing, type Context, type Lanewise, onExtended, type Propagation } from './compute.js';
import * as loops from './integer-loops.js';
import { onWords, packedFunction, reverseBits, wordFunction } from './integer-words.js';

type BigFunction = (a: bigint, b: bigint, c: bigint, e: bigint) => bigint;

const COUNTS = new Set(['popc', 'clz', 'bfind']);
/** The operand from which on all are 32-bit amounts, whatever the type. */
const FIRST_AMOUNT: Readonly<Record<string, number | undefined>> = { shl: 1, shr: 1, bfe: 1, bfi: 2 };
const LINEAR: Readonly<Record<string, Linear['kind'] | undefined>> = {
  add: 'sum',
  sub: 'difference',
  mul: 'product',
  mad: 'product',
  shl: 'shift',
};

export function decodeInteger(operation: Operation, context: Context): Step {
  const { name, modifiers, type, bits, operands } = operation;
  const { slots } = context;
  const wideType = modifiers.includes('wide') ? `${type[0]}${2 * bits}` : type;
  const types = operands
    .slice(1)
    .map((_, i) => (i >= (FIRST_AMOUNT[name] ?? Infinity) ? 'u32' : i === 2 ? wideType : type));
  const sources = types.map((sourceType, i) => slots.source(operands[i + 1], sourceType));
  const result = slots.result(operands[0], COUNTS.has(name) ? 'u32' : wideType);
  if (result.words > 2) unsupported();

  if (type.includes('x'))
    return computing(onWords(packedFunction(operation) ?? unsupported()), result, sources);
  if (name === 'neg')
    return computing(bits > 32 ? loops.subtract64 : loops.subtract, result, [ZERO, sources[0]], 'sum');
  if (name === 'not')
    return computing(loops.byWord(loops.xor, result.words), result, [sources[0], slots.constant(-1n, 2)]);
  if (modifiers.includes('cc') || /^(?:add|sub|mad)c$/.test(name))
    return withCarry(operation, result, sources);

  const [loop, shape] = dedicatedLoop(operation) ?? [];
  const slow = (): Lanewise => onBigInts(bigFunction(operation), types, result.words);
  if (name === 'div' || name === 'rem')
    return dividing(operation, loop ?? loops.divide64(name === 'rem', slow()), result, sources, context);
  if (loop) return computing(loop, result, sources, shape, linearOf(operation, result));
  if (bits > 32) return computing(slow(), result, sources);
  const lanewise = onWords(wordFunction(operation) ?? unsupported());
  return computing(onExtended(lanewise, type, Math.min(sources.length, 2)), result, sources);
}

function linearOf({ name, modifiers, type, bits }: Opcode, result: Slot): Linear | undefined {
  const [kind, isWide] = [LINEAR[name], modifiers.includes('wide')];
  if (!kind || modifiers.includes('hi') || bits < 32 || bits * (isWide ? 2 : 1) !== 32 * result.words)
    return undefined;
  return { kind, extends: !isWide ? undefined : isSigned(type) ? 'signed' : 'unsigned' };
}

/** PTX leaves the result of a division by 0 open. Masked lanes may do that, but an argument of 0 is a mistake. */
function dividing(
  operation: Operation,
  lanewise: Lanewise,
  result: Slot,
  sources: Slot[],
  { slice }: Context,
): Step {
  const { bits, operands } = operation;
  const isArgument = registersIn([operands[2]]).some((id) =>
    slice.writers[id].every((writer) => spaceOf(writer) === 'param' && !isCallParameter(writer)),
  );
  const divide = computing(lanewise, result, sources);
  const divisor = sources[1] ?? unsupported();
  const { at, index } = divisor;
  const [high, unused] = [bits > 32 ? at + LANES : at, Math.max(32 - bits, 0)];
  return (warp, lanes) => {
    const { values, unknown } = warp;
    let byZero = 0;
    if (warp.offsets[index] === warp.uniform) byZero = (values[at] | values[high]) << unused === 0 ? -1 : 0;
    else {
      warp.expand(divisor);
      for (let i = 0; i < 32; i++) if ((values[at + i] | values[high + i]) << unused === 0) byZero |= 1 << i;
    }
    byZero &= lanes & ~unknown[index];
    if (isArgument && byZero & ~warp.mayExecute)
      throw new Halt('bad-value', 'the kernel divides by an argument that is 0', operation);
    divide(warp, lanes);
    if (byZero !== 0) warp.forget(result, byZero);
  };
}

function dedicatedLoop({ name, modifiers, type, bits }: Opcode): [Lanewise, Propagation] | undefined {
  const signed = isSigned(type);
  const is64 = bits > 32;
  if (is64 && name === 'mul' && modifiers.includes('hi')) return [loops.multiplyHigh64(signed), 'other'];
  if (modifiers.includes('sat')) return undefined;
  if (bits === 32 && (name === 'mul' || name === 'mad') && modifiers.includes('hi'))
    return [signed ? loops.multiplyAddHighSigned : loops.multiplyAddHigh, 'other'];
  if (modifiers.includes('hi')) return undefined;
  switch (name) {
    case 'min':
    case 'max':
      return is64 ? [loops.extreme64(name === 'max', signed), 'other'] : undefined;
    case 'add':
      return [is64 ? loops.add64 : loops.add, 'sum'];
    case 'sub':
      return [is64 ? loops.subtract64 : loops.subtract, 'sum'];
    case 'mul':
    case 'mad':
      if (!modifiers.includes('wide')) return [is64 ? loops.multiplyAdd64 : loops.multiplyAdd, 'product'];
      if (bits < 32) return [onExtended(loops.multiplyAdd, type, 2), 'product'];
      return [signed ? loops.multiplyAddWideSigned : loops.multiplyAddWide, 'product'];
    case 'div':
      return is64 ? undefined : [onExtended(signed ? loops.divideSigned : loops.divide, type, 2), 'other'];
    case 'rem':
      return is64
        ? undefined
        : [onExtended(signed ? loops.remainderSigned : loops.remainder, type, 2), 'other'];
    case 'and':
      return [loops.byWord(loops.and, is64 ? 2 : 1), 'other'];
    case 'or':
    case 'xor':
      return [loops.byWord(name === 'or' ? loops.or : loops.xor, is64 ? 2 : 1), 'merge'];
    case 'shl':
      return [is64 ? loops.shiftLeft64 : loops.shiftLeft, 'shift'];
    case 'shr':
      if (is64) return [loops.shiftRight64(signed), 'other'];
      return [onExtended(signed ? loops.shiftRightSigned : loops.shiftRight, type, 1), 'other'];
    default:
      return undefined;
  }
}

/** The slow way, for what is rare in addresses. Each operand is read as its type says. */
export function onBigInts(lane: BigFunction, types: string[], resultWords: number): Lanewise {
  const [first, second, third, fourth] = [0, 1, 2, 3].map((i) => {
    const type = types[i] ?? 'u32';
    const bits = bitsOf(type) as number;
    const cut = isSigned(type) ? BigInt.asIntN : BigInt.asUintN;
    return (v: Int32Array, at: number): bigint =>
      cut(bits, bits > 32 ? (BigInt(v[at + LANES]) << 32n) | BigInt(v[at] >>> 0) : BigInt(v[at]));
  });
  return (v, d, a, b, c, e, n) => {
    for (let i = 0; i < n; i++) {
      const value = lane(first(v, a + i), second(v, b + i), third(v, c + i), fourth(v, e + i));
      v[d + i] = lowWord(value);
      if (resultWords > 1) v[d + LANES + i] = lowWord(value >> 32n);
    }
  };
}

function bigFunction({ name, modifiers, type }: Opcode): BigFunction {
  const magnitude = (a: bigint): bigint => (a < 0n ? -a : a);
  const upTo64 = (amount: bigint): bigint => (amount < 64n ? amount : 64n);
  const length = (a: bigint): bigint => BigInt(a === 0n ? 0 : a.toString(2).length);
  const functions: Record<string, BigFunction | undefined> = {
    mad: (a, b, c) => ((a * b) >> 64n) + c,
    div: (a, b) => (b === 0n ? -1n : a / b),
    rem: (a, b) => (b === 0n ? -1n : a % b),
    abs: magnitude,
    sad: (a, b, c) => magnitude(a - b) + c,
    cnot: (a) => BigInt(a === 0n),
    popc: (a) => BigInt(bitCount(lowWord(a)) + bitCount(lowWord(a >> 32n))),
    clz: (a) => 64n - length(a),
    brev: (a) => (BigInt(reverseBits(lowWord(a))) << 32n) | BigInt(reverseBits(lowWord(a >> 32n)) >>> 0),
    bfind: (a) => {
      const top = length(a < 0n ? ~a : a) - 1n;
      return top >= 0n && modifiers.includes('shiftamt') ? 63n - top : top;
    },
    // Unlike the 32-bit forms, these look at all the bits of a start and a length.
    bfe: (a, start, bits) =>
      (isSigned(type) ? BigInt.asIntN : BigInt.asUintN)(Number(upTo64(bits)), a >> upTo64(start)),
    bfi: (a, b, start, bits) => {
      const mask = ((1n << upTo64(bits)) - 1n) << upTo64(start);
      return (b & ~mask) | ((a << upTo64(start)) & mask);
    },
  };
  return functions[name] ?? unsupported();
}

/** `add.cc`, `addc` and their kin, which chain words into longer integers. A subtraction carries when it does not borrow. */
function withCarry({ name, modifiers, type, bits }: Opcode, result: Slot, sources: Slot[]): Step {
  const size = BigInt(bits);
  const cut = (value: bigint): bigint => BigInt.asUintN(bits, value);
  const total: BigFunction = (a, b, c, carry) => {
    if (name.startsWith('mad'))
      return cut(modifiers.includes('hi') ? (a * b) >> size : a * b) + cut(c) + carry;
    return name.startsWith('add')
      ? cut(a) + cut(b) + carry
      : cut(a) + cut(~b) + (name === 'sub' ? 1n : carry);
  };
  const operands = [
    sources[0],
    sources[1] ?? unsupported(),
    sources[2] ?? ZERO,
    name.endsWith('c') ? CARRY : ZERO,
  ];
  const types = [type, type, type];
  const sum = computing(onBigInts(total, types, result.words), result, operands);
  if (!modifiers.includes('cc')) return sum;
  const carry = computing(
    onBigInts((...values) => (total(...values) >> size) & 1n, types, 1),
    SPARE,
    operands,
  );
  const keep = computing(loops.copy, CARRY, [SPARE]);
  return (warp, lanes) => {
    carry(warp, lanes);
    sum(warp, lanes);
    keep(warp, lanes);
  };
}

function lowWord(value: bigint): number {
  return Number(BigInt.asIntN(32, value));
}
