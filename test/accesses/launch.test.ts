import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { simulateAccesses } from '../../src/accesses/simulate.js';
import { findGpu } from '../../src/gpu/catalog.js';
import type { Kernel } from '../../src/kernel/kernel.js';
import { granulesOf, plainSectors } from '../warp/reference.js';
import { simulate } from './simulate.js';
import { cases } from '../support/properties.js';

const XY = { x: 'blockIdx.x * blockDim.x + threadIdx.x', y: 'blockIdx.y * blockDim.y + threadIdx.y' };
const ARRAYS = ['float *a, *b, *c'];

function totals(kernel: Partial<Kernel>, op: string) {
  const accesses = simulate({ global: ARRAYS, let: XY, ...kernel }).accesses.filter(
    (access) => access.op === op,
  );
  return (['requests', 'sectors'] as const).map((key) =>
    accesses.reduce((all, access) => all + access[key]!, 0),
  );
}

describe('totals are those counted on an H100 (test/fixtures/kernels/measured.csv)', () => {
  test('saxpy, with a guard in its last block', () => {
    const kernel: Partial<Kernel> = {
      block: [1024, 1, 1],
      grid: [48_829, 1, 1],
      accesses: ['a[x]', 'b[x]'].map((load) => ({ load, if: 'x < 50000001' })),
    };
    expect(totals(kernel, 'load')).toEqual([3_125_002, 12_500_002]);
  });

  test('sgemm_coalesced at 1000', () => {
    const accesses = ['a[y * 1000 + k]', 'b[k * 1000 + x]'].map((load) => ({
      load,
      for: { k: ['1000'] },
      if: 'x < 1000 && y < 1000',
    }));
    expect(totals({ block: [32, 8, 1], grid: [32, 125, 1], accesses }, 'load')).toEqual([
      64_000_000, 157_000_000,
    ]);
  });

  test('stencil_5_point with a narrow block', () => {
    const accesses = [0, -1, 1, -8192, 8192].map((by) => ({
      load: `a[y * 8192 + x + ${by}]`,
      if: 'x > 0 && y > 0 && x < 8191 && y < 8191',
    }));
    expect(totals({ block: [8, 32, 1], grid: [1024, 256, 1], accesses }, 'load')).toEqual([
      10_485_760, 58_689_540,
    ]);
  });

  test('copy_vectorized, with its grid-stride loop', () => {
    const accesses = [{ load: 'v[i]', for: { i: ['x', '16777216', 'gridDim.x * blockDim.x'] } }];
    expect(
      totals({ global: ['float4* v'], block: [256, 1, 1], grid: [1056, 1, 1], accesses }, 'load'),
    ).toEqual([524_288, 8_388_608]);
  });

  test("reduce_conflicting's loop, whose step doubles", () => {
    const loop = { for: { step: ['1', 'blockDim.x', '*= 2'] }, if: 'at < blockDim.x' };
    const { accesses } = simulate({
      block: [256, 1, 1],
      grid: [131_072, 1, 1],
      shared: ['extern __shared__ float part[]'],
      let: { at: '2 * step * threadIdx.x' },
      accesses: [
        { store: 'part[threadIdx.x]' },
        { load: 'part[at]', ...loop },
        { load: 'part[at + step]', ...loop },
        { store: 'part[at]', ...loop },
        { load: 'part[0]', if: 'threadIdx.x == 0' },
      ],
    });
    expect(accesses.reduce((all, access) => all + access.wavefronts!, 0)).toBe(19_660_800);
    expect(accesses.flatMap(({ caveats }) => caveats ?? [])).toEqual([]);
  });
});

