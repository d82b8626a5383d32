import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { noise } from '../../src/base/noise.js';
import { findGpu } from '../../src/gpu/catalog.js';
import type { Dim3 } from '../../src/schema/dims.js';
import { footprintOf } from '../../src/warp/sampling/footprint.js';
import { toLanes } from '../../src/warp/lanes.js';
import { GridRun } from '../../src/warp/sampling/grid.js';
import { Recorder } from '../../src/warp/sampling/recorder.js';
import { type Region, repeated } from '../../src/warp/regions/region.js';
import { sizeOf } from '../../src/warp/regions/region-size.js';
import { chooseIndices } from '../../src/warp/sampling/sampler.js';
import { cases } from '../support/properties.js';

function sampledSum(extent: number, limit: number, count: (index: number) => number) {
  const seen = new Set<number>();
  const { weights } = chooseIndices(extent, limit, (index) => {
    expect(index >= 0 && index < extent).toBe(true);
    seen.add(index);
    return [count(index)];
  });
  let total = 0;
  for (const [index, weight] of weights) total += weight * count(index);
  return { total, runs: seen.size };
}

function plainSum(extent: number, count: (index: number) => number): number {
  let total = 0;
  for (let index = 0; index < extent; index++) total += count(index);
  return total;
}

describe('the choice of indices', () => {
  test('runs three of a billion alike indices when they are dear', () => {
    expect(sampledSum(1e9, 4, () => 7)).toEqual({ total: 7e9, runs: 3 });
  });

  // A limit of 2000 allows a window of 1000, and so a period of 500.
  test('finds the longest period that its window can show', () => {
    const count = (i: number) => Math.floor(100 * noise(0, i % 500));
    expect(sampledSum(100_000, 2000, count).total).toBe(plainSum(100_000, count));
  });

  test('gives up in the middle of a window that has no period', () => {
    const seen = new Set<number>();
    let isIrregular = false;
    chooseIndices(100_000, 2000, (i) => (seen.add(i), [noise(0, i)]), 0, {
      onIrregular: () => (isIrregular = true),
      isAbandoned: () => isIrregular,
    });
    expect(isIrregular).toBe(true);
    // 502 refute the periods. Both ends, 24 probes and the first 64 are run besides.
    expect(seen.size).toBeLessThanOrEqual(502 + 2 + 24 + 64);
  });

  test('is exact wherever a guard cuts', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 5, max: 2 ** 31 }),
        fc.double({ min: 0, max: 1, noNaN: true }),
        fc.constantFrom(4, 16, 200),
        (extent, share, limit) => {
          fc.pre(extent > limit);
          const cut = Math.floor(share * (extent - 1));
          const { total, runs } = sampledSum(extent, limit, (i) => (i < cut ? 8 : i === cut ? 3 : 0));
          expect(total).toBe(8 * cut + 3);
          expect(runs).toBeLessThan(2 * limit + 80);
        },
      ),
      { seed: 1, numRuns: cases(300) },
    );
  });

  test.each<[string, (i: number) => number]>([
    ['a triangle', (i) => 3 * i + 1],
    ['a staircase', (i) => Math.ceil((i + 1) / 8)],
    ['rows that are aligned once in 8', (i) => (i % 8 === 3 ? 4 : 5)],
    ['a period of 3 under a guard', (i) => (i < 70_001 ? i % 3 : 0)],
    ['a ramp that levels off', (i) => Math.min(i, 4000)],
  ])('is exact for %s', (_, count) => {
    expect(sampledSum(100_003, 128, count).total).toBe(plainSum(100_003, count));
  });

  test('finds a long period when it may run many', () => {
    expect(sampledSum(20_000, 4096, (i) => +(i % 100 === 3)).total).toBe(200);
  });

  test.each<[string, (i: number) => number]>([
    ['a square', (i) => i * i],
    ['noise', (i) => 100 + ((i * i) % 17)],
  ])('is within 1%% for %s', (_, count) => {
    expect(sampledSum(100_003, 256, count).total / plainSum(100_003, count)).toBeCloseTo(1, 1.7);
  });
});

