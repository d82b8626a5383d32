import { gcd, minBy, sum } from '../../base/arithmetic.js';
import { groupBy, unique } from '../../base/records.js';
import { compacted, type Extent, type Region, repeated, shiftsBetween, sketchOf, spanOf } from './region.js';
import { sectorBytes, sizeOf } from './region-size.js';
import { BURST_BYTES, distinctShare } from './sketch.js';

/** What one index of a sampled axis touched, and how many indices it stands for. */
export interface Step {
  index: number;
  weight: number;
  /** For each of the instructions that read, or write, one array. */
  touched: Region[][];
}

/** Among indices whose counts follow no rule, more straight lines than these would be chance. */
const EDGES_AND_MIDDLE = 3;
/** The sectors of a sample that are looked at for overlap, and those among them that are compared. */
const MOST_SKETCHED = 2 ** 23;
const SECTORS_COMPARED = 2 ** 16;
/** More regions than these are not searched for empty columns. */
const MOST_IN_ROWS = 20_000;
const FEWEST_ROWS = 10;

/**
 * What the whole axis touches, for each instruction, from steps in ascending order. Where an instruction's
 * bytes move by the same amount with each index, they are swept across the indices between, which is exact.
 * The others share one vague region: it spans all that was seen, and holds no more than if nothing were reused.
 */
export function sweep(steps: Step[], period: number | undefined, sector: number): Region[][] {
  const phases = [...groupBy(steps, ({ index }) => index % (period ?? 1)).values()].map((phase) =>
    phase.map((step) => ({ ...step, index: Math.floor(step.index / (period ?? 1)) })),
  );
  const swept = steps[0].touched.map((_, site) => {
    const parts = phases.map((phase) =>
      sweptExactly(phase, site, sector, period ? Infinity : EDGES_AND_MIDDLE),
    );
    return parts.every((part) => part !== undefined) ? compacted(parts.flat(), sector) : undefined;
  });
  const uneven = [...swept.keys()].filter((site) => !swept[site]);
  return swept.map((regions, site) => regions ?? (site === uneven[0] ? [vague(steps, uneven, sector)] : []));
}

function sweptExactly(steps: Step[], site: number, sector: number, mostLines: number): Region[] | undefined {
  const strides = steps.slice(1).map((step, i) => {
    const shifts = shiftsBetween(steps[i].touched[site], step.touched[site]);
    return shifts?.map((shift) => shift / (step.index - steps[i].index));
  });
  const continues = (i: number): boolean =>
    strides[i - 1]?.every((stride, region) => stride === strides[i]?.[region]) === true && !!strides[i];

  const regions: Region[] = [];
  for (let first = 0; first < steps.length;) {
    let last = first;
    const stride = strides[first];
    // Two points always lie on a line, so it takes a third to believe in it.
    if (stride?.every(Number.isInteger) && (continues(first + 1) || stride.every((bytes) => bytes === 0)))
      for (last++; continues(last);) last++;
    const count = steps[last].index - steps[first].index + 1;
    steps[first].touched[site].forEach((region, i) =>
      regions.push(repeated(region, stride?.[i] ?? 0, count, sector)),
    );
    const adjacent = last + 1 === steps.length || steps[last + 1].index === steps[last].index + 1;
    if ((!adjacent && last === first) || mostLines-- === 0) return undefined;
    first = adjacent ? last + 1 : last;
  }
  return regions;
}

/** One vague region for a random sample of blocks, whose overlap tells how much the others add. */
export function extrapolated(steps: Step[], sector: number): Region | undefined {
  const sites = [...steps[0].touched.keys()];
  const drawn = steps.filter(({ weight }) => weight > 0).map(({ touched }) => touched.flat());
  const regions = drawn.flat();
  if (regions.length === 0) return undefined;
  const region = vague(steps, sites, sector);
  const [bytes, bursts] = region.atMost as Extent;
  const seen = sum(drawn, (each) => (each.length > 0 ? sectorBytes(each, sector) : 0));
  if (seen / sector > MOST_SKETCHED || regions.some(({ atMost, sketch }) => atMost && !sketch)) return region;
  const least = Math.max(0, Math.ceil(Math.log2(seen / sector / SECTORS_COMPARED)));
  const first = drawn.map((each) => sketchOf(each, sector, least));
  const level = first.reduce((most, sketch) => Math.max(most, sketch.level), 0);
  const parts = first.map((sketch) =>
    sketch.level < level ? sketchOf([{ ...region, sketch }], sector, level) : sketch,
  );
  const share = (granule: number): number => distinctShare(parts, granule, Math.max(1, bytes / seen));
  return { ...region, atMost: [bytes * share(sector), bursts * share(Math.max(sector, BURST_BYTES))] };
}

function vague(steps: Step[], sites: number[], sector: number): Region {
  const seen = steps.map(({ touched }) => sites.flatMap((site) => touched[site]));
  const atMost: Extent = [0, 0];
  steps.forEach(({ weight }, i) => {
    if (weight > 0)
      sizeOf(seen[i], sector).extent.forEach((bytes, which) => (atMost[which] += weight * bytes));
  });
  return { ...hullOf(seen.flat()), atMost };
}

/** The span of the regions, less the columns that none of them has when it is cut into rows of some stride. */
function hullOf(regions: Region[]): Region {
  const [start, end] = spanOf(regions);
  if (regions.length > MOST_IN_ROWS) return { start, length: end - start, axes: [] };
  const strides = unique(regions.flatMap(({ axes }) => axes.map(({ stride }) => stride)));
  const offsets = unique(regions.map((region) => region.start - start));
  // A few offsets have a large common divisor by chance.
  const common =
    strides.length > 0 || offsets.length >= FEWEST_ROWS ? [...strides, ...offsets].reduce(gcd, 0) : 1;
  const hulls = [common, ...strides.slice(0, 8)].flatMap((stride) => {
    let length = 0;
    for (const region of regions) {
      let endInRow = ((region.start - start) % stride) + region.length;
      for (const axis of region.axes)
        if (axis.stride % stride !== 0) endInRow += axis.stride * (axis.count - 1);
      length = Math.max(length, endInRow);
    }
    const count = Math.ceil((end - start) / stride);
    return length < stride && count > 1 ? { start, length, axes: [{ stride, count }] } : [];
  });
  return hulls.length > 0
    ? minBy(hulls, ({ length, axes }) => length / axes[0].stride)
    : { start, length: end - start, axes: [] };
}
