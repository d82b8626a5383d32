import type { Lanewise } from './compute.js';

/*
 * The integer operations that addresses are made of. Each has a loop of its own, because one shared loop would
 * make a call for every lane.
 */

/** From a 64-bit value's low words to its high words. */
const HIGH = 32;

export const copy: Lanewise = (v, d, a, _b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[a + i];
};

export const add: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[a + i] + v[b + i];
};

export const subtract: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[a + i] - v[b + i];
};

export const multiplyAdd: Lanewise = (v, d, a, b, c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = Math.imul(v[a + i], v[b + i]) + v[c + i];
};

export const divide: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = ((v[a + i] >>> 0) / (v[b + i] >>> 0)) | 0;
};

export const divideSigned: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = (v[a + i] / v[b + i]) | 0;
};

export const remainder: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = ((v[a + i] >>> 0) % (v[b + i] >>> 0)) | 0;
};

export const remainderSigned: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = (v[a + i] % v[b + i]) | 0;
};

export const multiplyAddHigh: Lanewise = (v, d, a, b, c, _e, n) => {
  for (let i = 0; i < n; i++)
    v[d + i] = highWord((v[a + i] >>> 0) * (v[b + i] >>> 0), Math.imul(v[a + i], v[b + i])) + v[c + i];
};

export const multiplyAddHighSigned: Lanewise = (v, d, a, b, c, _e, n) => {
  for (let i = 0; i < n; i++)
    v[d + i] = highWord(v[a + i] * v[b + i], Math.imul(v[a + i], v[b + i])) + v[c + i];
};

export const and: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[a + i] & v[b + i];
};

export const or: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[a + i] | v[b + i];
};

export const xor: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[a + i] ^ v[b + i];
};

export const shiftLeft: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[b + i] & ~31 ? 0 : v[a + i] << v[b + i];
};

export const shiftRight: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[b + i] & ~31 ? 0 : v[a + i] >>> v[b + i];
};

export const shiftRightSigned: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) v[d + i] = v[a + i] >> (v[b + i] & ~31 ? 31 : v[b + i]);
};

/** `c` is a predicate. */
export const select: Lanewise = (v, d, a, b, c, _e, n) => {
  const first = v[c];
  for (let i = 0; i < n; i++) v[d + i] = (first >>> i) & 1 ? v[a + i] : v[b + i];
};

/** Runs an operation on `a` and `b` that has no carry between their words. */
export function byWord(lanewise: Lanewise, words: number): Lanewise {
  if (words === 1) return lanewise;
  return (v, d, a, b, c, e, n) => {
    for (let row = 0; row < words * HIGH; row += HIGH) lanewise(v, d + row, a + row, b + row, c, e, n);
  };
}

export const add64: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) {
    const x = v[a + i];
    const y = v[b + i];
    v[d + i] = (x + y) | 0;
    v[d + HIGH + i] = (v[a + HIGH + i] + v[b + HIGH + i] + carryOf(x, y)) | 0;
  }
};

export const subtract64: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) {
    const borrow = v[a + i] >>> 0 < v[b + i] >>> 0 ? 1 : 0;
    v[d + i] = v[a + i] - v[b + i];
    v[d + HIGH + i] = v[a + HIGH + i] - v[b + HIGH + i] - borrow;
  }
};

export const multiplyAddWideSigned: Lanewise = (v, d, a, b, c, _e, n) => {
  for (let i = 0; i < n; i++) {
    const low = Math.imul(v[a + i], v[b + i]);
    v[d + HIGH + i] = highWord(v[a + i] * v[b + i], low) + v[c + HIGH + i] + carryOf(low, v[c + i]);
    v[d + i] = low + v[c + i];
  }
};

export const multiplyAddWide: Lanewise = (v, d, a, b, c, _e, n) => {
  for (let i = 0; i < n; i++) {
    const low = Math.imul(v[a + i], v[b + i]);
    const high = highWord((v[a + i] >>> 0) * (v[b + i] >>> 0), low);
    v[d + HIGH + i] = high + v[c + HIGH + i] + carryOf(low, v[c + i]);
    v[d + i] = low + v[c + i];
  }
};

