import type { GemmResult } from '../../analysis/gemm.js';
import { DTYPE_BITS } from '../../base/dtype.js';
import {
  formatBytes,
  formatCount,
  formatFlopRate,
  formatFlops,
  formatNumber,
  formatSeconds,
  formatShare,
  plural,
} from '../../base/format.js';
import { unique } from '../../base/records.js';
import { peakName } from '../../model/peak.js';
import type { Alternative } from '../../workloads/gemm/alternatives.js';
import type { GemmBottleneck, LossCause } from '../../workloads/gemm/estimate.js';
import type { Gemm, GemmSections } from '../../workloads/gemm/gemm.js';
import { AXES, shapeName } from '../../workloads/gemm/product.js';
import { LOSS_NAMES, staircase, tileName } from './gemm-sweep.js';
import { type Column, table } from './table.js';
import { boldLines, labelled, paragraphs, sentences, separated, wrap } from './text.js';
import type { View } from './view.js';
import { formatTimes, gpusIn, ifVarying, uncalibratedNote, workloadGaps } from './workload.js';

type Analyzed = GemmResult & GemmSections;

const BOTTLENECKS: Record<GemmBottleneck, string> = {
  compute: 'arithmetic',
  memory: 'device memory',
  loads: 'loading operands into the SMs',
  stores: 'writing the result',
  launch: 'starting the kernel',
};

export function gemmReport(results: readonly GemmResult[], view: View): string[] {
  const analyzed = results.filter((result): result is Analyzed => result.gemm !== undefined);
  const inFull = analyzed.length === 1 || view.details || analyzed[0].sweep;
  const uncalibrated = analyzed.filter(({ time }) => time.caveats?.includes('uncalibrated'));
  return paragraphs(
    inFull ? separated(analyzed.map((result) => full(result, view))) : comparison(analyzed, view),
    [
      ...labelled(
        'Uncalibrated',
        uncalibratedNote(uncalibrated, `${analyzed[0].gemm.dtype} products were`),
        view,
      ),
      ...labelled('Fitted', fittedNote(analyzed), view),
      ...(analyzed.some(({ roofline }) => roofline.peak.unconfirmed)
        ? labelled('Unconfirmed', 'a peak has no dependable source.', view)
        : []),
      ...workloadGaps(results, { dtype: 'fp32' }, view),
    ],
  );
}

function fittedNote(results: readonly Analyzed[]): string {
  const fitted = results.filter(({ time }) => time.evidence === 'fitted');
  return fitted.length > 0
    ? `the estimate for ${gpusIn(fitted)} rests on other people's published timings.`
    : '';
}

function full(result: Analyzed, view: View): string[] {
  const { id, gpuName, gemm, time, sweep } = result;
  const subject = `${gemm.batch > 1 ? `${formatCount(gemm.batch)} of ` : ''}${id} ${gemm.dtype} on ${gpuName}`;
  const answer = boldLines(
    `${subject}: about ${formatSeconds(time.seconds)}, ${formatFlopRate(time.flopsPerSecond)}`,
    view,
  );
  const advice = gemm.alternatives.flatMap((each) =>
    labelled(each.kind === 'pad' ? 'Pad' : 'Trim', adviceOn(each, gemm), view),
  );
  if (sweep) return paragraphs(answer, staircase(sweep, gemm[sweep.axis], view), advice);
  return paragraphs(
    [...answer, ...wrap(position(result))],
    lossTable(result, view),
    wrap(tiling(gemm)),
    advice.length > 0 ? advice : wrap('No shape nearby runs clearly better.'),
  );
}

function position({ gemm: { cachedShare }, roofline, time }: Analyzed): string {
  const { flops, bytes, intensity = NaN, ridge, bound, minSeconds, peak } = roofline;
  const waits = cachedShare === 1 && time.bottleneck === 'memory' ? 'L2' : BOTTLENECKS[time.bottleneck];
  return sentences(
    `${formatFlops(flops)} over ${formatBytes(bytes)} is ${formatNumber(intensity)} FLOP/B, against a ridge of ${formatNumber(ridge)} (${peakName(peak)}):`,
    `bound by ${bound}, at least ${formatSeconds(minSeconds)}${cachedShare ? ' from a cold cache' : ''}.`,
    cachedShare === 0 && 'The matrices are too large to stay in L2.',
    !!cachedShare && `A warm L2 holds ${formatShare(cachedShare)} of the matrices.`,
    `The estimate reaches ${formatShare(time.shareOfRoof)} of that roof, and waits most on ${waits}.`,
  );
}

