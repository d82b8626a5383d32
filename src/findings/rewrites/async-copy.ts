import { maxBy, sum } from '../../base/arithmetic.js';
import { formatList, formatSize } from '../../base/format.js';
import { unique } from '../../base/records.js';
import { smNumber } from '../../importers/reserved-shared.js';
import { totalSmem } from '../../kernel/kernel.js';
import type { Executed } from '../../ptx/execution.js';
import { volume } from '../../schema/dims.js';
import { isAligned } from '../threads.js';
import type { Facts } from '../facts.js';
import type { Draft } from '../finding.js';
import { WORTH_A_NOTE } from '../offers.js';
import { stagingOf } from './data-flow.js';
import {
  describeFootprint,
  efficiencyOf,
  issueSeconds,
  occupancyWith,
  OVERLAP,
  secondsOf,
  smSeconds,
  type Subject,
  subjectOf,
} from './price.js';

const WIDEST_COPY = 16;
/** A pipeline needs a few tiles to pay for filling it. */
const LEAST_TILES = 4;
/** The first architectures with `cp.async`, and with TMA. */
const [AMPERE, HOPPER] = [80, 90];

/** The loads and stores by which a loop fills a tile, waits at a barrier, works on the tile, and starts again. */
export function loopsOverTiles({
  execution,
  gpu,
  blocks,
  block,
}: Subject): ReturnType<typeof stagingOf> | undefined {
  const { loads, stores } = stagingOf(execution);
  const warps = (blocks * volume(block)) / gpu.sm.warpSize;
  const isRepeated = (each: Executed): boolean => each.warps >= LEAST_TILES * warps;
  const waits = execution.trace.typical.warps[0].events.filter(({ kind }) => kind === 'wait').length;
  const repeated = { loads: loads.filter(isRepeated), stores: stores.filter(isRepeated) };
  return repeated.loads.length > 0 && waits >= LEAST_TILES ? repeated : undefined;
}

/** Whether arithmetic lies between the loads and their stores, as it does when registers hold the next tile. */
function loadsAhead(
  { execution: { executed } }: Subject,
  { loads, stores }: ReturnType<typeof stagingOf>,
): boolean {
  const [first, last] = [loads[0], stores.at(-1) ?? loads[0]].map(({ instruction }) => instruction.index);
  const arithmetic = executed.filter(({ instruction }) => instruction.work);
  const between = arithmetic.filter(({ instruction: { index } }) => first < index && index < last);
  return sum(between, ({ warps }) => warps) > sum(arithmetic, ({ warps }) => warps) / 2;
}

/** Loads and arithmetic take turns. */
export function asyncCopy(facts: Facts): Draft[] {
  const subject = subjectOf(facts);
  const staging = subject && loopsOverTiles(subject);
  if (!subject || !staging || loadsAhead(subject, staging)) return [];
  const { gpu, kernel, execution, time } = subject;
  const accesses = unique(staging.loads.flatMap((each) => each.accesses));
  const smem = 2 * totalSmem(kernel);
  const [now, then] = [{}, { smem, dynamicSmem: 0 }].map((changes) => occupancyWith(subject, changes));
  if (then < now / 2) return [];

  const lead = maxBy(accesses, ({ requests }) => requests);
  const stores = unique(staging.stores.flatMap((each) => each.accesses));
  const keepsOrder = stores.every(({ worstWarp, width }) => {
    const [first, second] = worstWarp?.addresses ?? [];
    return (
      typeof first === 'number' &&
      first % WIDEST_COPY === 0 &&
      (width === WIDEST_COPY || second === first + width)
    );
  });
  const isWide =
    keepsOrder &&
    accesses.every(
      (access) =>
        access.sectors === access.idealSectors && isAligned(execution.trace.typical, access, WIDEST_COPY),
    );
  const width = isWide ? WIDEST_COPY : lead.width;
  const generation = smNumber(gpu.arch) ?? 0;
  const how =
    generation >= AMPERE && width >= 4
      ? `with cp.async (__pipeline_memcpy_async), ${formatSize(width)} at a time${generation >= HOPPER && isWide ? ', or with TMA' : ''}`
      : 'into registers, and store it to the other buffer afterwards';
  const isTooLarge = smem > gpu.sm.shared.perBlock && !kernel.dynamicSmem;
  const issuesOf = (some: Executed[]): number =>
    issueSeconds(
      gpu,
      sum(some, ({ warps }) => warps),
    );
  const { issue = 0, l1 = 0 } = time.terms;
  const stored = smSeconds(
    gpu,
    sum(stores, ({ idealWavefronts = 0 }) => idealWavefronts),
  );
  const spared = issuesOf(staging.stores) + issuesOf(staging.loads) * (1 - lead.width / width);
  return [
    {
      rule: 'async-copy',
      severity: 'warning',
      onlyIfSaves: WORTH_A_NOTE,
      message: `Loads and arithmetic take turns: a block waits for each tile of ${formatList(unique(accesses.map(({ array }) => array ?? 'the array')))} before it works on it.`,
      fix: `Keep two buffers, and while the block works on one, load the next tile ${how}. ${describeFootprint(subject, { smem })}${isTooLarge ? ` Above ${formatSize(gpu.sm.shared.perBlock)} it must be dynamic; tiles of half the depth need no more than today.` : ''}`,
      location: lead.location,
      seconds: secondsOf(
        { ...time.terms, latency: 0, issue: Math.max(0, issue - spared), l1: Math.max(0, l1 - stored) },
        efficiencyOf(gpu, subject.blocks),
        OVERLAP.pipelined,
      ),
    },
  ];
}
