import { type Gpu, isUnconfirmed } from '../gpu/gpu.js';
import type { Work } from '../kernel/kernel.js';
import { type Dtype, DTYPE_BITS, DTYPES, type Unit, UNITS } from '../base/dtype.js';
import { fail } from '../base/errors.js';
import { formatList } from '../base/format.js';
import { defined } from '../base/records.js';

/** One of a GPU's published peaks. */
export interface Peak {
  dtype: Dtype;
  unit: Unit;
  sparse: boolean;
  /** Given only where the accumulator changes the peak. */
  accumulate?: 'fp32' | 'fp16';
  flopsPerSecond: number;
  /** The spec has no dependable source for it. */
  unconfirmed?: boolean;
}

export type WorkKind = Omit<Work, 'flops'>;

/** Tensor cores for tf32 and types under 32 bits, vector units for the rest; failing that, whichever the GPU has. */
export function defaultUnit({ peaks }: Gpu, { dtype, sparse }: WorkKind): Unit {
  const prefersTensor = sparse || dtype === 'tf32' || DTYPE_BITS[dtype] < 32;
  const order = prefersTensor ? (['tensor', 'vector'] as const) : UNITS;
  return order.find((unit) => peaks?.[unit]?.[dtype]) ?? order[0];
}

/** The peak for this kind of work, if the GPU has one. */
export function findPeak(gpu: Gpu, kind: WorkKind): Peak | undefined {
  const { dtype, unit = defaultUnit(gpu, kind), sparse = false } = kind;
  const hasChoice = unit === 'tensor' && gpu.peaks?.fp16Accumulate?.[dtype] !== undefined;
  const accumulate = hasChoice ? (kind.accumulate ?? 'fp32') : undefined;
  const table = accumulate === 'fp16' ? 'fp16Accumulate' : unit;
  const dense = gpu.peaks?.[table]?.[dtype];
  const factor = !sparse ? 1 : unit === 'tensor' ? gpu.peaks?.sparsity?.[dtype] : undefined;
  if (!dense || !factor) return undefined;
  const unconfirmed = isUnconfirmed(gpu, `peaks.${table}.${dtype}`) || undefined;
  return defined({ dtype, unit, sparse, accumulate, flopsPerSecond: dense * factor, unconfirmed });
}

/** The peak for this kind of work, or an error that lists what the GPU has. */
export function peakFor(gpu: Gpu, kind: WorkKind): Peak {
  const peak = findPeak(gpu, kind);
  if (peak) return peak;
  const { dtype, unit, sparse } = kind;
  const offers = UNITS.flatMap((each) => {
    const types = DTYPES.filter((type) => findPeak(gpu, { dtype: type, unit: each, sparse }));
    return types.length > 0 ? [`${each} ${formatList(types)}`] : [];
  });
  const wanted = [sparse && 'sparse', unit, dtype].filter(Boolean).join(' ');
  const hint =
    offers.length > 0
      ? `it has ${offers.join('; ')}`
      : sparse
        ? 'leave out "sparse"'
        : 'add "peaks" to its spec';
  return fail('unsupported', `${gpu.name} has no ${wanted} peak`, hint);
}

/** Every peak that the GPU has: each type and unit, each accumulator, dense and sparse. */
export function allPeaks(gpu: Gpu): Peak[] {
  const kinds = UNITS.flatMap((unit) => DTYPES.map((dtype) => ({ dtype, unit })));
  return kinds.flatMap((kind) => {
    const accumulators = findPeak(gpu, kind)?.accumulate ? (['fp32', 'fp16'] as const) : [undefined];
    return accumulators.flatMap((accumulate) =>
      [false, true].flatMap((sparse) => findPeak(gpu, { ...kind, accumulate, sparse }) ?? []),
    );
  });
}

/** How reports name a peak: "fp32 vector", "sparse fp16 tensor, FP32 accumulate". */
export function peakName({ dtype, unit, sparse, accumulate }: Peak): string {
  return `${sparse ? 'sparse ' : ''}${dtype} ${unit}${accumulate ? `, ${accumulate} accumulate` : ''}`;
}
