import { describe, expect, it } from 'vitest';
import { gpuperf, inFolder, results } from '../support/cli.js';

function findings(flags: string): any[] {
  return results(`analyze ${flags}`)[0].findings;
}

function rules(flags: string): string[] {
  return findings(flags).map(({ rule }) => rule);
}

const FULL = '--grid 1056 --block 256 --registers 32';

describe('rules that need the time model', () => {
  it('prices a tail by the idle SMs: 133 blocks take as long as 264', () => {
    const [tail] = findings(
      '--gpu h100 --grid 133 --block 1024 --registers 64 --flops 1e12 --bytes 0 --dtype bf16',
    );
    expect(tail.rule).toBe('wave-tail');
    expect(tail.saving.share).toBeCloseTo(1 - 133 / 264, 2);
  });

  it('names low occupancy only where latency is the limit', () => {
    const launch = '--gpu h100 --grid 13200 --block 128 --registers 200 --bytes-in-flight 4';
    expect(rules(`${launch} --flops 0 --bytes 1GB`)).toContain('low-occupancy');
    expect(rules(`${launch} --flops 1e13 --bytes 1GB`)).not.toContain('low-occupancy');
  });

  it('still notes low occupancy when the estimate only assumes that latency is hidden', () => {
    const found = findings('--gpu h100 --block 128 --registers 200 --flops 0 --bytes 1GB');
    expect(found).toMatchObject([{ rule: 'low-occupancy', severity: 'note' }]);
  });

  it('asks for more bytes in flight only when they are too few', () => {
    const launch = '--gpu h100 --grid 528 --block 256 --registers 64 --flops 0 --bytes 1GB';
    expect(rules(`${launch} --bytes-in-flight 4`)[0]).toBe('bytes-in-flight');
    expect(rules(`${launch} --bytes-in-flight 32`)).toEqual([]);
  });

  it('warns of FP64 on a GPU that is slow at it, and offers FP32 on one that is not', () => {
    const work = `${FULL} --flops 1e12 --bytes 1MB --dtype fp64`;
    const [slow] = findings(`--gpu rtx-4090 ${work}`);
    expect(slow).toMatchObject({ rule: 'slow-fp64', severity: 'warning' });
    expect(slow.saving.share).toBeCloseTo(63 / 64, 2);
    expect(rules(`--gpu h100 ${work}`).sort()).toEqual(['narrower-type', 'tensor-cores']);
  });

  it('offers neither a narrower type nor tensor cores to a memory-bound FP32 kernel', () => {
    expect(rules(`--gpu h100 ${FULL} --flops 1e9 --bytes 4GB`)).toEqual([]);
  });

  it('keeps a spill a warning, since a descriptor cannot tell how often it runs', () => {
    inFolder({ 'k.yaml': 'name: k\nspillStores: 64\nspillLoads: 64\n' });
    const [spill] = findings(`k.yaml --gpu h100 ${FULL} --flops 0 --bytes 4GB`);
    expect(spill).toMatchObject({ rule: 'register-spill', severity: 'warning' });
    expect(spill.harmless).toBeUndefined();
  });

  it('prices a tail from a measured time, but not the launch overhead in it', () => {
    const launch = '--gpu h100 --grid 33 --block 256 --registers 32';
    const [long] = findings(`${launch} --measured 10ms`);
    expect([long.rule, long.saving.share]).toEqual(['wave-tail', expect.closeTo(0.75, 2)]);
    expect(rules(`${launch} --measured 1.3us`)).toEqual(['launch-overhead']);
  });
});

describe('ranking', () => {
  it('puts the largest saving first', () => {
    const shares = findings(
      '--gpu rtx-4090 --grid 150 --block 256 --registers 64 --flops 2e12 --bytes 1GB --dtype fp64',
    );
    expect(shares.map(({ rule }) => rule)).toEqual(['slow-fp64', 'wave-tail']);
    expect(shares[0].saving.seconds).toBeGreaterThan(shares[1].saving.seconds);
  });

  it('does not call a fault harmless that only another one hides', () => {
    const accesses = [
      { store: 'out[8 * (blockIdx.x * 256 + threadIdx.x)]' },
      { load: 'tile[32 * threadIdx.x]' },
    ];
    const kernel = { name: 'k', grid: 65536, block: 256, registers: 32, flops: 0, accesses };
    inFolder({
      'k.json': JSON.stringify({ ...kernel, global: ['float out[]'], shared: ['float tile[8192]'] }),
    });
    const [store, load] = findings('k.json --gpu h100');
    expect([store.rule, load.rule]).toEqual(['uncoalesced', 'bank-conflict']);
    expect(load.saving.share).toBeLessThan(0.01);
    expect(load.message).toContain('once the other accesses are fixed');
  });

  it.each([
    ['a conflict, without a grid', 'bank-conflict', { accesses: [{ load: 'tile[32 * threadIdx.x]' }] }],
    [
      'listed addresses',
      'bank-conflict',
      { grid: 1056, accesses: [{ load: [0, 128], space: 'shared', width: 4 }] },
    ],
    ['a spill, without a grid', 'register-spill', { spillStores: 64 }],
    [
      'a branch, without instructions',
      'divergence',
      { grid: 1056, accesses: [{ load: 'tile[threadIdx.x]', if: 'threadIdx.x % 2 == 0' }] },
    ],
  ])('neither prices nor calls harmless %s', (_, rule, fields) => {
    const kernel = { name: 'k', block: 256, flops: 1e9, bytes: 1e9, shared: ['float tile[8192]'], ...fields };
    inFolder({ 'k.json': JSON.stringify(kernel) });
    const [finding] = findings('k.json --gpu h100');
    expect(finding).toMatchObject({ rule, severity: 'warning' });
    expect(finding.saving).toBeUndefined();
  });

  it('takes no measured kernel past its roof', () => {
    const launch = '--gpu h100 --grid 133 --block 256 --registers 32 --flops 0 --bytes 1GB';
    const [{ rule, saving }] = findings(`${launch} --measured 400us`);
    expect([rule, saving.seconds]).toEqual(['low-occupancy', expect.closeTo(400e-6 - 1e9 / 3.35e12, 6)]);
    expect(rules(`${launch} --measured 320us`)).toEqual([]);
  });

  it('takes the unrolled copies of an access as one fault, in PTX without line information', () => {
    const found = findings('test/fixtures/timed/tuning.yaml --gpu h100 --kernel row_sums/1Mx32');
    expect(found.map(({ rule }) => rule)).toEqual(['uncoalesced']);
    expect(found[0].saving.share).toBeGreaterThan(0.5);
  });
});

describe('the report of analyze', () => {
  it('leads with the estimate, keeps the bound apart from it, and fits 80 columns', () => {
    const { stdout, prose } = gpuperf('analyze examples/transpose.yaml --kernel transpose_tiled');
    expect(stdout).toMatch(/^transpose_tiled on H100 SXM: about \d+ µs, bound by L1 and shared memory\n/);
    expect(prose).toContain("This is an estimate; the roofline's bound, from a cold cache, is 160 µs.");
    expect(prose).toMatch(/\[bank-conflict\] Saves about \d+ µs \(\d+%\)\. Pad/);
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  });

  it('is short for a kernel at the roof', () => {
    const { stdout } = gpuperf('analyze examples/transpose.yaml --kernel transpose_padded');
    expect(stdout).toContain('at the roof');
    expect(stdout).not.toMatch(/^(warning|note):/m);
    expect(stdout.split('\n').length).toBeLessThan(24);
  });
});
