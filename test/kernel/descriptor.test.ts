import { expect, it } from 'vitest';
import { analyze } from '../../src/index.js';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';

const SWEEP = `
gpu: 9.0
params: { n: 1000, tile: 32, blocks: "cdiv(n, tile)" }
budget: { minOccupancy: 25%, maxRegisters: 64 }
kernels:
  - name: a
    block: [tile, 8]
    grid: [blocks, blocks]
    registers: 28
    smem: 4 KiB
    bytes: 2 * n * n * 4
    measured: 334 us
    budget: { maxRegisters: 32 }
  - { name: b, gpu: [a100, t4], params: { tile: 64 }, block: tile }
`;

it('resolves params, units, GPUs and budgets', () => {
  inFolder({ 'k.yaml': SWEEP });
  const [a, ...b] = results('occupancy k.yaml');
  expect(a).toMatchObject({
    gpu: 'sm_90',
    kernel: {
      block: [32, 8, 1],
      grid: [32, 32, 1],
      smem: 4096,
      bytes: 8e6,
      measured: 334e-6,
      budget: { minOccupancy: 0.25, maxRegisters: 32 },
    },
  });
  expect(b.map(({ gpu, kernel }) => [gpu, kernel.block[0]])).toEqual([
    ['a100-sxm-80gb', 64],
    ['t4', 64],
  ]);
});

it('lets --set and flags win, with the params in scope', () => {
  inFolder({ 'k.yaml': SWEEP });
  const [{ gpu, kernel }] = results('occupancy k.yaml --set n=64 --registers tile+1 --gpu 4090');
  expect([gpu, kernel.grid, kernel.registers]).toEqual(['rtx-4090', [2, 2, 1], 33]);
});

it('reads one kernel without "kernels", as JSON in UTF-16 with CRLF', () => {
  const json =
    '\uFEFF{\r\n\t"gpu": "a100", "name": "k", "block": 256, "registers": 3.2e1, "smem": "48K"\r\n}';
  // 48 KiB and the reserved 1 KiB go 3 times into 164 KiB.
  expect(results('occupancy -', { stdin: Buffer.from(json, 'utf16le') })[0].occupancy.blocksPerSm).toBe(3);
});

it('reports every error of a file at once, each with its line and a caret', () => {
  inFolder({
    'k.yaml': `params: { n: 10, m: 1 +, big: 1e40 }
kernels:
  - name: a
    regsiters: 64
    block: n / 4
    smem: 4 us
    grid: m
  - name: b
    registers: -1
    dtype: fp12
    flops: n * k
    accesses: { load: x }
    budget: { minOcupancy: 25, minCoalescing: 80 }
`,
  });
  const errors = refusal('occupancy k.yaml --gpu h100');
  expect(errors.match(/(?<=^error: k\.yaml:)\d+/gm)).toEqual([
    '1',
    '1',
    '4',
    '5',
    '6',
    '9',
    '10',
    '11',
    '12',
    '13',
    '13',
  ]);
  expect(errors).toContain(`error: k.yaml:4:5: unknown field "regsiters"
  4 |     regsiters: 64
    |     ^^^^^^^^^ did you mean "registers"?`);
  expect(errors).toContain(`  11 |     flops: n * k
     |                ^ `);
  for (const hint of ['cdiv', 'write it like 48 KiB', 'negative', 'must be a list', 'write 80% or 0.8'])
    expect(errors).toContain(hint);
});

it('reports unknown GPUs and missing data types beside the other errors', () => {
  inFolder({
    'k.yaml': 'gpu: a100\nkernels:\n  - { blok: 3 }\n  - { gpu: h1000 }\n  - { dtype: fp8 }',
    'types.yaml':
      'kernels:\n  - { flops: 1, bytes: 1, dtype: fp8 }\n  - { flops: 1, bytes: 1 }\n  - { flops: 1, bytes: 1, dtype: fp4 }',
  });
  expect(refusal('analyze k.yaml')).toMatch(/k.yaml:3.*"blok"[^]*k.yaml:4.*"h1000"[^]*k.yaml:5.*no fp8/);
  expect(refusal('roofline types.yaml --gpu a100')).toMatch(/types.yaml:2.*no fp8[^]*types.yaml:4.*no fp4/);
});

it.each([
  ['', 'empty'],
  ['kernels: []', 'no kernels'],
  ['kernels: [a]', 'must be a map'],
  ['version: 2\nname: k', 'upgrade gpuperf'],
  ['name: k\nregisters:', 'the value is empty'],
  ['name: k\nregisters: 1e9', 'too large'],
  ['name: k\nblock: 32', 'no GPU is given'],
  ['name: k\ngpu: h10O', 'k.yaml:2:6: unknown GPU'],
])('refuses %j', (text, message) => {
  inFolder({ 'k.yaml': text });
  expect(refusal('occupancy k.yaml')).toContain(message);
});

it('computes a typed smem above 48 KiB as dynamic, but not one that a compiler reported', () => {
  const [typed] = results('occupancy --gpu h100 --block 256 --registers 32 --smem 64KiB');
  expect([typed.occupancy.blocksPerSm, typed.findings[0].rule]).toEqual([3, 'smem-opt-in']);
  const stdin =
    "ptxas info : Compiling entry function 'k' for 'sm_90'\nptxas info : Used 32 registers, 65536 bytes smem\n";
  expect(results('occupancy - --block 256', { stdin })[0].occupancy).toMatchObject({
    blocksPerSm: 0,
    limiters: ['smem'],
  });
  expect(gpuperf('occupancy - --block 256', { stdin }).prose).toContain(
    '64 KiB of dynamic shared memory in place of',
  );
});

it('keeps both infinities among the arguments of a descriptor that is an object', () => {
  const { results } = analyze({ block: 32, args: [Infinity, -Infinity] }, { gpu: 'h100' });
  expect(results[0].kernel.args).toEqual(['inf', '-inf']);
});
