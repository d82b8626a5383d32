import type { Result } from '../../analysis/result.js';
import { efficiency } from '../../findings/access-words.js';
import { formatBytes } from '../../language/format.js';
import { excessOf } from '../../warp/by-line.js';
import { memoryView } from './accesses.js';
import { sentences } from './text.js';

export const coalesceView = memoryView({
  title: 'Coalescing',
  space: 'global',
  verdict: (total, worst) => {
    if (excessOf(worst) > 0) return `the worst access is ${efficiency(worst)} coalesced`;
    return excessOf(total.worst) > 0 ? 'coalescing depends on data' : 'fully coalesced';
  },
  grade: {
    title: 'Coalesced',
    cell: (total, worst) =>
      excessOf(worst) === 0 && excessOf(total.worst) > 0 ? 'by data' : efficiency(worst),
  },
  more: traffic,
});

/** What requests waste is not what the launch moves: a neighbouring request may use the rest of a sector. */
function traffic({ footprint }: Result): string {
  if (!footprint) return '';
  const { readBytes, writtenBytes, readBurstBytes, writtenBurstBytes, caveats } = footprint;
  const bursts = readBurstBytes + writtenBurstBytes;
  const about = caveats?.includes('data-dependent') ? 'about ' : '';
  return sentences(
    `With each counted once, the launch reads ${about}${formatBytes(readBytes)} and writes ${about}${formatBytes(writtenBytes)} of device memory.`,
    bursts > 1.1 * (readBytes + writtenBytes) && `In whole 64 B bursts that is ${formatBytes(bursts)}.`,
  );
}
