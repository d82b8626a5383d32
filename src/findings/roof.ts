import { formatSeconds } from '../language/format.js';
import { peakName } from '../model/peak.js';
import type { Facts } from './facts.js';
import type { Draft } from './finding.js';

export function aboveRoof({ kernel, roofline, bandwidth }: Facts): Draft[] {
  const least = roofline?.minSeconds ?? bandwidth?.minSeconds;
  if (least === undefined || kernel.measured === undefined || kernel.measured >= least) return [];
  const fix =
    roofline?.bound === 'compute'
      ? `Check the FLOPs, and that the kernel really runs at the ${peakName(roofline.peak)} peak (--dtype, --unit).`
      : 'Check the bytes and the timing. Data that stays in L2 between launches never reaches device memory.';
  const message = `The measured ${formatSeconds(kernel.measured)} lies above the roof: the peaks allow no less than ${formatSeconds(least)}.`;
  return [{ rule: 'above-roof', severity: 'warning', message, fix }];
}
