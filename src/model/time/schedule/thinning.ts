import type { Visit } from './regions.js';

/** The passes that are kept of a long loop: to fill its pipeline, to be timed, and to drain it. */
export type Sample = [filling: number, timed: number, draining: number];

/** The longest loop body that is recognised, in regions. */
const LONGEST_PERIOD = 400;
/** A region may occur several times in one pass, so a few of its recurrences are tried. */
const PERIODS_TRIED = 6;

/**
 * Leaves out most passes of each loop, and gives the timed ones their weight. With the sample [1, 2, 1], ten passes
 * `a a a a a a a a a a` become `a a a a` with the weights 1, 4, 4, 1. Of nested loops, it thins the innermost that is long.
 */
export function thinned(visits: readonly Visit[], [filling, timed, draining]: Sample): Visit[] {
  const kept: Visit[] = [];
  const fewest = filling + timed + draining + 1;
  for (let at = 0; at < visits.length;) {
    const [period, passes] = loopAt(visits, at, fewest);
    if (passes === 0) {
      kept.push(visits[at++]);
      continue;
    }
    let next = at;
    const pass = (number: number): number => at + number * period;
    while (next < pass(filling)) kept.push(visits[next++]);
    for (let offset = 0; offset < timed * period; offset++) {
      let weight = 0;
      for (let each = pass(filling) + (offset % period); each < pass(passes - draining); each += period)
        weight += visits[each].weight;
      const { packets, start } = visits[next + offset];
      kept.push({ packets, start, weight: weight / timed });
    }
    for (next = pass(passes - draining); next < pass(passes); next++) kept.push(visits[next]);
    at = next;
  }
  return kept;
}

/** The shortest loop of at least `fewest` passes that starts here. */
function loopAt(visits: readonly Visit[], at: number, fewest: number): [period: number, passes: number] {
  const longest = Math.min(LONGEST_PERIOD, (visits.length - at) / fewest);
  for (let period = 1, tried = 0; period <= longest && tried < PERIODS_TRIED; period++) {
    if (visits[at + period].packets !== visits[at].packets) continue;
    tried++;
    let end = at + period;
    while (end < visits.length && visits[end].packets === visits[end - period].packets) end++;
    const passes = Math.floor((end - at) / period);
    if (passes >= fewest) return [period, passes];
  }
  return [0, 0];
}
