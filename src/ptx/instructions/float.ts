import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Step } from '../machine/warp.js';
import { bitsOf, type Opcode } from '../parse/types.js';
import type { Operation } from '../program/operation.js';
import { computing, type Context, type Lanewise } from './compute.js';
import { decoder, encoder, type FinalRounding, flushing, largestOf, SINGLE_NAN } from './number-formats.js';
import { fusedMultiplyAdd, quotient, squareRoot, sum } from './rounding.js';

/** Computes all lanes into `x`. */
export type Rowwise = (x: Float64Array, y: Float64Array, z: Float64Array) => void;

const SIGN = 1 << 31;
const SINGLE_INFINITY = 0x7f800000;
const ROWS = [0, 1].map(() => [0, 1, 2].map(() => new Float64Array(LANES)));

/** The common cases without a detour through rows of doubles. */
const SINGLE_LOOPS: Readonly<
  Record<string, ((v: Float32Array, d: number, a: number, b: number, c: number) => void) | undefined>
> = {
  add: (v, d, a, b) => {
    for (let i = 0; i < 32; i++) v[d + i] = v[a + i] + v[b + i];
  },
  sub: (v, d, a, b) => {
    for (let i = 0; i < 32; i++) v[d + i] = v[a + i] - v[b + i];
  },
  mul: (v, d, a, b) => {
    for (let i = 0; i < 32; i++) v[d + i] = v[a + i] * v[b + i];
  },
  fma: (v, d, a, b, c) => {
    for (let i = 0; i < 32; i++) {
      const total = v[a + i] * v[b + i] + v[c + i];
      // Rounding twice goes wrong only where the double lies midway between two floats.
      const mirrored = 2 * total - Math.fround(total);
      const isTie = mirrored !== total && Math.fround(mirrored) === mirrored;
      v[d + i] = isTie ? sum(v[a + i] * v[b + i], v[c + i], 'odd') : total;
    }
  },
};

let singles = new Float32Array(0);
let viewed: Int32Array | undefined;

/** A warp runs many instructions in a row, so the view of the last one mostly serves. */
function singlesIn(values: Int32Array): Float32Array {
  if (values !== viewed) singles = new Float32Array((viewed = values).buffer as ArrayBuffer);
  return singles;
}

export function decodeFloat(operation: Operation, { slots }: Context): Step {
  const { name, modifiers, type, operands } = operation;
  const result = slots.result(operands[0], type);
  const sources = operands.slice(1).map((operand) => slots.source(operand, type));
  if (name === 'copysign') return computing(copyingSign(result.words), result, sources);
  const loop = modifiers.every((modifier) => modifier === 'f32' || modifier === 'rn') && SINGLE_LOOPS[name];
  if (!loop) {
    const general = onElements(operation, sources.length);
    return computing(modifiers.includes('xorsign') ? xoringSigns(general, type) : general, result, sources);
  }
  const lanewise: Lanewise = (v, d, a, b, c) => {
    loop(singlesIn(v), d, a, b, c);
    for (let i = 0; i < 32; i++) if ((v[d + i] & SINGLE_NAN) > SINGLE_INFINITY) v[d + i] = SINGLE_NAN;
  };
  return computing(lanewise, result, sources);
}

function copyingSign(words: number): Lanewise {
  const top = (words - 1) * LANES;
  return (v, d, a, b) => {
    for (let i = 0; i < words * LANES; i++)
      v[d + i] = i < top ? v[b + i] : (v[b + i] & ~SIGN) | (v[a + i] & SIGN);
  };
}

/** Gives each element that is a number the XOR of its operands' signs, those of NaNs included. */
function xoringSigns(lanewise: Lanewise, type: string): Lanewise {
  const { element, shifts } = elementsOf(type);
  const top = (bitsOf(element) as number) - 1;
  const notANumber = 2 ** top - 1;
  return (v, d, a, b) => {
    const signs = v.slice(a, a + LANES).map((word, i) => word ^ v[b + i]);
    lanewise(v, d, a, b, 0, 0, LANES);
    for (const shift of shifts)
      for (let i = 0; i < LANES; i++)
        if (((v[d + i] >> shift) & notANumber) !== notANumber) v[d + i] |= signs[i] & (1 << (top + shift));
  };
}

export function roundingOf({ modifiers }: Opcode): FinalRounding {
  const modifier = modifiers.find((word) => /^r(?:[nzmp]i?|na)$/.test(word));
  return (modifier?.replace('i', '') ?? 'rn') as FinalRounding;
}

export function eachLane(lane: (a: number, b: number, c: number) => number): Rowwise {
  return (x, y, z) => {
    for (let i = 0; i < 32; i++) x[i] = lane(x[i], y[i], z[i]);
  };
}

