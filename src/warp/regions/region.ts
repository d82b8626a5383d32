import { groupBy } from '../../base/records.js';
import { BURST_BYTES, granulesIn, type Sketch, SketchBuilder } from './sketch.js';

/**
 * A set of bytes: one run, repeated along any number of axes. A 32 x 32 tile of floats in rows of 4096 B is
 * `{ start, length: 128, axes: [{ stride: 4096, count: 32 }] }`. Gaps that are too short to hold a sector
 * (`gap` below) count as filled, which changes no count of sectors.
 */
export interface Region {
  start: number;
  length: number;
  /** By ascending stride. */
  axes: readonly Axis[];
  /** Set when the bytes only lie somewhere in the region: the most that they come to, in sectors and in bursts. */
  atMost?: Extent;
  /** With `atMost`, for bytes that were too scattered to list. */
  sketch?: Sketch;
}

export interface Axis {
  stride: number;
  count: number;
}

/** Bytes, counted in whole sectors and in whole DRAM bursts. */
export type Extent = [sectors: number, bursts: number];

/** Beyond this many regions, the small ones become one sketch. */
const MOST_REGIONS = 8192;
const SMALL_BYTES = 4096;

export function endOf({ start, length, axes }: Region): number {
  let end = start + length;
  for (const { stride, count } of axes) end += stride * (count - 1);
  return end;
}

/** The union of `count` copies, each `stride` bytes after the last. */
export function repeated(region: Region, stride: number, count: number, gap: number): Region {
  if (stride === 0 || count === 1) return region;
  const start = region.start + Math.min(0, stride * (count - 1));
  const axes = [...region.axes, { stride: Math.abs(stride), count }];
  if (axes.length > 1) axes.sort((a, b) => a.stride - b.stride);
  const copies = simplified(start, region.length, axes, gap);
  return region.atMost ? { ...copies, atMost: [region.atMost[0] * count, region.atMost[1] * count] } : copies;
}

function simplified(start: number, length: number, axes: readonly Axis[], gap: number): Region {
  const kept: Axis[] = [];
  for (const { stride, count } of axes) {
    const inner = kept.at(-1);
    if (!inner && stride - length < gap) length += stride * (count - 1);
    else if (inner && stride % inner.stride === 0 && stride <= inner.stride * inner.count)
      inner.count += (count - 1) * (stride / inner.stride);
    else kept.push({ stride, count });
  }
  return { start, length, axes: kept };
}

/** The same bytes in as few regions as are easily found. Moving the input moves the result alike. */
export function compacted(regions: Region[], gap: number): Region[] {
  if (regions.length < 2) return regions;
  const exact = regions.filter((region) => !region.atMost);
  const sketches = exact.length < regions.length ? regions.filter((region) => region.sketch).length : 0;
  if (sketches > 1 || (sketches > 0 && exact.some(isSmall))) return compacted(sketched(regions, gap), gap);
  const fewer = groupedByAxes(exact).flatMap((group) => (group.length === 1 ? group : unionOf(group, gap)));
  const all = fewer.concat(regions.filter((region) => region.atMost));
  if (fewer.length > MOST_REGIONS && 2 * fewer.length > exact.length) return sketched(all, gap);
  return fewer.length < exact.length ? compacted(all, gap) : all;
}

/** Neighbours are mostly alike, which spares making their key. */
function groupedByAxes(regions: Region[]): Region[][] {
  let last: readonly Axis[] = [];
  let key = '';
  const groups = groupBy(regions, ({ axes }) => {
    if (!sameAxes(axes, last)) key = (last = axes).map(({ stride, count }) => `${stride}x${count}`).join();
    return key;
  });
  return [...groups.values()];
}

function sameAxes(a: readonly Axis[], b: readonly Axis[]): boolean {
  return (
    a.length === b.length && a.every(({ stride, count }, i) => stride === b[i].stride && count === b[i].count)
  );
}

function bytesIn({ length, axes }: Region): number {
  return axes.reduce((bytes, { count }) => bytes * count, length);
}

function isSmall(region: Region): boolean {
  return !region.atMost && bytesIn(region) <= SMALL_BYTES;
}

