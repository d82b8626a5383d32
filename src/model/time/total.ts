import { calibrationOf } from '../../gpu/calibration.js';
import { OVERLAP, softMax, softRest } from './overlap.js';
import type { Placement, Terms, TimedGpu, Usage } from './time.js';

export interface Total {
  seconds: number;
  terms: Terms;
  /** The longest block alone outlasts the waves. */
  waitsForLongestBlock?: boolean;
}

/** Nothing overlaps the first wait of a launch. Fitted to timed kernels, and counted as launch overhead. */
const LONGEST_FIRST_WAIT = 0.3e-6;

/** The seconds in which the busiest SM does `smShare` of an average SM's work, and memory serves `share` of the launch. */
function overlapped({ perSm, shared }: Usage, latency: number, smShare: number, share: number): number {
  const { l2: port = 0, ...pipes } = perSm;
  const { l2 = 0, dram = 0, atomics = 0 } = shared;
  const memory = softMax(OVERLAP.queued, dram * share, Math.max(l2 * share, port * smShare), atomics * share);
  const busy = softMax(OVERLAP.pipes, ...Object.values(pipes)) * smShare;
  const withMemory = softMax(OVERLAP.memoryLatency, latency, memory);
  const withPipes = softMax(OVERLAP.smLatency, latency, busy);
  // Both hold the latency, which must count once.
  return softRest(OVERLAP.queued, softMax(OVERLAP.queued, withMemory, withPipes), latency);
}

/** Without a placement, the work spreads evenly and nothing waits. */
export function totalOf(gpu: TimedGpu, usage: Usage, placement?: Placement): Total {
  const { launchOverhead, blockInterval, blockTurnaround } = calibrationOf(gpu);
  const { perSm, shared, blockLatency = 0, unevenness = 1 } = usage;
  const launch = launchOverhead + Math.min(blockLatency, LONGEST_FIRST_WAIT);
  const terms: Terms = { ...perSm, ...shared, l2: Math.max(perSm.l2 ?? 0, shared.l2 ?? 0), launch };
  if (!placement) return { seconds: launch + overlapped(usage, 0, 1, 1), terms };

  const { blocks, sms, blocksPerSm } = placement;
  const slots = sms * blocksPerSm;
  const held = usage.blockLatency === undefined ? 0 : blockLatency + blockTurnaround;
  const wave = (size: number, latency: number): number =>
    overlapped(usage, latency, (Math.ceil(size / sms) * gpu.smCount) / blocks, size / blocks);
  const first = Math.min(blocks, slots);
  const [fullWaves, last] = [Math.floor((blocks - first) / slots), (blocks - first) % slots];
  const inWaves = wave(first, blockLatency) + fullWaves * wave(slots, held) + (last && wave(last, held));

  const alone = wave(1, blockLatency);
  const starting = (blocks - 1) * blockInterval;
  const latency = blockLatency + ((blocks - first) / slots) * held;
  const running = Math.max(inWaves, unevenness * alone, starting + alone);
  const even = overlapped(usage, latency, 1, 1);
  // However even the grid, its last block has to start and then to run.
  const ifEven = Math.max(even, starting + Math.min(alone, even));
  const tail = running > ifEven * (1 + 1e-9) ? running - ifEven : 0;
  return {
    seconds: launch + running,
    terms: { ...terms, latency, 'block-rate': starting, tail },
    waitsForLongestBlock: unevenness * alone > inWaves,
  };
}
