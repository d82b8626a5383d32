import type { Result } from '../../analysis/result.js';
import type { Finding } from '../../findings/finding.js';
import { formatSeconds, plural } from '../../base/format.js';
import { launchCount } from '../../kernel/kernel.js';
import { subjectOf } from './subject.js';
import { sentences, wrap } from './text.js';
import type { View } from './view.js';

const COLOURS = { error: 'red', warning: 'yellow', note: 'cyan' } as const;
const MOST_OF_MANY = 10;
const MOST_EXPLAINED = 3;

export interface PlacedFinding {
  result: Result;
  finding: Finding;
}

/** No fix saves everything. */
export function formatSaving(share: number): string {
  return `${Math.min(99, Math.round(100 * share))}%`;
}

/** "Saves about 143 µs (43%)." Nothing for a harmless fault, whose message says so. */
export function savingSentence({ saving, harmless }: Finding, launches = 1): string | undefined {
  if (!saving || harmless || saving.share < 0.005) return undefined;
  const over = launches > 1 ? ` over ${plural(launches, 'launch', 'launches')}` : '';
  return `Saves about ${formatSeconds(saving.seconds * launches)}${over} (${formatSaving(saving.share)}).`;
}

/** Standard error names a build for another architecture, once for all its kernels. */
export function isShown({ rule }: Finding): boolean {
  return rule !== 'arch-mismatch';
}

export function findingLines(
  finding: Finding,
  { style }: View,
  subject?: string,
  launches?: number,
): string[] {
  if (!isShown(finding)) return [];
  const { rule, severity, message, fix, harmless } = finding;
  const label = style[COLOURS[severity]](`${severity}:`);
  return [
    ...wrap(`${subject ? `${subject}: ` : ''}${message} [${rule}]`, `${label} `, '  '),
    ...wrap(sentences(savingSentence(finding, launches), !harmless && fix), '  '),
  ];
}

function secondsSaved({ result, finding }: PlacedFinding): number {
  return ((finding.saving ?? finding.cost)?.seconds ?? 0) * launchCount(result.kernel);
}

/** The errors of many results, and then their warnings by the time saved over all launches. */
export function topFindings(results: readonly Result[]): PlacedFinding[] {
  const all = results.flatMap((result) => result.findings.map((finding) => ({ result, finding })));
  return (['error', 'warning'] as const).flatMap((severity) =>
    all
      .filter(({ finding }) => finding.severity === severity)
      .sort((a, b) => secondsSaved(b) - secondsSaved(a)),
  );
}

export function topFindingLines(results: readonly Result[], view: View): string[] {
  const explanations = results.flatMap((result) =>
    result.findings.filter(({ rule }) => rule === 'far-from-roof').map((finding) => ({ result, finding })),
  );
  const shown = [...topFindings(results).slice(0, MOST_OF_MANY), ...explanations.slice(0, MOST_EXPLAINED)];
  const rest = results.reduce(
    (count, { findings }) => count + findings.filter(isShown).length,
    -shown.length,
  );
  return [
    ...shown.flatMap(({ result, finding }) =>
      findingLines(finding, view, subjectOf(result), result.kernel.launches),
    ),
    ...(rest > 0
      ? wrap(`${plural(rest, shown.length > 0 ? 'more finding' : 'note')}: see --details, or one --kernel.`)
      : []),
  ];
}
