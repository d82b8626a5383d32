import { printable } from '../language/text.js';

/** Plain data with every control character spelt out, in values and in keys. What needs no change is shared. */
export function withPrintableText<T>(value: T): T {
  if (typeof value === 'string') return printable(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  const safe = entries.map(([key, item]) => [printable(key), withPrintableText(item)] as const);
  if (safe.every(([key, item], i) => key === entries[i][0] && Object.is(item, entries[i][1]))) return value;
  return (Array.isArray(value) ? safe.map(([, item]) => item) : Object.fromEntries(safe)) as T;
}

/** GitHub Actions obeys a line of its log that starts with `::` or holds `##[`, as a kernel's name could. */
export function inertInCiLogs(line: string): string {
  return line.replace(/^(\s*)::/, '$1\\::').replaceAll('##[', '##\\[');
}
