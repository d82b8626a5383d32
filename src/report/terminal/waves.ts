import type { Result } from '../../analysis/result.js';
import { sum } from '../../base/arithmetic.js';
import { formatCount, formatList, formatSeconds, formatShare, plural } from '../../base/format.js';
import { measuredTotal } from '../../kernel/kernel.js';
import type { WaveCount, Waves } from '../../model/waves.js';
import type { SectionView } from './section.js';
import { type Column, table } from './table.js';
import { paragraphs, sentences, wrap } from './text.js';
import type { View } from './view.js';

export const wavesView: SectionView = {
  title: 'Waves',
  answer: ({ waves, occupancy }) => {
    if (!waves) return occupancy?.failure && 'cannot launch';
    const { count, efficiency } = perSlot(waves) ?? waves.perSm;
    const steps = perSlot(waves) ? plural(count, 'wave') : `${plural(count, 'block')} for the busiest SM,`;
    return `${steps} at ${formatShare(efficiency)} efficiency`;
  },
  reason,
  details,
  columns: [
    {
      title: 'Blocks',
      cell: ({ waves, occupancy }) => (occupancy?.failure ? 'no launch' : waves && formatCount(waves.blocks)),
    },
    {
      title: 'Per SM',
      cell: ({ kernel, waves }) => !kernel.measured && waves?.blocksPerSm?.toString(),
    },
    { title: 'Waves', cell: ({ waves }) => waves?.exact?.toFixed(2) },
    {
      title: 'By slot',
      cell: ({ kernel, waves }) =>
        !kernel.measured && waves?.efficiency !== undefined && formatShare(waves.efficiency),
    },
    { title: 'By SM', cell: ({ waves }) => waves && formatShare(waves.perSm.efficiency) },
    {
      title: 'Time',
      cell: (result) => result.kernel.measured !== undefined && formatSeconds(measuredTotal(result.kernel)),
    },
    {
      title: 'Tail cost',
      cell: ({ waves }) => waves?.tailSeconds !== undefined && formatSeconds(waves.tailSeconds),
    },
  ],
  rank: ({ waves }) => waves?.tailSeconds ?? 0,
  conclusion: (results) => {
    const [tails, total] = [
      sum(results, ({ waves }) => waves?.tailSeconds ?? 0),
      sum(results, ({ kernel }) => measuredTotal(kernel)),
    ];
    return tails > 0 ? `tails cost at most ${formatSeconds(tails)} of ${formatSeconds(total)}` : undefined;
  },
  legend: (results) =>
    results.some(({ waves }) => waves?.tailSeconds !== undefined)
      ? 'The time is measured, over all launches. The tail cost is the most of it that a grid with the same number of blocks for every SM would save.'
      : 'Efficiency by slot holds for a kernel that waits on latency, and by SM for one that saturates the SM.',
};

function perSlot(waves: Waves): WaveCount | undefined {
  return waves.slots === undefined ? undefined : (waves as WaveCount);
}

function reason({ waves }: Result): string {
  if (!waves) return '';
  const { blocks, sms, blocksPerSm, perSm, caveats, tailSeconds } = waves;
  const { count, slots, tailBlocks, fullBelow, fullAbove } = perSlot(waves) ?? perSm;
  const full = [fullBelow, fullAbove].flatMap((grid) => (grid ? [formatCount(grid)] : []));
  return sentences(
    `${plural(blocks, 'block')} on ${sms} SMs${blocksPerSm ? `, ${blocksPerSm} at a time on each` : ''}.`,
    caveats && `Clusters leave about ${formatCount(slots)} slots usable (an estimate).`,
    tailBlocks === slots
      ? 'Every wave is full.'
      : `The ${count > 1 ? 'last' : 'only'} wave fills ${formatCount(tailBlocks)} of ${formatCount(slots)} slots. A grid of ${formatList(full, 'or')} blocks has no tail.`,
    formatShare(perSm.efficiency) !== formatShare(waves.efficiency ?? perSm.efficiency) &&
      `If the kernel saturates the SM, the efficiency is ${formatShare(perSm.efficiency)}.`,
    tailSeconds && `The tail costs up to ${formatSeconds(tailSeconds)} of the measured time.`,
  );
}

function details({ waves }: Result, view: View): string[] {
  if (!waves) return [];
  const slot = perSlot(waves);
  const columns: Column<WaveCount>[] = [
    { title: 'Step', kind: 'text', cell: (step) => (step === slot ? 'per slot' : 'per SM') },
    { title: 'Every', cell: ({ slots }) => plural(slots, 'block') },
    { title: 'Waves', cell: ({ exact }) => exact.toFixed(2) },
    { title: 'Tail', cell: ({ tailBlocks, slots }) => formatCount(tailBlocks % slots) },
    { title: 'Efficiency', cell: ({ efficiency }) => formatShare(efficiency) },
    {
      title: 'Full grids',
      kind: 'text',
      cell: ({ fullBelow, fullAbove }) =>
        [...new Set([fullBelow ?? fullAbove, fullAbove])].map(formatCount).join(' or '),
    },
  ];
  return paragraphs(
    table(columns, slot ? [slot, waves.perSm] : [waves.perSm], view),
    wrap(
      'A kernel that waits on latency steps per slot. One that saturates the SM steps per SM, since resident blocks share its arithmetic.',
    ),
  );
}
