import { calibrationOf } from '../gpu/calibration.js';
import { ceilDiv } from '../language/arithmetic.js';
import { volume } from '../language/dims.js';
import { formatSeconds, formatSize, plural } from '../language/format.js';
import { warpsPerBlock } from '../model/residency.js';
import { describeChanges } from './changes.js';
import type { Facts } from './facts.js';
import type { Draft } from './finding.js';
import { leavesSmsIdle, OFFER, runningSeconds, WORTH_TRYING } from './offers.js';

/** Without an estimate, this stands in for the model. */
const LOW_OCCUPANCY = 0.25;

const USUAL_BLOCK = 256;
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

export function lowOccupancy(facts: Facts): Draft[] {
  const { gpu, kernel, occupancy, waves } = facts;
  // Without a grid, the estimate only assumes that latency is hidden.
  const estimate = kernel.grid && facts.estimate;
  if (!gpu.sm || !kernel.block || !occupancy || occupancy.failure) return [];
  if (leavesSmsIdle(facts) || (estimate && hidesLatency(facts))) return [];
  const { blocksPerSm, warpsPerSm, maxWarpsPerSm, next, ratio } = occupancy;
  if (waves?.slots && waves.blocks <= waves.slots / 2 && estimate) {
    const warps = Math.round(waves.blocks / waves.sms) * warpsPerBlock(gpu.sm, volume(kernel.block));
    const message = `The grid gives most SMs only ${plural(warps, 'warp')} of the ${warpsPerSm} that fit, too few to hide latency.`;
    const fix = `If the work can be split, use ${plural(waves.slots, 'block')}.`;
    return [
      {
        rule: 'low-occupancy',
        ...OFFER,
        message,
        fix,
        remedy: { kind: 'kernel', changes: { grid: [waves.slots, 1, 1] } },
      },
    ];
  }
  if (!next || (!estimate && ratio > LOW_OCCUPANCY)) return [];
  const { smem, ...changes } = next.changes;
  const resident = `Only ${plural(warpsPerSm, 'warp')} of ${maxWarpsPerSm} ${warpsPerSm > 1 ? 'fit' : 'fits'} on an SM, in ${plural(blocksPerSm, 'block')}`;
  return [
    {
      rule: 'low-occupancy',
      ...OFFER,
      severity: estimate ? 'warning' : 'note',
      message: estimate
        ? `${resident}, too few to hide latency.`
        : `${resident}. That matters only if the kernel waits on latency.`,
      fix: `With ${describeChanges(next.changes, kernel)}, ${plural(next.blocksPerSm, 'block')} fit.`,
      remedy: {
        kind: 'kernel',
        changes: { ...changes, ...(smem !== undefined && { smem, dynamicSmem: 0 }) },
      },
    },
  ];
}

export function tinyBlocks({ gpu, kernel, occupancy, waves, estimate }: Facts): Draft[] {
  const { block, grid, measured, smem = 0, dynamicSmem = 0 } = kernel;
  if (!block || !grid || !waves || occupancy?.failure) return [];
  const [threads, blocks] = [volume(block), volume(grid)];
  const factor = Math.floor(USUAL_BLOCK / threads);
  const starting = blocks * calibrationOf(gpu).blockInterval;
  const startBound = starting >= 0.75 * (estimate?.time.seconds ?? measured ?? Infinity);
  const capped = occupancy?.limiters.includes('blocks') && occupancy.ratio < 1;
  if (factor < 2 || blocks / factor < waves.sms || !(startBound || capped)) return [];
  return [
    {
      rule: 'tiny-blocks',
      ...OFFER,
      message: startBound
        ? `Starting ${plural(blocks, 'block')} of ${plural(threads, 'thread')} takes ${formatSeconds(starting)}, whatever they do.`
        : `Blocks of ${plural(threads, 'thread')} are too small to fill an SM.`,
      fix: `Use ${plural(ceilDiv(blocks, factor), 'block')} of ${threads * factor} threads${startBound ? ', or give each thread several elements' : ''}.`,
      remedy: {
        kind: 'kernel',
        changes: {
          block: [threads * factor, 1, 1],
          grid: [ceilDiv(blocks, factor), 1, 1],
          smem: smem * factor,
          dynamicSmem: dynamicSmem * factor,
        },
      },
    },
  ];
}

/** Four times the bytes. A grid of many waves shrinks to match, since each thread then does four times the work. */
export function bytesInFlight(facts: Facts): Draft[] {
  const { kernel, waves, estimate } = facts;
  const now = estimate?.bytesInFlight;
  if (!now || now >= WIDEST_BATCH || !waves || hidesLatency(facts)) return [];
  const wanted = Math.min(WIDEST_BATCH, 4 * 2 ** Math.round(Math.log2(now)));
  const manyWaves = (waves.exact ?? 0) >= 8;
  const staged = (kernel.smem ?? 0) + (kernel.dynamicSmem ?? 0) >= volume(kernel.block ?? [1, 1, 1]) * 8;
  const how = staged
    ? 'load the next tile before working on this one (cp.async, or double buffering)'
    : 'use wider loads (float4), or load several elements before using the first';
  return [
    {
      rule: 'bytes-in-flight',
      ...OFFER,
      onlyIfSaves: 2 * WORTH_TRYING,
      message: `Each thread has about ${formatSize(Math.round(now))} in flight, too few to hide memory latency.`,
      fix: `Keep ${formatSize(wanted)} in flight: ${how}.`,
      remedy: {
        kind: 'kernel',
        changes: {
          bytesInFlight: wanted,
          ...(manyWaves && !staged && { grid: [ceilDiv(waves.blocks * now, wanted), 1, 1] }),
        },
      },
    },
  ];
}
