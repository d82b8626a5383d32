import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { FIXTURES } from '../importers/read.js';
import { gpuperf } from '../support/cli.js';

function imported(line: string, stdin = ''): any[] {
  const { status, stdout, stderr } = gpuperf(`import ${line} --json`, { stdin });
  expect(status, stderr).toBe(0);
  // A time is written in microseconds, which may change its last binary digit.
  return JSON.parse(stdout, (key, value) => (key === 'measured' ? Number(value.toPrecision(12)) : value))
    .kernels;
}

const samples = [
  ...readdirSync(`${FIXTURES}/outputs`).flatMap((file) =>
    file === 'expected.json' ? [] : `outputs/${file}`,
  ),
  'binaries/plain.fatbin',
  'amd/gemm_mfma.s',
  'profiles/torch-trace.json',
  'profiles/roofline-raw.csv',
  '../kernels/triton',
  '../kernels/launches.yaml',
];

it.each(samples)('%s reads back from YAML and from JSON', (sample) => {
  const input = `"${FIXTURES}/${sample}"`;
  const kernels = imported(input);
  expect(imported('-', gpuperf(`import ${input}`).stdout)).toEqual(kernels);
  expect(imported('-', JSON.stringify({ kernels }))).toEqual(kernels);
});

it('writes a tidy descriptor, with the flags in it', () => {
  const line = `import "${FIXTURES}/binaries/zstd.fatbin" --gpu a100 --kernel tile<64> --block 32x2`;
  expect(gpuperf(line).stdout).toBe(`# Add what the input does not say: grid and dynamicSmem.
gpu: a100
kernels:
  - name: "tile<64>(float*)"
    symbol: _Z4tileILi64EEvPf
    arch: sm_80
    block: [32, 2]
    maxThreads: 64
    registers: 10
    smem: 1 KiB
    barriers: 1
    stack: 0
`);
});

it.each(['\x1b]0;title\x07', 'a\nb: c', '\u009b31m\u202e', 'null', '1e3', '*x # y', 'a\\"b'])(
  'keeps the name %j as text',
  (name) => {
    const stdin = JSON.stringify({ traceEvents: [{ cat: 'kernel', name, dur: 1 }] });
    const yaml = gpuperf('import -', { stdin }).stdout;
    expect(imported('-', yaml)[0].name).toBe(name);
    const others = ['import - --json', 'waves - --gpu h100'].map((line) => gpuperf(line, { stdin }).stdout);
    expect([yaml, ...others].join('').replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  },
);
