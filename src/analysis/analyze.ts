import { listOf, oneOf, requireOptions } from '../base/misuse.js';
import { type Job, loadJobs } from '../inputs/jobs.js';
import type { Input, InputOptions } from '../inputs/options.js';
import { SWEEP_AXES } from '../model/occupancy-sweep.js';
import { analyzeBatch, type BatchOptions } from './batch.js';
import { type Report, REPORT_VERSION, SECTIONS } from './result.js';
import { refuseUnsupported } from './unsupported.js';

export type AnalysisOptions = Omit<BatchOptions, 'beforeManyLaunches'>;

/** Analyzes the kernels of descriptors, compiler or profiler output, folders and globs. */
export function analyze(
  inputs: Input | readonly Input[],
  options: InputOptions & AnalysisOptions = {},
): Report {
  return analyzeJobs(loadJobs([inputs].flat(), options), options);
}

/** Fails with the problems of all kernels at once, or when no GPU supports what was asked. */
export function analyzeJobs(jobs: readonly Job[], options: AnalysisOptions = {}): Report {
  requireOptions(options, {
    sections: listOf(oneOf(SECTIONS)),
    sweep: listOf(oneOf(SWEEP_AXES)),
    threads: ['a whole number from 1', (value) => Number.isInteger(value) && (value as number) > 0],
    space: oneOf(['shared', 'global']),
  });
  const results = analyzeBatch(jobs, options);
  refuseUnsupported(jobs, results, options.sections ?? SECTIONS);
  return { version: REPORT_VERSION, results };
}
