import { existsSync } from 'node:fs';
import { analyzeJobs } from '../analysis/analyze.js';
import { REPORT_VERSION, type Result, type Section } from '../analysis/result.js';
import type { SimulationOptions } from '../analysis/simulate.js';
import { type Job, loadJobs } from '../inputs/jobs.js';
import type { InputOptions } from '../inputs/options.js';
import type { BudgetName } from '../kernel/budget.js';
import type { Kernel } from '../kernel/kernel.js';
import { matchesKernel } from '../kernel/name.js';
import { readSet } from '../kernel/params.js';
import { fail, InputError } from '../language/errors.js';
import { readTextFile, writeFileAtomically } from '../language/files.js';
import { formatList, quote } from '../language/format.js';
import { defined, unique } from '../language/records.js';
import { type BaselineEntry, baselineText, entryOf, readBaseline } from './baseline.js';
import { type Config, configured, placeOf, readConfig, unmatchedPatterns } from './config.js';
import { accepted, judge } from './judge.js';
import { match, stemOf } from './matching.js';
import type { CheckedResult, CheckReport, Verdict } from './verdict.js';

export interface CheckOptions extends InputOptions, SimulationOptions {
  /** The configuration's path, or false for none. By default, gpuperf.yaml if the working folder has one. */
  config?: string | false;
  baseline?: string;
  /** Writes the baseline first, so that only what no baseline excuses can fail. */
  updateBaseline?: boolean;
}

const CONFIG_FILES = ['gpuperf.yaml', 'gpuperf.yml'];

/** Holds kernels to their budgets, and to a baseline. With no inputs, it takes those of the configuration. */
export function check(inputs: string | readonly string[] = [], options: CheckOptions = {}): CheckReport {
  const config = loadConfig(options);
  const file = options.baseline ?? config.baseline;
  if (options.updateBaseline && !file) {
    fail(
      'usage',
      '--update-baseline has no file to write',
      'add --baseline FILE, or "baseline: FILE" to gpuperf.yaml',
    );
  }
  const stored = file === undefined ? undefined : loadBaseline(file, options);
  const jobs = loadConfiguredJobs([inputs].flat(), config, options);
  const { results } = analyzeJobs(jobs, { ...options, sections: sectionsFor(jobs, stored !== undefined) });
  const checked = (i: number, verdicts: Verdict[], isNew = false): CheckedResult => {
    const place = placeOf(jobs[i].kernel, config);
    const placed = verdicts.map((verdict) => defined({ ...verdict, location: verdict.location ?? place }));
    const passed = verdicts.every((verdict) => verdict.passed);
    return { ...results[i], check: defined({ passed, new: isNew || undefined, verdicts: placed }) };
  };
  if (!file || !stored) {
    refuseEmptyCheck(results);
    return reportOf(results.map((result, i) => checked(i, judge(jobs[i], result))));
  }

  const inScope = scopeOf(results, options);
  const { entryOf: earlier, removed } = match(results, stored.filter(inScope));
  const written = options.updateBaseline ? results.map(entryOf) : undefined;
  if (written)
    writeFileAtomically(file, baselineText([...stored.filter((entry) => !inScope(entry)), ...written], file));
  else refuseForeignBaseline(results, stored, file);
  const judged = results.map((result, i) => {
    const before = earlier.get(result);
    const verdicts = judge(jobs[i], result, written?.[i] ?? before);
    return checked(i, written ? [...accepted(jobs[i], result, before), ...verdicts] : verdicts, !before);
  });
  return reportOf(judged, {
    file,
    updated: written !== undefined,
    removed: removed.map(({ id, gpu }) => ({ id, gpu })),
  });
}

function loadConfig({ config, set }: CheckOptions): Config {
  const file = config ?? CONFIG_FILES.find((name) => existsSync(name));
  return file ? readConfig(readTextFile(file), file, readSet(set)) : { patterns: [] };
}

