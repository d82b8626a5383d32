export type DecimalMark = '.' | ',';

/** A value and its unit, as the export spells them. */
export interface Reading {
  value: string;
  unit: string;
}

const PREFIXES: Readonly<Record<string, number>> = {
  n: 1e-9,
  u: 1e-6,
  µ: 1e-6,
  μ: 1e-6,
  m: 1e-3,
  k: 1e3,
  K: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
};

/** Groups have two to four digits, in the locales that make any. */
const NUMBER = /^(\d+(?:[.,]\d{2,4}(?=[.,]))*(?:[.,]\d*)?)([eE][+-]?\d{1,2})?$/;
const UNIT = /^(.i??)??(?:bytes?|B|seconds?|s|[hH]z|cycles?|inst|sectors?)$/;

/** Without the spaces or apostrophes that group digits, and without a list of instances after the number. */
function digitsOf(value: string): RegExpExecArray | null {
  return NUMBER.exec(
    value
      .slice(0, 100)
      .normalize('NFKC')
      .replace(/[({].*|[\s'’]/g, ''),
  );
}

/** The decimal mark that a number proves. `1.234` proves none, and `1.234.567` a comma. */
function provenMark(digits: string): DecimalMark | undefined {
  const marks = (digits.match(/[.,]/g) ?? []) as DecimalMark[];
  const last = marks.at(-1);
  if (!last || /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) return undefined;
  return marks.length > 1 && marks[0] === last ? (last === '.' ? ',' : '.') : last;
}

/** Numbers follow the profiled machine's locale, which the first value that can be read only one way reveals. */
export function decimalMarkOf(readings: Iterable<Reading>): DecimalMark | undefined {
  for (const { value } of readings) {
    const mark = provenMark(digitsOf(value)?.[1] ?? '');
    if (mark) return mark;
  }
  return undefined;
}

/** In base units. The profiler never prints three decimals, so with no mark known `1.234` is a whole number. */
export function quantityOf({ value, unit }: Reading, fileMark: DecimalMark | undefined): number | undefined {
  const [, digits, exponent = ''] = digitsOf(value) ?? [];
  if (!digits) return undefined;
  const mark = provenMark(digits) ?? fileMark;
  const plain = digits.replace(/[.,]/g, (found) => (found === mark ? '.' : ''));
  const quantity = Number(plain + exponent) * scaleOf(unit);
  return Number.isFinite(quantity) ? quantity : undefined;
}

/** `Kbyte` is 1000 bytes, and `cycle/nsecond` a billion a second. */
export function scaleOf(unit: string): number {
  const [above = 1, below = 1] = unit.split('/').map((part) => {
    return PREFIXES[UNIT.exec(part.trim())?.[1] ?? ''] ?? 1;
  });
  return above / below;
}

/** Whether a time or a size in `unit` can be brought to seconds or bytes. */
export function isKnownUnit(unit: string): boolean {
  const match = UNIT.exec(unit.split('/')[0].trim());
  return match !== null && (!match[1] || Object.hasOwn(PREFIXES, match[1]));
}

/** The roundest size that would print as `bytes` does with two decimals of `scale`: 49.15 Kbyte is 49152. */
export function roundestSize(bytes: number, scale: number): number {
  for (let unit = 1024; unit > 1; unit /= 2) {
    const candidate = Math.round(bytes / unit) * unit;
    if (Math.abs(candidate - bytes) <= scale / 200 + 1e-6) return candidate;
  }
  return Math.round(bytes);
}
