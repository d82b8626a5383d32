import { sum } from '../../../base/arithmetic.js';
import type { Access } from '../../../warp/simulation.js';
import { latencyGrowth } from '../../littles-law.js';
import { FITTED } from '../fitted.js';
import { issuesByAccess } from '../lowering/lower.js';
import { ISSUE, type MachineOp } from '../lowering/machine-op.js';
import type { ByDistance } from './block-requests.js';
import { portCycles, totalFlow } from './flow.js';
import type { Priced, Pricing } from './pricing.js';

/** What one issue of an op asks of the memory system, on average. All times are in cycles. */
export interface Traffic {
  l1Cycles: number;
  /** How likely it is to miss L1, and if it does, to miss L2. */
  missesL1: number;
  missesL2: number;
  /** Of the SM's port to L2: when it misses L1, and for what it writes. */
  readCycles: number;
  writeCycles: number;
  /** A request for several lines waits this much longer than one for a single line. */
  widening: number;
  extraLatency: number;
  isBulk: boolean;
}

const NEW_SECTORS: ByDistance = new Map([[Infinity, 1]]);

/** By the op's `index`. An access that several ops add to is spread over them. */
export function trafficOf(
  ops: readonly MachineOp[],
  priced: ReadonlyMap<Access, Priced>,
  coldest: ReadonlyMap<number, ByDistance>,
  pricing: Pricing,
): Traffic[] {
  const issuesOf = issuesByAccess(ops);
  const table = new Array<Traffic>((ops.at(-1)?.index ?? 0) + 1);
  for (const op of ops) {
    if (op.class === 'fixed' || op.class === 'branch') continue;
    const flows = op.accesses.flatMap((access) => priced.get(access) ?? []);
    const global = op.accesses.find(({ space }) => space !== 'shared');
    const issues = Math.max(1e-9, ...op.accesses.map((access) => issuesOf.get(access) ?? 0));
    const made = !global ? 0 : global.unit === 'tma' ? 1 : Math.min(1, global.requests / issues);
    const distances = (global && !pricing.fixed.has(global) && coldest.get(op.index)) || NEW_SECTORS;
    const traffic = opTraffic(op, flows, issues, made, distances, pricing);
    // An access passes through L1's pipe even when no lane is active.
    const idle =
      op.accesses.length > 0 && op.cycles[ISSUE] > 0 && op.class !== 'bulk-copy'
        ? Math.max(0, 1 - op.accesses[0].requests / issues)
        : 0;
    traffic.l1Cycles += FITTED.idleAccess * idle;
    traffic.widening = latencyGrowth(global?.width ?? 4, 1);
    table[op.index] = traffic;
  }
  return table;
}

/** Of an op whose `issues` carry these flows, and of which the share `made` has an active lane. */
export function opTraffic(
  op: MachineOp,
  flows: readonly Priced[],
  issues: number,
  made: number,
  distances: ByDistance | undefined,
  { caches, figures }: Pricing,
): Traffic {
  const flow = totalFlow(flows);
  const { l1 = 0, l2 = 0 } = flows.find(({ firstMisses }) => firstMisses)?.firstMisses ?? {};
  const counts = distances ?? NEW_SECTORS;
  const mean = (of: (distance: number) => number): number =>
    sum(counts, ([distance, count]) => count * of(distance)) / sum(counts.values(), (count) => count);
  const missesL1 =
    op.class === 'store' || (op.class === 'bulk-copy' && flow.l2Read === 0)
      ? 0
      : op.skipsL1
        ? 1
        : l1 * mean(caches.l1Misses);
  const port = portCycles(flow, figures);
  return {
    l1Cycles: op.l1Cycles + flow.wavefronts / issues,
    missesL1: made * missesL1,
    missesL2: missesL1 && Math.min(1, (l2 * mean(caches.l2Misses)) / missesL1),
    readCycles: made * missesL1 && (op.multicast * port.read) / issues / (made * missesL1),
    writeCycles: port.write / issues,
    widening: 1,
    extraLatency:
      sum(flows, ({ extraLatency = 0 }) => extraLatency) +
      (op.class === 'copy'
        ? figures.get('copyLatency')
        : op.class === 'bulk-copy'
          ? figures.get('bulkCopyLatency')
          : op.polls
            ? FITTED.pollLatency
            : 0),
    isBulk: op.class === 'bulk-copy',
  };
}
