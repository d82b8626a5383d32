import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { AccessDescriptor, Kernel } from '../../src/kernel/kernel.js';
import { plainWavefronts } from '../warp/reference.js';
import { simulate } from './simulate.js';
import { cases } from '../support/properties.js';

const layoutOf = (declaration: string, accesses: AccessDescriptor[], kernel: Partial<Kernel> = {}) =>
  simulate({ block: [32, 8, 1], shared: [declaration], accesses, ...kernel }).layouts[0];

test('a transposed tile gets one more column, or a swizzle for nothing', () => {
  const accesses = [{ store: 'tile[threadIdx.y][threadIdx.x]' }, { load: 'tile[threadIdx.x][threadIdx.y]' }];
  expect(layoutOf('__shared__ float tile[N][N];', accesses, { params: { N: 32 } })).toMatchObject({
    kind: 'padding',
    code: ['__shared__ float tile[N][N + 1];'],
    extraBytes: 128,
    wavefrontsBefore: 8 + 8 * 32,
    wavefronts: 16,
    alternative: {
      extraBytes: 0,
      wavefronts: 16,
      code: [
        'tile[threadIdx.y][threadIdx.x ^ (threadIdx.y % 32)]',
        'tile[threadIdx.x][threadIdx.y ^ (threadIdx.x % 32)]',
      ],
    },
  });
});

test('padding keeps the rows of ldmatrix aligned', () => {
  const fix = layoutOf('half a[64][64]', [{ ldmatrix: 'a[lane % 16][lane / 16 * 8]' }]);
  expect(fix).toMatchObject({ code: ['half a[64][72];'], wavefrontsBefore: 8 * 32, wavefronts: 8 * 4 });
});

test('a conflict that no layout removes is said to stay', () => {
  // Every pair of 33 words is read together, and there are only 32 banks.
  const fix = layoutOf('float a[33]', [{ load: 'a[lane == 0 ? i : j]', for: { i: ['33'], j: ['33'] } }]);
  expect(fix).toMatchObject({ kind: 'none', code: [] });
  expect(fix.wavefronts).toBeGreaterThan(fix.idealWavefronts);
});

test('where no declaration helps, a formula for the flat index does', () => {
  const fix = layoutOf('float s[32][4][8]', [
    { load: 's[lane][0][0]' },
    { load: 's[0][lane / 8][lane % 8]' },
  ]);
  expect(fix).toMatchObject({ code: [expect.stringContaining('s[i + i / 32]')], wavefronts: 16 });
});

test('bare addresses get a layout too', () => {
  const addresses = Array.from({ length: 32 }, (_, lane) => lane * 256);
  const [fix] = simulate({ accesses: [{ load: addresses, space: 'shared', width: 8 }] }).layouts;
  expect(fix).toMatchObject({
    description: expect.stringMatching(/^Pad each 256 B row by 8 B/),
    wavefrontsBefore: 32,
    wavefronts: 2,
  });
});

test('every fix, once pasted, costs what it claims and keeps elements apart', () => {
  const index = fc.record({ divide: fc.constantFrom(1, 2, 4, 8), times: fc.constantFrom(0, 1, 2, 4, 8) });
  const shape = fc.record({
    type: fc.constantFrom(['half', 2] as const, ['float', 4] as const, ['double', 8] as const),
    columns: fc.constantFrom(16, 24, 32, 48, 64),
    rank: fc.constantFrom(1, 2, 3),
    vector: fc.constantFrom(1, 2),
    indices: fc.array(fc.tuple(index, index), { minLength: 1, maxLength: 3 }),
  });
  let fixes = 0;
  fc.assert(
    fc.property(shape, ({ type: [type, bytes], columns, rank, vector, indices }) => {
      const dims = [[12 * columns], [12, columns], [2, 6, columns]][rank - 1];
      const element = (row: string, column: string) =>
        [
          `t[(${row}) * ${columns} + ${column}]`,
          `t[${row}][${column}]`,
          `t[(${row}) / 6][(${row}) % 6][${column}]`,
        ][rank - 1];
      const loads = indices.map(([r, c]) =>
        element(
          `lane / ${r.divide} * ${r.times} % 12`,
          `lane / ${c.divide} * ${c.times * vector} % ${columns}`,
        ),
      );
      // One lane at a time makes no conflict, and its rewritten index shows where each element goes.
      const probe = element('row', 'column');
      const width = bytes * vector;
      const declaration = `${type} t${dims.map((extent) => `[${extent}]`).join('')}`;
      const kernel = { block: [32, 1, 1], params: { row: 0, column: 0 } } satisfies Partial<Kernel>;
      const distinct = [...new Set(loads), probe];
      const found = layoutOf(
        declaration,
        distinct.map((load) => ({ load, width })),
        kernel,
      );

      for (const fix of [found, found?.alternative]) {
        if (!fix || fix.kind === 'none' || fix.code[0].includes('//')) continue;
        fixes++;
        const shared = [fix.code.find((line) => line.endsWith(';')) ?? declaration];
        const rewritten = fix.code.filter((line) => !line.endsWith(';'));
        const targets = rewritten.length > 0 ? rewritten : distinct;
        const after = simulate({
          ...kernel,
          shared,
          accesses: targets.map((load) => ({ load, width })),
        }).accesses;
        expect(after.flatMap(({ fault }) => fault ?? [])).toEqual([]);
        const wavefronts = after.map(
          ({ worstWarp }) => plainWavefronts(worstWarp!.addresses, width, 'load').wavefronts,
        );
        expect(wavefronts.reduce((a, b) => a + b)).toBe(fix.wavefronts);
        expect(fix.wavefronts).toBeLessThan(fix.wavefrontsBefore);

        const everyElement = { load: targets.at(-1) };
        const places = Array.from({ length: (12 * columns) / 32 }, (_, warp) => {
          const lets = {
            row: `(${warp} * 32 + lane) / ${columns}`,
            column: `(${warp} * 32 + lane) % ${columns}`,
          };
          const [access] = simulate({ shared, let: lets, accesses: [everyElement] }).accesses;
          expect(access.fault).toBeUndefined();
          return access.worstWarp!.addresses;
        });
        expect(new Set(places.flat()).size).toBe(12 * columns);
      }
    }),
    { seed: 7, numRuns: cases(60) },
  );
  expect(fixes).toBeGreaterThan(cases(60) / 2);
});
