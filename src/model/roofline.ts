import type { Gpu, Memory } from '../gpu/gpu.js';
import type { Work } from '../kernel/kernel.js';
import { maxBy, sum } from '../base/arithmetic.js';
import { type Caveat, caveatsOf } from '../base/caveats.js';
import { fail } from '../base/errors.js';
import { defined, groupBy } from '../base/records.js';
import { allPeaks, findPeak, type Peak, peakFor } from './peak.js';

/** What a launch computes and moves. */
export interface Demand {
  work: Work[];
  /** To and from device memory, L2 and shared memory. */
  bytes: number;
  l2Bytes?: number;
  sharedBytes?: number;
  measured?: number;
}

/** A bound from one peak and one bandwidth. Without traffic there is no intensity. */
export interface Bound {
  intensity?: number;
  ridge: number;
  bound: 'memory' | 'compute';
  peakFlops: number;
  attainableFlops: number;
  minSeconds: number;
}

export interface Roofline extends Bound {
  flops: number;
  bytes: number;
  peakBandwidth: number;
  computeSeconds: number;
  memorySeconds: number;
  /** The peak that sets the compute roof: the only one, or that of the slowest pipe. */
  peak: Peak;
  /** The roofs of the faster memories, for the traffic that is known there. */
  levels?: Level[];
  achieved?: Achieved;
  caveats?: Caveat[];
}

export interface Level extends Bound {
  level: 'l2' | 'shared';
  bytes: number;
  peakBandwidth: number;
}

export interface Achieved {
  seconds: number;
  flopsPerSecond: number;
  bytesPerSecond: number;
  /** The least time over the measured one. Above 1, the point lies above the roof. */
  shareOfRoof: number;
  /** FLOP/s per watt of TDP. */
  flopsPerWatt?: number;
}

export function memoryOf(gpu: Gpu): Memory {
  return (
    gpu.memory ??
    fail('unsupported', `${gpu.name} has no memory bandwidth`, 'choose a product from "gpuperf gpus"')
  );
}

/** The least time from published peaks and a cold cache. */
export function roofline(gpu: Gpu, { work, bytes, l2Bytes, sharedBytes, measured }: Demand): Roofline {
  const peakBandwidth = memoryOf(gpu).bandwidth;
  const flops = sum(work, (part) => part.flops);
  const { peak, seconds: computeSeconds } = slowestPipe(gpu, work);
  const peakFlops =
    work.filter((part) => part.flops > 0).length > 1 ? flops / computeSeconds : peak.flopsPerSecond;
  const bound = boundOf(flops, peakFlops, bytes, peakBandwidth);
  const level = (level: Level['level'], bytes?: number, peakBandwidth?: number): Level[] =>
    bytes && peakBandwidth
      ? [{ level, bytes, peakBandwidth, ...boundOf(flops, peakFlops, bytes, peakBandwidth) }]
      : [];
  const levels = [
    ...level('l2', l2Bytes, measuredL2Bandwidth(gpu)),
    ...level('shared', sharedBytes, sharedBandwidth(gpu)),
  ];
  const rest = defined({
    flops,
    bytes,
    peakBandwidth,
    computeSeconds,
    memorySeconds: bytes / peakBandwidth,
    peak,
    levels: levels.length > 0 ? levels : undefined,
    achieved: measured === undefined ? undefined : achievedIn(measured, flops, bytes, bound, gpu.tdp),
    caveats: caveatsOf(peak.unconfirmed && 'assumed-rule'),
  });
  return Object.assign({}, bound, rest);
}

/** The same FLOPs and bytes under each peak that the GPU has. */
export function boundsByPeak(
  gpu: Gpu,
  { flops, bytes, peakBandwidth }: Roofline,
): (Bound & { peak: Peak })[] {
  return allPeaks(gpu).map((peak) => ({
    peak,
    ...boundOf(flops, peak.flopsPerSecond, bytes, peakBandwidth),
  }));
}

function boundOf(flops: number, peakFlops: number, bytes: number, bandwidth: number): Bound {
  const bound = flops / peakFlops > bytes / bandwidth ? 'compute' : 'memory';
  const intensity = bytes > 0 ? flops / bytes : undefined;
  return defined({
    intensity,
    ridge: peakFlops / bandwidth,
    bound,
    peakFlops,
    attainableFlops: bound === 'compute' ? peakFlops : (intensity ?? 0) * bandwidth,
    minSeconds: Math.max(flops / peakFlops, bytes / bandwidth),
  });
}

/** Pipes run side by side. All tensor types share one pipe, and each vector type has its own. */
function slowestPipe(gpu: Gpu, work: Work[]): { peak: Peak; seconds: number } {
  const parts = work
    .filter((part) => part.flops > 0)
    .map((part) => {
      const peak = peakFor(gpu, part);
      return { peak, seconds: part.flops / peak.flopsPerSecond };
    });
  if (parts.length === 0) {
    const plain = findPeak(gpu, { dtype: 'fp32' }) ?? allPeaks(gpu)[0];
    const stated = work[0] && work[0].dtype !== 'fp32';
    return { peak: stated || !plain ? peakFor(gpu, work[0] ?? { dtype: 'fp32' }) : plain, seconds: 0 };
  }
  const pipes = [...groupBy(parts, ({ peak }) => (peak.unit === 'tensor' ? peak.unit : peak.dtype)).values()];
  const slowest = maxBy(pipes, (pipe) => sum(pipe, (part) => part.seconds));
  return { peak: maxBy(slowest, (part) => part.seconds).peak, seconds: sum(slowest, (part) => part.seconds) };
}

/** Nobody publishes it, so only a calibrated spec has one. */
function measuredL2Bandwidth({ smCount, clock, calibration }: Gpu): number | undefined {
  return smCount && clock && calibration?.l2BytesPerClock && smCount * clock * calibration.l2BytesPerClock;
}

/** Every bank of every SM delivers one word per clock. */
function sharedBandwidth({ smCount, clock, banks }: Gpu): number | undefined {
  return smCount && clock && banks && smCount * clock * banks.count * banks.width;
}

function achievedIn(
  seconds: number,
  flops: number,
  bytes: number,
  { minSeconds }: Bound,
  tdp?: number,
): Achieved {
  return defined({
    seconds,
    flopsPerSecond: flops / seconds,
    bytesPerSecond: bytes / seconds,
    shareOfRoof: minSeconds / seconds,
    flopsPerWatt: tdp && flops / seconds / tdp,
  });
}
