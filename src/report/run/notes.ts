/** What the figures of a program leave out, and how far to trust them. */
import type { ProgramTransfer, RunReport, RunResult } from '../../analysis/run-report.js';
import { sum } from '../../base/arithmetic.js';
import { formatLocation } from '../../base/errors.js';
import {
  capitalise,
  formatBytes,
  formatCount,
  formatList,
  formatSeconds,
  formatShare,
  plural,
} from '../../base/format.js';
import { groupBy, unique } from '../../base/records.js';
import { withoutParameters } from '../../kernel/name.js';
import { describeEnding, TORCH_COMPILE } from '../../recording/ending.js';
import { shortName } from '../short-name.js';
import { sentences } from '../terminal/text.js';

const MOST_NAMED = 3;
/** Of the GPU's time. A reader who takes the total for the whole program is off by less than the estimates are. */
const WORTH_LEADING = 0.1;

const TRANSFERS: Readonly<Record<ProgramTransfer['kind'], string>> = {
  upload: 'to the GPU',
  download: 'back',
  copy: 'within it',
  fill: 'filled',
};

export function nameOf({ kernel }: RunResult, width = 40): string {
  return shortName(withoutParameters(kernel.name), width);
}

function some(names: string[]): string {
  const all = unique(names);
  return formatList(
    all.length > MOST_NAMED + 1 ? [...all.slice(0, MOST_NAMED), `${all.length - MOST_NAMED} more`] : all,
  );
}

function namesOf(results: RunResult[]): string {
  return some(results.map((result) => nameOf(result)));
}

export function copiesNote({ transfers, total: { transferMinSeconds = 0 } }: RunReport): string | undefined {
  const byKind = groupBy(transfers, ({ kind }): string => kind);
  const parts = Object.entries(TRANSFERS).flatMap(([kind, words]) => {
    const all = byKind.get(kind);
    return all
      ? `${formatBytes(sum(all, ({ bytes }) => bytes))} ${words} (${plural(all.length, 'call')})`
      : [];
  });
  const least = transferMinSeconds >= 1e-6 ? `: at least ${formatSeconds(transferMinSeconds)}` : '';
  return parts.length > 0 ? `${formatList(parts)}${least}, not in the total.` : undefined;
}

/** What the work with no code took on a real GPU, and its share of all that ran there. */
function measuredElsewhere({ notAnalyzed, total }: RunReport): { seconds: number; share?: number } {
  const seconds = sum(notAnalyzed, ({ measured = 0 }) => measured);
  return { seconds, share: total.measured === undefined ? undefined : seconds / (seconds + total.measured) };
}

/** What the headline's total leaves out, where that may be much. */
export function omissionsNote(report: RunReport): string {
  const partial = report.results.filter(({ time }) => time?.caveats?.includes('partial'));
  const { share = 0 } = measuredElsewhere(report);
  return sentences(
    partial.length > 0 &&
      `Only a part of the work of ${namesOf(partial)} could be counted, so the total has no upper bound.`,
    share >= WORTH_LEADING &&
      `The total leaves out library calls that took ${formatShare(share)} of the GPU's time.`,
    report.program.unsupported.includes(TORCH_COMPILE) &&
      `The kernels of ${TORCH_COMPILE} are missing: it writes them only on a GPU. Record the script on a machine that has one, and run that recording here.`,
  );
}

export function notAnalyzedNote(report: RunReport): string | undefined {
  const { notAnalyzed } = report;
  if (notAnalyzed.length === 0) return undefined;
  const { seconds, share } = measuredElsewhere(report);
  const ofAll = share === undefined ? '' : `, ${formatShare(share)} of the GPU's time`;
  const names = notAnalyzed.map(({ name }) => shortName(withoutParameters(name).replace(/^void /, ''), 36));
  return sentences(
    `${plural(
      sum(notAnalyzed, ({ count }) => count),
      'call',
    )} with no code to read: ${some(names)}.`,
    seconds > 0 ? `They took ${formatSeconds(seconds)}${ofAll}.` : 'The total leaves them out.',
  );
}

export function noEstimateNotes({ results }: RunReport): string[] {
  const reasonOf = ({ skipped, missing, findings }: RunResult): string =>
    (skipped?.find(({ section }) => section === 'time') ?? skipped?.[0])?.reason ??
    (findings.some(({ rule }) => rule === 'launch-failure')
      ? 'it cannot launch on this GPU'
      : missing.includes('accesses')
        ? 'the build has no PTX; keep it with -arch=sm_90 or CUDA_ARCHITECTURES 90, not 90-real'
        : 'too little is known');
  const without = results.filter(({ time, refused }) => !time && !refused);
  return Array.from(groupBy(without, reasonOf), ([reason, own]) => `${namesOf(own)}: ${reason}.`).slice(
    0,
    MOST_NAMED,
  );
}

export function uncertaintyNote({ results }: RunReport): string {
  const having = (caveat: string): RunResult[] =>
    results.filter(({ time }) => time?.caveats?.some((each) => each === caveat));
  const [unknown, sampled] = [having('data-dependent'), results.filter((result) => result.sampled)];
  return sentences(
    unknown.length > 0 &&
      `Data that kernels wrote, which is unknown here, decides addresses or branches in ${namesOf(unknown)}.`,
    sampled.length > 0 &&
      `A sample stands for the many distinct launches of ${namesOf(sampled)}; --exact takes all.`,
    having('uncalibrated').length > 0 && 'This GPU has no calibration, so expect larger errors.',
  );
}

/** How the run may differ from one on a GPU. */
export function runNote({ program, total }: RunReport): string {
  const { ranOn, uncomputedRead: read, ending, complete } = program;
  const unsupported = program.unsupported.filter((call) => call !== TORCH_COMPILE);
  const place = read?.location ? ` at ${formatLocation(read.location)}` : '';
  const what =
    read?.direct && !read.location
      ? 'may have read their results in managed or pinned memory'
      : `first read their results${place}`;
  const how = describeEnding({ type: 'end', ...ending });
  const isLast = read?.launchesBefore === total.launches;
  return sentences(
    !ranOn && 'Kernels computed nothing, so what the program printed of results or times means nothing.',
    read &&
      `It ${what} ${read.launchesBefore > 0 ? `after launch ${formatCount(read.launchesBefore)}` : 'before any launch'}; from there on a real run may ${isLast ? 'launch more' : 'differ'}.`,
    unsupported.length > 0 &&
      `It called ${formatList(unsupported)}, which gpuperf does not cover, and got an error.`,
    how &&
      complete &&
      `${capitalise(how)}, perhaps on finding them wrong. If launches are missing, turn its check off.`,
    read &&
      (ending.cause === 'limit' || ending.cause === 'timeout') &&
      'A loop that waits for a result never ends here: give the program a fixed number of steps.',
  );
}
