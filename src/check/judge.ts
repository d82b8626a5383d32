import type { Result } from '../analysis/result.js';
import type { Job } from '../inputs/jobs.js';
import { capitalise } from '../language/format.js';
import { adviceFor } from './advice.js';
import { type BaselineEntry, recorded } from './baseline.js';
import { FIGURE_NAMES, type FigureName, FIGURES, isWorse } from './figures.js';
import { type Doubt, READERS, type Reading, type Sample } from './readings.js';
import { type Outcome, OUTCOMES, type Verdict } from './verdict.js';

/** How a figure compares with the baseline. */
interface Change {
  direction: 'worse' | 'better' | 'same';
  sample: Sample;
  before: number;
}

const DATA_DEPENDENT: Doubt = {
  cause: 'its addresses depend on data, and the worst case breaks the budget',
  fix: 'Exempt the kernel, with what you know about its data as the reason.',
};

/** A verdict for each figure that has a budget, or that differs from the baseline. */
export function judge(job: Job, result: Result, entry?: BaselineEntry): Verdict[] {
  const failure = result.findings.find(({ rule }) => rule === 'launch-failure');
  return failure
    ? [
        {
          rule: 'launch-failure',
          outcome: 'cannot-launch',
          passed: false,
          message: 'It cannot launch.',
          cause: failure.message,
          fix: failure.fix,
        },
      ]
    : withoutEcho(FIGURE_NAMES.flatMap((name) => judgeFigure(name, job, result, entry) ?? []));
}

/** Spills live on the stack, so its growth says nothing new when they have grown. */
function withoutEcho(verdicts: Verdict[]): Verdict[] {
  const spillsGrew = verdicts.some(
    ({ figure, value = 0, baseline = Infinity }) => figure === 'spillBytes' && value > baseline,
  );
  return verdicts.filter(
    ({ figure, limit }) => !(spillsGrew && figure === 'stackBytes' && limit === undefined),
  );
}

function judgeFigure(
  name: FigureName,
  job: Job,
  result: Result,
  entry: BaselineEntry | undefined,
): Verdict | undefined {
  const { budget: rule, guarded } = FIGURES[name];
  const limit = name === 'bestOccupancy' ? undefined : result.kernel.budget?.[rule];
  const superseded = name === 'bestOccupancy' ? result.occupancy : name === 'seconds' && limit === undefined;
  const stored = superseded ? undefined : entry?.[name];
  if (limit === undefined && stored === undefined) return undefined;

  const reading = READERS[name](result);
  const change =
    stored === undefined || reading.samples.length === 0
      ? undefined
      : changeOf(name, reading, [stored].flat());
  const certain =
    limit === undefined
      ? undefined
      : reading.samples.find(({ value, best = value }) => isWorse(name, best, limit));
  const possible =
    limit === undefined ? undefined : reading.samples.find(({ value }) => isWorse(name, value, limit));
  const sample =
    (change?.direction === 'worse' ? change.sample : undefined) ??
    certain ??
    possible ??
    change?.sample ??
    reading.samples.at(0);
  const doubt = reading.doubt ?? (possible && !certain ? DATA_DEPENDENT : undefined);

  let outcome = outcomeOf({
    guarded,
    change,
    over: certain !== undefined,
    doubted: doubt !== undefined && (limit !== undefined || (guarded && !change)),
  });
  if (outcome === 'kept' && limit === undefined) return undefined;
  const reason = result.kernel.exempt?.[rule];
  if (reason !== undefined && OUTCOMES[outcome]) outcome = 'exempt';
  const advice =
    outcome === 'exempt'
      ? { cause: reason }
      : outcome === 'unknown' && doubt
        ? { cause: `${capitalise(doubt.cause)}.`, fix: doubt.fix }
        : undefined;
  const target = change?.direction === 'worse' ? change.before : limit;
  return {
    rule,
    figure: name,
    outcome,
    passed: !OUTCOMES[outcome],
    value: sample?.value,
    limit,
    baseline: change?.before,
    message: messageOf(name, outcome, sample, limit, change),
    ...(advice ??
      (OUTCOMES[outcome] &&
        sample &&
        target !== undefined &&
        adviceFor(name, { job, result, sample, target, entry }))),
    location: sample?.location,
  };
}

function outcomeOf({
  guarded,
  change,
  over,
  doubted,
}: {
  guarded: boolean;
  change?: Change;
  over: boolean;
  doubted: boolean;
}): Outcome {
  const worse = change?.direction === 'worse';
  if (over && (worse || !change)) return 'over-budget';
  if (worse && guarded) return 'regressed';
  if (doubted) return 'unknown';
  if (change?.direction === 'better' && guarded) return 'improved';
  if (over) return 'debt';
  return change && change.direction !== 'same' ? 'changed' : 'kept';
}

/** Compares worst with worst, second with second, and so on, so that a new conflict shows beside an old one. */
function changeOf(name: FigureName, reading: Reading, stored: number[]): Change {
  const IDEAL = 1;
  const now = recorded(reading);
  const pairs = Array.from({ length: Math.max(now.length, stored.length) }, (_, i) => ({
    value: now[i] ?? IDEAL,
    before: stored[i] ?? IDEAL,
    sample: reading.samples[i] ?? { value: IDEAL },
  }));
  const worse = pairs.find(({ value, before }) => isWorse(name, value, before));
  const better = pairs.find(({ value, before }) => isWorse(name, before, value));
  const { sample, before } = worse ?? better ?? pairs[0];
  return { direction: worse ? 'worse' : better ? 'better' : 'same', sample, before };
}

function messageOf(
  name: FigureName,
  outcome: Outcome,
  sample: Sample | undefined,
  limit: number | undefined,
  change: Change | undefined,
): string {
  const { label, budget, format } = FIGURES[name];
  const range =
    sample?.best !== undefined && sample.best !== sample.value ? `${format(sample.best)} to ` : '';
  const parts = [
    sample && (range || outcome !== 'unknown') ? `${range}${format(sample.value)}` : 'unknown',
    change && change.direction !== 'same' && `was ${format(change.before)}`,
    limit !== undefined && `${budget} is ${format(limit)}`,
  ].filter(Boolean);
  return `${capitalise(label)}: ${parts[0]}${parts.length > 1 ? ` (${parts.slice(1).join('; ')})` : ''}.`;
}

/** What an update of the baseline accepts: every difference from the entry that it replaces. */
export function accepted(job: Job, result: Result, replaced: BaselineEntry | undefined): Verdict[] {
  const differs = ({ outcome, baseline }: Verdict): boolean =>
    baseline !== undefined && ['regressed', 'over-budget', 'improved', 'changed'].includes(outcome);
  return judge(job, result, replaced)
    .filter(differs)
    .map(({ cause, fix, ...verdict }) => ({
      ...verdict,
      outcome: verdict.outcome === 'improved' ? 'improved' : 'changed',
      passed: true,
    }));
}
