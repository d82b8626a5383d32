import type { Result } from '../../analysis/result.js';
import type { Finding } from '../../findings/finding.js';
import { plural } from '../../language/format.js';
import { subjectOf } from './subject.js';
import { wrap } from './text.js';
import type { View } from './view.js';

const COLOURS = { error: 'red', warning: 'yellow', note: 'cyan' } as const;
const MOST_OF_MANY = 10;

export function findingLines(
  { rule, severity, message, fix }: Finding,
  { style }: View,
  subject?: string,
): string[] {
  const label = style[COLOURS[severity]](`${severity}:`);
  return [
    ...wrap(`${subject ? `${subject}: ` : ''}${message} [${rule}]`, `${label} `, '  '),
    ...wrap(fix ?? '', '  '),
  ];
}

/** The findings that matter most among many results. */
export function topFindingLines(results: readonly Result[], view: View): string[] {
  const all = results.flatMap((result) => result.findings.map((finding) => ({ result, finding })));
  const ranked = (['error', 'warning'] as const).flatMap((severity) =>
    all.filter(({ finding }) => finding.severity === severity),
  );
  const shown = ranked.slice(0, MOST_OF_MANY);
  const rest = all.length - shown.length;
  return [
    ...shown.flatMap(({ result, finding }) => findingLines(finding, view, subjectOf(result))),
    ...(rest > 0
      ? wrap(`${plural(rest, shown.length > 0 ? 'more finding' : 'note')}: see --details, or one --kernel.`)
      : []),
  ];
}