describe('the size of a union of regions', () => {
  test('is that of the listed bytes', () => {
    const axis = fc.record({
      stride: fc.oneof(fc.integer({ min: -300, max: 300 }), fc.constantFrom(64, 128, 1024, 4004)),
      count: fc.integer({ min: 1, max: 40 }),
    });
    const shape = fc.record({
      start: fc.nat(5000),
      length: fc.integer({ min: 1, max: 70 }),
      axes: fc.array(axis, { maxLength: 2 }),
    });
    fc.assert(
      fc.property(fc.array(shape, { minLength: 1, maxLength: 4 }), (shapes) => {
        const listed = [32, 64].map((size) => {
          const granules = new Set<number>();
          for (const { start, length, axes } of shapes) {
            let starts = [start];
            for (const { stride, count } of axes)
              starts = starts.flatMap((at) => Array.from({ length: count }, (_, i) => at + i * stride));
            for (const at of starts)
              for (let granule = Math.floor(at / size); granule * size < at + length; granule++)
                granules.add(granule);
          }
          return granules.size * size;
        });
        const regions = shapes.map(({ start, length, axes }) =>
          axes.reduce<Region>((region, { stride, count }) => repeated(region, stride, count, 32), {
            start,
            length,
            axes: [],
          }),
        );
        expect(sizeOf(regions, 32)).toEqual({ extent: listed, exact: true });
      }),
      { seed: 2, numRuns: cases(400) },
    );
  });

  test('many columns that overlap without a rule are counted exactly', () => {
    const sectors = new Set<number>();
    const regions = Array.from({ length: 3000 }, (_, i): Region => {
      const [start, stride, count] = [4 * ((i * i) % 997) + 4000 * (i % 89), 4000, 20 + (i % 150)];
      for (let row = 0; row < count; row++) sectors.add(Math.floor((start + row * stride) / 32));
      return { start, length: 4, axes: [{ stride, count }] };
    });
    expect(sizeOf(regions, 32)).toMatchObject({
      extent: [32 * sectors.size, expect.any(Number)],
      exact: true,
    });
  });
});

/** One warp per block, which loads floats at the indices that each site gives for a lane. */
function launch(grid: Dim3, limit: number, ...sites: ((block: Dim3, lane: number) => number | null)[]) {
  const recorder = new Recorder(findGpu('h100'), [32, 1, 1]);
  const tallies = sites.map(() =>
    recorder.tally({ space: 'global', op: 'load', label: 'a', array: 'a', width: 4 }),
  );
  const sampling = new GridRun(recorder, grid, (block) =>
    sites.forEach((indexOf, site) => {
      const indices = Array.from({ length: 32 }, (_, lane) => indexOf(block, lane));
      tallies[site].add(toLanes(indices.map((index) => (index === null ? null : 4 * index))), 0);
    }),
  ).run({ limit: () => limit });
  return { sampling, footprint: footprintOf([recorder]), accesses: tallies.map((tally) => tally.access()) };
}

describe('the footprint of a sampled launch', () => {
  const MILLION: Dim3 = [2 ** 20, 1, 1];
  const threads = 2 ** 25;

  test('counts bursts apart from sectors', () => {
    const { footprint, sampling } = launch(MILLION, 8, ([x], lane) => (x * 32 + lane) * 32);
    expect(footprint).toMatchObject({
      readBytes: threads * 32,
      readBurstBytes: threads * 64,
      writtenBytes: 0,
    });
    expect(sampling?.blocksRun).toBeLessThan(8);
  });

  test('counts three fields of a structure once', () => {
    const fields = [0, 1, 2].map(
      (field) =>
        ([x]: Dim3, lane: number) =>
          (x * 32 + lane) * 3 + field,
    );
    const { footprint, accesses } = launch(MILLION, 8, ...fields);
    expect(footprint).toMatchObject({ readBytes: threads * 12, blockReadBytes: threads * 12 });
    expect(accesses[0]).toMatchObject({ sectors: 12 * 2 ** 20, idealSectors: 4 * 2 ** 20 });
  });

  test('sees reuse and the holes of a pitch together', () => {
    const { footprint } = launch([500, 3000, 1], 16, ([, y], lane) => y * 1024 + lane);
    expect(footprint).toMatchObject({ readBytes: 3000 * 128, blockReadBytes: 500 * 3000 * 128 });
  });

  test('follows a guard in the middle of the grid', () => {
    const { footprint } = launch(MILLION, 8, ([x], lane) =>
      x * 32 + lane < 12_345_678 ? x * 32 + lane : null,
    );
    expect(footprint?.readBytes).toBe(Math.ceil(12_345_678 / 8) * 32);
  });

  test('bounds a block index that is divided into tiles by the span that it covers', () => {
    const { footprint } = launch([4096, 1, 1], 16, ([x], lane) => (x % 64) * 32 + lane);
    expect(footprint).toMatchObject({ readBytes: 64 * 128, caveats: ['sampled'] });
  });

  test('sees the holes between the elements that such an index returns to', () => {
    const { footprint } = launch([4096, 1, 1], 64, ([x], lane) => ((x % 4) * 32 + lane) * 64);
    expect(footprint?.readBytes).toBe(4 * 32 * 32);
  });

  test('follows blocks that work only now and then', () => {
    const { footprint } = launch([20_000, 1, 1], 256, ([x], lane) => (x % 20 === 3 ? x * 32 + lane : null));
    expect(footprint?.readBytes).toBe(1000 * 128);
  });

  test('names the first thread that is out of bounds', () => {
    const { accesses } = launch(MILLION, 8, ([x], lane) => 1_000_000 - (x * 32 + lane));
    expect(accesses[0].fault).toMatchObject({
      kind: 'out-of-bounds',
      block: [31_250, 0, 0],
      thread: [1, 0, 0],
    });
  });
});
