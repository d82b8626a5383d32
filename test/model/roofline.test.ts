import { describe, expect, it } from 'vitest';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';

const rooflineOf = (flags) => results(`roofline ${flags}`)[0].roofline;

it('bounds a kernel below the ridge by memory', () => {
  expect(rooflineOf('--gpu h100 --flops 2e9 --bytes 12GB')).toMatchObject({
    intensity: 2 / 12,
    ridge: 66.9e12 / 3350e9,
    bound: 'memory',
    peakFlops: 66.9e12,
    attainableFlops: (2 / 12) * 3350e9,
    minSeconds: 12e9 / 3350e9,
  });
});

it('bounds a kernel above it by compute', () => {
  expect(rooflineOf('--gpu a100 --flops 1TFLOP --bytes 1GB --dtype bf16')).toMatchObject({
    bound: 'compute',
    attainableFlops: 312e12,
    minSeconds: 1e12 / 312e12,
  });
});

describe('the peak', () => {
  it.each([
    ['h100 --dtype fp64', 33.5e12],
    ['h100 --dtype fp64 --unit tensor', 66.9e12],
    ['h100 --dtype tf32', 494.7e12],
    ['h100 --dtype half --unit vector', 133.8e12],
    ['h100 --dtype FP8 --sparse', 2 * 1978.9e12],
    ['p100 --dtype fp16', 21.2e12],
    ['4090 --dtype fp16', 165.2e12],
    ['4090 --dtype fp16 --accumulate fp16', 330.3e12],
    ['b300 --dtype fp4 --sparse', 18000e12],
    ['mi300x --dtype bf16', 1307.4e12],
    ['tpu-v5p --dtype bf16', 459e12],
  ])('on %s is the published one', (flags, peak) => {
    expect(rooflineOf(`--flops 1e15 --bytes 1 --gpu ${flags}`).peakFlops / peak).toBeCloseTo(1, 9);
  });

  it('is always named', () => {
    expect(gpuperf('roofline --gpu 4090 --flops 1e9 --bytes 1e6 --dtype fp16').prose).toContain(
      'fp16 tensor, fp32 accumulate',
    );
  });

  it('is refused where the GPU lacks it, with the ones that it has', () => {
    expect(refusal('roofline --gpu a100 --flops 1 --bytes 1 --dtype fp8')).toMatch(
      /has no fp8 peak\n.*tensor fp64, tf32/,
    );
    expect(refusal('analyze --gpu v100 --flops 1 --bytes 1 --dtype fp16 --sparse')).toContain(
      'no sparse fp16 peak',
    );
  });

  it('is a row that says so when only one of several GPUs lacks it', () => {
    const [a100, h100] = results('roofline --gpu a100,h100 --flops 1 --bytes 1 --dtype fp8');
    expect(a100.skipped).toMatchObject([{ section: 'roofline' }]);
    expect([a100.roofline, h100.roofline.peakFlops]).toEqual([undefined, 1978.9e12]);
  });

  it('is flagged where it is unconfirmed', () => {
    const [{ roofline, findings }] = results('roofline --gpu 5090 --flops 1 --bytes 1 --dtype fp6');
    expect([roofline.peak.unconfirmed, findings[0].rule]).toEqual([true, 'unconfirmed-spec']);
  });

  it('is that of the slowest pipe for mixed types', () => {
    inFolder({
      'k.yaml': 'bytes: 1\nwork: [{ flops: 989.4e9, dtype: fp16 }, { flops: 2 * 33.5e9, dtype: fp64 }]',
    });
    expect(rooflineOf('k.yaml --gpu h100')).toMatchObject({
      peak: { dtype: 'fp64' },
      minSeconds: expect.closeTo(2e-3, 12),
    });
  });
});

it('leaves out what has no value, and what is unknown', () => {
  expect(rooflineOf('--gpu h100 --flops 1e9 --bytes 0')).not.toHaveProperty('intensity');
  expect(rooflineOf('--gpu h100 --flops 0 --bytes 1e9')).toMatchObject({ intensity: 0, bound: 'memory' });
  const [result] = results('roofline --gpu h100 --bytes 1e9');
  expect([result.roofline, result.missing]).toEqual([undefined, ['flops']]);
});

it('adds the roofs of L2 and shared memory where the spec has them', () => {
  const levels = (gpu) =>
    rooflineOf(`--gpu ${gpu} --flops 1e9 --bytes 1e6 --l2-bytes 1e9 --shared-bytes 1e10`).levels;
  expect(levels('h100').map(({ level }) => level)).toEqual(['l2', 'shared']);
  expect(levels('a100')).toMatchObject([{ level: 'shared', minSeconds: 1e10 / (108 * 1410e6 * 32 * 4) }]);
});

it('gives achieved rates, and warns above the roof', () => {
  const measured = (time) => results(`roofline --gpu h100 --flops 7e9 --bytes 3.35GB --measured ${time}`)[0];
  expect(measured('2ms')).toMatchObject({
    roofline: {
      achieved: { flopsPerSecond: 3.5e12, bytesPerSecond: 1.675e12, shareOfRoof: 0.5, flopsPerWatt: 5e9 },
    },
    findings: [],
  });
  expect(measured('900us').findings).toMatchObject([{ rule: 'above-roof', severity: 'warning' }]);
});
