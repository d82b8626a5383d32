import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { errorSummary, relativeError } from '../../../scripts/accuracy/errors.js';
import { builtinGpus } from '../../../src/gpu/builtin.js';
import { findGpu } from '../../../src/gpu/catalog.js';
import type { Kernel } from '../../../src/kernel/kernel.js';
import { sum } from '../../../src/base/arithmetic.js';
import { estimateTime } from '../../../src/model/time/estimate.js';
import { isTimed, type Time, type TimedGpu } from '../../../src/model/time/time.js';
import { gpuperf, results } from '../../support/cli.js';
import { probeRows } from '../../support/probes.js';
import { cases } from '../../support/properties.js';

function timeOf(gpu: string | TimedGpu, { flops = 0, ...fields }: Partial<Kernel>): Time {
  const kernel = { name: 'k', flops, ...fields };
  return estimateTime({
    gpu: typeof gpu === 'string' ? (findGpu(gpu) as TimedGpu) : gpu,
    compiled: kernel,
    launch: kernel,
    overrides: kernel,
    work: [{ flops, dtype: 'fp32' }],
  }).time;
}

function errorsOn(file: string, experiment: string, seconds: (row: number[]) => number) {
  return errorSummary(probeRows(file, experiment).map((row) => relativeError(seconds(row), row[3] / 1e6)));
}

describe.each(['h100', 'h200'])('a descriptor on %s', (gpu) => {
  it('times copies from 4 KiB to 2 GiB, in L2 and beyond it', () => {
    const errors = errorsOn(`ceilings-${gpu}`, 'copy_us', ([bytes]) => {
      const shape = { grid: [bytes / 4096, 1, 1], block: [256, 1, 1] } as Partial<Kernel>;
      return timeOf(gpu, { ...shape, bytes: 2 * bytes, writes: { out: bytes }, bytesInFlight: 16 }).seconds;
    });
    expect(errors.count).toBe(20);
    expect(errors.median).toBeLessThan(0.1);
    expect(errors.worst).toBeLessThan(0.3);
  });

  it('steps with each block per SM when arithmetic is the limit', () => {
    const errors = errorsOn(`ceilings-${gpu}`, 'waves_compute_bound_us', ([blocks, blocksPerSm]) => {
      const flops = blocks * 256 * 8192 * 8 * 2;
      return timeOf(gpu, { grid: [blocks, 1, 1], block: [256, 1, 1], blocksPerSm, flops, bytes: 0 }).seconds;
    });
    expect(errors.count).toBe(34);
    expect(errors.worst).toBeLessThan(0.15);
  });
});

describe('a descriptor', () => {
  it('is bound by the block launch rate with a million small blocks', () => {
    const time = timeOf('h100', { grid: [1_056_000, 1, 1], block: [32, 1, 1], bytes: 0 });
    expect(time.bottleneck).toBe('block-rate');
    expect(time.seconds * 1e6).toBeCloseTo(636.6, -1);
  });

  it('finds a small working set in L2, unless the cache is cold', () => {
    const [warm, cold] = (['warm', 'cold'] as const).map((cache) => timeOf('h100', { bytes: 16e6, cache }));
    expect(warm).toMatchObject({ bottleneck: 'l2', dramBytes: 0 });
    expect(warm.assumptions.join()).toContain('still in L2');
    expect(cold).toMatchObject({ bottleneck: 'dram', dramBytes: 16e6 });
  });

  it('is bound by DRAM, not by a default for L2, when it streams on any GPU', () => {
    const streams = [{ reads: { in: 8e9 } }, { writes: { out: 8e9 } }];
    const others = builtinGpus()
      .filter(isTimed)
      .filter((gpu) => streams.some((each) => timeOf(gpu, { bytes: 8e9, ...each }).bottleneck !== 'dram'));
    expect(others.map(({ id }) => id)).toEqual([]);
  });

  it('never beats the roofline from a cold cache, nor takes longer than its terms in a row, on any GPU', () => {
    const gpus = builtinGpus().filter(isTimed);
    const sizes = {
      blocks: fc.integer({ min: 1, max: 2e6 }),
      warps: fc.integer({ min: 1, max: 8 }),
      bytes: fc.nat(2e9),
      flops: fc.nat(2e9),
    };
    fc.assert(
      fc.property(fc.constantFrom(...gpus), fc.record(sizes), (gpu, { blocks, warps, bytes, flops }) => {
        const { seconds, terms } = timeOf(gpu, {
          grid: [blocks, 1, 1],
          block: [32 * warps, 1, 1],
          bytes,
          flops,
          cache: 'cold',
        });
        expect(seconds).toBeGreaterThan(
          Math.max(bytes / gpu.memory.bandwidth, flops / (gpu.peaks?.vector?.fp32 ?? NaN)),
        );
        expect(seconds).toBeLessThanOrEqual(1.001 * sum(Object.values(terms), (term) => term));
      }),
      { seed: 7, numRuns: cases(500) },
    );
  });

  it('says what it assumed, and is not at the roof by assumption', () => {
    const [{ time }] = results('analyze --gpu h100 --flops 2e9 --bytes 12GB');
    expect(time.assumptions).toContain('The launch fills the GPU and hides all latency.');
    expect(time.atRoof).toBeUndefined();
  });

  it('is partial without FLOPs, and uncalibrated on a GPU that was not measured', () => {
    expect(results('analyze --gpu mi300x --bytes 1GB')[0].time.caveats).toEqual(['partial', 'uncalibrated']);
    expect(gpuperf('analyze --gpu mi300x --bytes 1GB').prose).toMatch(/leaves out a part.*uncalibrated/);
  });

  it.each([
    ['nothing of its work is known', '--gpu h100 --grid 100 --block 256 --registers 32'],
    ['it cannot launch', '--gpu h100 --grid 100 --block 2048 --flops 1e9 --bytes 1GB'],
    ['the GPU is an architecture', '--gpu sm_90 --grid 100 --block 256 --flops 1e9 --bytes 1GB'],
    [
      'only shared memory is described',
      "--gpu h100 --grid 100 --block 32 --shared 'float t[1024]' --load 't[32 * threadIdx.x]'",
    ],
  ])('has no time when %s', (_, flags) => {
    expect(results(`analyze ${flags}`)[0].time).toBeUndefined();
  });
});
