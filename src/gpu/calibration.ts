import { calibrationEvidence, type SpecEvidence } from './evidence.js';

/** What the probes measure on one GPU. A spec that extends it with other memory, clocks or SMs does not inherit these. */
export interface Calibration {
  /** Seconds that a launch costs when launches run back to back. */
  launchOverhead: number;
  /** Seconds between the starts of two blocks, over the whole GPU. */
  blockInterval: number;
  /** Seconds that a block's slot stays empty before the next block runs in it. */
  blockTurnaround: number;
  /** The share of the published bandwidth that a stream of reads reaches. */
  dramReadShare: number;
  /** The same for as many writes as reads. */
  dramCopyShare: number;
  /** Seconds from one load that misses every cache to the next that depends on it. */
  dramLatency: number;
  /** What L2 delivers to each SM when all of them read. */
  l2BytesPerClock: number;
  /** What it takes from each when all of them write. */
  l2WriteBytesPerClock: number;
  /** Seconds from one load that hits in L2 to the next that depends on it. */
  l2Latency: number;
  /** The share of the published tensor peak that the GPU sustains on random data. */
  tensorShare: number;
  /** The same for `mma` and `wmma`, which one warp issues on its own. */
  mmaShare: number;
}

export interface Calibrated extends Calibration {
  /** True when the probes measured the constants on this GPU. */
  calibrated: boolean;
}

/** Hopper's measurements, rounded towards the slower side but for the tensor shares. docs/calibration.md lists them. */
const DEFAULTS: Calibration = {
  launchOverhead: 1.5e-6,
  blockInterval: 1e-9,
  blockTurnaround: 200e-9,
  dramReadShare: 0.92,
  dramCopyShare: 0.88,
  dramLatency: 400e-9,
  l2BytesPerClock: 24,
  l2WriteBytesPerClock: 14,
  l2Latency: 150e-9,
  tensorShare: 0.8,
  mmaShare: 0.8,
};

const UNCALIBRATED: Calibrated = { ...DEFAULTS, calibrated: false };
const completed = new WeakMap<Partial<Calibration>, Calibrated>();

interface Calibratable {
  calibration?: Partial<Calibration>;
  evidence?: SpecEvidence;
}

export function calibrationOf(gpu: Calibratable): Calibrated {
  const { calibration } = gpu;
  if (!calibration) return UNCALIBRATED;
  // A spec shares the block with the GPU that it extends, but may state other evidence for it.
  const calibrated = calibrationEvidence(gpu) === 'measured';
  let known = completed.get(calibration);
  if (known?.calibrated !== calibrated)
    completed.set(calibration, (known = { ...DEFAULTS, ...calibration, calibrated }));
  return known;
}

/** L2's bandwidth over DRAM's published one on H200, which has the lower ratio of the two measured GPUs. */
const LEAST_L2_OVER_DRAM = { read: 1.7, write: 0.95 };

/** Bytes per second. The defaults go by SMs, which would make L2 slower than DRAM on a GPU with few SMs for its memory. */
export function l2Bandwidth(
  gpu: Calibratable & { smCount: number; clock: number; memory: { bandwidth: number } },
): { read: number; write: number } {
  const clocks = gpu.smCount * gpu.clock;
  const rate = (field: 'l2BytesPerClock' | 'l2WriteBytesPerClock', least: number): number =>
    Math.max(
      calibrationOf(gpu)[field] * clocks,
      gpu.calibration?.[field] === undefined ? least * gpu.memory.bandwidth : 0,
    );
  return {
    read: rate('l2BytesPerClock', LEAST_L2_OVER_DRAM.read),
    write: rate('l2WriteBytesPerClock', LEAST_L2_OVER_DRAM.write),
  };
}
