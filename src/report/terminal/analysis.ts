import type { Result } from '../../analysis/result.js';
import type { Finding } from '../../findings/finding.js';
import { sum } from '../../base/arithmetic.js';
import { capitalise, formatSeconds, formatShare, plural } from '../../base/format.js';
import { launchCount } from '../../kernel/kernel.js';
import { bandwidthView } from './bandwidth.js';
import { banksView } from './banks.js';
import { coalesceView } from './coalesce.js';
import { countsView } from './counts.js';
import { divergenceView } from './divergence.js';
import { findingLines, formatSaving, isShown } from './findings.js';
import { gapLines } from './gaps.js';
import { occupancyColumns, occupancyView } from './occupancy.js';
import { headline, overview } from './results.js';
import { rooflineView } from './roofline.js';
import type { SectionView } from './section.js';
import type { Column } from './table.js';
import { paragraphs, sentences, separated, wrap } from './text.js';
import { timeView } from './time.js';
import type { View } from './view.js';
import { wavesView } from './waves.js';

export const SECTION_VIEWS = [
  timeView,
  occupancyView,
  wavesView,
  rooflineView,
  bandwidthView,
  banksView,
  coalesceView,
  divergenceView,
  countsView,
];

const TITLE_WIDTH = 11;
const MOST_WARNINGS = 8;
const MOST_NOTES = 3;

/** The seconds of all the kernel's launches: as measured, or else as estimated. */
export function totalSeconds({ kernel, time }: Result): number {
  return (kernel.measured ?? time?.seconds ?? 0) * launchCount(kernel);
}

/** The kernels that take longest come first. One kernel on many GPUs keeps its order. */
export function ranked(results: readonly Result[]): readonly Result[] {
  const oneKernel = results.every(({ id }) => id === results[0].id);
  return oneKernel ? results : results.toSorted((a, b) => totalSeconds(b) - totalSeconds(a));
}

/** It is far from its bound, or has a fault, and no fix is known to help. */
function isOpen({ findings }: Result): boolean {
  return findings.some(
    ({ rule, severity, cost }) => rule === 'far-from-roof' || (severity === 'warning' && cost),
  );
}

function columnsFor(results: readonly Result[]): Column<Result>[] {
  const { block, registers, smem, ratio, limiter } = occupancyColumns;
  const waves: Column<Result> = {
    title: 'Waves',
    cell: ({ waves }) => waves && formatShare(waves.perSm.efficiency),
  };
  if (results.every((result) => totalSeconds(result) === 0))
    return [block, registers, smem, ratio, limiter, waves];
  const saving = ({ findings }: Result): number =>
    Math.max(0, ...findings.map((each) => (each.severity === 'warning' && each.saving?.share) || 0));
  const estimated = results.some(({ time }) => time);
  const repeated = results.some(({ kernel }) => launchCount(kernel) > 1);
  return [
    { title: 'Calls', cell: ({ kernel }) => kernel.launches?.toString() },
    {
      title: 'Measured',
      cell: (result) => result.kernel.measured !== undefined && formatSeconds(result.kernel.measured),
    },
    { title: 'Total', cell: (result) => repeated && formatSeconds(totalSeconds(result)) },
    ...(estimated ? timeView.columns : []),
    ratio,
    ...(estimated || repeated ? [] : [waves]),
    {
      title: 'To gain',
      cell: (result) => (saving(result) > 0 ? formatSaving(saving(result)) : isOpen(result) && '?'),
    },
  ];
}

/** For the launches of one run, as a profile has them. */
function longestThree(results: readonly Result[]): string | undefined {
  if (results.length <= 3 || results.some(({ kernel, gpu }) => !kernel.launches || gpu !== results[0].gpu))
    return undefined;
  const total = sum(results, totalSeconds);
  return total > 0
    ? `The first three take ${formatShare(sum(results.slice(0, 3), totalSeconds) / total)} of the ${formatSeconds(total)} in all.`
    : undefined;
}

