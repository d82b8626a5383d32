import { calibrationOf } from '../gpu/calibration.js';
import { type Kernel, totalSmem } from '../kernel/kernel.js';
import { ceilDiv } from '../base/arithmetic.js';
import { volume } from '../schema/dims.js';
import { formatSeconds, formatSize, plural } from '../base/format.js';
import { needsOf } from '../model/launch.js';
import { blocksPerSm, warpsPerBlock } from '../model/residency.js';
import { USUAL_BYTES_IN_FLIGHT } from '../model/time/descriptor-usage.js';
import { describeChanges } from './changes.js';
import { executionOf, type Facts } from './facts.js';
import type { Draft } from './finding.js';
import { estimatedWaves, leavesSmsIdle, mostBlocks, OFFER, runningSeconds, WORTH_TRYING } from './offers.js';
import { loopsOverTiles } from './rewrites/async-copy.js';
import { accumulatorsOf } from './rewrites/data-flow.js';
import { subjectOf } from './rewrites/price.js';
import { VECTOR_BYTES, wideningOf } from './rewrites/vector-loads.js';

/** Without an estimate, this stands in for the model. */
const LOW_OCCUPANCY = 0.25;

const USUAL_BLOCK = 256;
/** For addresses, counters and operands, beside a thread's accumulators. */
const WORKING_REGISTERS = 40;
/** ptxas can give up about this much by loading less far ahead. */
const SQUEEZE = 0.7;
const WIDEST_BATCH = 64;

/** More warps or loads in flight are offered only when latency alone takes this share of the time. */
const LATENCY_MATTERS = 0.4;

function hidesLatency({ estimate }: Facts): boolean {
  return (
    estimate !== undefined && (estimate.time.terms.latency ?? 0) < LATENCY_MATTERS * estimate.time.seconds
  );
}

export function launchOverhead(facts: Facts): Draft[] {
  const { gpu, kernel, estimate } = facts;
  if (!gpu.sm || (kernel.measured ? runningSeconds(facts) !== 0 : estimate?.time.bottleneck !== 'launch'))
    return [];
  const launch = estimate?.time.terms.launch ?? calibrationOf(gpu).launchOverhead;
  return [
    {
      rule: 'launch-overhead',
      severity: 'note',
      message: `The kernel is so short that its launch, about ${formatSeconds(Math.min(launch, kernel.measured ?? Infinity))}, is much of its time.`,
      fix: 'Fuse it with a neighbour, or give it more work. Outside a CUDA graph, launches cost several times as much.',
    },
  ];
}

/** Without code or a stated figure, the verdict rests on an assumption. */
function tooFew(facts: Facts): string {
  const assumed = !executionOf(facts) && facts.kernel.bytesInFlight === undefined;
  return `too few to hide latency${assumed ? ` if a thread keeps only ${formatSize(USUAL_BYTES_IN_FLIGHT)} in flight` : ''}`;
}

/** The grid leaves half of the slots empty, so making room for more blocks would not help. */
function thinGrid(facts: Facts): Draft | undefined {
  const { gpu, kernel, estimate } = facts;
  const { blocks = 0, sms = 0, slots, blocksPerSm } = estimatedWaves(facts) ?? {};
  if (!estimate || !gpu.sm || !kernel.block || !slots || !blocksPerSm || blocks > slots / 2) return undefined;
  if (mostBlocks(facts) < slots) return undefined;
  const each = warpsPerBlock(gpu.sm, volume(kernel.block));
  return {
    rule: 'low-occupancy',
    ...OFFER,
    message: `The grid gives most SMs only ${plural(Math.round(blocks / sms) * each, 'warp')} of the ${blocksPerSm * each} that fit, ${tooFew(facts)}.`,
    fix: `If the work can be split, use ${plural(slots, 'block')}.`,
    cause: 'grid',
    ...(executionOf(facts) && { onlyIfSaves: 2 * WORTH_TRYING }),
    remedy: { kind: 'kernel', changes: { grid: [slots, 1, 1] } },
  };
}

/** Below this, ptxas has to spill. */
function leastRegisters(facts: Facts): number {
  const execution = executionOf(facts);
  if (!execution) return 0;
  const accumulators = accumulatorsOf(execution);
  return Math.max(
    accumulators + Math.min(WORKING_REGISTERS, accumulators),
    SQUEEZE * (facts.kernel.registers ?? 0),
  );
}

