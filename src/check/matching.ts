import type { Result } from '../analysis/result.js';
import { groupBy } from '../language/records.js';
import { type BaselineEntry, keyOf } from './baseline.js';

export interface Matching {
  entryOf: Map<Result, BaselineEntry>;
  removed: BaselineEntry[];
}

/** An id without what follows the name: the parameters, and whatever tells namesakes apart. */
export function stemOf(id: string): string {
  return id
    .replaceAll('(anonymous namespace)', '')
    .replace(/(?:\(| \[)[^]*$/, '')
    .trim();
}

/**
 * Pairs results with the baseline by id. A kernel whose parameters changed has a new id, so the only new and
 * the only removed kernel of one name are paired too. Otherwise that change would hide any regression.
 */
export function match(results: readonly Result[], baseline: readonly BaselineEntry[]): Matching {
  const left = new Map(baseline.map((entry) => [keyOf(entry), entry]));
  const entryOf = new Map<Result, BaselineEntry>();
  const pair = (result: Result, entry: BaselineEntry | undefined): void => {
    if (!entry) return;
    entryOf.set(result, entry);
    left.delete(keyOf(entry));
  };
  for (const result of results) pair(result, left.get(keyOf(result)));
  const byStem = ({ id, gpu }: { id: string; gpu: string }): string => keyOf({ id: stemOf(id), gpu });
  const gone = groupBy(left.values(), byStem);
  for (const [stem, added] of groupBy(
    results.filter((result) => !entryOf.has(result)),
    byStem,
  )) {
    if (added.length === 1 && gone.get(stem)?.length === 1) pair(added[0], gone.get(stem)?.[0]);
  }
  return { entryOf, removed: [...left.values()] };
}
