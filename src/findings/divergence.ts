import { capitalise, formatShare, quote } from '../base/format.js';
import { branchesByLine } from '../warp/by-line.js';
import type { Branch } from '../warp/simulation.js';
import { atLine } from './access-words.js';
import { executionOf, type Facts } from './facts.js';
import type { Draft } from './finding.js';

/** Shares of the warps that reach a branch. */
const RARELY = 0.1;
const OFTEN = 0.25;

export function describeBranch(branch: Branch): string {
  return /^(if|for) /.test(branch.label) ? quote(branch.label) : `the branch${atLine(branch)}`;
}

export function divergence(facts: Facts): Draft[] {
  const splitting = facts.simulation?.divergence?.branches.filter(
    ({ warps, divergentWarps = 0, activeShare = 1 }) =>
      divergentWarps > 0 && Math.max(divergentWarps / warps, 1 - activeShare) >= RARELY,
  );
  if (!splitting?.length) return [];
  const isElection = electionsOf(facts);
  return branchesByLine(splitting.filter((branch) => !isElection(branch))).map((branches) => {
    const [lead] = branches;
    const { warps, divergentWarps = 0, activeShare, location } = lead;
    const lanes =
      activeShare === undefined ? '' : `, and ${formatShare(activeShare)} of the lanes are active after it`;
    return {
      rule: 'divergence',
      severity: divergentWarps / warps >= OFTEN ? 'warning' : 'note',
      message: `${capitalise(describeBranch(lead))} splits ${formatShare(divergentWarps / warps)} of the warps that reach it${lanes}.`,
      ...adviceFor(lead, facts),
      location,
      about: lead,
      remedy: { kind: 'branches', branches },
    };
  });
}

function extentOf(branch: Branch, facts: Facts): { index: number; target: number } {
  const { index = 0, target = Infinity } =
    executionOf(facts)?.executed.find((each) => each.branch === branch)?.instruction ?? {};
  return { index, target };
}

/** One lane is meant to start a bulk copy or an MMA, or to signal a barrier, for all of them. */
function electionsOf(facts: Facts): (branch: Branch) => boolean {
  const { trace, executed = [] } = executionOf(facts) ?? {};
  const signals = new Set<number>();
  for (const { path, events } of trace?.typical.warps ?? [])
    for (const { step } of events) signals.add(path[step]);
  const elected = executed.filter(
    ({ instruction, lanes, warps }) => lanes <= warps && signals.has(instruction.index),
  );
  return (branch) => {
    if (elected.length === 0) return false;
    const { index, target } = extentOf(branch, facts);
    const picksOneLane = Math.min(branch.activeShare ?? 1, 1 - (branch.activeShare ?? 0)) <= 1.01 / 32;
    return (
      picksOneLane ||
      elected.some(({ instruction }) => index < instruction.index && instruction.index < target)
    );
  };
}

/** Only regrouping is the change that the model prices: the same work in full warps. */
function adviceFor(branch: Branch, facts: Facts): Pick<Draft, 'fix' | 'isUnproven'> {
  const { warps, divergentWarps = 0, activeShare = 1 } = branch;
  const warpSize = facts.gpu.sm?.warpSize ?? 32;
  const { index, target } = extentOf(branch, facts);
  const unproven = (fix: string): ReturnType<typeof adviceFor> => ({ fix, isUnproven: true });
  if (branch.label.startsWith('for ') || target <= index)
    return unproven(
      'Give the lanes of a warp loops of the same length, or let the whole warp share each long one.',
    );
  if (activeShare <= 1 / warpSize)
    return unproven('One lane works while the rest wait: keep that part short.');
  if (divergentWarps / warps < OFTEN)
    return unproven('Few warps split, so shorten the part that only some of their lanes run.');
  const fix = `Give the threads that take the same path neighbouring numbers, in runs of ${warpSize}.`;
  // Where most lanes drop out, as in a reduction, the new numbers also change the test, which the model does not price.
  return { fix, isUnproven: activeShare < OFTEN };
}
