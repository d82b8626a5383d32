import { lanesWhere } from '../../warp/lanes.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import { bitsOf, isInteger, isSigned } from '../parse/types.js';
import { onExtended } from './compute.js';
import { decoder, flushing } from './number-formats.js';

/** The lanes in which a relation holds between two operands, of the first `n` or more. */
export type Comparison = (v: Int32Array, a: number, b: number, n: number) => number;

const LESS = 1;
const EQUAL = 2;
const GREATER = 4;
const UNORDERED = 8;
const RELATIONS: Readonly<Record<string, number | undefined>> = {
  eq: EQUAL,
  ne: LESS | GREATER,
  lt: LESS,
  le: LESS | EQUAL,
  gt: GREATER,
  ge: GREATER | EQUAL,
  lo: LESS,
  ls: LESS | EQUAL,
  hi: GREATER,
  hs: GREATER | EQUAL,
  num: LESS | EQUAL | GREATER,
  nan: UNORDERED,
};
const SIGN_BIT = 1 << 31;
const INFINITY_BITS = 0x7f800000;
const [X, Y] = [new Float64Array(LANES), new Float64Array(LANES)];

export function comparisonOf(modifiers: string[], type: string, shift = 0): Comparison {
  const name = modifiers.find((modifier) => RELATIONS[modifier.replace(/u$/, '')]) ?? unsupported();
  const relations = (RELATIONS[name.replace(/u$/, '')] as number) | (name.endsWith('u') ? UNORDERED : 0);
  const flushes = modifiers.includes('ftz');
  if (type === 'f32' && !flushes) return (v, a, b) => compareSingles(v, a, b, relations);
  if (!isInteger(type)) return floatComparison(relations, type, shift, flushes);
  const bias = isSigned(type) ? 0 : SIGN_BIT;
  if ((bitsOf(type) as number) > 32) return (v, a, b, n) => compare64(v, a, b, bias, relations, n);
  if (bitsOf(type) === 32) return (v, a, b, n) => compare32(v, a, b, bias, relations, n);
  const extended = onExtended((v, _d, a, b, _c, _e, n) => compare32(v, a, b, bias, relations, n), type, 2);
  return (v, a, b, n) => extended(v, 0, a, b, 0, 0, n);
}

function compare32(v: Int32Array, a: number, b: number, bias: number, relations: number, n: number): number {
  let truth = 0;
  for (let i = 0; i < n; i++) {
    const x = v[a + i] ^ bias;
    const y = v[b + i] ^ bias;
    if (relations & (x < y ? LESS : x === y ? EQUAL : GREATER)) truth |= 1 << i;
  }
  return truth;
}

function compare64(v: Int32Array, a: number, b: number, bias: number, relations: number, n: number): number {
  const sameHigh = compare32(v, a + LANES, b + LANES, 0, EQUAL, n);
  const byLow = sameHigh & compare32(v, a, b, SIGN_BIT, relations, n);
  return sameHigh === -1
    ? byLow
    : byLow | (~sameHigh & compare32(v, a + LANES, b + LANES, bias, relations, n));
}

/** Floats of one sign are ordered as their bits are. */
function compareSingles(v: Int32Array, a: number, b: number, relations: number): number {
  let truth = 0;
  for (let i = 0; i < 32; i++) {
    const xSize = v[a + i] & ~SIGN_BIT;
    const ySize = v[b + i] & ~SIGN_BIT;
    const x = v[a + i] < 0 ? ~xSize + 1 : xSize;
    const y = v[b + i] < 0 ? ~ySize + 1 : ySize;
    const isUnordered = xSize > INFINITY_BITS || ySize > INFINITY_BITS;
    if (relations & (isUnordered ? UNORDERED : x < y ? LESS : x === y ? EQUAL : GREATER)) truth |= 1 << i;
  }
  return truth;
}

function floatComparison(relations: number, type: string, shift: number, flushes: boolean): Comparison {
  const decode = decoder(type, shift) ?? unsupported();
  const flush = flushes ? flushing(type) : undefined;
  return (v, a, b) => {
    decode(v, a, X);
    decode(v, b, Y);
    flush?.(X);
    flush?.(Y);
    let truth = 0;
    for (let i = 0; i < 32; i++)
      if (relations & (X[i] < Y[i] ? LESS : X[i] > Y[i] ? GREATER : X[i] === Y[i] ? EQUAL : UNORDERED))
        truth |= 1 << i;
    return truth;
  };
}

export function floatTest(name: string, type: string): Comparison {
  const smallestNormal = type === 'f64' ? 2 ** -1022 : 2 ** -126;
  const isSubnormal = (value: number): boolean => value !== 0 && Math.abs(value) < smallestNormal;
  const tests: Record<string, ((value: number) => boolean) | undefined> = {
    finite: Number.isFinite,
    infinite: (value) => Math.abs(value) === Infinity,
    number: (value) => !Number.isNaN(value),
    notanumber: Number.isNaN,
    normal: (value) => Number.isFinite(value) && !isSubnormal(value),
    subnormal: isSubnormal,
  };
  const [test, decode] = [tests[name] ?? unsupported(), decoder(type) ?? unsupported()];
  return (v, a) => {
    decode(v, a, X);
    return lanesWhere(-1, (lane) => test(X[lane]));
  };
}
