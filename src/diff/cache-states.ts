import type { Result } from '../analysis/result.js';
import { sum } from '../base/arithmetic.js';
import type { Job } from '../inputs/jobs.js';
import { cacheStateGroups } from '../kernel/cache-states.js';
import { launchCount } from '../kernel/kernel.js';

const launchesOf = ({ kernel }: Result): number => launchCount(kernel);

/**
 * A recorded launch has a result for each state that it finds L2 in, and another version may find other states.
 * They become one result here: that of the usual state, with all the launches and their mean time.
 */
export function withCacheStatesJoined(jobs: readonly Job[], results: readonly Result[]): Result[] {
  return cacheStateGroups(jobs).map((indices) => {
    const states = indices.map((i) => results[i]);
    const [usual] = states;
    if (states.length === 1) return usual;
    const mean = (secondsOf: (result: Result) => number | undefined): number | undefined => {
      const known = states.filter((state) => secondsOf(state) !== undefined);
      if (known.length === 0) return undefined;
      return sum(known, (state) => Number(secondsOf(state)) * launchesOf(state)) / sum(known, launchesOf);
    };
    const kernel = {
      ...usual.kernel,
      launches: sum(states, launchesOf),
      measured: mean((state) => state.kernel.measured),
    };
    return {
      ...usual,
      kernel,
      time: usual.time && { ...usual.time, seconds: Number(mean(({ time }) => time?.seconds)) },
    };
  });
}