export function lowOccupancy(facts: Facts): Draft[] {
  const { kernel, occupancy } = facts;
  // Without a grid, the estimate only assumes that latency is hidden.
  const estimate = kernel.grid && facts.estimate;
  if (occupancy?.failure || leavesSmsIdle(facts) || (estimate && hidesLatency(facts))) return [];
  const thin = thinGrid(facts);
  if (thin) return [thin];
  if (!occupancy?.next || (!estimate && occupancy.ratio > LOW_OCCUPANCY)) return [];
  const { blocksPerSm, warpsPerSm, maxWarpsPerSm, next } = occupancy;
  const { smem, ...changes } = next.changes;
  if (changes.registers !== undefined && changes.registers < leastRegisters(facts)) return [];
  const bounds =
    changes.registers && kernel.block && executionOf(facts)
      ? `: __launch_bounds__(${volume(kernel.block)}, ${next.blocksPerSm}) asks for that`
      : '';
  const resident = `Only ${plural(warpsPerSm, 'warp')} of ${maxWarpsPerSm} ${warpsPerSm > 1 ? 'fit' : 'fits'} on an SM, in ${plural(blocksPerSm, 'block')}`;
  return [
    {
      rule: 'low-occupancy',
      ...OFFER,
      severity: estimate ? 'warning' : 'note',
      message: estimate
        ? `${resident}, ${tooFew(facts)}.`
        : `${resident}. That matters only if the kernel waits on latency.`,
      fix: `With ${describeChanges(next.changes, kernel)}, ${plural(next.blocksPerSm, 'block')} fit${bounds}.`,
      remedy: {
        kind: 'kernel',
        changes: { ...changes, ...(smem !== undefined && { smem, dynamicSmem: 0 }) },
      },
    },
  ];
}

export function tinyBlocks({ gpu, kernel, occupancy, occupancyAtMost, waves, estimate }: Facts): Draft[] {
  const { block, grid, measured, smem = 0, dynamicSmem = 0 } = kernel;
  if (!block || !grid || !waves || occupancy?.failure) return [];
  const [threads, blocks] = [volume(block), volume(grid)];
  const factor = Math.floor(USUAL_BLOCK / threads);
  const starting = blocks * calibrationOf(gpu).blockInterval;
  const startBound = starting >= 0.75 * (estimate?.time.seconds ?? measured ?? Infinity);
  const resident = occupancy ?? (estimate && occupancyAtMost);
  const capped = resident?.limiters.includes('blocks') && resident.ratio < 1;
  if (factor < 2 || blocks / factor < waves.sms || !(startBound || capped)) return [];
  const changes: Partial<Kernel> = {
    block: [threads * factor, 1, 1],
    grid: [ceilDiv(blocks, factor), 1, 1],
    smem: smem * factor,
    dynamicSmem: dynamicSmem * factor,
  };
  if (gpu.sm && blocksPerSm(gpu.sm, needsOf({ ...kernel, ...changes })) === 0) return [];
  return [
    {
      rule: 'tiny-blocks',
      ...OFFER,
      message: startBound
        ? `Starting ${plural(blocks, 'block')} of ${plural(threads, 'thread')} takes ${formatSeconds(starting)}, whatever they do.`
        : `Blocks of ${plural(threads, 'thread')} are too small to fill an SM.`,
      fix: `Use ${plural(ceilDiv(blocks, factor), 'block')} of ${threads * factor} threads${startBound ? ', or give each thread several elements' : ''}.`,
      remedy: { kind: 'kernel', changes },
    },
  ];
}

/** Without code, what the kernel's size and its index expressions suggest. */
function likelyWay({ kernel, simulation }: Facts, wanted: number): { how: string; isStaged: boolean } {
  const isStaged = totalSmem(kernel) >= volume(kernel.block ?? [1, 1, 1]) * 8;
  if (isStaged)
    return { how: 'load the next tile before working on this one (cp.async, or double buffering)', isStaged };
  const loads = simulation?.accesses.filter(({ space, op }) => space === 'global' && op === 'load') ?? [];
  const widens =
    loads.length === 0 ||
    loads.some(({ width, pattern }) => width < VECTOR_BYTES && pattern?.kind === 'contiguous');
  const vectors = widens ? `use vector loads of ${formatSize(Math.min(wanted, VECTOR_BYTES))}, or ` : '';
  return { how: `${vectors}load several elements before using the first`, isStaged };
}

/** Four times the bytes. A grid of many waves shrinks to match, since each thread then does four times the work. */
export function bytesInFlight(facts: Facts): Draft[] {
  const { waves, estimate } = facts;
  const now = estimate?.bytesInFlight;
  const subject = subjectOf(facts);
  if (!now || now >= WIDEST_BATCH || !waves || hidesLatency(facts) || (subject && loopsOverTiles(subject)))
    return [];
  const widening = subject && wideningOf(subject);
  const wanted = Math.min(
    WIDEST_BATCH,
    Math.max(widening ? VECTOR_BYTES : 0, 4 * 2 ** Math.round(Math.log2(now))),
  );
  const manyWaves = (waves.exact ?? 0) >= 8;
  const { how, isStaged } = subject
    ? {
        how: `load several elements, ${Math.round(wanted / now)} times as many as now, before using the first${widening ? `, or use vector loads of ${formatSize(VECTOR_BYTES)}` : ''}`,
        isStaged: false,
      }
    : likelyWay(facts, wanted);
  return [
    {
      rule: 'bytes-in-flight',
      ...OFFER,
      onlyIfSaves: 2 * WORTH_TRYING,
      message: `Each thread has about ${formatSize(Math.round(now))} in flight, too few to hide memory latency.`,
      fix:
        widening && !widening.isLoop && wanted <= widening.factor * now * 1.5
          ? `${widening.advice}.`
          : `Keep ${formatSize(wanted)} in flight: ${how}.`,
      remedy: {
        kind: 'kernel',
        changes: {
          bytesInFlight: wanted,
          ...(manyWaves && !isStaged && { grid: [ceilDiv(waves.blocks * now, wanted), 1, 1] }),
        },
      },
    },
  ];
}
