export function ceilDiv(dividend: number, divisor: number): number {
  return Math.ceil(dividend / divisor);
}

export function roundUp(value: number, unit: number): number {
  return Math.ceil(value / unit) * unit;
}

export function roundDown(value: number, unit: number): number {
  return Math.floor(value / unit) * unit;
}

export function sum<T>(items: Iterable<T>, valueOf: (item: T) => number): number {
  let total = 0;
  // Kept apart, arrays need no iterator.
  if (Array.isArray(items)) for (let at = 0; at < items.length; at++) total += valueOf(items[at]);
  else for (const item of items) total += valueOf(item);
  return total;
}

/**
 * For fractions. V8 starts a list of whole numbers in another form, and throws away the optimized code that has met it
 * when the first fraction comes. A small typed array takes far longer to make.
 */
export function zeros(length: number): number[] {
  const list = length > 0 ? [0.5] : [];
  for (let at = 0; at < length; at++) list[at] = 0;
  return list;
}

/** The first item with the largest value. */
export function maxBy<T>(items: readonly T[], valueOf: (item: T) => number): T {
  if (items.length === 0) throw new TypeError('no items to choose from');
  let [best, most] = [items[0], items.length > 1 ? valueOf(items[0]) : 0];
  for (let at = 1; at < items.length; at++) {
    const value = valueOf(items[at]);
    if (value > most) [best, most] = [items[at], value];
  }
  return best;
}

/** The first item with the smallest value. */
export function minBy<T>(items: readonly T[], valueOf: (item: T) => number): T {
  return maxBy(items, (item) => -valueOf(item));
}

export function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}