/** Applies the modifiers that bound a floating-point result of this type. */
export function clamped(rowwise: Rowwise, { modifiers }: Opcode, type: string): Rowwise {
  const has = (modifier: string): boolean => modifiers.includes(modifier);
  const saturates = has('sat');
  const most = saturates ? 1 : has('satfinite') ? largestOf(type) : Infinity;
  const least = saturates || has('relu') ? 0 : -most;
  if (least === -Infinity) return rowwise;
  return (x, y, z) => {
    rowwise(x, y, z);
    for (let i = 0; i < 32; i++)
      x[i] = saturates && Number.isNaN(x[i]) ? 0 : Math.max(least, Math.min(most, x[i]));
  };
}

/** The type of each element of a packed type, and the bit at which each starts. */
export function elementsOf(type: string): { element: string; shifts: number[] } {
  const element = type.replace(/x2$/, '');
  return { element, shifts: element === type ? [0] : [0, bitsOf(element) as number] };
}

function onElements(opcode: Opcode, count: number): Lanewise {
  const { element, shifts } = elementsOf(opcode.type);
  const rowwise = clamped(arithmetic(opcode, count), opcode, element);
  const flush = opcode.modifiers.includes('ftz') ? flushing(element, roundingOf(opcode)) : undefined;
  // The second element of `f32x2` is the upper word.
  const parts = shifts.map((shift, i) => ({
    decode: decoder(element, shift % 32) ?? unsupported(),
    encode: encoder(element, roundingOf(opcode), shift % 32) ?? unsupported(),
    word: shift === 32 ? LANES : 0,
    rows: ROWS[i],
  }));
  return (v, d, ...sources) => {
    for (const { decode, word, rows } of parts) {
      for (let i = 0; i < count; i++) {
        decode(v, sources[i] + word, rows[i]);
        flush?.(rows[i]);
      }
      rowwise(rows[0], rows[1], rows[2]);
      flush?.(rows[0]);
    }
    for (const { encode, word, rows } of parts) encode(v, d + word, rows[0]);
  };
}

type Lane = (a: number, b: number, c: number) => number;

function arithmetic(opcode: Opcode, count: number): Rowwise {
  const { name, type } = opcode;
  if (name === 'min' || name === 'max') return eachLane(extreme(name, opcode.modifiers, count));
  const rounding = roundingOf(opcode);
  const exact = type === 'f64' ? ofDoubles(rounding) : ofNarrowerTypes(rounding);
  const functions: Record<string, Lane | undefined> = {
    ...exact,
    mad: exact.fma,
    sub: (a, b) => exact.add(a, -b, 0),
    rcp: (a) => exact.div(1, a, 0),
    abs: Math.abs,
    neg: (a) => -a,
    // The hardware's approximations differ from these in their last bits.
    rsqrt: (a) => 1 / Math.sqrt(a),
    sin: Math.sin,
    cos: Math.cos,
    tanh: Math.tanh,
    lg2: Math.log2,
    ex2: (a) => 2 ** a,
  };
  return eachLane(functions[name] ?? unsupported());
}

type Basics = Record<'add' | 'mul' | 'fma' | 'div' | 'sqrt', Lane>;

function ofDoubles(rounding: FinalRounding): Basics {
  const fma: Lane = (a, b, c) => fusedMultiplyAdd(a, b, c, rounding);
  if (rounding === 'rn')
    return { add: (a, b) => a + b, mul: (a, b) => a * b, fma, div: (a, b) => a / b, sqrt: Math.sqrt };
  return {
    add: (a, b) => sum(a, b, rounding),
    mul: (a, b) => fma(a, b, rounding === 'rm' ? 0 : -0),
    fma,
    div: (a, b) => quotient(a, b, rounding),
    sqrt: (a) => squareRoot(a, rounding),
  };
}

/** A double holds their products exactly, and their quotients and roots closely enough to be rounded again. */
function ofNarrowerTypes(rounding: FinalRounding): Basics {
  const add = (a: number, b: number): number => sum(a, b, a + b === 0 ? rounding : 'odd');
  return {
    add,
    mul: (a, b) => a * b,
    fma: (a, b, c) => add(a * b, c),
    div: (a, b) => a / b,
    sqrt: Math.sqrt,
  };
}

function extreme(name: 'min' | 'max', modifiers: string[], count: number): Lane {
  const [skipsNaN, bySize] = [!modifiers.includes('NaN'), modifiers.includes('abs')];
  const pick = (x: number, y: number): number => {
    const [a, b] = bySize ? [Math.abs(x), Math.abs(y)] : [x, y];
    return skipsNaN && Number.isNaN(a) ? b : skipsNaN && Number.isNaN(b) ? a : Math[name](a, b);
  };
  return count > 2 ? (a, b, c) => pick(pick(a, b), c) : pick;
}
