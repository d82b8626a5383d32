import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step } from '../machine/warp.js';
import { bitsOf, isInteger, isSigned } from '../parse/types.js';
import type { Operation } from '../program/operation.js';
import type { Linear } from './affine.js';
import { computing, type Context, fillRegister, type Lanewise, remembering } from './compute.js';
import { clamped, eachLane, elementsOf, roundingOf } from './float.js';
import { byWord, copy } from './integer-loops.js';
import { onBigInts } from './integer.js';
import { onWords, saturated } from './integer-words.js';
import { decoder, encoder, flushing, ROUND } from './number-formats.js';

const ROWS = [new Float64Array(LANES), new Float64Array(LANES)];

export function decodeConvert(operation: Operation, { slots }: Context): Step {
  const { modifiers, types, operands } = operation;
  const [to, from] = types;
  const result = slots.result(operands[0], to);
  const sources = operands.slice(1).map((operand) => slots.source(operand, from));
  if (!isInteger(to) || !isInteger(from)) {
    const convert = filling(throughNumbers(operation, sources.length), to, result);
    const isNarrow = result.words === 1 && sources.every(({ words }) => words === 1);
    return computing(isNarrow ? remembering(convert) : convert, result, sources);
  }
  if (modifiers.includes('sat')) return computing(filling(saturating(to, from), to, result), result, sources);

  const [fromBits, toBits] = [from, to].map(bitsOf) as number[];
  const copyAll = byWord(copy, Math.min(fromBits, toBits) > 32 ? 2 : 1);
  const signed = isSigned(from);
  const extended: Lanewise = (v, d, a, b, c, e, n) => {
    copyAll(v, d, a, b, c, e, n);
    if (fromBits < toBits) fillRegister(v, d, fromBits, signed, toBits > 32 ? 2 : 1, n);
  };
  const linear: Linear | undefined =
    fromBits >= 32 && toBits === 32 * result.words
      ? { kind: 'sum', extends: fromBits >= toBits ? undefined : signed ? 'signed' : 'unsigned' }
      : undefined;
  return computing(filling(extended, to, result), result, sources, 'sum', linear);
}

/** `cvt.pack`: the second source goes lowest, then the first, and a third source moves up above them. */
export function decodePack({ types: [to], operands }: Operation, { slots }: Context): Step {
  const bits = bitsOf(to) as number;
  const part = (value: number): number => saturated(value, bits, isSigned(to)) & (2 ** bits - 1);
  const lanewise = onWords((a, b, c) => part(b) | (part(a) << bits) | (c << (2 * bits)));
  const sources = operands.slice(1).map((operand) => slots.source(operand, 'b32'));
  return computing(lanewise, slots.result(operands[0], 'b32'), sources);
}

function filling(lanewise: Lanewise, type: string, { words }: Slot): Lanewise {
  const bits = bitsOf(type) as number;
  if (bits === 32 * words) return lanewise;
  return (v, d, a, b, c, e, n) => {
    lanewise(v, d, a, b, c, e, n);
    fillRegister(v, d, bits, isSigned(type), words, n);
  };
}

function saturating(to: string, from: string): Lanewise {
  const bits = bitsOf(to) as number;
  const limit = 1n << BigInt(isSigned(to) ? bits - 1 : bits);
  const least = isSigned(to) ? -limit : 0n;
  return onBigInts((a) => (a < least ? least : a < limit ? a : limit - 1n), [from], bits > 32 ? 2 : 1);
}

/** Two sources fill a packed result, the first its upper half. */
function throughNumbers(operation: Operation, count: number): Lanewise {
  const [to, from] = operation.types.map(elementsOf);
  const rounding = roundingOf(operation);
  const isWhole = operation.modifiers.includes(`${rounding}i`);
  const round = isWhole ? ROUND[rounding] : (value: number) => value;
  const notANumber = valueOfNaN(to.element, from.element);
  const adjust = isInteger(to.element)
    ? eachLane((value) => (Number.isNaN(value) ? notANumber : round(value)))
    : clamped(eachLane(round), operation, to.element);
  // On its way to f16, a subnormal f32 is not flushed, which shows when it is rounded outward.
  const [flushSource, flushResult] = [from, to].map(({ element }) =>
    operation.modifiers.includes('ftz') && element === 'f32' && to.element !== 'f16'
      ? flushing(element, rounding)
      : undefined,
  );
  const parts = to.shifts.map((shift, i) => ({
    decode: decoder(from.element, from.shifts[i], to.element === 'f64' ? rounding : 'odd') ?? unsupported(),
    encode: encoder(to.element, rounding, shift) ?? unsupported(),
    takesSecond: count === 2 && i === 0,
    row: ROWS[i],
  }));
  return (v, d, a, b) => {
    for (const { decode, takesSecond, row } of parts) {
      decode(v, takesSecond ? b : a, row);
      flushSource?.(row);
      adjust(row, row, row);
      flushResult?.(row);
    }
    for (const { encode, row } of parts) encode(v, d, row);
  };
}

/** NaN becomes 0, but only the top bit where either type has 64 bits. */
function valueOfNaN(to: string, from: string): number {
  const bits = bitsOf(to) as number;
  return bits < 64 && from !== 'f64' ? 0 : (isSigned(to) ? -1 : 1) * 2 ** (bits - 1);
}
