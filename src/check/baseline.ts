import { stringify } from 'yaml';
import * as z from 'zod/mini';
import type { Result } from '../analysis/result.js';
import { readDocument } from '../language/document.js';
import { fail } from '../language/errors.js';
import { formatVersion, oneOrMany } from '../language/fields.js';
import { quote } from '../language/format.js';
import { isRecord } from '../language/records.js';
import { leaf, type Schema, validate } from '../language/schema.js';
import { DIMENSIONS } from '../language/units.js';
import { readNumber, readText } from '../language/values.js';
import { FIGURE_NAMES, type FigureName } from './figures.js';
import { READERS, type Reading } from './readings.js';

export const BASELINE_VERSION = 1;

/** The figures of one kernel on one GPU. A list has one figure for each access that is not ideal, worst first. */
export type BaselineEntry = { id: string; gpu: string } & Partial<Record<FigureName, number | number[]>>;

/** Shares and estimates keep four digits, so that a baseline changes only when the kernel does. */
export function recorded({ samples }: Reading): number[] {
  return samples.map(({ value }) => (Number.isInteger(value) ? value : Number(value.toPrecision(4))));
}

export function entryOf(result: Result): BaselineEntry {
  const entry: BaselineEntry = { id: result.id, gpu: result.gpu };
  for (const name of FIGURE_NAMES) {
    const values = recorded(READERS[name](result));
    const wanted = name !== 'seconds' || result.kernel.budget?.maxTime !== undefined;
    if (values.length > 0 && wanted) entry[name] = values.length > 1 ? values : values[0];
  }
  return entry;
}

/** JSON, or YAML for a file that is named so. Entries are sorted by code point, the same in every locale. */
export function baselineText(entries: readonly BaselineEntry[], file: string): string {
  const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
  const content = {
    version: BASELINE_VERSION,
    baseline: entries.toSorted((a, b) => order(a.id, b.id) || order(a.gpu, b.gpu)),
  };
  return /\.ya?ml$/i.test(file)
    ? stringify(content, { lineWidth: 0, aliasDuplicateObjects: false })
    : `${JSON.stringify(content, null, 2)}\n`;
}

export function baselineSchema(): Schema<{ version: number; baseline: BaselineEntry[] }> {
  const name = leaf({ type: 'string' }, (value) => (typeof value === 'string' ? value : readText(value)));
  const figure = leaf(oneOrMany({ type: 'number', minimum: 0 }), (value) => {
    const read = (item: unknown): number => readNumber(item, DIMENSIONS.count);
    return Array.isArray(value) && value.length > 0 ? value.map(read) : read(value);
  });
  const figures = Object.fromEntries(FIGURE_NAMES.map((key) => [key, z.optional(figure)]));
  return z.strictObject({
    version: formatVersion(BASELINE_VERSION),
    baseline: z.array(z.strictObject({ id: name, gpu: name, ...figures })),
  });
}

export function readBaseline(text: string, file: string): BaselineEntry[] {
  if (/^<{7} /m.test(text)) {
    fail(
      'syntax',
      'the baseline has a merge conflict',
      'resolve it, or delete the file and run --update-baseline',
      { file },
    );
  }
  const value = asJson(text) ?? readDocument(text, file).value;
  if (!isRecord(value) || !('baseline' in value)) {
    fail(
      'unrecognised',
      'this is not a baseline',
      'name another file, or delete this one and run --update-baseline',
      { file },
    );
  }
  // A later format may have fields that this release cannot judge, so the version is checked on its own first.
  let document: ReturnType<typeof readDocument> | undefined;
  const place: ReturnType<typeof readDocument>['place'] = (path, part) =>
    (document ??= readDocument(text, file)).place(path, part);
  validate(z.object({ version: formatVersion(BASELINE_VERSION) }), value, { place });
  const { baseline } = validate(baselineSchema(), value, { place });
  const seen = new Set<string>();
  for (const [i, entry] of baseline.entries()) {
    if (seen.has(keyOf(entry))) {
      fail(
        'bad-value',
        `${quote(entry.id)} on ${entry.gpu} is listed twice`,
        'remove one of the two',
        place(['baseline', i]).location,
      );
    }
    seen.add(keyOf(entry));
  }
  return baseline;
}

export function keyOf({ id, gpu }: { id: string; gpu: string }): string {
  return `${gpu}\n${id}`;
}

/** Many times faster than the YAML parser, which is then needed only to point at a fault. */
function asJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
