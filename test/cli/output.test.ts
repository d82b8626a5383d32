import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';

const LOG = 'test/fixtures/kernels/kernels.ptxas.log';
const KERNEL = '--gpu a100 --block 256 --registers 64 --smem 4KiB';

it('analyzes a build log from standard input', () => {
  const all = results('analyze - --gpu h100 --block 256 --grid 4096', { stdin: readFileSync(LOG) });
  expect(all).toHaveLength(23);
  expect(all.find(({ id }) => id === 'sgemm_register_tiled')).toMatchObject({
    gpu: 'h100-sxm',
    kernel: { arch: 'sm_90', registers: 109, smem: 8192, dynamicSmem: 0, block: [256, 1, 1] },
    assumed: expect.arrayContaining(['dynamicSmem']),
    missing: expect.arrayContaining(['flops', 'bytes']),
    occupancy: { blocksPerSm: 2, warpsPerSm: 16, ratio: 0.25, limiters: ['registers'] },
    waves: { exact: 4096 / 264, count: 16 },
  });
});

it('leads with the answer, then the reason and the next step', () => {
  expect(gpuperf(`occupancy ${LOG} --kernel sgemm_register_tiled --gpu h100 --block 256`).prose).toMatch(
    /^sgemm_register_tiled on H100 SXM: 25% occupancy, limited by registers 2 blocks and 16 of 64 warps per SM\. At 80 registers \(now 109\) a third block fits\./,
  );
});

it('leaves out the occupancy without registers, and gives the most that is possible', () => {
  const [result] = results('occupancy --gpu a100 --block 256 --smem 40KiB');
  expect(result).toMatchObject({ missing: ['registers'], occupancyAtMost: { blocksPerSm: 4 } });
  expect(result).not.toHaveProperty('occupancy');
});

it('answers in one table where a kernel launches', () => {
  const { stdout, status } = gpuperf('occupancy --gpu all --block 256 --registers 64 --smem 100KiB');
  expect(status).toBe(0);
  expect(stdout).toMatch(/rtx-4090 .* no launch[^]*h100-sxm .* 25%/);
});

it.each([
  `analyze ${LOG} --gpu h100 --block 256 --grid 4096`,
  `analyze ${KERNEL} --grid 109 --flops 1e12 --bytes 1e9 --measured 80ms`,
  `occupancy ${KERNEL} --sweep block,registers,smem`,
  `occupancy ${LOG} --gpu h100,4090`,
  `waves ${KERNEL} --grid 100000`,
  'roofline --gpu 4090 --flops 1e15 --bytes 1e3 --dtype fp8 --measured 9s --all-peaks',
  `bandwidth ${KERNEL} --bytes 1e9`,
  'gpus',
  'gpus h100 b300 rtx-pro-6000 mi300x',
])('fits 80 columns, with no gap in the text: %s', (line) => {
  const { stdout } = gpuperf(line);
  expect(stdout.split('\n').filter((text) => text.length > 80)).toEqual([]);
  expect(stdout).not.toMatch(/undefined|NaN|Infinity|\[object/);
});

it('colours a terminal, unless NO_COLOR says not to', () => {
  const coloured = (options) => gpuperf(`occupancy ${KERNEL}`, options).stdout.includes('\x1b[');
  expect(
    [{ isTTY: true }, { isTTY: true, env: { NO_COLOR: '1' } }, {}, { env: { FORCE_COLOR: '1' } }].map(
      coloured,
    ),
  ).toEqual([true, false, false, true]);
});

it('spells out control characters, in reports and in errors', () => {
  inFolder({ 'k.yaml': 'name: "a\\e[2Jb"\nblock: 32', 'bad.yaml': 'name: k\n\x1b[2J: 1' });
  expect(gpuperf('occupancy k.yaml --gpu t4').stdout).toContain('a\\x1b[2Jb');
  expect(refusal('occupancy bad.yaml --gpu t4')).not.toContain('\x1b');
});

it.each([
  ['', 'Usage'],
  ['ocupancy', 'occupancy'],
  ['occupancy --gpu h100', 'no kernel'],
  ['occupancy --block 256', '--gpu'],
  ['occupancy --gpu h100 --regsiters 3', '--registers'],
  ['occupancy --gpu h100 --registers 1.5', '--registers: 1.5 is not a whole number'],
  ['occupancy --gpu h100 --block 32 --sweep warps', '--sweep'],
  ['occupancy --gpu h100 --block n --set n', 'name=value'],
  ['occupancy READNE.md --gpu h100', 'README.md'],
  ['llm deepseek-ai/DeepSeek-V3 --gpu h200', 'gpuperf downloads nothing'],
])('refuses "%s" with exit status 2', (line, message) => expect(refusal(line)).toContain(message));

it('aligns names whose characters take two columns or none', () => {
  const names = { plain_name: 10, 'e\u0301': 1, 核心: 4, '👩‍💻': 2 };
  inFolder({
    'k.json': JSON.stringify({ kernels: Object.keys(names).map((name) => ({ name, block: 64 })) }),
  });
  const { stdout } = gpuperf('occupancy k.json --gpu t4 --registers 32');
  for (const [name, columns] of Object.entries(names))
    expect(stdout).toContain(`${name}${' '.repeat(10 - columns)}     64 `);
});

it('says where its examples are, when they are not in the working folder', () => {
  const shipped = resolve('examples/transpose.yaml');
  inFolder({});
  expect(refusal('analyze examples/transpose.yaml').replace(/\s+/g, '')).toContain(
    shipped.replace(/\s+/g, ''),
  );
  expect(refusal('analyze examples/none.yaml')).toContain('check the path');
});

it('ends a sweep of block sizes at the last that launches', () => {
  // 65,536 registers hold 12 warps of 160.
  const { prose } = gpuperf('occupancy --gpu a100 --registers 160 --sweep block');
  expect(prose).toMatch(/ 384 1 \S+ \S+ A block of 416 threads or more cannot launch/);
});

it("prints the package's version", () => {
  expect(gpuperf('--version').stdout.trim()).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});
