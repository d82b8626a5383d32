import type { WhatIf, WhatIfResult } from '../../analysis/what-if.js';
import { shortName } from '../short-name.js';
import { withoutParameters } from '../../kernel/name.js';
import { formatBytes, formatFlops, formatList, formatNumber, formatSeconds } from '../../base/format.js';
import { unique } from '../../base/records.js';
import { peakName } from '../../model/peak.js';
import type { Roofline } from '../../model/roofline.js';
import type { Sequence } from '../../workloads/what-if/comparison.js';
import type { FusedTensor, FusionWhatIf } from '../../workloads/what-if/fusion.js';
import type { PrecisionWhatIf } from '../../workloads/what-if/precision.js';
import type { RecomputationWhatIf } from '../../workloads/what-if/recomputation.js';
import { type Column, table } from './table.js';
import { boldLines, paragraphs, sentences, separated, wrap } from './text.js';
import type { View } from './view.js';
import { formatTimes, gpusIn, ifVarying, workloadGaps } from './workload.js';

type Analyzed = WhatIfResult & { whatIf: WhatIf };

const LIMITS_OF: Record<WhatIf['kind'], string> = {
  precision:
    'Both times are bounds. All traffic is taken to change type with the arithmetic, and accuracy is not judged.',
  fusion:
    'Both times are bounds. The fused kernel must hold a tile of each tensor on the chip: "gpuperf occupancy" tells what that costs.',
  recomputation: 'Both times are bounds, and take the extra arithmetic to overlap with the traffic.',
};

export function whatIfReport(results: readonly WhatIfResult[], view: View): string[] {
  const analyzed = results.filter((result): result is Analyzed => result.whatIf !== undefined);
  return paragraphs(
    analyzed.length === 1 || view.details
      ? separated(analyzed.map((result) => full(result, view)))
      : comparison(analyzed, view),
    [...wrap(LIMITS_OF[analyzed[0].whatIf.kind]), ...workloadGaps(results, { dtype: 'fp32' }, view)],
  );
}

function nameOf(id: string): string {
  return shortName(withoutParameters(id), 40);
}

function subjectOf({ id, whatIf }: Analyzed): string {
  if (whatIf.kind === 'fusion') return `Fusing ${whatIf.before.kernels.length} kernels`;
  if (whatIf.kind === 'recomputation') return `Recomputing ${whatIf.tensor}`;
  return `${nameOf(id)} as ${peakOf(whatIf.after)}`;
}

function peakOf({ kernels }: Sequence): string {
  return peakName({ ...kernels[0].roofline.peak, accumulate: undefined });
}

function gainOf({ speedup }: WhatIf): string {
  if (speedup === undefined) return 'nothing is left to do';
  if (Math.abs(speedup - 1) < 0.005) return 'no gain';
  return speedup > 1 ? `${formatTimes(speedup)} as fast` : `${formatTimes(1 / speedup)} as slow`;
}

function full(result: Analyzed, view: View): string[] {
  const { gpuName, whatIf } = result;
  const { before, after } = whatIf;
  const reason =
    whatIf.kind === 'fusion'
      ? whyFuse(whatIf)
      : whatIf.kind === 'recomputation'
        ? whyRecompute(whatIf)
        : whyRetype(whatIf);
  const change = `${formatSeconds(before.minSeconds)} to ${formatSeconds(after.minSeconds)}`;
  return paragraphs(
    [...boldLines(`${subjectOf(result)} on ${gpuName}: ${gainOf(whatIf)}, ${change}`, view), ...wrap(reason)],
    kernelTable(whatIf, view),
  );
}

type Row = Pick<Roofline, 'flops' | 'bytes' | 'minSeconds'> &
  Partial<Roofline> & { when: string; name: string };

function kernelTable({ kind, before, after }: WhatIf, view: View): string[] {
  const rowsOf = (when: string, sequence: Sequence): Row[] => [
    ...sequence.kernels.map(({ name, roofline }, i) => ({
      ...roofline,
      when: i === 0 ? when : '',
      name: kind === 'precision' ? peakOf(sequence) : withoutParameters(name),
    })),
    ...(sequence.kernels.length > 1 ? [{ ...sequence, when: '', name: 'together' }] : []),
  ];
  return table<Row>(
    [
      { title: '', kind: 'text', cell: ({ when }) => when },
      { title: kind === 'precision' ? 'Peak' : 'Kernel', kind: 'name', cell: ({ name }) => name },
      { title: 'FLOPs', cell: ({ flops }) => formatFlops(flops) },
      { title: 'Traffic', cell: ({ bytes }) => formatBytes(bytes) },
      { title: 'FLOP/B', cell: ({ intensity }) => (intensity === undefined ? '' : formatNumber(intensity)) },
      { title: 'Bound', kind: 'text', cell: ({ bound }) => bound ?? '' },
      { title: 'At least', cell: ({ minSeconds }) => formatSeconds(minSeconds) },
    ],
    [...rowsOf('Before', before), ...rowsOf('After', after)],
    view,
  );
}

