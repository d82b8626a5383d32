import { QUEUEING_EXPONENT } from '../littles-law.js';

/**
 * Parts of the hardware work side by side, but never perfectly. Two that are equally busy take 2^(1/exponent)
 * times as long as one. `memoryLatency` is fitted to a probe, and the other three to timed kernels.
 */
export const OVERLAP = {
  /** Memory latency with memory bandwidth. */
  memoryLatency: QUEUEING_EXPONENT,
  /** Latency with the SM's pipes. */
  smLatency: 2,
  /** The pipes with each other, since they are fed by the same warps. */
  pipes: 4,
  /** L2, DRAM and the SM, which have deep queues between them. */
  queued: 10,
} as const;

/** A maximum with a rounded corner. */
export function softMax(exponent: number, ...times: number[]): number {
  const longest = Math.max(0, ...times);
  let total = 0;
  for (const time of times) total += (time / longest) ** exponent;
  return longest && longest * total ** (1 / exponent);
}

/** The time that gives `total` when it overlaps `part`. */
export function softRest(exponent: number, total: number, part: number): number {
  return total > part ? total * (1 - (part / total) ** exponent) ** (1 / exponent) : 0;
}
