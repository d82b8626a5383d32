import type { Result } from '../../analysis/result.js';
import { capitalise, formatShare } from '../../language/format.js';
import { bandwidthView } from './bandwidth.js';
import { findingLines } from './findings.js';
import { gapLines } from './gaps.js';
import { occupancyColumns, occupancyView } from './occupancy.js';
import { headline, overview } from './results.js';
import { rooflineView } from './roofline.js';
import type { SectionView } from './section.js';
import type { Column } from './table.js';
import { paragraphs, sentences, separated, wrap } from './text.js';
import type { View } from './view.js';
import { wavesView } from './waves.js';

const SECTIONS = [occupancyView, wavesView, rooflineView, bandwidthView];
const TITLE_WIDTH = 11;

const COLUMNS: Column<Result>[] = [
  occupancyColumns.block,
  occupancyColumns.registers,
  occupancyColumns.smem,
  occupancyColumns.ratio,
  occupancyColumns.limiter,
  { title: 'Waves', cell: ({ waves }) => waves && formatShare(waves.perSm.efficiency) },
];

/** The report of `analyze`: one result in full, or a table of many. */
export function analysisReport(results: readonly Result[], view: View): string[] {
  if (results.length > 1 && !view.details)
    return overview(results, { columns: COLUMNS, legend: occupancyView.legend }, view);
  return separated(results.map((result) => fullReport(result, view)));
}

function fullReport(result: Result, view: View): string[] {
  return paragraphs(
    headline(result, occupancyView.answer(result) ?? rooflineView.answer(result), view),
    result.findings.flatMap((finding) => findingLines(finding, view)),
    SECTIONS.flatMap((section) => summary(section, result, view)),
    gapLines([result], view),
  );
}

function summary({ title, answer, reason }: SectionView, result: Result, { style }: View): string[] {
  const answered = answer(result);
  return answered
    ? wrap(sentences(`${capitalise(answered)}.`, reason(result)), style.bold(title.padEnd(TITLE_WIDTH)))
    : [];
}
