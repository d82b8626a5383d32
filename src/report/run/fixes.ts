import type { RunReport, RunResult } from '../../analysis/run-report.js';
import { maxBy, sum } from '../../base/arithmetic.js';
import { formatLocation } from '../../base/errors.js';
import { groupBy } from '../../base/records.js';
import type { Finding } from '../../findings/finding.js';
import { launchCount } from '../../kernel/kernel.js';

/** One fault in the source, over all the launches that have it. */
export interface Fix {
  /** The launch where it costs most. Advice across launches has none. */
  result?: RunResult;
  finding: Finding;
  launches: number;
  seconds: number;
}

/** A warning that saves less of the whole program is not worth a place in its report. */
const LEAST_SHARE = 0.01;
const WORTH_EXPLAINING = 0.05;

/** Errors, and then warnings by the time that they save. */
export function fixesOf({ results, findings, total }: RunReport): Fix[] {
  const all = results.flatMap((result) =>
    result.findings
      .filter(({ severity }) => severity !== 'note')
      .map((finding): Required<Fix> => {
        const launches = launchCount(result.kernel);
        return {
          result,
          finding,
          launches,
          seconds: ((finding.saving ?? finding.cost)?.seconds ?? 0) * launches,
        };
      }),
  );
  const keyOf = ({ result, finding: { rule, severity, location } }: Required<Fix>): string =>
    `${result.kernel.name} ${rule} ${severity} ${location && formatLocation(location)} ${result.refused && result.id}`;
  const isError = ({ finding }: Fix): number => Number(finding.severity === 'error');
  const across = findings.flatMap((finding) =>
    finding.saving ? { finding, launches: 1, seconds: finding.saving.seconds } : [],
  );
  return Array.from(groupBy(all, keyOf).values(), (alike): Fix => {
    // Two accesses on one line are two findings of one launch, whose savings need not add up.
    const perLaunch = Array.from(groupBy(alike, ({ result }) => result).values(), (own) =>
      maxBy(own, ({ seconds }) => seconds),
    );
    return {
      ...maxBy(perLaunch, ({ seconds }) => seconds),
      launches: sum(perLaunch, ({ launches }) => launches),
      seconds: sum(perLaunch, ({ seconds }) => seconds),
    };
  })
    .concat(across)
    .filter(
      (fix) =>
        isError(fix) ||
        !(fix.finding.saving ?? fix.finding.cost) ||
        fix.seconds >= LEAST_SHARE * total.seconds,
    )
    .sort((a, b) => isError(b) - isError(a) || b.seconds - a.seconds);
}

/** The notes that explain a large part of the time: copies that outweigh the kernels, and the longest kernel that is far from its bound. */
export function explanationsOf({ results, findings, total }: RunReport): Fix[] {
  const far = results.flatMap((result) => {
    const launches = launchCount(result.kernel);
    const seconds = (result.time?.seconds ?? 0) * launches;
    const finding = result.findings.find(({ rule }) => rule === 'far-from-roof');
    return finding && seconds >= WORTH_EXPLAINING * total.seconds
      ? { result, finding, launches, seconds }
      : [];
  });
  const notes = findings
    .filter(({ saving }) => !saving)
    .map((finding) => ({ finding, launches: 1, seconds: 0 }));
  return [...(far.length > 0 ? [maxBy(far, ({ seconds }) => seconds)] : []), ...notes];
}
