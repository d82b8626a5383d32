import { type AnalysisOptions, analyzeJobs } from '../analysis/analyze.js';
import type { Report } from '../analysis/result.js';
import type { Gpu } from '../gpu/gpu.js';
import { loadJobs } from '../inputs/jobs.js';
import type { InputOptions } from '../inputs/options.js';
import { unique } from '../base/records.js';
import { sectionReport } from '../report/terminal/results.js';
import type { SectionView } from '../report/terminal/section.js';
import type { OutputFlags, Terminal } from './terminal.js';

export const DETAILS_FLAG = ['--details', 'report each kernel in full, not as a row of a table'] as const;

/** A report, with the specs of its GPUs. */
export interface Analysis {
  report: Report;
  gpus: Gpu[];
}

/** `admit` may refuse the count of results, before the time is spent on them. */
export function runAnalysis(
  inputs: string[],
  options: InputOptions & AnalysisOptions,
  admit?: (results: number) => void,
): Analysis {
  const jobs = loadJobs(inputs, options);
  admit?.(jobs.length);
  return { report: analyzeJobs(jobs, options), gpus: unique(jobs.map(({ gpu }) => gpu)) };
}

export function printSection(
  { report, gpus }: Analysis,
  section: SectionView,
  flags: OutputFlags,
  terminal: Terminal,
): void {
  terminal.report(report, flags, ({ results }, view) => sectionReport(results, section, view), gpus);
}
