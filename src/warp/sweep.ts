import { compacted, type Extent, type Region, repeated, shiftsBetween } from './region.js';
import { sizeOf, spanOf } from './region-size.js';

/** What one index of a sampled axis touched, and how many indices it stands for. */
export interface Step {
  index: number;
  weight: number;
  /** For each of the instructions that read, or write, one array. */
  touched: Region[][];
}

/**
 * What the whole axis touches, for each instruction, from steps in ascending order. Where an instruction's
 * bytes move by the same amount with each index, they are swept across the indices between, which is exact.
 * The others share one vague region: it spans all that was seen, and holds no more than if nothing were reused.
 */
export function sweep(steps: Step[], sector: number): Region[][] {
  const swept = steps[0].touched.map((_, site) => sweptExactly(steps, site, sector));
  const uneven = [...swept.keys()].filter((site) => !swept[site]);
  return swept.map((regions, site) => regions ?? (site === uneven[0] ? [vague(steps, uneven, sector)] : []));
}

function sweptExactly(steps: Step[], site: number, sector: number): Region[] | undefined {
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
    if (!adjacent && last === first) return undefined;
    first = adjacent ? last + 1 : last;
  }
  return compacted(regions, sector);
}

function vague(steps: Step[], sites: number[], sector: number): Region {
  const seen = steps.map(({ touched }) => sites.flatMap((site) => touched[site]));
  const atMost: Extent = [0, 0];
  steps.forEach(({ weight }, i) => {
    if (weight > 0)
      sizeOf(seen[i], sector).extent.forEach((bytes, which) => (atMost[which] += weight * bytes));
  });
  const [start, end] = spanOf(seen.flat());
  return { start, length: end - start, axes: [], atMost };
}
