/** The report of `run`: the total, the launches in order, where the time goes, what to fix, and how far to trust it. */
import type { RunReport } from '../../analysis/run-report.js';
import { sum } from '../../base/arithmetic.js';
import { fileName } from '../../base/file-name.js';
import {
  capitalise,
  formatCount,
  formatDims,
  formatSeconds,
  formatShare,
  plural,
} from '../../base/format.js';
import { unique } from '../../base/records.js';
import type { Finding } from '../../findings/finding.js';
import { launchCount } from '../../kernel/kernel.js';
import { withoutParameters } from '../../kernel/name.js';
import { BOTTLENECKS } from '../../model/time/time.js';
import { describeEnding } from '../../recording/ending.js';
import type { Dim3 } from '../../schema/dims.js';
import { shapeName } from '../../workloads/gemm/product.js';
import { analysisReport } from '../terminal/analysis.js';
import { findingLines, formatSaving } from '../terminal/findings.js';
import { bar, type Column, table } from '../terminal/table.js';
import { boldLines, labelled, paragraphs, sentences, separated, wrap } from '../terminal/text.js';
import type { View } from '../terminal/view.js';
import { explanationsOf, type Fix, fixesOf } from './fixes.js';
import {
  copiesNote,
  nameOf,
  noEstimateNotes,
  notAnalyzedNote,
  omissionsNote,
  runNote,
  uncertaintyNote,
} from './notes.js';
import { kernelOf, launchOf, type Row, rowsBy } from './rows.js';

const MOST_ROWS = 24;
const MOST_KERNELS = 6;
const MOST_FIXES = 5;
/** A range that is wider than this leads, in place of a figure from its middle. */
const WIDE_RANGE = 2;
/** PyTorch's operators that only give a tensor another shape, and do no work. */
const VIEW = /^aten\.(?:(?:_unsafe_)?view|expand|permute|t|transpose|(?:un)?squeeze)$/;

/** `inFull` says which results also get the report of `analyze`. */
export function runText(report: RunReport, view: View, inFull: readonly boolean[] = []): string[] {
  const kernels = rowsBy(report, kernelOf).sort((a, b) => (b.seconds ?? 0) - (a.seconds ?? 0));
  const launches = rowsBy(report, launchOf);
  const rows = launches.length > MOST_ROWS && !view.details ? rowsBy(report, kernelOf) : launches;
  return paragraphs(
    headline(report, kernels, view),
    launchTable(rows, view),
    kernels.length > 1 && report.total.seconds > 0 && shares(kernels, report, view),
    fixLines(report, view),
    runNotes(report, '').flatMap(([label, text]) => labelled(label, text, view)),
    separated(report.results.filter((_, i) => inFull[i]).map((result) => analysisReport([result], view))),
  );
}

/** "app.cu on H100 SXM: 15 launches, about 942 µs". */
export function runHeadline({ program, total, results }: RunReport): string {
  const { seconds, best = seconds, worst = seconds, launches, withoutEstimate = 0, measured } = total;
  const estimate = total.partial
    ? `at least ${formatSeconds(best)}`
    : worst > WIDE_RANGE * best
      ? `${formatSeconds(best)} to ${formatSeconds(worst)}`
      : `about ${formatSeconds(seconds)}`;
  const time =
    withoutEstimate === launches
      ? ''
      : `, ${estimate}${withoutEstimate > 0 ? ` for ${formatCount(launches - withoutEstimate)} of them` : ''}`;
  const refused = sum(results, (result) => (result.refused ? launchCount(result.kernel) : 0));
  const count = `${plural(launches, 'launch', 'launches')}${refused > 0 ? ` (and ${formatCount(refused)} refused)` : ''}`;
  const answer = `${count}${time}${measured === undefined ? '' : ` (measured ${formatSeconds(measured)})`}`;
  return `${fileName(program.name)} on ${program.gpuName}: ${answer}`;
}

export function incompleteNote({ program }: RunReport): string | undefined {
  const stop = program.complete ? undefined : describeEnding({ type: 'end', ...program.ending });
  return stop && `${capitalise(stop)}, so this is only the part before that.`;
}

/** What the total leaves out, and how far to trust it. The text has the `omissions` under its headline. */
export function runNotes(
  report: RunReport,
  omissions = omissionsNote(report),
): [label: string, text: string][] {
  const notes = [
    ['Left out', omissions],
    ['Copies', copiesNote(report)],
    ...noEstimateNotes(report).map((note) => ['No estimate', note]),
    ['Not analyzed', notAnalyzedNote(report)],
    ['Uncertain', uncertaintyNote(report)],
    ['This run', runNote(report)],
  ];
  return notes.filter((note): note is [string, string] => Boolean(note[1]));
}