test('a launch agrees with running every thread', () => {
  const small = (max: number) => fc.integer({ min: 1, max });
  const shape = fc.record({
    bx: small(40),
    by: small(3),
    bz: small(2),
    gx: small(6),
    gy: small(3),
    pitch: small(300),
    stride: small(9),
    n: small(200),
    step: small(70),
  });
  fc.assert(
    fc.property(shape, ({ bx, by, bz, gx, gy, pitch, stride, n, step }) => {
      const expected = { requests: 0, sectors: 0, idealSectors: 0, lines: 0 };
      const touched: (number | null)[] = [];
      const threads = bx * by * bz;
      for (let block = 0; block < gx * gy; block++)
        for (let first = 0; first < threads; first += 32)
          for (let trip = 0; trip * step < n; trip++) {
            const addresses = Array.from({ length: Math.min(32, threads - first) }, (_, lane) => {
              const thread = first + lane;
              const i = (block % gx) * bx + (thread % bx) + trip * step;
              const y = Math.floor(block / gx) * by + (Math.floor(thread / bx) % by);
              return i < n && (i + y) % 5 !== 0
                ? 4 * (y * pitch + i * stride + Math.floor(thread / bx / by))
                : null;
            });
            if (addresses.every((address) => address === null)) continue;
            expected.requests++;
            for (const [key, count] of Object.entries(plainSectors(addresses, 4)))
              expected[key as 'lines'] += count;
            touched.push(...addresses);
          }
      const { accesses, footprint } = simulate({
        block: [bx, by, bz],
        grid: [gx, gy, 1],
        global: ARRAYS,
        let: XY,
        accesses: [
          {
            load: `a[y * ${pitch} + i * ${stride} + threadIdx.z]`,
            for: { i: ['x', `${n}`, `${step}`] },
            if: '(i + y) % 5',
          },
        ],
      });
      expect(accesses[0]).toMatchObject(expected);
      expect(footprint?.readBytes).toBe(32 * granulesOf(touched, 4, 32).size);
    }),
    { seed: 6, numRuns: cases(40) },
  );
});

test.each([
  [2518, 2498, 210],
  [2123, 2123, 26],
])('a sample of rows %i apart, cut at %i by %i, has the totals of every block', (pitch, width, height) => {
  const kernel: Kernel = {
    name: 'k',
    block: [32, 1, 1],
    grid: [79, 159, 1],
    global: ARRAYS,
    let: XY,
    accesses: [{ load: `a[y * ${pitch} + x]`, if: `x > 0 && x < ${width} && y < ${height}` }],
  };
  const [sampled, exact] = [false, true].map((exact) => simulateAccesses(kernel, findGpu('h100'), { exact }));
  const { requests, sectors, idealSectors } = exact.accesses[0];
  expect(sampled.accesses[0]).toMatchObject({ requests, sectors, idealSectors, caveats: ['sampled'] });
  expect(sampled.footprint?.readBytes).toBe(exact.footprint?.readBytes);
});

