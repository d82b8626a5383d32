import { collecting, InputError, type Problem } from '../base/errors.js';
import { groupBy } from '../base/records.js';
import type { Job } from '../inputs/jobs.js';
import { platform } from '../platform/index.js';
import type { Threads } from '../platform/platform.js';
import { Executor } from '../ptx/executor.js';
import { analyzeJob, type JobOptions } from './job.js';
import { Occupancies } from './known-occupancy.js';
import { JobPacker } from './packed-job.js';
import { Pool } from './pool.js';
import type { Result } from './result.js';

/** Results of earlier runs, by a digest of all that they depend on. */
export interface ResultCache {
  get: (key: string) => unknown;
  set: (key: string, result: Result) => void;
}

export interface BatchOptions extends JobOptions {
  /** The most threads to use, this one included. Results do not depend on it. */
  threads?: number;
  resultCache?: ResultCache;
  /** Called before a batch that samples the launches of many different modules. */
  beforeManyLaunches?: () => void;
  /** The result of a job that fails. Without it, the batch fails. */
  recover?: (job: Job, problem: Problem) => Result;
}

/** A worker takes about this long to start and warm up, so a shorter batch gains nothing from one. */
const WORTH_A_WORKER_MS = 800;
/** So many modules take long enough for one, without a look at the clock. */
const MANY_MODULES = 32;
/** Each holds its own decoded code and traces. */
const MOST_THREADS = 8;

/** The results in the order of the jobs. Launches of PTX come from the cache or from other threads, where they can. */
export function analyzeBatch(
  jobs: readonly Job[],
  options: BatchOptions,
  threads: Threads | undefined = platform.threads,
): Result[] {
  const { resultCache, progress } = options;
  const packer = new JobPacker(options);
  const keys = jobs.map((job) => resultCache && packer.keyOf(job));
  const results = keys.map((key) =>
    key === undefined ? undefined : (resultCache?.get(key) as Result | undefined),
  );
  // The launches of one module run together, while its kernels are still decoded.
  const unanswered = [...jobs.keys()].filter((index) => !results[index]);
  const open = [...groupBy(unanswered, (index) => jobs[index].kernel.origin?.ptx ?? index).values()].flat();

  const problems: Problem[] = [];
  // The bar of a batch counts its jobs, and not their blocks too.
  const ofJob = open.length > 1 ? { progress: undefined } : {};
  const own = { executor: new Executor(), occupancies: new Occupancies(), ...options, ...ofJob };
  const share = (rest: number[]): Pool | undefined => {
    if (!threads) return undefined;
    const workers = Math.min(options.threads ?? Math.min(threads.cores(), MOST_THREADS), rest.length) - 1;
    return new Pool(
      threads,
      workers,
      packer.pack(new Map(workers > 0 ? rest.map((each) => [each, jobs[each]]) : [])),
    );
  };
  const launches = open.map((index) => jobs[index]).filter((job) => packer.executes(job));
  const isLong = new Set(launches.map(({ kernel }) => kernel.origin?.ptx)).size >= MANY_MODULES;
  if (isLong && !options.exact) options.beforeManyLaunches?.();

  const start = Date.now();
  let pool = isLong ? share(open) : undefined;
  try {
    open.forEach((index, done) => {
      progress?.(open.length > 1 ? 'Analyzing kernels' : 'Analyzing', done, open.length);
      const result = pool?.take(index) ?? collecting(problems, () => analyzeJob(jobs[index], own));
      const key = keys[index];
      if (result && key !== undefined) resultCache?.set(key, result);
      results[index] = result ?? options.recover?.(jobs[index], problems.splice(0)[0]);

      const [elapsed, left] = [Date.now() - start, open.length - done - 1];
      if (pool || left < 2 || (elapsed * left) / (done + 1) < WORTH_A_WORKER_MS) return;
      // The first job also pays for loading and compiling the analysis itself.
      if (elapsed >= WORTH_A_WORKER_MS / 4) pool = share(open.slice(done + 1));
    });
  } finally {
    pool?.stop();
  }
  if (problems.length > 0) throw new InputError(problems);
  return results as Result[];
}
