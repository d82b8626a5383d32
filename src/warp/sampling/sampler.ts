import { maxBy, sum } from '../../base/arithmetic.js';
import { noise } from '../../base/noise.js';
import type { Dim3 } from '../../schema/dims.js';

/** The counters that one block, row of blocks or iteration adds. Missing entries are 0. */
export type Counts = ArrayLike<number>;
/** Indices that ran, each with how many indices it stands for. */
export type Weights = Map<number, number>;

export interface Choice {
  weights: Weights;
  /** After how many indices the counts repeat or continue a line. A stratified sample has none. */
  period?: number;
}

export interface Search {
  /** Told when the counts turn out to follow no rule. */
  onIrregular?: () => void;
  /** Whether the sum will be thrown away, and need not be finished. */
  isAbandoned?: () => boolean;
  /** About how many indices may run without a sign that they differ. It is asked after the first. */
  spare?: () => number;
  /** Indices that are known to differ from the one before. */
  breaks?: readonly number[];
}

const FEWEST_ON_SUSPICION = 8;
const GOLDEN = 0.6180339887498949;
/** Neighbours that show the alignment of nearly any rows. The window grows only if they show no period. */
const USUAL_WINDOW = 128;
const MOST_PROBES = 24;
/** Below this limit, each index is too dear to run on suspicion alone. */
const ROOMY = 16;
/** What a guard or two leave in a window. */
const MOST_BENDS = 6;
const MANY_BENDS = 64;
const BENDS_OF_A_GUARD = 4;
const HALVINGS_PER_CHECK = 6;

/** Divides a limit on points among nested axes, so that short axes run in full and leave more for the rest. */
export function axisLimits(extents: readonly number[], limit: number): number[] {
  const limits = [...extents];
  const shortestFirst = [...extents.keys()].sort((a, b) => extents[a] - extents[b]);
  let left = limit;
  shortestFirst.forEach((axis, done) => {
    const share = Math.floor(left ** (1 / (extents.length - done)) + 1e-9);
    limits[axis] = Math.min(extents[axis], Math.max(4, share));
    left /= Math.max(1, limits[axis]);
  });
  return limits;
}

/**
 * Chooses indices of 0 to `extent` - 1 whose weighted counts add up to the counts of all.
 *
 * It runs both ends, a window of neighbours and some scattered probes. The window shows a period, as when rows
 * of 1001 floats are aligned once in 8. Whole periods are then taken to lie on straight pieces, and the breaks
 * between pieces are found by bisection. That is exact for a bounds guard and for a triangular loop. Where the
 * breaks are too many, as in a fractal, a stratified sample gives an estimate. One odd index that no probe hits
 * goes unseen, so every sampled total says that it is sampled.
 *
 * `countsAt` is called more than once for an index, and should remember its answers.
 */
export function chooseIndices(
  extent: number,
  limit: number,
  countsAt: (index: number) => Counts,
  seed = 0,
  { onIrregular, isAbandoned, spare, breaks = [] }: Search = {},
): Choice {
  countsAt(0);
  const onSuspicion = Math.min(limit, Math.max(FEWEST_ON_SUSPICION, spare?.() ?? limit));
  const probes = Math.min(MOST_PROBES, Math.max(1, Math.floor(onSuspicion / 8)));
  const first = [0, ...scattered(extent, probes), extent - 1];
  const alike = first.map(countsAt).every((counts) => sameCounts(counts, countsAt(0)));

  const anchor = 2 ** Math.floor(Math.log2(Math.max(1, extent / 3)));
  const room = Math.min(extent - 1 - anchor, Math.max(12, limit / 2));
  let window = Math.floor(Math.min(room, USUAL_WINDOW, Math.max(onSuspicion / 3, alike ? 0 : 3)));
  let period = periodOf(countsAt, anchor, window);
  while (period === undefined && window < Math.floor(room))
    period = periodOf(countsAt, anchor, (window = Math.floor(Math.min(room, 2 * window))));

  // A guard may have cut the work short before the window, or in it.
  const mayBeGuarded = !alike && onSuspicion >= ROOMY && (period ?? 1) === 1;
  const start = Array.from(
    { length: mayBeGuarded ? Math.min(window, USUAL_WINDOW / 2) : 0 },
    (_, i) => 1 + i,
  );
  const early = mayBeGuarded ? periodOf(countsAt, 1, start.length) : undefined;
  const size = Math.max(period ?? 1, early ?? 1);
  const near = window < 3 ? [] : [anchor, anchor + size, anchor + window - size];
  const known = size === 1 ? first : [0, ...scattered(extent, Math.ceil(probes / size)), extent - 1];
  const edges = onSuspicion >= ROOMY && size === 1 ? [1, ...start, extent - 2] : [];
  const bendsMoreThan = (most: number): boolean => hasMoreBends(countsAt, anchor, window, size, most);
  const explained = period !== undefined || (early !== undefined && !bendsMoreThan(MOST_BENDS * size));
  // Bisection would only find again, at great cost, what the window has shown.
  if (!explained && bendsMoreThan(MANY_BENDS)) onIrregular?.();
  if (isAbandoned?.()) return { weights: new Map() };
  const affordable = limit >= ROOMY && extent <= 2 * limit;
  const weights =
    (explained || !affordable) &&
    interpolated(
      extent,
      size,
      [...known, ...near, ...edges, ...breaks.flatMap((index) => [index - 1, index])],
      limit / 2,
      countsAt,
      onIrregular,
    );
  if (weights) return { weights, period: size };
  onIrregular?.();
  if (!affordable) return { weights: stratified(extent, limit, seed) };
  return { weights: new Map(Array.from({ length: extent }, (_, index) => [index, 1])), period: 1 };
}

