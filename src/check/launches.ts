import { analyzeJobs } from '../analysis/analyze.js';
import type { Result, Section } from '../analysis/result.js';
import { maxBy, sum } from '../base/arithmetic.js';
import type { Job } from '../inputs/jobs.js';
import { cacheStateGroups } from '../kernel/cache-states.js';
import { launchCount } from '../kernel/kernel.js';
import type { CheckOptions } from './load.js';

/**
 * One job and result for each launch, whatever states a recording finds L2 in. Only the time depends on those, so the
 * others are analyzed only for `maxTime`, which is held against the slowest.
 */
export function analyzeLaunches(
  all: readonly Job[],
  options: CheckOptions & { sections: Section[] },
): { jobs: Job[]; results: Result[] } {
  const launches = cacheStateGroups(all).map((states) => states.map((i) => all[i]));
  const wanted = launches.map((states) =>
    states[0].kernel.budget?.maxTime === undefined ? [states[0]] : states,
  );
  const analyzed = analyzeJobs(wanted.flat(), options).results;
  let next = 0;
  const results = launches.map((states, i) => {
    const own = analyzed.slice(next, (next += wanted[i].length));
    if (states.length === 1) return own[0];
    const slowest = maxBy(own, ({ time }) => time?.worst ?? time?.seconds ?? 0);
    const count = sum(states, ({ kernel }) => launchCount(kernel));
    return { ...slowest, id: own[0].id, kernel: { ...slowest.kernel, launches: count } };
  });
  return { jobs: launches.map(([usual]) => usual), results };
}
