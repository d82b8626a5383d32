import { expect, it } from 'vitest';
import { WarningSummary } from '../../src/base/warnings.js';
import { read } from '../importers/read.js';

function summary() {
  const told: [string, string | undefined][] = [];
  return { told, warnings: new WarningSummary((message, _, kind) => told.push([message, kind])) };
}

it('tells of five broken entries of a Triton cache, and counts the others', () => {
  const { told, warnings } = summary();
  const names = [...'abcdefgh'];
  for (const name of names) read('{"num_warps": 4, "shared": 0}', { warn: warnings.warn }, `${name}.json`);
  warnings.warn('something else');
  warnings.flush();
  expect(told.map(([message]) => message)).toEqual([
    ...names.slice(0, 5).map((name) => expect.stringMatching(`^there is no "${name}.cubin"`)),
    'something else',
    expect.stringMatching(/^3 more warnings like: there is no "a.cubin"/),
  ]);
});

it('says once what it held back, and that input was lost', () => {
  const { told, warnings } = summary();
  for (let rows = 2; rows < 8; rows++) warnings.warn(`skipped ${rows} rows`, undefined, 'incomplete');
  warnings.flush();
  warnings.flush();
  expect(told.slice(5)).toEqual([['1 more warning like: skipped 2 rows', 'incomplete']]);
});