function legend(results: readonly Result[]): string {
  const timed = results.some((result) => totalSeconds(result) > 0);
  const count = (caveat: 'uncalibrated' | 'partial' | 'data-dependent'): number =>
    results.filter(({ time }) => time?.caveats?.includes(caveat)).length;
  const some = (caveat: Parameters<typeof count>[0], state: string): string | false =>
    count(caveat) > 0 && `${plural(count(caveat), 'estimate is', 'estimates are')} ${state}.`;
  return sentences(
    timed &&
      results.some(({ findings }) => findings.some(({ saving }) => saving)) &&
      'The gain is that of the best single fix.',
    results.some(isOpen) && 'With "?" a kernel could be faster, by an amount that is unknown.',
    longestThree(results),
    some('uncalibrated', 'for a GPU without a calibration'),
    some('partial', 'for only a part of the work'),
    some('data-dependent', 'uncertain, since data decides addresses or branches'),
    occupancyView.legend?.(results),
  );
}

/** The report of `analyze`: one result in full, or a table of many. */
export function analysisReport(results: readonly Result[], view: View): string[] {
  if (results.length > 1 && !view.details)
    return overview(ranked(results), { columns: columnsFor(results), legend }, view);
  return separated(results.map((result) => fullReport(result, view)));
}

function fullReport(result: Result, view: View): string[] {
  const answer = timeView.answer(result) ?? occupancyView.answer(result) ?? rooflineView.answer(result);
  if (result.time?.atRoof && !view.details)
    return paragraphs(
      [...headline(result, answer, view), ...wrap(atTheRoof(result))],
      gapLines([result], view),
    );
  // The time leads the report, and the other sections then explain themselves only when asked.
  const brief = result.time !== undefined && !view.details;
  const sections = SECTION_VIEWS.filter(
    (section) => section !== timeView && !(brief && section === bandwidthView),
  );
  return paragraphs(
    [...headline(result, answer, view), ...wrap(timeView.reason(result))],
    timeView.details?.(result, view),
    findingsOf(result, view),
    sections.flatMap((section) => summary(section, result, view, brief && section !== countsView)),
    gapLines([result], view),
  );
}

function atTheRoof({ roofline, kernel: { measured }, time }: Result): string {
  const less = roofline?.bound === 'memory' ? 'fewer bytes make' : 'less or narrower arithmetic makes';
  return sentences(
    measured && `It was measured at ${formatSeconds(measured)}.`,
    time?.caveats?.includes('uncalibrated') && 'The estimate is uncalibrated.',
    `Only ${less} it much faster. See --details.`,
  );
}

function worthShowing(findings: readonly Finding[]): Finding[] {
  const of = (severity: Finding['severity']): Finding[] =>
    findings.filter((each) => each.severity === severity);
  return [...of('error'), ...of('warning').slice(0, MOST_WARNINGS), ...of('note').slice(0, MOST_NOTES)];
}

function findingsOf(result: Result, view: View): string[] {
  const findings = result.findings.filter(isShown);
  const shown = view.details ? findings : worthShowing(findings);
  const rest = findings.length - shown.length;
  return [
    ...shown.flatMap((finding) => findingLines(finding, view, undefined, result.kernel.launches)),
    ...(rest > 0
      ? [`${plural(rest, shown.length > 0 ? 'more finding' : 'minor finding')}: see --details.`]
      : []),
  ];
}

/** The findings go by whichever step limits the kernel, so both are named where they differ. */
function stepBySm({ waves }: Result): string | undefined {
  if (waves?.efficiency === undefined || waves.perSm.efficiency - waves.efficiency < 0.05) return undefined;
  return `That is by slot; by SM it is ${formatShare(waves.perSm.efficiency)}.`;
}

function summary(section: SectionView, result: Result, { style }: View, brief: boolean): string[] {
  const answered = section.answer(result);
  const more = brief ? section === wavesView && stepBySm(result) : section.reason(result);
  const text = answered && sentences(`${capitalise(answered)}.`, more);
  return text ? wrap(text, style.bold(section.title.padEnd(TITLE_WIDTH))) : [];
}
