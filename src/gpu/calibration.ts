import type { Gpu } from './gpu.js';

/**
 * What the probes measure on one GPU. Bandwidths are relative to the spec's own figures, so they stay
 * true in a spec that extends this one with other memory, clocks or SM counts.
 */
export interface Calibration {
  /** Seconds that a launch costs when launches run back to back. */
  launchOverhead: number;
  /** Seconds between the starts of two blocks, over the whole GPU. */
  blockInterval: number;
  /** The share of the published bandwidth that a stream of reads reaches. */
  dramReadShare: number;
  /** The same for as many writes as reads. */
  dramCopyShare: number;
  /** Seconds from one load that misses every cache to the next that depends on it. */
  dramLatency: number;
  /** What L2 delivers to each SM when all of them read. */
  l2BytesPerClock: number;
}

export interface Calibrated extends Calibration {
  /** False when the constants are defaults. */
  calibrated: boolean;
}

/** Hopper's measurements, rounded towards the slower side. docs/calibration.md lists them. */
const DEFAULTS: Calibration = {
  launchOverhead: 1.5e-6,
  blockInterval: 1e-9,
  dramReadShare: 0.92,
  dramCopyShare: 0.88,
  dramLatency: 400e-9,
  l2BytesPerClock: 24,
};

export function calibrationOf(gpu: Pick<Gpu, 'calibration'>): Calibrated {
  return { ...DEFAULTS, ...gpu.calibration, calibrated: gpu.calibration !== undefined };
}
