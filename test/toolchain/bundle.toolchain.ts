/** The build rewrites the source, and the other tests run the source. These hold the two to each other. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Linter } from 'eslint';
import { expect, it } from 'vitest';
import { COMMANDS } from '../../src/cli/commands/index.js';
import { shellWords } from '../../src/cli/shell-words.js';
import { gpuperf, inFolder } from '../support/cli.js';

const [BIN, ROOT] = [resolve('bin/gpuperf.cjs'), resolve('.')];

function built(args: string[], env = {}) {
  const { status, stdout } = spawnSync(process.execPath, [BIN, ...args], {
    encoding: 'utf8',
    maxBuffer: Infinity,
    env: { GPUPERF_CACHE: 'off', ...env },
  });
  return { status, stdout };
}

const READING = COMMANDS.flatMap(({ examples, needsGpu }) => (needsGpu ? [] : examples))
  .map((line) => line.replace('gpuperf ', ''))
  .filter((line) => !/--(?:svg|html|save|update-baseline)|\.(?:cu|py)\b| -o |[|>]/.test(line));

it.each([
  ...READING,
  'analyze test/fixtures/kernels/launches.yaml --json',
  'import test/fixtures/kernels',
  'nonsense',
])('prints what the source prints for: %s', (line) => {
  const { status, stdout } = gpuperf(line);
  expect(built(shellWords(line))).toEqual({ status, stdout });
});

it.each(['analyze examples/transpose.yaml', 'run examples/run/smooth.gpuperf'])(
  'writes the same page for: %s',
  (line) => {
    const [command, input] = line.split(' ');
    inFolder({});
    gpuperf([command, resolve(ROOT, input), '--html', 'source.html']);
    built([command, resolve(ROOT, input), '--html', 'built.html']);
    expect(readFileSync('built.html', 'utf8')).toBe(readFileSync('source.html', 'utf8'));
  },
);

it('gives the same results from many modules, with its threads and without', () => {
  const ptx = readFileSync('test/fixtures/kernels/kernels.ptx', 'utf8');
  const files = Array.from({ length: 40 }, (_, i) => `${i}.ptx`);
  const launch = { entry: 'transpose_tiled', block: [32, 8], registers: 28, args: ['ptr', 'ptr', 2048] };
  const kernels = files.map((from, i) => ({ name: `k${i}`, from, grid: [8 + i, 8], ...launch }));
  inFolder({
    ...Object.fromEntries(files.map((file) => [file, ptx])),
    'k.json': JSON.stringify({ gpu: 'h100', kernels }),
  });
  const { status, stdout } = gpuperf('analyze k.json --json');
  for (const GPUPERF_THREADS of ['1', '3'])
    expect(built(['analyze', 'k.json', '--json'], { GPUPERF_THREADS })).toEqual({ status, stdout });
});

it('bundles the core without any module of Node', () => {
  expect(readFileSync('dist/core/index.js', 'utf8')).not.toMatch(/["']node:\w+/);
});

it.each(['dist/cli/main.cjs', 'dist/worker/index.cjs'])('%s has no name that lost its import', (file) => {
  // Libraries test for a browser or a loader, and the worker for a digest.
  const tested = [
    'navigator',
    'postMessage',
    'define',
    'DOMMatrix',
    'WebKitCSSMatrix',
    'document',
    'SOURCE_DIGEST',
  ];
  const known = [...Object.getOwnPropertyNames(globalThis), 'require', 'module', '__filename', ...tested];
  const globals = Object.fromEntries(known.map((name) => [name, 'readonly' as const]));
  const problems = new Linter().verify(readFileSync(file, 'utf8'), {
    languageOptions: { sourceType: 'commonjs', globals },
    rules: { 'no-undef': 'error' },
  });
  expect(problems.map(({ message }) => message)).toEqual([]);
});
