import { calibrationOf } from '../../gpu/calibration.js';
import { QUEUEING_EXPONENT } from '../littles-law.js';
import { K, type Placement, type Terms, type TimedGpu, type Usage } from './time.js';

/** A maximum with a rounded corner: two equal times take 2^(1/exponent) times as long as one. */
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

/** How long it takes when each SM has `smShare` of an even share of the launch, and memory serves `share` of it. */
function overlapped({ perSm, shared }: Usage, latency: number, smShare: number, share: number): number {
  const { l2: port = 0, ...pipes } = perSm;
  const { l2 = 0, dram = 0, atomics = 0 } = shared;
  const memory = softMax(K.qm, dram * share, Math.max(l2 * share, port * smShare), atomics * share);
  const busy = softMax(K.q, ...Object.values(pipes)) * smShare;
  if (K.form)
    return softMax(K.qx, softMax(K.pm ?? QUEUEING_EXPONENT, latency, memory), softMax(K.ps, latency, busy));
  const p = K.pm + (K.ps - K.pm) * (busy ** 2 / (busy ** 2 + memory ** 2 || 1));
  return softMax(p, latency, softMax(K.qx, memory, busy));
}

/** Every term, and the seconds that they come to. Without a placement, the work spreads evenly and nothing waits. */
export function totalOf(
  gpu: TimedGpu,
  usage: Usage,
  placement?: Placement,
): { seconds: number; terms: Terms } {
  const { launchOverhead, blockInterval, blockTurnaround } = calibrationOf(gpu);
  const terms: Terms = { ...usage.perSm, ...usage.shared, launch: launchOverhead };
  if (!placement) return { seconds: launchOverhead + overlapped(usage, 0, 1, 1), terms };

  const { blocks, sms, blocksPerSm } = placement;
  const { blockLatency = 0, unevenness = 1 } = usage;
  const slots = sms * blocksPerSm;
  const held = blockLatency + blockTurnaround * K.turn;
  const wave = (size: number, latency: number): number =>
    overlapped(usage, latency, (Math.ceil(size / sms) * gpu.smCount) / blocks, size / blocks);

  const first = Math.min(blocks, slots);
  const [full, last] = [Math.floor((blocks - first) / slots), (blocks - first) % slots];
  const alone = wave(1, blockLatency);
  const inWaves = wave(first, blockLatency) + full * wave(slots, held) + (last && wave(last, held));
  const withStraggler = Math.max(inWaves + K.uneven * (unevenness - 1) * alone, unevenness * alone);
  const starting = blocks * blockInterval;

  const latency = blockLatency + ((blocks - first) / slots) * held;
  const even = overlapped(usage, latency, 1, 1);
  const running = Math.max(withStraggler, starting + alone);
  const tail = Math.max(0, running - Math.max(even, starting + alone));
  const ramp = Math.min(blockLatency, K.ramp * 1e-6);
  return {
    seconds: launchOverhead + ramp + running,
    terms: { ...terms, latency, 'block-rate': starting, tail },
  };
}