function headline(report: RunReport, [longest, ...others]: Row[], view: View): string[] {
  const { seconds, partial } = report.total;
  const bottleneck = longest?.main.time?.bottleneck;
  const share =
    others.length > 0
      ? `takes ${formatShare((longest.seconds ?? 0) / seconds)} of ${partial ? 'what was counted' : 'that'}, and `
      : '';
  const reason = bottleneck && `${nameOf(longest.main)} ${share}is limited by ${BOTTLENECKS[bottleneck]}.`;
  return [
    ...boldLines(runHeadline(report), view),
    ...wrap(sentences(reason, omissionsNote(report))),
    ...wrap(incompleteNote(report) ?? '', `${view.style.yellow('incomplete:')} `, '  '),
  ];
}

function launchTable(rows: Row[], view: View): string[] {
  const shape =
    (field: 'grid' | 'block') =>
    (row: Row): string | undefined => {
      const all = unique(row.results.map(({ kernel }) => kernel[field] && formatDims(kernel[field] as Dim3)));
      return all.length > 1 ? 'varies' : all[0];
    };
  const each = (seconds: number | undefined, { calls }: Row): string | false =>
    seconds !== undefined && formatSeconds(seconds / calls);
  const isMeasured = rows.some(({ measured }) => measured !== undefined);
  const columns: Column<Row>[] = [
    { title: '#', cell: ({ first }) => formatCount(first) },
    {
      title: 'Kernel',
      kind: 'name',
      cell: ({ main, results }) =>
        main.gemm && results.length === 1
          ? `${main.kernel.name} ${shapeName(main.gemm)}`
          : withoutParameters(main.kernel.name),
    },
    { title: 'Grid', cell: shape('grid') },
    { title: 'Block', cell: shape('block') },
    { title: 'Calls', cell: ({ calls }) => formatCount(calls) },
    {
      title: 'Each',
      cell: (row) => row.seconds !== undefined && `${row.isPartial ? '≥' : ''}${each(row.seconds, row)}`,
    },
    { title: 'Measured', cell: (row) => each(row.measured, row) },
    { title: 'Bound by', kind: 'text', cell: ({ main }) => !isMeasured && main.time?.bottleneck },
  ];
  const longest = new Set(
    rows
      .toSorted((a, b) => (b.seconds ?? 0) - (a.seconds ?? 0))
      .slice(0, view.details ? undefined : MOST_ROWS),
  );
  const rest = rows.length - longest.size;
  return [
    ...table(
      columns,
      rows.filter((row) => longest.has(row)),
      view,
    ),
    ...wrap(rest > 0 ? `${plural(rest, 'shorter kernel')}: see --details.` : '', '  '),
  ];
}

function shares(kernels: Row[], { total }: RunReport, view: View): string[] {
  const shareOf = ({ seconds = 0 }: Row): number => seconds / total.seconds;
  const shown = kernels.filter(({ seconds }) => seconds).slice(0, MOST_KERNELS);
  const columns: Column<Row>[] = [
    { title: 'Where the time goes', kind: 'name', cell: ({ main }) => withoutParameters(main.kernel.name) },
    {
      title: 'Total',
      cell: ({ seconds = 0, isPartial }) => `${isPartial ? '≥' : ''}${formatSeconds(seconds)}`,
    },
    { title: 'Share', cell: (row) => formatShare(shareOf(row)) },
    { title: '', kind: 'text', cell: (row) => bar(shareOf(row), 16) },
  ];
  const fused = shown.flatMap(({ main }) => {
    const operators = (main.operators ?? []).filter((name) => !VIEW.test(name));
    return operators.length > 1 ? wrap(`${nameOf(main)} fuses ${operators.join(', ')}.`, '  ', '    ') : [];
  });
  return [...table(columns, shown, view), ...fused];
}

/** The finding, with its saving over the whole program in words. */
export function inProgram({ result, finding, launches, seconds }: Fix, { total }: RunReport): Finding {
  const over = launches > 1 ? ` over ${plural(launches, 'launch', 'launches')}` : '';
  const share = result
    ? `${formatSaving(seconds / total.seconds)} of the total`
    : formatSaving(finding.saving?.share ?? 0);
  const saving = finding.saving && seconds > 0 && `Saves about ${formatSeconds(seconds)}${over} (${share}).`;
  const refusals = result?.refused && launches > 1 && `This happened ${formatCount(launches)} times.`;
  return { ...finding, saving: undefined, fix: sentences(saving, refusals, finding.fix) };
}

function fixLines(report: RunReport, view: View): string[] {
  const fixes = fixesOf(report);
  const shown = fixes.slice(0, view.details ? undefined : MOST_FIXES);
  const linesOf = (fix: Fix): string[] =>
    findingLines(inProgram(fix, report), view, fix.result && nameOf(fix.result));
  const explanations = explanationsOf(report).flatMap(linesOf);
  if (fixes.length === 0)
    return [
      ...wrap(
        report.total.seconds > 0
          ? 'No fault that gpuperf knows costs 1% of the total. --details shows each launch.'
          : '',
      ),
      ...explanations,
    ];
  const rest = fixes.length - shown.length;
  return [
    view.style.bold('What to fix first'),
    ...shown.flatMap(linesOf),
    ...explanations,
    ...wrap(rest > 0 ? `${plural(rest, 'more finding')}: see --details, or one --kernel.` : ''),
  ];
}
