import type { WorkloadResult } from '../../analysis/workload.js';
import { formatCount, formatList, formatNumber } from '../../base/format.js';
import { groupBy, unique } from '../../base/records.js';
import type { Column } from './table.js';
import { labelled } from './text.js';
import type { View } from './view.js';

export function formatTimes(ratio: number): string {
  return `${formatNumber(ratio)}x`;
}

/** A column that is shown only where the rows differ in it. */
export function ifVarying<Row>(column: Column<Row>, rows: readonly Row[]): Column<Row>[] {
  return unique(rows.map(column.cell)).length > 1 ? [column] : [];
}

/** "H100 SXM", or "3 GPUs". */
export function gpusIn(results: readonly WorkloadResult[]): string {
  const names = unique(results.map(({ gpuName }) => gpuName));
  return names.length > 1 ? `${names.length} GPUs` : names[0];
}

/** What was assumed, in the words of `assumptions`, and the GPUs that were left out. */
export function workloadGaps(
  results: readonly WorkloadResult[],
  assumptions: Record<string, string>,
  view: View,
): string[] {
  const assumed = unique(results.flatMap((result) => result.assumed)).map(
    (field) => `${assumptions[field] ?? field} (--${field})`,
  );
  const reasons = results.flatMap(({ gpu, gpuName, skipped = [] }) =>
    skipped.map(({ reason }) => ({ gpu, reason, rest: reason.replace(gpuName, 'it') })),
  );
  const skipped = [...groupBy(reasons, ({ rest }) => rest)].map(([rest, all]) => {
    const gpus = unique(all.map(({ gpu }) => gpu));
    return gpus.length > 1 ? `${formatList(gpus)} (${rest}).` : `${all[0].reason}.`;
  });
  return [
    ...(assumed.length > 0 ? labelled('Assumed', `${formatList(assumed)}.`, view) : []),
    ...skipped.flatMap((text) => labelled('Left out', text, view)),
  ];
}

/** Says of these results that they rest on defaults. */
export function uncalibratedNote(results: readonly WorkloadResult[], what: string): string {
  const names = unique(results.map(({ gpuName }) => gpuName));
  return names.length === 0
    ? ''
    : `${what} not measured on ${names.length > 4 ? `${names.length} of these GPUs` : formatList(names, 'or')}, so the estimate takes the figures of related GPUs, or defaults. The bound does not depend on them.`;
}

/** Tokens per second: 7.5, 168, 41,250. */
export function formatRate(rate: number): string {
  return rate < 1000 ? formatNumber(rate) : formatCount(rate);
}
