import { sum } from '../../../base/arithmetic.js';
import { onceEach } from '../../../base/lazy.js';
import type { SyncEvent } from '../../../ptx/sync-event.js';
import type { WarpTrace } from '../../../ptx/trace.js';
import { groupBy } from '../../../base/records.js';
import type { MachineOp } from '../lowering/machine-op.js';
import { sizeOf } from '../lowering/operands.js';
import { takeOnePath } from '../warps.js';
import type { Packet } from './packets.js';
import type { Regions, Visit } from './regions.js';
import { type Sample, thinned } from './thinning.js';

/** What the warps of one block issue, short enough to be simulated. */
export interface Plan {
  warps: Issue[][];
  /** By phase: its arrivals, and whether a copy is among them. */
  arrivals: number[];
  hasCopy: boolean[];
  scoreboards: number;
  /** For want of registers, ptxas waits for each `wgmma` before the next. */
  isSerialized?: boolean;
  /** The packets of all warps. */
  size: number;
  /** The share of the block's trace that it stands for. It is below 1 when even thinned loops were too long. */
  share: number;
}

/** A packet each time that a warp issues it. */
export interface Issue {
  packet: Packet;
  /** How many such issues it stands for. */
  weight: number;
  /** The phases that its last op arrives at or completes, and the one that it waits for, or -1. */
  arrives: readonly number[];
  awaits: number;
  /** For a bulk copy or a `tcgen05.mma`, its size over that of the op's average issue. It is 0 when no lane makes it. */
  size: number;
}

/** Each is tried until the plan is short enough. Pipelines of 1 to 4 and of 6 stages repeat within 12 passes. */
const SAMPLES: Sample[] = [
  [4, 12, 4],
  [4, 12, 4],
  [2, 6, 2],
  [1, 3, 1],
  [1, 2, 0],
  [1, 1, 0],
  [0, 1, 0],
];
const NONE: readonly number[] = [];

/** A plan of about `budget` packets at most. */
export function planOf(traces: readonly WarpTrace[], regions: Regions, budget: number): Plan {
  const packetsIn = onceEach((visits: Visit[]) => sum(visits, ({ packets }) => packets.length));
  const lengthOf = (warps: Visit[][]): number => sum(warps, packetsIn);
  // Most warps take the same path, and then share one list.
  const visitsOf = onceEach((warp: WarpTrace) => regions.visitsOf(warp));
  let visits = traces.map((warp) => visitsOf(traces.find((other) => takeOnePath(other, warp)) ?? warp));
  for (const [tried, sample] of SAMPLES.entries())
    if (lengthOf(visits) > (tried === 0 ? budget / 4 : budget))
      visits = visits.map(onceEach((each) => thinned(each, sample)));
  const workOf = (warps: Visit[][]): number =>
    sum(warps, (each) => sum(each, ({ packets, weight }) => packets.length * weight));
  const [whole, kept] = [workOf(visits), (3 * budget) / lengthOf(visits)];
  if (kept < 1) visits = visits.map((each) => each.slice(0, Math.ceil(each.length * kept)));

  const phases = new Phases();
  const warps = visits.map((each, warp) => issuesOf(each, traces[warp].events, phases));
  compareSizes(warps.flatMap((issues) => issues.filter(({ packet }) => isSized(packet.last))));
  return {
    warps,
    arrivals: phases.arrivals,
    hasCopy: phases.hasCopy,
    scoreboards: regions.scoreboards.count,
    size: lengthOf(visits),
    share: workOf(visits) / whole,
  };
}

/** Numbers the phases that the plan keeps. A phase ends with the last of its arrivals that are kept. */
class Phases {
  readonly arrivals: number[] = [];
  readonly hasCopy: boolean[] = [];
  private readonly numbers = new Map<number, number>();

  numberOf(phase: number): number {
    let number = this.numbers.get(phase);
    if (number === undefined) {
      this.numbers.set(phase, (number = this.arrivals.length));
      this.arrivals.push(0);
      this.hasCopy.push(false);
    }
    return number;
  }

  arrive(phase: number, isCopy: boolean): number {
    const number = this.numberOf(phase);
    this.arrivals[number]++;
    this.hasCopy[number] ||= isCopy;
    return number;
  }
}

function issuesOf(visits: readonly Visit[], events: readonly SyncEvent[], phases: Phases): Issue[] {
  const issues: Issue[] = [];
  let first = 0;
  for (const { packets, start, weight } of visits) {
    while (first < events.length && events[first].step < start) first++;
    for (const packet of packets) {
      const issue: Issue = { packet, weight, arrives: NONE, awaits: -1, size: 1 };
      issues.push(issue);
      const { last } = packet;
      if (!last || (last.class !== 'sync' && !isSized(last))) continue;
      if (isSized(last)) issue.size = 0;
      const step = start + packet.position;
      for (let at = first; at < events.length && events[at].step <= step; at++) {
        const event = events[at];
        if (event.step < step) continue;
        if (event.kind === 'wait') issue.awaits = phases.numberOf(event.phase);
        const isCopy = last.queue !== undefined;
        if (event.kind === 'arrive') arrive(issue, phases.arrive(event.phase, isCopy));
        if (event.kind === 'copy')
          for (const phase of event.phases) arrive(issue, phases.arrive(phase, isCopy));
        issue.size += sizeOf(event) ?? 0;
      }
    }
  }
  return issues;
}

function arrive(issue: Issue, phase: number): void {
  issue.arrives = issue.arrives === NONE ? [phase] : issue.arrives.concat(phase);
}

function isSized(op: MachineOp | undefined): boolean {
  return op !== undefined && (op.class === 'bulk-copy' || op.spansSm);
}

function compareSizes(issues: readonly Issue[]): void {
  for (const alike of groupBy(issues, ({ packet }) => packet.last).values()) {
    const mean = sum(alike, ({ size, weight }) => size * weight) / sum(alike, ({ weight }) => weight);
    for (const issue of alike) issue.size &&= issue.size / mean;
  }
}
