import { calibrationOf } from '../gpu/calibration.js';
import type { Gpu } from '../gpu/gpu.js';

/** A GPU that runs warps and has device memory. */
export type MemorySystem = Pick<Gpu, 'calibration'> & {
  sm: { warpSize: number };
  memory: { bandwidth: number };
};

/** The loads that a launch keeps outstanding. */
export interface InFlight {
  /** The SMs that have work. */
  sms: number;
  warpsPerSm: number;
  bytesPerThread: number;
  /** The instructions that those bytes are spread over. */
  loads?: number;
}

/** How sharply bandwidth turns from Little's line into the ceiling. Fitted to the `inflight_gbps` probe. */
export const QUEUEING_EXPONENT = 2.55;

/** A warp waits for the slowest of its loads, so latency grows with each doubling of them or their width. */
const GROWTH_PER_LOAD_DOUBLING = 0.13;
const GROWTH_PER_WIDTH_DOUBLING = 0.043;

const WORD = 4;
const WIDEST_LOAD = 16;

/** Midway, on a log scale, between the fewest loads (16 bytes each) and the most (4 bytes each, up to 4). */
function likelyLoads(bytesPerThread: number): number {
  const fewest = Math.max(1, bytesPerThread / WIDEST_LOAD);
  const most = Math.max(fewest, Math.min(bytesPerThread / WORD, 4));
  return Math.sqrt(fewest * most);
}

/** How much longer than one 4-byte load a warp waits for all of these. */
export function latencyGrowth(bytesPerThread: number, loads = likelyLoads(bytesPerThread)): number {
  const widthDoublings = Math.log2(Math.max(1, bytesPerThread / loads / WORD));
  return 1 + GROWTH_PER_LOAD_DOUBLING * Math.log2(loads) + GROWTH_PER_WIDTH_DOUBLING * widthDoublings;
}

/** Bytes per second that reads reach with any number in flight. */
export function dramCeiling(gpu: Pick<MemorySystem, 'calibration' | 'memory'>): number {
  return gpu.memory.bandwidth * calibrationOf(gpu).dramReadShare;
}

/** Little's law: the bytes in flight over their latency, as if memory had no ceiling. */
function demand(gpu: MemorySystem, { sms, warpsPerSm, bytesPerThread, loads }: InFlight): number {
  const latency = calibrationOf(gpu).dramLatency * latencyGrowth(bytesPerThread, loads);
  return (sms * warpsPerSm * gpu.sm.warpSize * bytesPerThread) / latency;
}

function demandForShare(gpu: MemorySystem, share: number): number {
  return (dramCeiling(gpu) * share) / (1 - share ** QUEUEING_EXPONENT) ** (1 / QUEUEING_EXPONENT);
}

/** Bytes per second. */
export function drawnBandwidth(gpu: MemorySystem, inFlight: InFlight): number {
  const sum = demand(gpu, inFlight) ** -QUEUEING_EXPONENT + dramCeiling(gpu) ** -QUEUEING_EXPONENT;
  return sum ** (-1 / QUEUEING_EXPONENT);
}

/** The warps per SM, unrounded, that draw `share` (below 1) of the ceiling. It may be more than an SM holds. */
export function warpsNeeded(
  gpu: MemorySystem,
  { sms, bytesPerThread, loads }: Omit<InFlight, 'warpsPerSm'>,
  share: number,
): number {
  return demandForShare(gpu, share) / demand(gpu, { sms, warpsPerSm: 1, bytesPerThread, loads });
}

/** The bytes per thread, unrounded, that draw `share` (below 1) of the ceiling. */
export function bytesPerThreadNeeded(
  gpu: MemorySystem,
  { sms, warpsPerSm }: Pick<InFlight, 'sms' | 'warpsPerSm'>,
  share: number,
): number {
  const wanted = demandForShare(gpu, share);
  let bytesPerThread = WORD;
  // Latency grows only with the logarithm of the bytes, so each step gains most of a digit.
  for (let step = 0; step < 12; step++)
    bytesPerThread *= wanted / demand(gpu, { sms, warpsPerSm, bytesPerThread });
  return bytesPerThread;
}