/** The same bytes, with the small regions and the sketches as one sketch. */
export function sketched(regions: Region[], sector: number): Region[] {
  const scattered = regions.filter((region) => region.sketch ?? isSmall(region));
  if (scattered.length === 0) return regions;
  const sketch = sketchOf(scattered, sector);
  const [start, end] = spanOf(scattered);
  const atMost = [sector, Math.max(sector, BURST_BYTES)].map(
    (granule) => granulesIn(sketch, granule).length * granule * 2 ** sketch.level,
  ) as Extent;
  const rest = regions.filter((region) => !region.sketch && !isSmall(region));
  return [...rest, { start, length: end - start, axes: [], atMost, sketch }];
}

/** It takes as long as the regions have sectors. */
export function sketchOf(regions: readonly Region[], sector: number, level?: number): Sketch {
  const builder = new SketchBuilder(sector, level);
  for (const { start, length, axes, sketch } of regions) {
    const add = (at: number, axis: number): void => {
      if (axis < 0) builder.addRun(at, at + length);
      else for (let i = 0; i < axes[axis].count; i++) add(at + i * axes[axis].stride, axis - 1);
    };
    if (sketch) builder.addSketch(sketch);
    else add(start, axes.length - 1);
  }
  return builder.finish();
}

export function spanOf(regions: readonly Region[]): [from: number, to: number] {
  return [
    regions.reduce((least, { start }) => Math.min(least, start), Infinity),
    regions.reduce((most, region) => Math.max(most, endOf(region)), -Infinity),
  ];
}

/** Joins runs that overlap or nearly touch, in place, and returns how many are left, in ascending order. */
export function joinRuns(
  starts: Float64Array,
  ends: Float64Array,
  gap: number,
  length = starts.length,
): number {
  // Which end belongs to which start does not matter to the union, so the two can be sorted apart.
  sort(starts, length);
  sort(ends, length);
  let count = 0;
  for (let i = 0; i < length; i++) {
    if (i === 0 || starts[i] - ends[count - 1] >= gap) starts[count++] = starts[i];
    ends[count - 1] = ends[i];
  }
  return count;
}

/** They are mostly few, or nearly in order. The built-in sort takes over when an insertion sort has moved too many. */
function sort(numbers: Float64Array, length: number): void {
  for (let i = 1, moves = 8 * length; i < length; i++) {
    const number = numbers[i];
    if (number >= numbers[i - 1]) continue;
    let at = i;
    for (; at > 0 && numbers[at - 1] > number; at--) numbers[at] = numbers[at - 1];
    numbers[at] = number;
    if ((moves -= i - at) < 0) return void numbers.subarray(0, length).sort();
  }
}

/** For regions with the same axes. */
function unionOf(regions: Region[], gap: number): Region[] {
  const [starts, ends] = [new Float64Array(regions.length), new Float64Array(regions.length)];
  regions.forEach(({ start, length }, i) => {
    starts[i] = start;
    ends[i] = start + length;
  });
  return regionsOfJoined(starts, ends, joinRuns(starts, ends, gap), gap, regions[0].axes);
}

/** The first `runs`, which `joinRuns` has left, each repeated along `axes`. Three or more equal runs at equal steps become an axis. */
export function regionsOfJoined(
  starts: Float64Array,
  ends: Float64Array,
  runs: number,
  gap: number,
  axes: readonly Axis[],
): Region[] {
  const regions: Region[] = [];
  for (let first = 0; first < runs;) {
    const length = ends[first] - starts[first];
    const stride = first + 1 < runs ? starts[first + 1] - starts[first] : 0;
    let next = first + 1;
    while (next < runs && starts[next] - starts[next - 1] === stride && ends[next] - starts[next] === length)
      next++;
    const count = next - first < 3 ? 1 : next - first;
    regions.push(repeated(simplified(starts[first], length, axes, gap), stride, count, gap));
    first += count;
  }
  return regions;
}

/** How far each region has moved, if nothing else has changed. */
export function shiftsBetween(before: readonly Region[], after: readonly Region[]): number[] | undefined {
  const alike =
    before.length === after.length &&
    before.every(({ length, axes, atMost }, i) => {
      const other = after[i];
      return length === other.length && atMost?.[0] === other.atMost?.[0] && sameAxes(axes, other.axes);
    });
  return alike ? before.map(({ start }, i) => after[i].start - start) : undefined;
}