/** The first block, one inside and the last: those that every sample has. */
export function pilotBlocks(grid: Dim3): Dim3[] {
  const at = (indexOf: (extent: number) => number): Dim3 => grid.map(indexOf) as Dim3;
  return [
    at(() => 0),
    at((extent) => (extent < 3 ? 0 : scattered(extent, 1)[0])),
    at((extent) => extent - 1),
  ];
}

function scattered(extent: number, count: number): number[] {
  return Array.from({ length: count }, (_, i) => 1 + Math.floor((((i + 1) * GOLDEN) % 1) * (extent - 2)));
}

/**
 * The shortest step over which the counts change by the same amount, throughout a window. A wrong step mostly fails at
 * its first test, so a window without a period runs only to its middle.
 */
function periodOf(countsAt: (index: number) => Counts, start: number, window: number): number | undefined {
  if (window < 3) return 1;
  const end = start + window;
  for (let period = 1; 2 * period <= window; period++) {
    const [first, next] = [countsAt(start), countsAt(start + period)];
    let index = start + period + 1;
    while (index < end && sameSlope(first, next, 1, countsAt(index - period), countsAt(index), 1)) index++;
    if (index === end) return period;
  }
  return undefined;
}

/** Whether more than `most` indices of a window do not continue the line through those one and two periods before. */
function hasMoreBends(
  countsAt: (index: number) => Counts,
  start: number,
  window: number,
  period: number,
  most: number,
): boolean {
  let bends = 0;
  for (let index = start + 2 * period; index < start + window && bends <= most; index++) {
    const [a, b, c] = [index - 2 * period, index - period, index].map(countsAt);
    if (!sameSlope(a, b, 1, b, c, 1)) bends++;
  }
  return bends > most;
}

interface Point {
  /** In periods. */
  at: number;
  counts: Counts;
  /** Whether a break may hide between it and the next. Nothing until that is asked. */
  isOpen: boolean | undefined;
}

function interpolated(
  extent: number,
  period: number,
  known: number[],
  budget: number,
  countsAt: (index: number) => Counts,
  onIrregular?: () => void,
): Weights | undefined {
  const last = Math.floor(extent / period) - 1;
  const pointAt = (at: number): Point => ({
    at,
    counts: totalOf(countsAt, at * period, period),
    isOpen: undefined,
  });
  const starts = new Set(known.map((index) => Math.min(last, Math.floor(index / period))));
  const points = [...starts].sort((a, b) => a - b).map(pointAt);

  let steps = budget / period + (period > 32 ? 0 : 2 * Math.log2(last + 1)) + 4;
  let [halvings, checks] = [0, 0];
  for (;;) {
    const open = openGaps(points);
    const needed = sum(open, (i) => Math.log2(points[i + 1].at - points[i].at));
    // Where there are many breaks, the ends of a gap may agree by chance, as the teeth of a saw do.
    const gap =
      open[0] ?? (checks < Math.floor(halvings / HALVINGS_PER_CHECK) ? widestGap(points) : undefined);
    if (gap === undefined) break;
    if (steps-- <= 0 || (open.length > 2 && needed > steps)) return undefined;
    const [from, to] = [points[gap].at, points[gap + 1].at];
    // Most breaks are at an edge, so look there before halving.
    const halfway = to === last ? last - 1 : from === 0 ? 1 : Math.floor((from + to) / 2);
    const at = open.length > 0 ? halfway : from + 1 + Math.floor(noise(last, checks++) * (to - from - 1));
    if (open.length > 0) halvings++;
    points.splice(gap + 1, 0, pointAt(at));
    for (const point of points.slice(Math.max(0, gap - 1), gap + 3)) point.isOpen = undefined;
  }

  const bends = points.filter(({ at }, i) => at > 2 && at < last - 2 && !isStraightAt(points, i));
  // A bump between equal ends was found by luck, and others may not have been.
  const endsAgree = sameCounts(points[0].counts, points[points.length - 1].counts);
  if (bends.length > (endsAgree ? 0 : BENDS_OF_A_GUARD)) onIrregular?.();

  const weights: Weights = new Map();
  points.forEach(({ at }, i) => {
    const weight = ((points[i + 1]?.at ?? at + 1) - (points[i - 1]?.at ?? at - 1)) / 2;
    for (let offset = 0; offset < period; offset++) weights.set(at * period + offset, weight);
  });
  for (let index = (last + 1) * period; index < extent; index++) weights.set(index, 1);
  return weights;
}

