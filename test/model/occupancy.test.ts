import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { builtinGpus } from '../../src/gpu/builtin.js';
import { findGpu } from '../../src/gpu/catalog.js';
import { residentClusters } from '../../src/model/clusters.js';
import { recommendBlockSize, sweepOccupancy } from '../../src/model/occupancy-sweep.js';
import { occupancy } from '../../src/model/occupancy.js';
import { recorded } from '../support/csv.js';
import { cases } from '../support/properties.js';

const on = (gpu, { threads, ...kernel }) => occupancy(findGpu(gpu), { block: [threads, 1, 1], ...kernel });
const launchOf = ({ threads, registers, static_smem, dynamic_smem, carveout, barriers }) => ({
  threads,
  registers,
  smem: static_smem,
  dynamicSmem: dynamic_smem,
  carveout,
  barriers,
});

describe('recorded answers', () => {
  it("gives all 4,000 of the CUDA toolkit's", () => {
    const rows = recorded('hardware/occupancy-toolkit.csv');
    expect(rows).toHaveLength(4000);
    expect(rows.filter((row) => on(row.arch, launchOf(row)).blocksPerSm !== row.blocks)).toEqual([]);
  });

  it("gives all 2,400 of an H100's driver", () => {
    const rows = recorded('hardware/occupancy-h100.csv');
    expect(rows).toHaveLength(2400);
    expect(rows.filter((row) => on('h100', launchOf(row)).blocksPerSm !== row.driver_blocks)).toEqual([]);
  });

  it("gives LLVM's waves per SIMD where whole workgroups fit, and fewer elsewhere", () => {
    const rows = recorded('hardware/occupancy-amd.csv');
    expect(rows).toHaveLength(600);
    const wrong = rows.filter(({ target, workgroup, vgprs, agprs, sgprs, lds_bytes, ...llvm }) => {
      const { warpsPerSm } = on(target, {
        threads: workgroup,
        registers: vgprs,
        agprs,
        sgprs,
        smem: lds_bytes,
      });
      const waves = Math.ceil(warpsPerSm / 4);
      return llvm.hardware_agrees ? waves !== llvm.waves_per_simd : waves >= llvm.waves_per_simd;
    });
    expect(wrong).toEqual([]);
  });

  it("gives LLVM's waves per SIMD on RDNA 3 and 4, and on the first CDNA", () => {
    const rows = recorded('hardware/occupancy-rdna.csv');
    expect(rows).toHaveLength(490);
    const wrong = rows.filter(({ target, workgroup, vgprs, agprs, lds_bytes, waves_per_simd }) => {
      const { warpsPerSm } = on(target, { threads: workgroup, registers: vgprs, agprs, smem: lds_bytes });
      // Where gfx908 holds 9 waves, LLVM 22 says so, and LLVM 23 says 8 of the same kernel descriptor.
      const waves = Math.ceil(warpsPerSm / 4);
      return waves !== waves_per_simd && !(target === 'gfx908' && waves === 9 && waves_per_simd === 8);
    });
    expect(wrong).toEqual([]);
  });

  it.each(['h100', 'h200'])('places as many clusters as the driver of an %s', (name) => {
    const { smCount, gpcs } = findGpu(name);
    const rows = recorded(`hardware/ceilings-${name}.csv`, { columns: false }).filter(
      ([experiment, size]) => experiment.startsWith('active_clusters') && size > 1,
    );
    expect(rows).toHaveLength(24);
    for (const [, size, threads, dynamicSmem, clusters] of rows) {
      const { blocksPerSm } = on(name, { threads, registers: 16, dynamicSmem });
      expect(residentClusters(smCount!, gpcs, blocksPerSm, size)).toBe(clusters);
    }
  });
});

describe('rules that the tables do not cover', () => {
  it('grants Tesla its registers per block', () => {
    // 3 warps round up to 4; 4 x 32 x 25 = 3200 rounds up to 3584; 16384 / 3584 = 4.6.
    expect(on('sm_13', { threads: 96, registers: 25 }).blocksPerSm).toBe(4);
  });

  it('grants Fermi 64 registers at a time, on two schedulers', () => {
    // 32 x 37 = 1184 rounds up to 1216; 16384 / 1216 = 13 warps on each; 26 / 8 = 3.
    expect(on('sm_20', { threads: 256, registers: 37 }).blocksPerSm).toBe(3);
  });

  it('cuts AMD register limits to whole workgroups', () => {
    // 512 / 72 = 7 waves per SIMD, but a second workgroup of 16 waves would need 8.
    expect(on('gfx942', { threads: 1024, registers: 72 }).warpsPerSm).toBe(16);
    expect(on('gfx942', { threads: 1024, registers: 201 }).blocksPerSm).toBe(0);
  });

  it('grants tensor memory in powers of two', () => {
    const blocks = (tmemColumns) => on('b200', { threads: 64, registers: 16, tmemColumns }).blocksPerSm;
    expect([8, 32, 129, 256, 512, 513].map(blocks)).toEqual([16, 16, 2, 2, 1, 0]);
    expect(on('h100', { threads: 64, registers: 16, tmemColumns: 32 }).failure?.reasons[0].obstacle).toBe(
      'tmem',
    );
  });
});

