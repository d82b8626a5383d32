import { describe, expect, it } from 'vitest';
import { gpuperf, inFolder, refusal } from '../support/cli.js';

/** 64 registers allow 4 blocks, or 50%. 133 blocks take 2 waves of 132 SMs. */
const KERNEL = `
name: k
gpu: h100
block: [32, 8]
grid: 133
registers: 64
smem: 4 KiB
dynamicSmem: 1 KiB
stack: 24
spillStores: 8
spillLoads: 12
flops: 0
bytes: 3.35 GB
shared: ['float tile[32][32]']
global: ['float in[]']
accesses:
  - load: in[2 * threadIdx.x]
  - load: tile[threadIdx.x][0]
`;

const verdicts = (line) =>
  JSON.parse(gpuperf(`${line} --json`).stdout).results.flatMap(({ check }) => check.verdicts);

describe('each budget', () => {
  it.each([
    ['--min-occupancy', '50%', '51%'],
    ['--min-blocks-per-sm', '4', '5'],
    ['--max-registers', '64', '63'],
    ['--max-stack-bytes', '24', '23'],
    ['--max-smem', '5KiB', '5119'],
    ['--max-spill-bytes', '20', '19'],
    ['--min-wave-efficiency', '133/264', '0.51'],
    ['--max-bank-conflict', '32', '31'],
    ['--min-coalescing', '50%', '51%'],
    ['--max-time', '1s', '1ms'],
  ])('%s passes at %s and fails at %s, with a next step', (flag, kept, broken) => {
    inFolder({ 'k.yaml': KERNEL });
    expect(gpuperf(`check k.yaml ${flag} ${kept}`).status).toBe(0);
    expect(gpuperf(`check k.yaml ${flag} ${broken}`).status).toBe(1);
    expect(verdicts(`check k.yaml ${flag} ${broken}`)).toMatchObject([
      { outcome: 'over-budget', fix: expect.any(String), location: { file: 'k.yaml' } },
    ]);
  });

  it.each([
    ['--min-occupancy 1%', '--block'],
    ['--max-registers 255', '--registers'],
    ['--max-spill-bytes 1000', 'ptxas -v'],
    ['--max-stack-bytes 1000', '--stack'],
    ['--min-wave-efficiency 1%', '--grid'],
    ['--max-bank-conflict 32', 'accesses'],
    ['--min-coalescing 1%', 'accesses'],
    ['--max-time 1s', '--bytes'],
  ])('%s fails when it cannot be evaluated, and says what is missing', (flags, missing) => {
    expect(gpuperf(`check --gpu h100 --name k ${flags}`).status).toBe(1);
    expect(verdicts(`check --gpu h100 --name k ${flags}`)).toMatchObject([
      { outcome: 'unknown', fix: expect.stringContaining(missing) },
    ]);
  });
});

describe('it never passes by accident', () => {
  const launches = 'test/fixtures/kernels/launches.yaml';

  it.each([
    ['check --max-registers 64 --gpu h100', 'nothing to check'],
    ['check k.yaml --kernel kk --max-registers 64', 'no kernel matches "kk"'],
    ['check k.yaml --max-regs 64', 'unknown option'],
    ['check k.yaml --min-occupancy 25', '--min-occupancy: 25 is too large'],
    ['check typo.yaml', 'did you mean "maxRegisters"'],
    ['check --gpu h100 --registers 32', 'nothing to check'],
    ['check k.yaml --format yaml', '--format'],
  ])('%s is an error', (line, message) => {
    inFolder({ 'k.yaml': KERNEL, 'typo.yaml': `${KERNEL}budget: { maxRegister: 1 }` });
    expect(refusal(line)).toContain(message);
  });

  it('fails a kernel that cannot launch on one of the GPUs, budget or none', () => {
    const { status, prose } = gpuperf(
      'check --gpu h100,4090 --block 256 --registers 32 --dynamic-smem 128KiB',
    );
    expect(status).toBe(1);
    expect(prose).toMatch(/^FAIL kernel on RTX 4090 It cannot launch\./);
  });

  it('fails a naive transpose whose stride is an argument', () => {
    // Each lane stores 4 bytes of its own 32-byte sector.
    expect(verdicts(`check ${launches} --kernel transpose_naive/n1024 --min-coalescing 80%`)).toMatchObject([
      { outcome: 'over-budget', value: 0.125 },
    ]);
  });

  it('passes a data-dependent access only if its worst case does', () => {
    expect(verdicts(`check ${launches} --kernel gather/* --min-coalescing 80%`)).toMatchObject([
      { outcome: 'unknown' },
    ]);
    expect(gpuperf(`check ${launches} --kernel gather/* --min-coalescing 3%`).status).toBe(0);
  });

  it('does not take shared memory without listed accesses for free of conflicts', () => {
    const line =
      "check --gpu h100 --block 32 --global 'float a[]' --load a[threadIdx.x] --max-bank-conflict 1";
    expect([gpuperf(line).status, gpuperf(`${line} --smem 4096`).status]).toEqual([0, 1]);
  });
});

describe('gpuperf.yaml', () => {
  const kernels =
    'kernels:\n  - { name: gemm_a, registers: 128 }\n  - { name: copy, registers: 40, budget: { maxRegisters: 40 } }';
  const config = (more) => ({
    'build/k.yaml': kernels,
    'gpuperf.yaml': `inputs: build/k.yaml\ngpu: a100\nbudget: { maxRegisters: 32 }\n${more}`,
  });
  const limits = (line) => verdicts(line).map(({ limit }) => limit);

  it("makes a bare check work; a flag wins over a pattern, that over the kernel's budget, and that over the file's", () => {
    inFolder(config(''));
    expect(limits('check')).toEqual([32, 40]);
    inFolder(
      config(
        "kernels:\n  - { match: '*', budget: { maxRegisters: 48 } }\n  - { match: 'gemm*', budget: { maxRegisters: 128 } }",
      ),
    );
    expect([limits('check'), limits('check --max-registers 255')]).toEqual([
      [128, 48],
      [255, 255],
    ]);
    expect(gpuperf('check').status).toBe(0);
  });

  it('shows the reason of an exemption, and refuses one without', () => {
    inFolder(config('kernels:\n  - { match: gemm_a, exempt: { maxRegisters: tuned for one block } }'));
    expect(gpuperf('check')).toMatchObject({
      status: 0,
      prose: expect.stringMatching(/Exempt: gemm_a .* tuned for one block/),
    });
    inFolder(config('kernels:\n  - { match: gemm_a, exempt: { maxRegisters: } }'));
    expect(refusal('check')).toContain('maxRegisters: the value is empty');
    inFolder(config('kernels:\n  - { match: gemm_a, exempt: { maxRegisters: false } }'));
    expect(refusal('check')).toContain('a reason in words');
  });

  it('refuses a pattern that matches nothing', () => {
    inFolder(config('kernels:\n  - { match: gemm_b, block: 32 }'));
    expect(refusal('check')).toMatch(/gpuperf.yaml:5:14: no kernel matches "gemm_b"\n.*gemm_a/);
  });

  it('may be a descriptor itself', () => {
    inFolder({ 'gpuperf.yaml': `${KERNEL}budget: { maxRegisters: 63 }`, 'other.yaml': 'registers: 64' });
    expect([gpuperf('check').status, gpuperf('check other.yaml').status]).toEqual([1, 1]);
  });
});
