import { linkSync, readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { gpuperf, inFolder, refusal } from '../support/cli.js';

const KERNEL = 'gpu: h100\nblock: 256\ngrid: 500\nregisters: 64\nflops: 1e9\nbytes: 1GB\n';

it.each([
  'analyze k.yaml',
  'occupancy k.yaml',
  'occupancy k.yaml --sweep block',
  'waves k.yaml',
  'roofline k.yaml',
  'gemm 512x512x512 --gpu h100',
])('%s prints the same with --svg as without', (command) => {
  inFolder({ 'k.yaml': KERNEL });
  for (const line of [command, `${command} --json`])
    expect(gpuperf(`${line} --svg new/folder/a.svg`)).toEqual(gpuperf(line));
  expect(readFileSync('new/folder/a.svg', 'utf8')).toMatch(
    /^<\?xml.*\n<svg xmlns=[^>]*><title>.+<\/title><desc>.+<\/desc>/,
  );
});

it.each([
  ['roofline --gpu h100 --block 256', '--flops and --bytes'],
  ['waves --gpu h100 --block 256', '--grid'],
  ['waves --gpu h100 --block 2048 --grid 10', 'can launch'],
  ['occupancy --gpu h100 --smem 4KiB', '--block or --registers'],
  ['analyze --gpu h100 --smem 4KiB', '--block'],
  [`banks --gpu h100 --block 32 --global 'float* g' --load 'g[0]'`, 'shared'],
])('%s has nothing to draw, and writes nothing', (command, hint) => {
  inFolder({});
  const error = refusal(`${command} --svg a.svg`);
  expect(error).toContain('nothing for --svg to draw');
  expect(error).toContain(hint);
  expect(readdirSync('.')).toEqual([]);
});

it.each([
  'k.yaml --svg k.yaml',
  'k.yaml --html ./k.yaml',
  'k.yaml --svg link.svg',
  "'*.yaml' --html k.yaml",
  'k.yaml --gpu specs/mine.yaml --svg specs/mine.yaml',
  'k.yaml --svg a.svg --html k.yaml',
])('never overwrites an input: %s', (flags) => {
  const files = { 'k.yaml': KERNEL, 'specs/mine.yaml': 'extends: h100\nname: Mine\n' };
  inFolder(files);
  linkSync('k.yaml', 'link.svg');
  expect(refusal(`analyze ${flags}`)).toContain('would overwrite');
  for (const [file, text] of Object.entries(files)) expect(readFileSync(file, 'utf8')).toBe(text);
  expect(readdirSync('.').sort()).toEqual(['k.yaml', 'link.svg', 'specs']);
});

it('replaces its own earlier output, whatever its name', () => {
  inFolder({ 'k.yaml': KERNEL, 'old.svg': 'old' });
  for (const registers of [64, 40])
    expect(gpuperf(`analyze k.yaml --registers ${registers} --svg old.svg --html page`).status).toBe(0);
  for (const file of ['old.svg', 'page']) expect(readFileSync(file, 'utf8')).toContain('40 registers');
});

it.each([
  ['--svg --json', 'needs the name of a file'],
  ["--html ''", 'needs the name of a file'],
  ['--svg a --html ./a', 'both name'],
  ['--svg k.yaml/a.svg', 'cannot write'],
  ['--html .', 'it is a folder'],
])('refuses %s', (flags, cause) => {
  inFolder({ 'k.yaml': KERNEL });
  expect(refusal(`analyze k.yaml ${flags}`)).toContain(cause);
});
