import { readFileSync } from 'node:fs';

/** The numbers of one experiment's rows in a recorded probe file: its three parameters, then its value. */
export function probeRows(file: string, experiment: string): number[][] {
  return readFileSync(new URL(`../fixtures/hardware/${file}.csv`, import.meta.url), 'utf8')
    .split('\n')
    .filter((line) => line.startsWith(`${experiment}(`))
    .map((line) => line.split(',').slice(1).map(Number));
}