describe('advice', () => {
  it('names the limiter, the headroom and the next step', () => {
    // 109 registers take 3584 per warp: 4 warps per scheduler, 2 blocks. A third needs 6 x 32 x r <= 16384.
    expect(on('h100', { threads: 256, registers: 109, smem: 8192 })).toMatchObject({
      ratio: 0.25,
      limiters: ['registers'],
      limits: { warps: 8, blocks: 32, registers: 2, smem: 25 },
      headroom: { registers: 128, smem: 233472 / 2 - 1024 },
      next: { blocksPerSm: 3, changes: { registers: 80 } },
    });
  });

  it('recommends 256 threads when nothing speaks against it, and else the size that fills the SM best', () => {
    const { sm } = findGpu('a100');
    expect(recommendBlockSize(sm!, { registers: 32 })).toMatchObject({ threads: 256, ratio: 1 });
    // 100 KiB allow one block, so only the largest one helps.
    expect(recommendBlockSize(sm!, { registers: 32, smem: 102400 })).toMatchObject({
      threads: 1024,
      ratio: 0.5,
    });
    expect(recommendBlockSize(sm!, { registers: 32, smem: 102400, maxThreads: 128 })?.threads).toBe(128);
    // 160 registers allow 12 warps: three blocks of 128 threads, rather than one of 384.
    expect(recommendBlockSize(sm!, { registers: 160 })).toMatchObject({ threads: 128, blocksPerSm: 3 });
  });

  it('ends each step of a sweep at the last value that keeps it', () => {
    const { points } = sweepOccupancy(
      findGpu('a100').sm!,
      { block: [256, 1, 1], registers: 20 },
      'registers',
    );
    // 8 warps per block: 65536 / (blocks x 256), rounded down to 8.
    expect(points.map(({ value, blocksPerSm }) => [value, blocksPerSm])).toEqual([
      [32, 8],
      [40, 6],
      [48, 5],
      [64, 4],
      [80, 3],
      [128, 2],
      [255, 1],
    ]);
  });

  const extent = (max) => fc.integer({ min: 1, max });
  const kernels = fc.record({
    gpu: fc.constantFrom(...builtinGpus().filter(({ id, arch }) => id === arch)),
    block: fc.oneof(
      fc.tuple(extent(1300), fc.constant(1), fc.constant(1)),
      fc.tuple(extent(40), extent(20), extent(70)),
    ),
    grid: fc.tuple(extent(100_000), extent(70_000), extent(2)),
    cluster: fc.option(fc.tuple(extent(20), extent(2), fc.constant(1)), { nil: undefined, freq: 2 }),
    registers: extent(270),
    agprs: fc.constantFrom(undefined, 4, 200, 300),
    sgprs: fc.constantFrom(undefined, 16, 100, 120),
    smem: fc.oneof(fc.nat(30_000), fc.nat(260_000)),
    barriers: fc.constantFrom(1, 1, 4, 16, 17),
    carveout: fc.constantFrom(undefined, 0, 25, 100),
    tmemColumns: fc.constantFrom(0, 0, 0, 64, 600),
  });

  it('proposes only changes that work', () => {
    const property = fc.property(kernels, ({ gpu, ...kernel }) => {
      const blocksWith = (changes) => occupancy(gpu, { ...kernel, ...changes }).blocksPerSm;
      const { blocksPerSm, failure, next, headroom } = occupancy(gpu, kernel);
      expect(blocksPerSm === 0).toBe(failure !== undefined);
      if (failure) return void expect(blocksWith(failure.nearest)).toBeGreaterThan(0);
      if (next) expect(blocksWith(next.changes)).toBe(next.blocksPerSm);
      if (next) expect(next.blocksPerSm).toBeGreaterThan(blocksPerSm);
      expect(blocksWith(headroom)).toBeGreaterThanOrEqual(blocksPerSm);
      expect(blocksWith({ registers: headroom!.registers! + 1 })).toBeLessThan(blocksPerSm);
      expect(blocksWith({ smem: headroom!.smem! + 1 })).toBeLessThan(blocksPerSm);
    });
    fc.assert(property, { seed: 7, numRuns: cases(5000) });
  });
});