describe('traffic', () => {
  const n = 8192;
  const square: Partial<Kernel> = {
    block: [32, 8, 1],
    grid: [n / 32, n / 8, 1],
    params: { n },
    global: ARRAYS,
    let: XY,
  };

  test('a product reads each matrix once, and not the padding of its rows', () => {
    const loop = { for: { k: ['n'] } };
    const { footprint, sampling } = simulate({
      ...square,
      accesses: [
        { load: 'a[y * 3 * n + k]', ...loop },
        { load: 'b[k * n + x]', ...loop },
        { store: 'c[y * n + x]' },
      ],
    });
    expect(footprint).toMatchObject({ readBytes: 8 * n * n, writtenBytes: 4 * n * n, caveats: ['sampled'] });
    expect(sampling).toMatchObject({ blocks: (n * n) / 256, iterations: true });
  });

  test('a naive transpose wastes sectors but no traffic, and is told to stage', () => {
    const { accesses, footprint } = simulate({
      ...square,
      accesses: [{ load: 'a[y * n + x]' }, { store: 'b[x * n + y]' }],
    });
    expect(accesses[1]).toMatchObject({ sectors: n * n, pattern: { kind: 'strided', stride: n } });
    expect(accesses[1].fix).toMatch(/shared memory/);
    expect(footprint?.writtenBytes).toBe(4 * n * n);
  });

  test('a kernel that walks columns throughout is told to swap its axes', () => {
    const { accesses } = simulate({
      ...square,
      accesses: [{ load: 'a[x * n + y]' }, { store: 'b[x * n + y]' }],
    });
    expect(accesses[0].fix).toMatch(/Swap .* block of 8x32.* 64 sectors in place of 512/);
  });

  test('three loads at a stride of 3 are an array of structures', () => {
    const { accesses, footprint } = simulate({
      ...square,
      grid: [2 ** 25, 1, 1],
      block: [32, 1, 1],
      accesses: [0, 1, 2].map((field) => ({ load: `a[3 * x + ${field}]` })),
    });
    expect(accesses[2]).toMatchObject({
      pattern: { stride: 3, structBytes: 12 },
      fix: expect.stringMatching(/structure of arrays/),
    });
    expect(footprint?.readBytes).toBe(12 * 2 ** 30);
  });

  test('a triangle is counted exactly, and its bytes within 1%', () => {
    const { accesses, footprint } = simulate({
      ...square,
      accesses: [{ load: 'a[y * n + x]', if: 'x <= y' }],
    });
    const sectors = (8 * (n / 8) * (n / 8 + 1)) / 2;
    expect(accesses[0].sectors).toBe(sectors);
    expect(footprint!.readBytes / (32 * sectors)).toBeCloseTo(1, 1.7);
  });

  test('without a grid there are the totals of a block, and no traffic', () => {
    const { accesses, footprint, bytesInFlight } = simulate({
      ...square,
      grid: undefined,
      accesses: [{ load: 'a[x]' }, { load: 'b[x]' }],
    });
    expect({ requests: accesses[0].requests, footprint, bytesInFlight }).toEqual({
      requests: 8,
      bytesInFlight: 8,
    });
  });

  test('an index that is read from an array gives a best and a worst case', () => {
    const { accesses } = simulate({
      global: ['float* a', 'int* at'],
      accesses: [
        { load: 'a[at[lane]]' },
        { load: 'a[at[blockIdx.x] * 7 + lane]' },
        { load: 'a[2 * lane]', if: 'lane < 16 && at[lane] > 0' },
      ],
    });
    expect(accesses.map(({ best, worst }) => [best?.sectors, worst?.sectors])).toEqual([
      [1, 32],
      [4, 5],
      [1, 4],
    ]);
  });
});

test('a small table bounds what data can cost', () => {
  const { accesses, footprint } = simulate({
    grid: [1000, 1, 1],
    global: ['float table[32]', 'int* at'],
    shared: ['int bins[256]'],
    accesses: [{ load: 'table[at[lane]]' }, { load: 'bins[at[lane]]' }],
  });
  expect(accesses.map(({ worst }) => worst)).toMatchObject([{ sectors: 4000 }, { wavefronts: 8000 }]);
  expect(footprint).toMatchObject({ readBytes: 128, blockReadBytes: 128_000 });
});

describe('divergence', () => {
  const divergenceOf = (access: object) =>
    simulate({
      block: [256, 1, 1],
      grid: [10, 1, 1],
      global: ARRAYS,
      accesses: [{ load: 'a[lane]', ...access }],
    }).divergence;

  test('half a warp halves the active share', () => {
    expect(divergenceOf({ if: 'threadIdx.x < 16' })).toMatchObject({
      activeShare: 0.5,
      branches: [{ warps: 80, divergentWarps: 10 }],
    });
  });

  test('a whole warp does not', () => {
    expect(divergenceOf({ if: 'threadIdx.x < 32' })).toEqual({ activeShare: 1, branches: [] });
  });

  test('a loop runs until its last lane is done', () => {
    expect(divergenceOf({ for: { i: ['lane + 1'] } })).toMatchObject({
      activeShare: 33 / 64,
      branches: [{ warps: 80 * 32, divergentWarps: 80 * 31 }],
    });
  });
});