/** The points after which a break may hide: the next is no neighbour, differs, and continues no line. */
function openGaps(points: Point[]): number[] {
  const open: number[] = [];
  for (let i = 0; i + 1 < points.length; i++) {
    const [point, next] = [points[i], points[i + 1]];
    point.isOpen ??=
      next.at - point.at > 1 &&
      !sameCounts(point.counts, next.counts) &&
      !isStraightAt(points, i) &&
      !isStraightAt(points, i + 1);
    if (point.isOpen) open.push(i);
  }
  return open;
}

function isStraightAt(points: Point[], i: number): boolean {
  if (i === 0 || i === points.length - 1) return false;
  const [a, b, c] = [points[i - 1], points[i], points[i + 1]];
  return sameSlope(a.counts, b.counts, b.at - a.at, b.counts, c.counts, c.at - b.at);
}

function widestGap(points: Point[]): number | undefined {
  const width = (i: number): number => (points[i + 1]?.at ?? 0) - points[i].at;
  const widest = maxBy([...points.keys()], width);
  return width(widest) > 1 ? widest : undefined;
}

/** Both ends, and a mirrored pair from each stratum of the rest, which cancels any slope within it. */
function stratified(extent: number, limit: number, seed: number): Weights {
  const weights: Weights = new Map([
    [0, 1],
    [extent - 1, 1],
  ]);
  const inner = extent - 2;
  const strata = Math.min(inner, Math.max(2, Math.floor(limit * 0.4)));
  for (let stratum = 0; stratum < strata; stratum++) {
    const from = 1 + Math.floor((stratum * inner) / strata);
    const size = 1 + Math.floor(((stratum + 1) * inner) / strata) - from;
    const offset = Math.floor(noise(seed, stratum) * size);
    for (const index of [from + offset, from + size - 1 - offset])
      weights.set(index, (weights.get(index) ?? 0) + size / 2);
  }
  return weights;
}

function totalOf(countsAt: (index: number) => Counts, start: number, count: number): Counts {
  if (count === 1) return countsAt(start);
  const all = Array.from({ length: count }, (_, i) => countsAt(start + i));
  const total = new Float64Array(maxBy(all, ({ length }) => length).length);
  for (const counts of all) for (let i = 0; i < counts.length; i++) total[i] += counts[i];
  return total;
}

export function sameCounts(a: Counts, b: Counts): boolean {
  return sameSlope(a, b, 1, a, a, 1);
}

/** Whether every counter rises as fast from `a` to `b` as from `c` to `d`. */
function sameSlope(a: Counts, b: Counts, stepsAb: number, c: Counts, d: Counts, stepsCd: number): boolean {
  const shortest = Math.min(a.length, b.length, c.length, d.length);
  for (let i = Math.max(a.length, b.length, c.length, d.length) - 1; i >= 0; i--) {
    const rise = i < shortest ? b[i] - a[i] : (b[i] ?? 0) - (a[i] ?? 0);
    const otherRise = i < shortest ? d[i] - c[i] : (d[i] ?? 0) - (c[i] ?? 0);
    if (rise === 0 && otherRise === 0) continue;
    const [one, other] = [rise / stepsAb, otherRise / stepsCd];
    if (Math.abs(one - other) > 1e-12 * Math.abs(one)) return false;
  }
  return true;
}
