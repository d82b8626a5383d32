import { REPORT_VERSION, type Result, type Section } from '../analysis/result.js';
import type { Job } from '../inputs/jobs.js';
import { withProject } from '../inputs/options.js';
import type { BudgetName } from '../kernel/budget.js';
import { matchesKernel } from '../kernel/name.js';
import { fail, InputError } from '../base/errors.js';
import { writeFileAtomically } from '../io/files.js';
import { withLock } from '../io/lock.js';
import { formatList } from '../base/format.js';
import { defined, groupBy, unique } from '../base/records.js';
import { type BaselineEntry, baselineText, entryOf } from './baseline.js';
import { type Config, placeOf } from './config.js';
import { accepted, judge } from './judge.js';
import { analyzeLaunches } from './launches.js';
import { baselineFile, type CheckOptions, loadBaseline, loadConfig, loadConfiguredJobs } from './load.js';
import { match, stemOf } from './matching.js';
import { excusingModelChanges } from './model-change.js';
import { unloadable } from './runnable.js';
import type { CheckedResult, CheckReport, Verdict } from './verdict.js';

/** The kernels of a check, and in the same order what the analysis found. */
interface Run {
  jobs: Job[];
  results: Result[];
  config: Config;
  unloadable: Map<Job, Verdict>;
}

/** What a run does with an entry of the baseline. Those that it does not speak for are left alone. */
type Scope = (entry: BaselineEntry) => 'compared' | 'deselected' | 'absent';

interface Baseline {
  file: string;
  stored: BaselineEntry[];
  scope: Scope;
}

/** Holds kernels to their budgets, and to a baseline. With no inputs, it takes those of the configuration. */
export function check(inputs: string | readonly string[] = [], options: CheckOptions = {}): CheckReport {
  const { report, commit } = prepareCheck(inputs, options);
  commit();
  return report;
}

/** The check without its one effect: `commit` updates the baseline, if that was asked for. */
export function prepareCheck(
  inputs: string | readonly string[],
  given: CheckOptions,
): { report: CheckReport; commit: () => void } {
  const options = withProject(given);
  options.project.seal();
  const named = [inputs].flat();
  const config = loadConfig(options);
  const file = baselineFile(config, options);
  const stored = file === undefined ? undefined : loadBaseline(file, options);
  const { jobs: loaded, losses } = loadConfiguredJobs(named, config, options);
  if (losses.length > 0 && options.updateBaseline) throw new InputError(losses);
  const sections = sectionsFor(loaded, stored !== undefined);
  const { jobs, results } = analyzeLaunches(loaded, { ...options, sections });
  warnOfErrors(results, options);
  const run = { jobs, results, config, unloadable: unloadable(jobs) };
  const isPart = named.length > 0 && config.inputs !== undefined;
  const baseline = file && stored ? { file, stored, scope: scopeOf(results, options, isPart) } : undefined;
  if (baseline && options.updateBaseline) return updating(run, baseline);
  const report = baseline ? againstBaseline(run, baseline) : againstBudgets(run);
  // An input that is known to be incomplete can fail the check, but never pass it.
  if (losses.length > 0 && report.check.passed) throw new InputError(losses);
  return { report, commit: () => {} };
}

/** They break no budget, so they fail no check, but a pass must not hide them. */
function warnOfErrors(results: readonly Result[], { warn }: CheckOptions): void {
  for (const { findings } of results)
    for (const { rule, message, location } of findings)
      if (rule === 'out-of-bounds' || rule === 'misaligned' || rule === 'deadlock')
        warn?.(`${message} [${rule}]`, location);
}

function againstBudgets(run: Run): CheckReport {
  if (run.unloadable.size === 0) refuseEmptyCheck(run.results);
  return reportOf(run.results.map((result, i) => checked(run, i, judge(run.jobs[i], result))));
}

function againstBaseline(run: Run, baseline: Baseline): CheckReport {
  const { jobs, results } = run;
  refuseForeignBaseline(results, baseline.stored, baseline.file);
  const { earlier, summary } = compared(results, baseline);
  const judged = results.map((result, i) => {
    const entry = earlier.get(result);
    return checked(
      run,
      i,
      excusingModelChanges(judge(jobs[i], result, entry), jobs[i], result, entry),
      !entry,
    );
  });
  return reportOf(judged, summary);
}

function updating(run: Run, baseline: Baseline): { report: CheckReport; commit: () => void } {
  const { jobs, results } = run;
  const { file, scope } = baseline;
  const { earlier, summary } = compared(results, baseline);
  const written = results.map((result, i) => entryOf(jobs[i], result));
  const verdicts = results.map((result, i) => judge(jobs[i], result, written[i]));
  // No baseline excuses a budget that cannot be evaluated, so the next check would fail too.
  if (verdicts.flat().some(({ outcome }) => outcome === 'unknown')) {
    const judged = verdicts.map((own, i) => checked(run, i, own));
    return {
      report: reportOf(judged, { file, updated: false, removed: [], refused: true }),
      commit: () => {},
    };
  }
  const judged = results.map((result, i) => {
    const before = earlier.get(result);
    return checked(run, i, [...accepted(jobs[i], result, before), ...verdicts[i]], !before);
  });
  // Another update may have ended since the file was read.
  const commit = (): void =>
    withLock(file, () => {
      const others = loadBaseline(file, { updateBaseline: true }).filter(
        (entry) => scope(entry) !== 'compared',
      );
      writeFileAtomically(file, baselineText([...others, ...written], file));
    });
  return { report: reportOf(judged, { ...summary, updated: true }), commit };
}

function compared(
  results: readonly Result[],
  { file, stored, scope }: Baseline,
): { earlier: Map<Result, BaselineEntry>; summary: NonNullable<CheckReport['check']['baseline']> } {
  const entries = groupBy(stored, scope);
  const { entryOf: earlier, removed } = match(results, entries.get('compared') ?? []);
  const named = ({ id, gpu }: BaselineEntry): { id: string; gpu: string } => ({ id, gpu });
  const unchecked = entries.get('absent')?.map(named);
  return { earlier, summary: defined({ file, updated: false, removed: removed.map(named), unchecked }) };
}

function checked(
  { jobs, results, config, unloadable }: Run,
  i: number,
  judged: Verdict[],
  isNew = false,
): CheckedResult {
  const failure = unloadable.get(jobs[i]);
  const verdicts = failure ? [failure] : judged;
  const place = placeOf(jobs[i].kernel, config);
  const placed = verdicts.map((verdict) => defined({ ...verdict, location: verdict.location ?? place }));
  const passed = verdicts.every((verdict) => verdict.passed);
  return { ...results[i], check: defined({ passed, new: isNew || undefined, verdicts: placed }) };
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

/** A run that flags or its own inputs have narrowed leaves the rest of the baseline alone. */
function scopeOf(results: readonly Result[], { kernel = [], gpu }: CheckOptions, isPart: boolean): Scope {
  const patterns = [kernel].flat();
  const ids = new Set(results.map(({ id }) => id));
  const [stems, gpus] = [new Set([...ids].map(stemOf)), new Set(results.map((result) => result.gpu))];
  const isSelected = (id: string): boolean =>
    patterns.length === 0 ||
    ids.has(id) ||
    patterns.some((pattern) => [id, stemOf(id)].some((name) => matchesKernel(pattern, { name })));
  return (entry) => {
    if ((gpu !== undefined && !gpus.has(entry.gpu)) || !isSelected(entry.id)) return 'deselected';
    return isPart && !stems.has(stemOf(entry.id)) ? 'absent' : 'compared';
  };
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
