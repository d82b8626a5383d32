import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { analyzeGemm } from '../../src/analysis/gemm.js';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';
import { cases } from '../support/properties.js';

const A100 = '--gpu a100 --dtype bf16 --tile 256x128';
const H100 = '--gpu h100 --dtype bf16';

describe('work and traffic', () => {
  it('counts FLOPs, bytes and what tiles save', () => {
    const [{ roofline, gemm }] = results(`gemm 1024x512x256 ${A100} --batch 3`);
    expect(roofline.flops).toBe(3 * 2 * 1024 * 512 * 256);
    expect(roofline.bytes).toBe(3 * 2 * (1024 * 256 + 512 * 256 + 1024 * 512));
    expect(gemm.tiles).toBe(3 * 4 * 4);
    expect(gemm.traffic.tiledBytes).toBe(3 * 2 * (16 * (256 + 128) * 256 + 1024 * 512));
    expect(gemm.traffic.untiledBytes).toBe(3 * 2 * (2 * 1024 * 512 * 256 + 1024 * 512));
  });

  it.each([
    ['fp64', 'h100', 8, 8, 'tensor'],
    ['fp32', 'h100', 4, 4, 'vector'],
    ['tf32', 'h100', 4, 4, 'tensor'],
    ['fp8', 'h100', 1, 2, 'tensor'],
    ['int8', 'h100', 1, 4, 'tensor'],
    ['fp4', 'b200', 0.5, 2, 'tensor'],
  ])('sizes %s on %s', (dtype, gpu, operand, result, unit) => {
    const [{ roofline }] = results(`gemm 256x256x256 --gpu ${gpu} --dtype ${dtype}`);
    expect(roofline.bytes).toBe(256 * 256 * (2 * operand + result));
    expect(roofline.peak.unit).toBe(unit);
  });
});

describe('the three losses', () => {
  it('finds one wave at 1792 and two at 1793', () => {
    const [even, odd] = results(`gemm 1792x1792x1792 1793x1793x1793 ${A100}`);
    expect([even.gemm.tiles, even.waves.count, odd.gemm.tiles, odd.waves.count]).toEqual([98, 1, 120, 2]);
    expect(even.gemm.losses.tile).toEqual({ efficiency: 1, seconds: 0 });
    expect(even.gemm.losses.alignment).toEqual({ efficiency: 1, seconds: 0 });
    expect(odd.gemm.losses.tile.efficiency).toBeCloseTo(1793 ** 2 / (2048 * 1920), 12);
    expect(odd.gemm.losses.wave.efficiency).toBeCloseTo(120 / 216, 12);
    expect(odd.gemm.alignment).toEqual({ operands: 2, result: 2, needed: 16, fallback: true });
  });

  it('does not mind an odd M, whose rows lie along K and N', () => {
    expect(results(`gemm 1793x1792x1792 ${H100}`)[0].gemm.losses.alignment.seconds).toBe(0);
  });

  it('splits K where the tiles alone would leave most SMs idle, and only there', () => {
    const [deep, square] = results(`gemm 128x128x65536 4096x4096x4096 ${H100}`);
    expect(deep.gemm.splitK).toBeGreaterThan(8);
    expect(square.gemm.splitK).toBe(1);
    expect(results(`gemm 128x128x65536 ${A100} --split-k 4`)[0].waves.blocks).toBe(4);
  });
});

