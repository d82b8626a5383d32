import { type Bottleneck, repeats, staysInL2 } from '../model/time/time.js';
import type { Facts } from './facts.js';
import type { Finding } from './finding.js';

/** The best library kernels reach about 80% of a published tensor peak, and 90% of the others. */
const NEAR = { tensor: 0.65, other: 0.75 };

/** A launch that these limit comes near the roofline only by chance, since the roofline takes a cold cache. */
const OFF_THE_ROOF: readonly Bottleneck[] = ['launch', 'block-rate', 'latency'];

/** A descriptor's FLOPs and bytes alone cannot show it, since the estimate then takes the kernel to be good. */
export function isAtRoof(
  { kernel, roofline, estimate, simulation }: Facts,
  findings: readonly Finding[],
): boolean {
  if (!roofline || !estimate || estimate.time.caveats?.includes('partial')) return false;
  const { bottleneck, l2Bytes } = estimate.time;
  if (OFF_THE_ROOF.includes(bottleneck)) return false;
  // The roof of data that stays in L2 is L2's bandwidth.
  const inL2 = roofline.bound === 'memory' && staysInL2(estimate.time, kernel);
  if (inL2 && (bottleneck !== 'l2' || repeats(l2Bytes, kernel))) return false;
  const seconds =
    kernel.measured ?? (simulation?.footprint && (estimate.time.worst ?? estimate.time.seconds));
  const onTensorCores = roofline.bound === 'compute' && roofline.peak.unit === 'tensor';
  const share = seconds ? roofline.minSeconds / seconds : 0;
  return (
    share >= NEAR[onTensorCores ? 'tensor' : 'other'] && findings.every(({ severity }) => severity === 'note')
  );
}