export const multiplyAdd64: Lanewise = (v, d, a, b, c, _e, n) => {
  for (let i = 0; i < n; i++) {
    const x = v[a + i];
    const y = v[b + i];
    const low = Math.imul(x, y);
    const high =
      highWord((x >>> 0) * (y >>> 0), low) + Math.imul(x, v[b + HIGH + i]) + Math.imul(v[a + HIGH + i], y);
    v[d + HIGH + i] = high + v[c + HIGH + i] + carryOf(low, v[c + i]);
    v[d + i] = low + v[c + i];
  }
};

export function multiplyHigh64(signed: boolean): Lanewise {
  const high = (x: number, y: number): number => highWord(x * y, Math.imul(x, y)) >>> 0;
  const low = (x: number, y: number): number => Math.imul(x, y) >>> 0;
  return (v, d, a, b, _c, _e, n) => {
    for (let i = 0; i < n; i++) {
      const x0 = v[a + i] >>> 0;
      const x1 = v[a + HIGH + i] >>> 0;
      const y0 = v[b + i] >>> 0;
      const y1 = v[b + HIGH + i] >>> 0;
      // A negative factor, read as unsigned, adds the other factor to the upper half.
      const xSign = signed ? x1 >>> 31 : 0;
      const ySign = signed ? y1 >>> 31 : 0;
      const second = high(x0, y0) + low(x0, y1) + low(x1, y0);
      const third =
        Math.floor(second / 2 ** 32) + high(x0, y1) + high(x1, y0) + low(x1, y1) - xSign * y0 - ySign * x0;
      v[d + i] = third;
      v[d + HIGH + i] = Math.floor(third / 2 ** 32) + high(x1, y1) - xSign * y1 - ySign * x1;
    }
  };
}

/** Indices are positive and fit a double with room to spare. `slow` takes the rest. */
export function divide64(wantsRemainder: boolean, slow: Lanewise): Lanewise {
  return (v, d, a, b, c, e, n) => {
    for (let i = 0; i < n; i++)
      if ((v[a + HIGH + i] | v[b + HIGH + i]) >>> 20 !== 0) return slow(v, d, a, b, c, e, n);
    for (let i = 0; i < n; i++) {
      const x = v[a + HIGH + i] * 2 ** 32 + (v[a + i] >>> 0);
      const y = v[b + HIGH + i] * 2 ** 32 + (v[b + i] >>> 0);
      const quotient = Math.floor(x / y);
      const result = wantsRemainder ? x - quotient * y : quotient;
      v[d + i] = result;
      v[d + HIGH + i] = Math.floor(result / 2 ** 32);
    }
  };
}

export function extreme64(wantsLarger: boolean, signed: boolean): Lanewise {
  const bias = signed ? 0 : 1 << 31;
  return (v, d, a, b, _c, _e, n) => {
    for (let i = 0; i < n; i++) {
      const x = v[a + HIGH + i] ^ bias;
      const y = v[b + HIGH + i] ^ bias;
      const isLarger = x === y ? v[a + i] >>> 0 > v[b + i] >>> 0 : x > y;
      const from = isLarger === wantsLarger ? a : b;
      v[d + i] = v[from + i];
      v[d + HIGH + i] = v[from + HIGH + i];
    }
  };
}

export const shiftLeft64: Lanewise = (v, d, a, b, _c, _e, n) => {
  for (let i = 0; i < n; i++) {
    const by = v[b + i] >>> 0;
    const low = v[a + i];
    const high = v[a + HIGH + i];
    v[d + i] = by < 32 ? low << by : 0;
    v[d + HIGH + i] = by < 32 ? (high << by) | ((low >>> 1) >>> (31 - by)) : by < 64 ? low << by : 0;
  }
};

export function shiftRight64(signed: boolean): Lanewise {
  return (v, d, a, b, _c, _e, n) => {
    for (let i = 0; i < n; i++) {
      const by = v[b + i] >>> 0;
      const high = v[a + HIGH + i];
      const sign = signed ? high >> 31 : 0;
      const shifted = signed ? high >> by : high >>> by;
      v[d + i] = by < 32 ? (v[a + i] >>> by) | ((high << 1) << (31 - by)) : by < 64 ? shifted : sign;
      v[d + HIGH + i] = by < 32 ? shifted : sign;
    }
  };
}

/** A double rounds a 64-bit product by far less than 2^32, so its exact low word pins down the high one. */
export function highWord(product: number, low: number): number {
  return Math.floor((product - (low >>> 0)) / 2 ** 32 + 0.5) | 0;
}

function carryOf(x: number, y: number): number {
  return ((x & y) | ((x | y) & ~(x + y))) >>> 31;
}
