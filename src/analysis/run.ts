import { sum } from '../base/arithmetic.js';
import type { Problem } from '../base/errors.js';
import { defined, groupBy } from '../base/records.js';
import type { AnalyzedLaunch } from '../findings/program/steps.js';
import type { Gpu } from '../gpu/gpu.js';
import { idsOf } from '../inputs/ids.js';
import type { Job } from '../inputs/jobs.js';
import type { Replay } from '../inputs/replay.js';
import { type Kernel, launchCount } from '../kernel/kernel.js';
import { isComplete, uncoveredCalls } from '../recording/ending.js';
import type { Recording } from '../recording/recording.js';
import { analyzeBatch, type BatchOptions } from './batch.js';
import { analyzeJob } from './job.js';
import { productId, productResults } from './library-products.js';
import { firstUncomputedRead, notAnalyzedIn, transfersOf, waitsOf } from './program-steps.js';
import { REPORT_VERSION, type Result } from './result.js';
import { programFindingsOf } from './rules.js';
import type { ProgramLaunch, ProgramTransfer, RunReport, RunResult, Total } from './run-report.js';

/** Every launch of a recorded program on one GPU. A launch that cannot be analyzed says why, and spoils no other. */
export function analyzeProgram(
  recording: Recording,
  replayed: Replay,
  gpu: Gpu,
  options: BatchOptions,
): RunReport {
  const {
    program,
    events,
    ending: { type, ...ending },
  } = recording;
  const ofKernels = kernelResults(recording, replayed, gpu, options);
  const ofProducts = productResults(events, gpu);

  const results = new Set<RunResult>();
  const launches: ProgramLaunch[] = [];
  const analyzed = new Map<number, AnalyzedLaunch>();
  events.forEach((event, step) => {
    const result =
      event.type === 'gemm'
        ? ofProducts.get(productId(event))
        : ofKernels.get(replayed.kernelAt.get(step) as Kernel);
    if (!result) return;
    results.add(result);
    if (event.type !== 'launch' && event.type !== 'gemm') return;
    const { stream, graph, measured } = event;
    const { grid, block } = event.type === 'launch' && result.sampled ? event : {};
    launches.push(
      defined({ id: result.id, seconds: result.time?.seconds, grid, block, measured, stream, graph, step }),
    );
    const { kernel, time, footprint, accesses } = result;
    analyzed.set(step, { kernel: replayed.kernelAt.get(step) ?? kernel, time, footprint, accesses });
  });
  const transfers = transfersOf(events, gpu);
  const total = totalOf([...results], launches, transfers);
  return {
    version: REPORT_VERSION,
    program: defined({
      name: program.name,
      gpu: gpu.id,
      gpuName: gpu.name,
      toolchain: program.toolchain,
      ranOn: program.device?.name,
      ending,
      complete: isComplete(recording),
      uncomputedRead: firstUncomputedRead(events),
      unsupported: uncoveredCalls(recording),
    }),
    total,
    findings: programFindingsOf({ gpu, events, launches: analyzed, seconds: total.seconds }),
    results: [...results],
    launches,
    transfers,
    waits: waitsOf(events),
    notAnalyzed: notAnalyzedIn(events),
  };
}

function kernelResults(
  { events, kernels: recorded }: Recording,
  { kernels, kernelAt, usual, sampled }: Replay,
  gpu: Gpu,
  options: BatchOptions,
): Map<Kernel, RunResult> {
  const ids = idsOf(kernels);
  const idOf = (kernel: Kernel): string => ids.get(kernel) ?? kernel.name;
  const operators = new Map<Kernel, string[] | undefined>();
  for (const [step, kernel] of kernelAt) {
    const event = events[step];
    if (event.type === 'launch') operators.set(kernel, recorded[event.kernel].operators);
  }
  // Launches of one kernel then share its decoded code, and those that differ only in L2 their execution.
  const inOrder = [...groupBy(kernels, ({ name }) => name).values()].flatMap((own) =>
    [...groupBy(own, (kernel) => usual.get(kernel) ?? kernel).values()].flat(),
  );
  const jobs = inOrder.map((kernel) => ({ id: idOf(kernel), kernel, gpu }));
  const results = analyzeBatch(jobs, {
    ...options,
    recover: (job, problem) => withoutExecution(job, problem, options),
  });
  return new Map(
    inOrder.map((kernel, i) => [
      kernel,
      defined({
        ...results[i],
        repeats: usual.has(kernel) ? idOf(usual.get(kernel) as Kernel) : undefined,
        sampled: sampled.has(kernel) || undefined,
        refused: kernel.origin?.refusal?.error,
        operators: operators.get(kernel),
      }),
    ]),
  );
}

function withoutExecution({ kernel, ...job }: Job, { message }: Problem, options: BatchOptions): Result {
  const result = analyzeJob(
    { ...job, kernel: { ...kernel, origin: { ...kernel.origin, ptx: undefined, memory: undefined } } },
    options,
  );
  return { ...result, missing: [], skipped: [{ section: 'time', reason: message }] };
}

function totalOf(results: RunResult[], launches: ProgramLaunch[], transfers: ProgramTransfer[]): Total {
  const over = (end: 'best' | 'worst'): number | undefined =>
    results.some(({ time }) => time?.[end] !== undefined)
      ? sum(results, ({ time, kernel }) => (time?.[end] ?? time?.seconds ?? 0) * launchCount(kernel))
      : undefined;
  const partial = results.filter(({ time }) => time?.caveats?.includes('partial'));
  const isMeasured = launches.length > 0 && launches.every(({ measured }) => measured !== undefined);
  const isPriced = transfers.length > 0 && transfers.every(({ minSeconds }) => minSeconds !== undefined);
  return defined({
    seconds: sum(launches, ({ seconds = 0 }) => seconds),
    best: over('best'),
    worst: over('worst'),
    launches: launches.length,
    withoutEstimate: launches.filter(({ seconds }) => seconds === undefined).length || undefined,
    partial: sum(partial, ({ kernel }) => launchCount(kernel)) || undefined,
    measured: isMeasured ? sum(launches, ({ measured = 0 }) => measured) : undefined,
    transferMinSeconds: isPriced ? sum(transfers, ({ minSeconds = 0 }) => minSeconds) : undefined,
  });
}
