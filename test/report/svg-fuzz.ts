import fc from 'fast-check';
import { expect } from 'vitest';
import { drawn, named, pixelsOf } from './svg-reader.js';

/** Draws launches with figures of any size, in the working folder. The seed is fixed, so more runs begin with the same. */
export function expectMarksInsideCharts(numRuns: number): void {
  const size = (most: number) =>
    fc.integer({ min: 0, max: most * 10 }).map((tenths) => Math.round(10 ** (tenths / 10)));
  const launch = fc.record({
    gpu: fc.constantFrom('h100', 'mi300x', 'tesla-c1060', 'a100,t4'),
    block: size(3),
    grid: size(9),
    registers: fc.integer({ min: 1, max: 255 }),
    smem: size(6),
    flops: size(18),
    bytes: size(14),
    measured: size(10).map((ns) => `${ns}ns`),
  });
  const keptInside = fc.property(launch, (flags) => {
    for (const chart of drawn([
      'analyze',
      ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    ]).charts) {
      const { width, height } = chart.attributes;
      const outside = named(chart, 'path')
        .flatMap(pixelsOf)
        .filter(([x, y]) => x < 0 || y < 0 || x > +width || y > +height);
      expect(outside).toEqual([]);
    }
  });
  fc.assert(keptInside, { seed: 9, numRuns });
}
