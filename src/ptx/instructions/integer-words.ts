import { bitCount } from '../../warp/lanes.js';
import { bitsOf, type Opcode } from '../parse/types.js';
import type { Lanewise } from './compute.js';
import { highWord } from './integer-loops.js';

/** One lane of an operation of up to 32 bits. Operands are signed words, and the result is cut to one. */
export type WordFunction = (a: number, b: number, c: number, e: number) => number;

/** The byte that each mode of `prmt` picks for the result's byte `i`. */
const PERMUTATIONS: Readonly<Record<string, ((selector: number, i: number) => number) | undefined>> = {
  f4e: (selector, i) => selector + i,
  b4e: (selector, i) => (selector - i) & 7,
  rc8: (selector) => selector,
  ecl: (selector, i) => Math.max(selector, i),
  ecr: (selector, i) => Math.min(selector, i),
  rc16: (selector, i) => (selector & 1) * 2 + (i & 1),
};

export function onWords(lane: WordFunction): Lanewise {
  return (v, d, a, b, c, e, n) => {
    for (let i = 0; i < n; i++) v[d + i] = lane(v[a + i], v[b + i], v[c + i], v[e + i]);
  };
}

/** An operation on each half or byte of a word: `add.s16x2`. */
export function packedFunction(opcode: Opcode): WordFunction | undefined {
  const type = opcode.type.replace(/x\d$/, '');
  const [bits, signed] = [bitsOf(type) as number, type[0] === 's'];
  const onPart = wordFunction({ ...opcode, type, bits });
  return (
    onPart &&
    ((a, b) => {
      let result = 0;
      for (let at = 0; at < 32; at += bits)
        result |=
          (onPart(field(a, at, bits, signed), field(b, at, bits, signed), 0, 0) & (2 ** bits - 1)) << at;
      return result;
    })
  );
}

export function saturated(value: number, bits: number, signed: boolean): number {
  const limit = 2 ** (signed ? bits - 1 : bits);
  return Math.max(signed ? -limit : 0, Math.min(limit - 1, value));
}

export function wordFunction({ name, modifiers, types, type, bits }: Opcode): WordFunction | undefined {
  const has = (modifier: string): boolean => modifiers.includes(modifier);
  const signed = type[0] === 's';
  const number = signed ? (word: number) => word : (word: number) => word >>> 0;
  const fit = has('sat') ? (value: number) => saturated(value, bits, signed) : (value: number) => value;
  const floor = has('relu') ? 0 : -Infinity;
  const amount = (word: number): number => (has('clamp') ? Math.min(word >>> 0, 32) : word & 31);

  switch (name) {
    case 'add':
      return (a, b) => fit(number(a) + number(b));
    case 'sub':
      return (a, b) => fit(number(a) - number(b));
    case 'neg':
      return (a) => -a;
    case 'mul':
    case 'mad':
      if (bits < 32) return (a, b, c) => Math.floor((a * b) / 2 ** bits) + c;
      return (a, b, c) => fit(highWord(a * b, Math.imul(a, b)) + c);
    case 'mul24':
    case 'mad24':
      return (a, b, c) => {
        const product = field(a, 0, 24, signed) * field(b, 0, 24, signed);
        return fit(((has('hi') ? Math.floor(product / 2 ** 16) : product) | 0) + c);
      };
    case 'min':
      return (a, b) => Math.max(Math.min(number(a), number(b)), floor);
    case 'max':
      return (a, b) => Math.max(number(a), number(b), floor);
    case 'sad':
      return (a, b, c) => Math.abs(number(a) - number(b)) + c;
    case 'abs':
      return Math.abs;
    case 'cnot':
      return (a) => (a === 0 ? 1 : 0);
    case 'popc':
      return bitCount;
    case 'clz':
      return Math.clz32;
    case 'brev':
      return reverseBits;
    case 'bfind':
      return (a) => {
        const zeros = Math.clz32(signed && a < 0 ? ~a : a);
        return zeros === 32 ? -1 : has('shiftamt') ? zeros : 31 - zeros;
      };
    case 'fns':
      return findSetBit;
    case 'bfe':
      return (a, start, length) => field(a, start & 0xff, length & 0xff, signed);
    case 'bfi':
      return (a, b, start, length) => {
        const mask = maskOf(start & 0xff, length & 0xff);
        return (b & ~mask) | ((a << start) & mask);
      };
    case 'bmsk':
      return (start, length) => maskOf(amount(start), amount(length));
    case 'szext':
      return (a, length) => field(a, 0, amount(length), signed);
    case 'shf':
      return has('l') ? (a, b, c) => funnel(a, b, 32 - amount(c)) : (a, b, c) => funnel(a, b, amount(c));
    case 'lop3':
      return lookUpBits;
    case 'prmt':
      return permuting(modifiers.map((modifier) => PERMUTATIONS[modifier]).find(Boolean));
    case 'dp4a':
    case 'dp2a':
      return dotProduct(name === 'dp4a' ? 4 : 2, has('hi') ? 2 : 0, types[0][0] === 's', signed);
    default:
      return undefined;
  }
}

export function reverseBits(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

/** A field that passes the top of the word is cut there. */
export function field(word: number, start: number, length: number, signed: boolean): number {
  if (length === 0) return 0;
  if (start > 31) return signed ? word >> 31 : 0;
  const above = Math.max(32 - start - length, 0);
  return signed ? (word << above) >> (above + start) : (word << above) >>> (above + start);
}

function maskOf(start: number, length: number): number {
  return start > 31 || length === 0 ? 0 : (-1 >>> (32 - Math.min(length, 32))) << start;
}

function funnel(low: number, high: number, by: number): number {
  return by === 0 ? low : by === 32 ? high : (low >>> by) | (high << (32 - by));
}

function findSetBit(mask: number, base: number, offset: number): number {
  if (offset === 0) return (mask >>> base) & 1 ? base : -1;
  let left = Math.abs(offset);
  for (let bit = base; bit >= 0 && bit < 32; bit += Math.sign(offset))
    if ((mask >>> bit) & 1 && --left === 0) return bit;
  return -1;
}

export function lookUpBits(a: number, b: number, c: number, table: number): number {
  let result = 0;
  for (let row = 0; row < 8; row++)
    if ((table >> row) & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

function permuting(mode?: (selector: number, i: number) => number): WordFunction {
  return (a, b, c) => {
    let result = 0;
    for (let i = 0; i < 4; i++) {
      const pick = mode ? mode(c & 3, i) : (c >> (4 * i)) & 15;
      const byte = field(pick & 4 ? b : a, 8 * (pick & 3), 8, true);
      result |= ((pick & 8 ? byte >> 7 : byte) & 0xff) << (8 * i);
    }
    return result;
  };
}

function dotProduct(terms: number, firstByte: number, aSigned: boolean, bSigned: boolean): WordFunction {
  const bits = 32 / terms;
  return (a, b, c) => {
    let total = c;
    for (let i = 0; i < terms; i++)
      total += field(a, i * bits, bits, aSigned) * field(b, 8 * (firstByte + i), 8, bSigned);
    return total;
  };
}