function lossTable({ gemm, waves }: Analyzed, view: View): string[] {
  const causes: Record<LossCause, string> = {
    tile: `${plural(gemm.tiles, 'tile')} of ${tileName(gemm.tile)}${gemm.splitK > 1 ? `, K split ${gemm.splitK} ways` : ''}`,
    wave: `${plural(waves.blocks, 'block')}, ${plural(waves.perSm.count, 'wave')} of ${waves.sms}`,
    alignment: alignmentCause(gemm),
  };
  return table<LossCause>(
    [
      { title: 'Loss', kind: 'text', cell: (cause) => LOSS_NAMES[cause] },
      { title: 'Efficiency', cell: (cause) => formatShare(gemm.losses[cause].efficiency) },
      {
        title: 'Costs',
        cell: (cause) => gemm.losses[cause].seconds > 0 && formatSeconds(gemm.losses[cause].seconds),
      },
      { title: 'From', kind: 'text', cell: (cause) => causes[cause] },
    ],
    ['tile', 'wave', 'alignment'],
    view,
  );
}

function alignmentCause({ alignment: { operands, result, needed, fallback }, losses }: Gemm): string {
  const least = Math.min(operands, result);
  if (losses.alignment.seconds === 0) return `rows aligned to ${least} B`;
  const axes = [result === least && 'N', operands === least && 'K'].filter(Boolean).join(' and ');
  return `${axes} aligned to ${least} B${fallback ? `, not ${needed} B` : ''}`;
}

function tiling({ traffic, alignment, dtype }: Gemm): string {
  return sentences(
    traffic.tiledBytes < traffic.untiledBytes &&
      `Tiling cuts what the SMs move from ${formatBytes(traffic.untiledBytes)} to ${formatBytes(traffic.tiledBytes)}.`,
    traffic.tiledBytes > traffic.leastBytes &&
      `L2 can serve all but ${formatBytes(traffic.leastBytes)} of that.`,
    alignment.fallback &&
      `The fast kernels need rows of a multiple of ${alignment.needed} B, so the library falls back to slow ones${DTYPE_BITS[dtype] < 16 ? ', or refuses the shape' : ''}.`,
  );
}

function adviceOn(other: Alternative, gemm: Gemm): string {
  const changes = AXES.filter((axis) => other[axis] !== gemm[axis]).map(
    (axis) => `${axis.toUpperCase()} to ${other[axis]}`,
  );
  return `${changes.join(', ')}. ${shapeName(other)} takes about ${formatSeconds(other.seconds)}, ${formatTimes(other.speedup)} as fast. The cause is ${LOSS_NAMES[other.cause]}.`;
}

function comparison(results: Analyzed[], view: View): string[] {
  const shapes = unique(results.map(({ id }) => id));
  const { dtype, batch } = results[0].gemm;
  const subject = [
    ...ifVarying<Analyzed>({ title: 'MxNxK', kind: 'text', cell: ({ id }) => id }, results),
    ...ifVarying<Analyzed>({ title: 'GPU', kind: 'text', cell: ({ gpu }) => gpu }, results),
  ];
  const share = (title: string, cause: LossCause): Column<Analyzed> => ({
    title,
    cell: ({ gemm }) => formatShare(gemm.losses[cause].efficiency),
  });
  const times: Column<Analyzed>[] = [
    { title: 'Estimate', cell: ({ time }) => formatSeconds(time.seconds) },
    {
      title: results.some(({ gemm }) => gemm.cachedShare) ? 'Cold bound' : 'At least',
      cell: ({ roofline }) => formatSeconds(roofline.minSeconds),
    },
    { title: 'FLOP/B', cell: ({ roofline }) => formatNumber(roofline.intensity ?? NaN) },
    { title: 'Bound', kind: 'text', cell: ({ roofline }) => roofline.bound },
    { title: 'TFLOP/s', cell: ({ time }) => subject.length < 2 && formatNumber(time.flopsPerSecond / 1e12) },
  ];
  const losses: Column<Analyzed>[] = [
    { title: 'Tile', kind: 'text', cell: ({ gemm }) => tileName(gemm.tile, gemm.splitK) },
    { title: 'Blocks', cell: ({ waves }) => formatCount(waves.blocks) },
    { title: 'Waves', cell: ({ waves }) => formatCount(waves.perSm.count) },
    share('Tiles', 'tile'),
    share('Wave', 'wave'),
    share('Align', 'alignment'),
  ];
  const better = results.flatMap((result) => result.gemm.alternatives.map((other) => ({ ...result, other })));
  return paragraphs(
    boldLines(
      `${shapes.length > 1 ? `${shapes.length} shapes` : shapes[0]} in ${dtype}${batch > 1 ? `, ${formatCount(batch)} of each,` : ''} on ${gpusIn(results)}`,
      view,
    ),
    table([...subject, ...times], results, view),
    wrap('The efficiency after tile quantization, wave quantization and alignment:'),
    table([...subject, ...losses], results, view),
    better.length > 0 && wrap('Shapes nearby that run better:'),
    table<(typeof better)[number]>(
      [
        ...subject,
        { title: 'Better', kind: 'text', cell: ({ other }) => shapeName(other) },
        { title: 'Speedup', cell: ({ other }) => formatTimes(other.speedup) },
        { title: 'Cause', kind: 'text', cell: ({ other }) => other.cause },
      ],
      better,
      view,
    ),
  );
}
