import type { Result } from '../../analysis/result.js';
import type { Severity } from '../../findings/finding.js';

import { sum } from '../../base/arithmetic.js';
import { formatSeconds, formatShare, plural } from '../../base/format.js';
import { unique } from '../../base/records.js';
import { launchCount, totalSmem } from '../../kernel/kernel.js';
import { BOTTLENECKS } from '../../model/time/time.js';
import { type Markup, tag } from '../svg/markup.js';
import { shortNamesOf } from '../svg/subjects.js';
import { occupancyColumns } from '../terminal/occupancy.js';
import { sentences } from '../terminal/text.js';

/** A result, with the id of its section. */
export interface Row {
  result: Result;
  id: string;
}

interface Column {
  title: string;
  help?: string;
  /** Nothing is shown as "unknown", and a column with nothing in it is left out. */
  cell: (result: Result) => string | false | undefined;
  /** In place of "unknown", where nothing is missing. */
  absent?: string;
  /** What it sorts by. Without it, the column sorts by its words. */
  value?: (result: Result) => number | undefined;
  /** Shown on hover, and searched by the filter. */
  more?: (result: Result) => string | undefined;
}

const NAME_WIDTH = 44;
const SEVERITY_WEIGHTS: Readonly<Record<Severity, number>> = { error: 1e6, warning: 1e3, note: 1 };

function numeric(
  title: string,
  help: string,
  value: (result: Result) => number | undefined,
  format: (value: number) => string,
): Column {
  const cell = (result: Result): string | undefined => {
    const known = value(result);
    return known === undefined ? undefined : format(known);
  };
  return { title, help, value, cell };
}

function columnsOf(results: readonly Result[]): Column[] {
  const severalGpus = results.some(({ gpu }) => gpu !== results[0].gpu);
  const names = shortNamesOf(results, NAME_WIDTH);
  const estimate = numeric(
    'Estimate',
    'The time of one launch, by the model',
    ({ time }) => time?.seconds,
    formatSeconds,
  );
  return [
    {
      title: 'Kernel',
      cell: ({ id }) => names.get(id),
      more: ({ id }) => (names.get(id) === id ? undefined : id),
    },
    { title: 'GPU', cell: ({ gpuName }) => severalGpus && gpuName },
    {
      title: 'Findings',
      cell: findingCounts,
      value: ({ findings }) => sum(findings, ({ severity }) => SEVERITY_WEIGHTS[severity]),
      more: ({ findings }) => unique(findings.map(({ rule }) => rule)).join(' ') || undefined,
    },
    {
      ...numeric(
        'To gain',
        'What the best single fix is estimated to save, over all launches',
        secondsToGain,
        formatSeconds,
      ),
      absent: '–',
    },
    numeric('Measured', 'The measured time of one launch', ({ kernel }) => kernel.measured, formatSeconds),
    numeric(
      'All launches',
      'The measured time of all launches together',
      ({ kernel: { measured, launches } }) =>
        measured === undefined || launches === undefined ? undefined : measured * launches,
      formatSeconds,
    ),
    {
      ...estimate,
      cell: (result) => result.time && `${estimate.cell(result)}${result.time.caveats ? '†' : ''}`,
      more: ({ time }) => time?.caveats?.join(', '),
    },
    numeric(
      'Bound',
      'The least time that the roofline allows',
      ({ roofline }) => roofline?.minSeconds,
      formatSeconds,
    ),
    {
      title: 'Bottleneck',
      help: 'What limits the estimate',
      cell: ({ time }) => time && BOTTLENECKS[time.bottleneck],
    },
    {
      ...occupancyColumns.ratio,
      value: (result) => (result.occupancy ?? result.recommended ?? result.occupancyAtMost)?.ratio,
    },
    { ...occupancyColumns.registers, value: ({ kernel }) => kernel.registers },
    { ...occupancyColumns.smem, value: ({ kernel }) => totalSmem(kernel) },
    numeric('Waves', 'The wave efficiency by SM', ({ waves }) => waves?.perSm.efficiency, formatShare),
  ];
}

function secondsToGain({ findings, kernel }: Result): number | undefined {
  const savings = findings.flatMap(
    ({ severity, saving }) => (severity === 'warning' && saving?.seconds) || [],
  );
  return savings.length > 0 ? Math.max(...savings) * launchCount(kernel) : undefined;
}

function findingCounts({ findings }: Result): string {
  const counts = (Object.keys(SEVERITY_WEIGHTS) as Severity[]).flatMap((kind) => {
    const { length } = findings.filter(({ severity }) => severity === kind);
    return length > 0 ? [plural(length, kind)] : [];
  });
  return counts.join(', ') || 'none found';
}

/** One row for each result. The page's script sorts and filters it. */
export function kernelTable(rows: readonly Row[]): Markup {
  const results = rows.map(({ result }) => result);
  const columns = columnsOf(results).filter(({ cell }) => results.some(cell));
  const header = columns.map(({ title, help, value }) =>
    tag(
      'th',
      { scope: 'col', title: help, class: !value && 'words', 'data-order': !value && 'name' },
      tag('button', { type: 'button' }, title),
    ),
  );
  const body = rows.map((row) =>
    tag(
      'tr',
      {},
      columns.map((column, i) => cellOf(column, row, i === 0)),
    ),
  );
  return tag('table', {}, tag('thead', {}, tag('tr', {}, header)), tag('tbody', {}, body));
}

function cellOf(
  { cell, value, more, absent = 'unknown' }: Column,
  { result, id }: Row,
  isLink: boolean,
): Markup {
  const text = cell(result);
  if (!text) return tag('td', { class: `unknown quiet${value ? '' : ' words'}` }, absent);
  const attributes = {
    class: !value && 'words',
    title: more?.(result),
    'data-value': value && String(Number(value(result)?.toPrecision(6) ?? 0)),
  };
  return tag('td', attributes, isLink ? tag('a', { href: `#${id}` }, text) : text);
}

/** What the table's marks mean. */
export function tableLegend(results: readonly Result[]): string {
  return sentences(
    results.some(({ time }) => time) && 'An estimate comes from a model.',
    results.some(({ roofline }) => roofline) &&
      'A bound is the least time that published peaks allow with a cold cache.',
    results.some(({ time }) => time?.caveats) && '† has caveats: see the kernel.',
    results.some(({ recommended }) => recommended) &&
      'Where no block is given, the occupancy is that of the recommended one.',
    results.some(({ occupancyAtMost }) => occupancyAtMost) &&
      '≤ is the most that fits, since the registers are unknown.',
  );
}
