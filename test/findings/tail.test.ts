import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { analyzeJobs } from '../../src/analysis/analyze.js';
import { findGpu } from '../../src/gpu/catalog.js';
import type { Kernel } from '../../src/kernel/kernel.js';
import { gpuperf, results } from '../support/cli.js';
import { cases } from '../support/properties.js';

function tailOf(flags: string, stdin = ''): any {
  return results(`analyze ${flags}`, { stdin })[0].findings.find(({ rule }: any) => rule === 'wave-tail');
}

const ONE_PER_SM = '--gpu h200 --block 1024 --registers 64 --flops 1e12 --bytes 0';

/** The first block loops 20,000 times, and the others 100. */
const ONE_LONG_BLOCK = `.version 8.0
.target sm_90
.address_size 64
.visible .entry k() {
  .reg .pred %p;
  .reg .b32 %r<2>;
  .reg .f32 %f;
  mov.u32 %r0, %ctaid.x;
  setp.eq.u32 %p, %r0, 0;
  selp.u32 %r1, 20000, 100, %p;
again:
  fma.rn.f32 %f, %f, %f, %f;
  add.s32 %r1, %r1, -1;
  setp.ne.u32 %p, %r1, 0;
  @%p bra again;
  ret;
}`;

describe('a wave tail', () => {
  it('is reported whenever it costs a tenth, with a cause that accounts for its saving', () => {
    const launches = fc.record({
      gpu: fc.constantFrom('h100', 'a100', 'b200', 'mi300x', 't4'),
      clusters: fc.oneof(fc.integer({ min: 1, max: 1200 }), fc.constantFrom(33, 40, 108, 132, 148, 304)),
      cluster: fc.constantFrom(1, 1, 2, 4, 8),
      threads: fc.constantFrom(64, 256, 512),
      registers: fc.constantFrom(32, 64, 128),
      bytes: fc.constantFrom(0, 1e6, 1e8),
      flops: fc.constantFrom(1e6, 1e8, 1e11),
    });
    let checked = 0;
    fc.assert(
      fc.property(launches, ({ gpu, clusters, cluster, threads, ...fields }) => {
        const size = findGpu(gpu).sm?.cluster ? cluster : 1;
        const shape = { grid: [clusters * size, 1, 1], block: [threads, 1, 1], cluster: [size, 1, 1] };
        const kernel = { name: 'k', ...fields, ...shape } as Kernel;
        const [{ time, findings }] = analyzeJobs([{ id: 'k', gpu: findGpu(gpu), kernel }]).results;
        const tail = findings.find(({ rule }) => rule === 'wave-tail');
        // A tail that is shorter than a launch is the time that the last blocks take to start, which no grid avoids.
        const { tail: idle = 0, launch = 0 } = time?.terms ?? {};
        if (time && idle > Math.max(launch, 0.101 * time.seconds) && clusters * size > 304)
          expect(tail).toBeDefined();
        const stated = tail && /([\d.]+)% (efficient|busy)/.exec(tail.message);
        if (!stated) return;
        checked++;
        expect(tail.saving?.share).toBeLessThan(1.001 - Number(stated[1]) / 100);
        expect(tail.fix).not.toMatch(new RegExp(` ${clusters * size} `));
      }),
      { seed: 3, numRuns: cases(500) },
    );
    expect(checked).toBeGreaterThan(cases(60));
  });

  it('is not the time that the blocks of a full wave take to start', () => {
    const command = 'test/fixtures/released/1/descriptor.yaml --kernel mixed';
    const [{ time, findings }] = results(`analyze ${command}`);
    expect(time.terms.tail).toBeUndefined();
    expect(findings.map(({ rule }: any) => rule)).toEqual(['launch-overhead']);
    const { prose } = gpuperf(`analyze ${command}`);
    expect(prose).toContain(`its launch, about ${/\+ launch overhead (\S+ µs)/.exec(prose)?.[1]},`);
    expect(prose).toContain('1 wave at 50% efficiency. That is by slot; by SM it is 100%.');
  });

  it('blames clusters that strand SMs: 132 blocks take two rounds where 120 take one', () => {
    const { message, fix, saving } = tailOf(`${ONE_PER_SM} --grid 132 --cluster 4`);
    expect(message).toMatch(/^Clusters of 4 can use about 12\d of/);
    expect(fix).toMatch(/smaller clusters, or .* 12\d blocks/);
    expect(saving.share).toBeCloseTo(0.5, 2);
  });

  it('blames the longest block when the grid is even', () => {
    const { message } = tailOf('- --gpu h100 --grid 132 --block 256 --registers 16 --exact', ONE_LONG_BLOCK);
    const times = Number(/longest block does (\S+) times/.exec(message)?.[1]);
    expect(times / (20_000 / ((20_000 + 131 * 100) / 132))).toBeCloseTo(1, 1);
  });

  it('needs no block size', () => {
    expect(tailOf('--gpu a100 --grid 109 --flops 1e12 --bytes 0').saving.share).toBeCloseTo(1 - 109 / 216, 2);
    expect(tailOf('--gpu a100 --grid 27 --flops 1e12 --bytes 0').saving.share).toBeCloseTo(1 - 27 / 108, 2);
  });

  it('never saves 100%', () => {
    const { prose } = gpuperf('analyze --gpu h100 --grid 1 --block 32 --flops 0 --bytes 1GB');
    expect(prose).toMatch(/\[wave-tail\] Saves about \S+ ms \(99%\)/);
  });
});
