import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';

/** The rows of a recorded table under test/fixtures, with numbers as numbers. */
export function recorded(file: string, { columns = true } = {}): any[] {
  return parse(readFileSync(new URL(`../fixtures/${file}`, import.meta.url)), {
    columns,
    cast: true,
    relaxColumnCount: !columns,
  });
}
