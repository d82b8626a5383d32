import type { Field, Result } from '../../analysis/result.js';
import { capitalise, formatList, kebabCase, plural } from '../../base/format.js';
import { groupBy } from '../../base/records.js';
import { labelled } from './text.js';
import type { View } from './view.js';

const ASSUMPTIONS: Partial<Record<Field, string>> = {
  smem: 'no shared memory',
  dynamicSmem: 'no dynamic shared memory',
  dtype: 'fp32',
  grid: 'a grid that fills the GPU',
  cache: 'a warm cache',
};

const WHERE_TO_GET: Partial<Record<Field, string>> = {
  registers: '--registers (or a ptxas -v log)',
  accesses: 'the accesses (in a descriptor, or as PTX)',
};

function flagOf(field: Field): string {
  return `--${kebabCase(field)}`;
}

function assumption(field: Field, { kernel }: Result): string {
  const declared = field === 'smem' && kernel.smem ? 'only the declared shared arrays' : undefined;
  return `${declared ?? ASSUMPTIONS[field] ?? `a usual ${kebabCase(field).replaceAll('-', ' ')}`} (${flagOf(field)})`;
}

interface Gap {
  label: string;
  text: string;
}

/** What the results assumed, lack and skipped. Each is said once, with a count where it is not true of all. */
export function gapsOf(results: readonly Result[]): Gap[] {
  const counted = (textsOf: (result: Result) => string[]): string[] =>
    [...groupBy(results.flatMap(textsOf), (text) => text)].map(([text, all]) =>
      all.length < results.length ? `${text} for ${plural(all.length, 'result')}` : text,
    );
  const assumed = counted((result) => result.assumed.map((field) => assumption(field, result)));
  const missing = counted((result) => result.missing.map((field) => WHERE_TO_GET[field] ?? flagOf(field)));
  const lacksLaunch = results.some(({ missing }) => missing.includes('grid') && missing.includes('args'));
  const skipped = groupBy(
    results.flatMap((result) => result.skipped ?? []),
    ({ reason, hint }) => `${reason}${hint ? `; ${hint}` : ''}`,
  );
  const line = (label: string, text: string): Gap[] => [{ label, text: `${text}.` }];
  return [
    ...(assumed.length > 0 ? line('Assumed', formatList(assumed)) : []),
    ...(missing.length > 0
      ? line(
          'Missing',
          formatList(missing) + (lacksLaunch ? '. gpuperf run takes the launches from a program' : ''),
        )
      : []),
    ...[...skipped]
      .slice(0, 5)
      .flatMap(([why, all]) =>
        line(capitalise(`no ${formatList([...new Set(all.map(({ section }) => section))], 'or')}`), why),
      ),
  ];
}

export function gapLines(results: readonly Result[], view: View): string[] {
  return gapsOf(results).flatMap(({ label, text }) => labelled(label, text, view));
}