function loadBaseline(file: string, { updateBaseline }: CheckOptions): BaselineEntry[] {
  const text = existsSync(file) ? readTextFile(file) : undefined;
  if (updateBaseline && !text?.trim()) return [];
  if (text === undefined)
    fail(
      'unreadable',
      `there is no baseline ${quote(file)}`,
      'write it with --update-baseline, and commit it',
    );
  return readBaseline(text, file);
}

function loadConfiguredJobs(inputs: string[], config: Config, options: CheckOptions): Job[] {
  const { budget, ...fields } = defined(options.fields ?? {});
  if (inputs.length === 0 && !config.inputs?.length && Object.keys(fields).length === 0) {
    fail('usage', 'there is nothing to check', 'name the inputs here, or under "inputs" in gpuperf.yaml');
  }
  const amend = (kernels: Kernel[]): Kernel[] => {
    // Inputs that replace the configured ones may be only a part of the project.
    const partial = inputs.length > 0 && config.inputs !== undefined;
    const unmatched = unmatchedPatterns(kernels, config);
    if (!partial && unmatched.length > 0) throw new InputError(unmatched);
    for (const { message, location } of unmatched) options.warn?.(message, location);
    return kernels.map((kernel) => configured(kernel, config));
  };
  return loadJobs(inputs.length > 0 ? inputs : (config.inputs ?? []), { ...options, amend });
}

/** Simulating is the slow part, so it is done only where a budget or a baseline looks at it. */
function sectionsFor(jobs: readonly Job[], hasBaseline: boolean): Section[] {
  const budgeted = (...names: BudgetName[]): boolean =>
    jobs.some(({ kernel }) => names.some((name) => kernel.budget?.[name] !== undefined));
  const wanted: Partial<Record<Section, boolean>> = {
    occupancy: true,
    waves: hasBaseline || budgeted('minWaveEfficiency'),
    accesses: hasBaseline || budgeted('maxBankConflict', 'minCoalescing', 'maxTime'),
    time: budgeted('maxTime'),
  };
  return (Object.keys(wanted) as Section[]).filter((section) => wanted[section]);
}

/** A run that flags have narrowed leaves the rest of the baseline alone. */
function scopeOf(
  results: readonly Result[],
  { kernel = [], gpu }: CheckOptions,
): (entry: BaselineEntry) => boolean {
  const patterns = [kernel].flat();
  const [ids, gpus] = [new Set(results.map(({ id }) => id)), new Set(results.map((result) => result.gpu))];
  const selected = (id: string): boolean =>
    ids.has(id) ||
    patterns.some((pattern) => [id, stemOf(id)].some((name) => matchesKernel(pattern, { name })));
  return (entry) =>
    (gpu === undefined || gpus.has(entry.gpu)) && (patterns.length === 0 || selected(entry.id));
}

function refuseEmptyCheck(results: readonly Result[]): void {
  const hasBudget = results.some(({ kernel }) => Object.keys(kernel.budget ?? {}).length > 0);
  if (
    hasBudget ||
    results.every(({ occupancy }) => occupancy) ||
    results.some(({ occupancy }) => occupancy?.failure)
  )
    return;
  const hint =
    'set a budget such as --max-spill-bytes 0, use --baseline, or give --block to check the launch';
  fail(
    'usage',
    'there is nothing to check: no budget, no baseline, and too little to tell whether the kernels launch',
    hint,
  );
}

function refuseForeignBaseline(
  results: readonly Result[],
  stored: readonly BaselineEntry[],
  file: string,
): void {
  const [recorded, used] = [stored, results].map((all) => unique(all.map(({ gpu }) => gpu)));
  if (used.some((gpu) => recorded.includes(gpu))) return;
  const holds = recorded.length > 0 ? `is for ${formatList(recorded)}` : 'is empty';
  fail(
    'bad-value',
    `the baseline ${holds}, so nothing on ${formatList(used)} can be compared`,
    'use the same GPUs, or run --update-baseline',
    { file },
  );
}

function reportOf(results: CheckedResult[], baseline?: CheckReport['check']['baseline']): CheckReport {
  const passed = results.every((result) => result.check.passed);
  return { version: REPORT_VERSION, check: defined({ passed, baseline }), results };
}