describe('advice', () => {
  it.each([
    ['12288x50257x768', { n: 50304, k: 768 }, 9842.56 / 1341.62],
    ['12288x768x50257', { n: 768, k: 50304 }, 7611.89 / 1185.94],
  ])('pads the vocabulary of %s', (shape, padded, measured) => {
    const [advice, ...more] = results(`gemm ${shape} ${H100}`)[0].gemm.alternatives;
    expect(advice).toMatchObject({ kind: 'pad', cause: 'alignment', m: 12288, ...padded });
    expect(Math.abs(advice.speedup / measured - 1)).toBeLessThan(0.26);
    expect(more).toEqual([]);
  });

  it('trims 117 tiles to the 108 of one wave', () => {
    const [advice] = results(`gemm 2304x1664x4096 ${A100}`)[0].gemm.alternatives;
    expect(advice).toMatchObject({ kind: 'trim', cause: 'wave', m: 2304, n: 1536, k: 4096 });
  });

  it('has none for a good shape', () => {
    expect(gpuperf(`gemm 4096x4096x4096 ${H100}`).prose).toContain('No shape nearby runs clearly better');
  });

  it('keeps every figure finite, above the bound, and true of the advised shape', () => {
    const size = fc.oneof(
      fc.integer({ min: 1, max: 300 }),
      fc.integer({ min: 1, max: 2 ** 31 }),
      fc.integer({ min: 1, max: 9000 }),
    );
    const types = fc.constantFrom('fp64', 'fp32', 'fp16', 'int8');
    const property = fc.property(
      size,
      size,
      size,
      types,
      fc.constantFrom('h100', 't4', 'mi300x'),
      (m, n, k, dtype, gpu) => {
        fc.pre(m * k + n * k + m * n < 2 ** 47);
        const [result] = analyzeGemm([{ m, n, k }], { gpu, dtype }).results as any[];
        expect(JSON.stringify(result)).not.toContain('null');
        expect(result.time.seconds).toBeGreaterThanOrEqual(result.roofline.minSeconds);
        for (const other of result.gemm.alternatives) {
          expect(other.speedup).toBeGreaterThan(1);
          expect(analyzeGemm([other], { gpu, dtype }).results[0].time?.seconds).toBe(other.seconds);
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: cases(60) });
  });
});

describe('a sweep', () => {
  const steps = (line: string) =>
    results(line)[0].sweep.points.flatMap(({ value, step }: any) => (step ? [[value, step.cause]] : []));

  it('steps where 9 rows of tiles pass a multiple of 108', () => {
    expect(steps(`gemm 2304x1536x4096 ${A100} --sweep n=1024:4096:64`)).toEqual([
      [12 * 128 + 64, 'wave'],
      [24 * 128 + 64, 'wave'],
    ]);
  });

  it('names alignment on the way up and on the way down', () => {
    expect(steps(`gemm 1792x1792x1792 ${H100} --sweep k=1791:1793:1`)).toEqual([
      [1792, 'alignment'],
      [1793, 'alignment'],
    ]);
  });

  it("picks a range around the shape's own size, and draws it", () => {
    const { stdout } = gpuperf(`gemm 2304x1540x4096 ${A100} --sweep n`);
    expect(stdout).toMatch(/► 1540 +256x128 +2 .*█/);
    expect(stdout).toMatch(/^ +832 /m);
  });
});

describe('GPUs', () => {
  it('marks what was not measured', () => {
    const caveats = results('gemm 512x512x512 --gpu h100,h100-pcie,a100,a800,t4 --dtype fp16').map(
      ({ time }) => [time.evidence, ...(time.caveats ?? [])].join(),
    );
    const defaults = 'defaults,uncalibrated';
    expect(caveats).toEqual(['measured', defaults, 'fitted', defaults, defaults]);
  });

  it('computes at the clock that the power limit leaves', () => {
    inFolder({ 'capped.yaml': 'extends: a100\nsustainedClock: 705 MHz' });
    const [free, capped] = results(
      'gemm 16384x16384x16384 --gpu a100,capped.yaml --dtype bf16 --tile 256x128',
    );
    expect(capped.time.seconds / free.time.seconds).toBeCloseTo(1410 / 705, 2);
    expect(capped.roofline.minSeconds).toBe(free.roofline.minSeconds);
  });

  it('takes from a warm L2 the matrices that fit in it, and no others', () => {
    const [cold, warm] = ['cold', 'warm'].map((cache) =>
      results(`gemm 8x4096x4096 8x16384x16384 --gpu l40s --dtype bf16 --cache ${cache}`),
    );
    // 34 MB fit in 96 MiB, and 537 MB do not. From DRAM at 864 GB/s, 34 MB take 39 µs.
    expect(warm.map(({ gemm }) => gemm.cachedShare)).toEqual([1, 0]);
    expect(cold[0].time.seconds).toBeGreaterThan(39e-6);
    expect(warm[0].time.seconds).toBeLessThan(20e-6);
    expect(warm[1].time.seconds).toBe(cold[1].time.seconds);
  });

  it("takes a library's rates from a spec file", () => {
    inFolder({ 'slow.yaml': 'extends: h100\ngemm: { kernels: { bf16: { efficiency: 41.15% } } }' });
    const [stock, halved] = results('gemm 8192x8192x8192 --gpu h100,slow.yaml --dtype bf16');
    expect(halved.time.seconds / stock.time.seconds).toBeCloseTo(2, 0.7);
  });

  it('leaves out one that cannot run the product, and refuses when all are so', () => {
    const [, v100, tpu] = results('gemm 512x512x512 --gpu h100,v100,tpu-v5p --dtype bf16');
    expect(v100.skipped[0].reason).toContain('no bf16 peak');
    expect(tpu.time).toBeUndefined();
    expect(refusal('gemm 512x512x512 --gpu a100 --dtype fp8')).toContain('no fp8 peak');
    expect(refusal('gemm 512x512x512 --gpu sm_90')).toContain('choose a product');
  });

  it('says that fp32 was assumed', () => {
    expect(results('gemm 64x64x64 --gpu h100')[0].assumed).toEqual(['dtype']);
  });
});

it.each([
  ['4096x4096 --gpu h100', 'MxNxK'],
  ['8x64x64x64 --gpu h100', '--batch'],
  ['0x64x64 --gpu h100', 'too small'],
  ['64x1.5x64 --gpu h100', 'not a whole number'],
  ['64x64x64', 'no GPU is given'],
  ['64x64x64 --gpu h100 --tile 128', 'two sides'],
  ['64x64x64 --gpu h100 --split-k 128', 'cannot be split'],
  ['1e9x1e9x1e9 --gpu h100', 'elements'],
  ['64x64x64 --gpu h100 --sweep q', 'not a sweep'],
  ['64x64x64 --gpu h100 --sweep n=512:64', 'backwards'],
  ['64x64x64 --gpu h100 --sweep n=1:1e9:1', 'larger step'],
])('refuses gemm %s', (line, message) => {
  expect(refusal(`gemm ${line}`)).toContain(message);
});

it.each([
  `gemm 12288x50257x768 ${H100} --batch 16`,
  'gemm 12288x50257x768 1793x1793x1793 --gpu h100,h200 --dtype bf16',
  `gemm 1792x1792x1792 ${H100} --sweep k=1790:1800:1`,
])('fits 80 columns: %s', (line) => {
  expect(
    gpuperf(line)
      .stdout.split('\n')
      .filter(({ length }) => length > 80),
  ).toEqual([]);
});