function whyRetype({ before, after }: PrecisionWhatIf): string {
  const [was, is] = [before, after].map(({ kernels }) => kernels[0].roofline);
  const moved = (what: string, from: number, to: number): string =>
    from === to
      ? `${what} stays at ${formatNumber(to)}`
      : `${what} goes from ${formatNumber(from)} to ${formatNumber(to)}`;
  return sentences(
    was.intensity !== undefined &&
      is.intensity !== undefined &&
      `${moved('The intensity', was.intensity, is.intensity)} FLOP/B, and ${moved('the ridge', was.ridge, is.ridge)}.`,
    `It is ${was.bound === is.bound ? 'still' : 'then'} bound by ${is.bound}${is.bound === 'memory' ? ', where only fewer bytes help' : ''}.`,
    is.bound === 'compute' &&
      is.peak.unit === 'vector' &&
      'If the arithmetic is matrix products, try --to-unit tensor.',
  );
}

function whyFuse({ tensors }: FusionWhatIf): string {
  const told = (fate: FusedTensor['fate'], label: string): string | false => {
    const items = tensors
      .filter((each) => each.fate === fate)
      .map(({ name, savedBytes }) => `${name} (saves ${formatBytes(savedBytes)})`);
    return items.length > 0 && `${label}: ${formatList(items)}.`;
  };
  return sentences(
    told('on-chip', 'Never in device memory'),
    told('stored', 'Still written, but not read back'),
    told('read-once', 'Read once'),
  );
}

function whyRecompute({
  tensorBytes,
  producer,
  consumers,
  flops,
  breakEvenFlops,
}: RecomputationWhatIf): string {
  return sentences(
    `It frees ${formatBytes(tensorBytes)}, and ${formatList(consumers.map(nameOf))} ${consumers.length > 1 ? 'each repeat' : 'repeats'} the ${formatFlops(flops)} of ${nameOf(producer)}.`,
    breakEvenFlops === undefined
      ? flops > 0 &&
          'It would not pay even with no FLOPs: reading the inputs again costs more than the tensor did.'
      : `Recomputing pays as long as that is under ${formatFlops(breakEvenFlops)}.`,
  );
}

function comparison(results: Analyzed[], view: View): string[] {
  const subjects = unique(results.map(subjectOf));
  const isRetyped = results[0].whatIf.kind === 'precision';
  const boundOf = ({ kernels }: Sequence): string =>
    unique(kernels.map(({ roofline }) => roofline.bound)).join(', ');
  const columns: Column<Analyzed>[] = [
    ...ifVarying<Analyzed>(
      { title: 'Kernel', kind: 'name', cell: ({ id }) => withoutParameters(id) },
      results,
    ),
    ...ifVarying<Analyzed>({ title: 'GPU', kind: 'text', cell: ({ gpu }) => gpu }, results),
    {
      title: 'As',
      kind: 'text',
      cell: ({ whatIf }) => isRetyped && subjects.length > 1 && peakOf(whatIf.after),
    },
    { title: 'Before', cell: ({ whatIf }) => formatSeconds(whatIf.before.minSeconds) },
    { title: 'After', cell: ({ whatIf }) => formatSeconds(whatIf.after.minSeconds) },
    { title: 'Speedup', cell: ({ whatIf: { speedup } }) => speedup !== undefined && formatTimes(speedup) },
    { title: 'Then bound by', kind: 'text', cell: ({ whatIf }) => boundOf(whatIf.after) },
    {
      title: 'Pays up to',
      cell: ({ whatIf }) => 'breakEvenFlops' in whatIf && formatFlops(whatIf.breakEvenFlops ?? NaN),
    },
  ];
  return paragraphs(
    boldLines(`${subjects.length > 1 ? 'Another type or unit' : subjects[0]} on ${gpusIn(results)}`, view),
    table(columns, results, view),
  );
}
