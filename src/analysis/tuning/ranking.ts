import { launchCount } from '../../kernel/kernel.js';
import { type AnalysisOptions, analyzeJobs } from '../analyze.js';
import type { Result } from '../result.js';
import { maxBy, sum } from '../../base/arithmetic.js';
import { type Caveat, caveatsOf } from '../../base/caveats.js';
import type { Location, Problem } from '../../base/errors.js';
import { formatList } from '../../base/format.js';
import { defined } from '../../base/records.js';
import type { Job } from '../../inputs/jobs.js';
import type { Bottleneck } from '../../model/time/time.js';
import type { Config } from '../../recording/recording.js';
import type { UnrankedSpace, Variant } from './space.js';

/** One tuned call on one GPU. */
export interface Space {
  name: string;
  gpu: string;
  gpuName: string;
  /** The arguments that the autotuner tunes anew for, and the line that called it. */
  key?: Config;
  location?: Location;
  /** The fastest first, and last those with a `failure`. */
  candidates: Candidate[];
}

/** With several launches, rates are over all of them, and the other figures are of the one that takes longest. */
export interface Candidate {
  config: Config;
  /** What to paste: a `triton.Config`, or flags. */
  code: string;
  /** Its place in the order that the user wrote, from 0. */
  index: number;
  seconds?: number;
  failure?: string;
  /** Over the first candidate that the user wrote, of those that run. */
  speedup?: number;
  /** The launches that `seconds` is the sum of. */
  launches?: number;
  /** The estimate cannot tell it from the fastest, which has this too if any other has. */
  tooClose?: true;
  measured?: number;
  flopsPerSecond?: number;
  bytesPerSecond?: number;
  bottleneck?: Bottleneck;
  occupancy?: number;
  registers?: number;
  /** Bytes per thread that spill, or where the compiler does not say, the local memory. */
  spillBytes?: number;
  caveats?: Caveat[];
}

/** Two estimates that are closer than this are often in the wrong order: docs/tune.md has the figures. */
export const TOO_CLOSE = 0.05;

type Timed = Candidate & { seconds: number };

export function rank(spaces: readonly UnrankedSpace[], options: AnalysisOptions): Space[] {
  const jobs = spaces.flatMap(({ variants }) =>
    variants.flatMap((variant) => (variant.failure ? [] : variant.jobs)),
  );
  const results = analyzeJobs(jobs, {
    ...options,
    sections: ['occupancy', 'time'],
    recover: refused,
  }).results;
  const resultOf = new Map(jobs.map((job, i) => [job, results[i]]));
  const resultsOf = (variant: Variant): Result[] => variant.jobs.flatMap((job) => resultOf.get(job) ?? []);
  return spaces.map(({ name, gpu, key, location, variants, isOneProblem }) => {
    const flops = variants.map((variant) => overLaunches(resultsOf(variant), flopsOf));
    const useful = Math.min(...flops.filter(Boolean));
    const all = variants.map((variant, index): Candidate => {
      const { config, code, measured } = variant;
      const figures = figuresOf(
        variant,
        resultsOf(variant),
        isOneProblem ? Math.min(useful, flops[index]) : flops[index],
      );
      return defined({ config, code, index, ...figures, measured });
    });
    const timed = all.filter((candidate): candidate is Timed => candidate.seconds !== undefined);
    const candidates = [...ordered(timed), ...all.filter(({ failure }) => failure)];
    return defined({ name, gpu: gpu.id, gpuName: gpu.name, key, location, candidates });
  });
}

/** A job that cannot be analyzed stops no other. */
function refused({ id, gpu, kernel: { origin, ...kernel } }: Job, { message }: Problem): Result {
  const skipped = [{ section: 'time', reason: message } as const];
  return { id, gpu: gpu.id, gpuName: gpu.name, kernel, assumed: [], missing: [], skipped, findings: [] };
}

function ordered(timed: readonly Timed[]): Timed[] {
  const sorted = timed.toSorted((a, b) => a.seconds - b.seconds);
  const close = sorted.filter(({ seconds }) => seconds <= sorted[0].seconds * (1 + TOO_CLOSE)).length;
  return sorted.map((candidate, i) => ({
    ...candidate,
    speedup: timed[0].seconds / candidate.seconds,
    ...(close > 1 && i < close && { tooClose: true }),
  }));
}

function overLaunches(results: readonly Result[], each: (result: Result) => number | undefined): number {
  return sum(results, (result) => (each(result) ?? 0) * launchCount(result.kernel));
}

function flopsOf({ kernel: { work, flops } }: Result): number | undefined {
  return work ? sum(work, (part) => part.flops) : flops;
}

function figuresOf(variant: Variant, results: readonly Result[], flops: number): Partial<Candidate> {
  const failure =
    variant.failure ?? (results.length === 0 ? 'launches no kernel' : results.map(failureOf).find(Boolean));
  if (failure) return { failure };
  const secondsOf = (result: Result): number => overLaunches([result], ({ time }) => time?.seconds);
  const seconds = sum(results, secondsOf);
  const { kernel, time, occupancy } = maxBy(results, secondsOf);
  return {
    seconds: seconds + (variant.otherSeconds ?? 0),
    launches: overLaunches(results, () => 1),
    flopsPerSecond: flops / seconds || undefined,
    bytesPerSecond: overLaunches(results, (result) => result.kernel.bytes) / seconds || undefined,
    bottleneck: time?.bottleneck,
    occupancy: occupancy?.ratio,
    registers: kernel.registers,
    spillBytes: kernel.spillStores ?? kernel.stack,
    caveats: caveatsOf(...results.flatMap((result) => result.time?.caveats ?? [])),
  };
}

function failureOf({ findings, time, skipped, missing, id }: Result): string | undefined {
  const refusal = findings.find(({ rule }) => rule === 'launch-failure')?.message;
  if (refusal) return `cannot launch: ${refusal[0].toLowerCase()}${refusal.slice(1, -1)}`;
  if (time) return undefined;
  return `has no estimate: ${skipped?.[0].reason ?? `${id} lacks ${formatList(missing)}`}`;
}
