import type { RunReport, RunResult } from '../../analysis/run-report.js';
import { maxBy, sum } from '../../base/arithmetic.js';
import { groupBy } from '../../base/records.js';
import { launchCount, measuredTotal } from '../../kernel/kernel.js';

/** Launches that a report shows as one. */
export interface Row {
  /** The one that takes most of their time. */
  main: RunResult;
  results: RunResult[];
  /** The number of the first, from 1. */
  first: number;
  calls: number;
  /** Over all calls. Nothing if no call has an estimate. */
  seconds?: number;
  /** `seconds` counts only a part of their work. */
  isPartial: boolean;
  measured?: number;
}

function secondsOf({ time, kernel }: RunResult): number {
  return (time?.seconds ?? 0) * launchCount(kernel);
}

/** In the order of their first launch. */
export function rowsBy({ results, launches }: RunReport, keyOf: (result: RunResult) => string): Row[] {
  const firstOf = new Map<string, number>();
  launches.forEach(({ id }, i) => firstOf.set(id, firstOf.get(id) ?? i + 1));
  const started = results.filter(({ refused }) => !refused);
  return Array.from(groupBy(started, keyOf).values(), (own) => ({
    main: maxBy(own, secondsOf),
    results: own,
    first: firstOf.get(own[0].id) ?? 0,
    calls: sum(own, ({ kernel }) => launchCount(kernel)),
    seconds: own.some(({ time }) => time) ? sum(own, secondsOf) : undefined,
    isPartial: own.some(({ time }) => time?.caveats?.includes('partial')),
    measured: own.every(({ kernel }) => kernel.measured !== undefined)
      ? sum(own, ({ kernel }) => measuredTotal(kernel))
      : undefined,
  }));
}

/** The same launch, whatever it finds in L2. */
export function launchOf({ id, repeats }: RunResult): string {
  return repeats ?? id;
}

export function kernelOf({ kernel }: RunResult): string {
  return kernel.name;
}
