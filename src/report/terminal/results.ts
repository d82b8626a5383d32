import type { Result } from '../../analysis/result.js';
import { withoutParameters } from '../../kernel/name.js';
import { formatCount } from '../../base/format.js';
import { groupBy, unique } from '../../base/records.js';
import { findingLines, topFindingLines } from './findings.js';
import { gapLines } from './gaps.js';
import type { SectionView } from './section.js';
import { subjectOf } from './subject.js';
import { type Column, table } from './table.js';
import { boldLines, paragraphs, separated, wrap } from './text.js';
import type { View } from './view.js';

/** The report of a command that is about one section: one result in full, or a table of many. */
export function sectionReport(results: readonly Result[], section: SectionView, view: View): string[] {
  if (results.length > 1 && !view.details) return overview(results, section, view);
  return separated(
    results.map((result) =>
      paragraphs(
        [...headline(result, section.answer(result), view), ...wrap(section.reason(result))],
        section.details?.(result, view),
        result.findings.flatMap((finding) => findingLines(finding, view)),
        gapLines([result], view),
      ),
    ),
  );
}

export function headline(result: Result, answer: string | undefined, view: View): string[] {
  const has = (id: string): boolean => result.findings.some(({ rule }) => rule === id);
  const told = answer ?? (has('launch-failure') ? 'cannot launch' : 'too little is known');
  return boldLines(
    `${subjectOf(result)}: ${has('deadlock') ? `it deadlocks; otherwise ${told}` : told}`,
    view,
  );
}

/** One row for each result, then what is most worth fixing. */
export function overview(
  results: readonly Result[],
  section: Pick<SectionView, 'columns' | 'rank' | 'conclusion' | 'legend'>,
  view: View,
): string[] {
  const { columns, rank, conclusion, legend } = section;
  const ids = unique(results.map(({ id }) => id));
  const gpus = unique(results.map(({ gpuName }) => gpuName));
  const overloaded = groupBy(ids, withoutParameters);
  const nameOf = (id: string): string =>
    overloaded.get(withoutParameters(id))?.length === 1 ? withoutParameters(id) : id;
  const subject: Column<Result>[] = [
    { title: 'Kernel', kind: 'name', cell: ({ id }) => ids.length > 1 && nameOf(id) },
    { title: 'GPU', kind: 'text', cell: ({ gpu }) => gpus.length > 1 && gpu },
  ];
  const title = subjectOf({
    id: ids.length > 1 ? `${formatCount(ids.length)} kernels` : ids[0],
    gpuName: gpus.length > 1 ? `${gpus.length} GPUs` : gpus[0],
  });
  const rows = rank ? results.toSorted((a, b) => rank(b) - rank(a)) : results;
  return paragraphs(
    [view.style.bold([title, conclusion?.(results)].filter(Boolean).join(': '))],
    table([...subject, ...columns], rows, view),
    wrap(legend?.(results) ?? ''),
    topFindingLines(rows, view),
    gapLines(results, view),
  );
}
