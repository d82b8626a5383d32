import { BOTTLENECKS } from '../model/time/time.js';
import type { Estimate } from '../model/time/estimate.js';
import type { Remedy } from '../model/time/remedy.js';
import type { Draft, Finding, Severity } from './finding.js';

/** Shares of the estimate. Below the first, a saving is within the model's error. */
const HARMLESS = 0.04;
const WORTH_A_WARNING = 0.1;
/** Each costs one or two runs of the model. */
const MOST_PRICED = 64;

const SEVERITIES: readonly Severity[] = ['error', 'warning', 'note'];

/** With what each fix saves, where the time could be estimated: errors first, then the largest saving. */
export function rank(drafts: readonly Draft[], estimate?: Estimate): Finding[] {
  const remedies = drafts.flatMap(({ remedy }) => remedy ?? []).slice(0, MOST_PRICED);
  return drafts
    .flatMap(({ remedy, onlyIfSaves, ...finding }) => {
      if (!estimate || !remedy || !remedies.includes(remedy)) return onlyIfSaves && estimate ? [] : finding;
      const share = Math.max(0, 1 - estimate.secondsWith(remedy) / estimate.time.seconds);
      if (onlyIfSaves) return share < onlyIfSaves ? [] : { ...finding, saving: savingOf(share, estimate) };
      return judged(finding, share, estimate, () => shareAfterOthers(remedy, remedies, estimate));
    })
    .sort(byImportance);
}

function savingOf(share: number, { time }: Estimate): Finding['saving'] {
  return { seconds: share * time.seconds, share };
}

function judged(finding: Finding, share: number, estimate: Estimate, hiddenShare: () => number): Finding {
  const saving = savingOf(share, estimate);
  if (finding.severity === 'error' || finding.rule === 'register-spill' || share >= WORTH_A_WARNING)
    return { ...finding, saving, severity: finding.severity === 'error' ? 'error' : 'warning' };
  if (hiddenShare() >= WORTH_A_WARNING)
    return {
      ...finding,
      saving,
      message: `${finding.message} It will matter once the other accesses are fixed.`,
    };
  if (share >= HARMLESS) return { ...finding, saving, severity: 'note' };
  const cost = share < 0.01 ? 'under 1%' : `about ${Math.round(100 * share)}%`;
  const message = `${finding.message} It is harmless here: it costs ${cost}, and the kernel is bound by ${BOTTLENECKS[estimate.time.bottleneck]}.`;
  return { ...finding, saving, severity: 'note', harmless: true, message };
}

/** One bad access can hide another, so each is also tried when all the others are fixed. */
function shareAfterOthers(remedy: Remedy, remedies: readonly Remedy[], { secondsWith }: Estimate): number {
  const others = remedies.flatMap((other) =>
    other !== remedy && other.kind === 'accesses' ? other.accesses : [],
  );
  if (remedy.kind !== 'accesses' || others.length === 0) return 0;
  const without = secondsWith({ kind: 'accesses', accesses: [...others, ...remedy.accesses] });
  return 1 - without / secondsWith({ kind: 'accesses', accesses: others });
}

/** A warning that could not be priced counts as the least that a priced one saves, and a note as harmless. */
function weightOf({ severity, saving, harmless }: Finding): number {
  const least = { error: Infinity, warning: WORTH_A_WARNING, note: harmless ? 0 : HARMLESS }[severity];
  return Math.max(least, saving?.share ?? 0);
}

function byImportance(a: Finding, b: Finding): number {
  return weightOf(b) - weightOf(a) || SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}
