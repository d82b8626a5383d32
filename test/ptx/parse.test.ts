import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { ptxKernels } from '../../src/importers/ptx.js';
import { Executor } from '../../src/ptx/executor.js';
import { refusal, results } from '../support/cli.js';
import { execute, h100, show, shown } from './support.js';
import { cases } from '../support/properties.js';

const launch = (file: string, args: string): string =>
  `coalesce test/fixtures/ptx/faults/${file} --gpu h100 --grid 1 --block 32 --args ${args}`;

test.each([
  ['loc-intermediate.ptx', 'ptr', { globalStoreSectors: 32 }],
  ['prototype.ptx', 'ptr', { sharedWavefronts: 32 }],
  ['call-undeclared.ptx', 'ptr', { globalStoreSectors: 4 }],
  ['nul.ptx', 'ptr', { globalStoreSectors: 4 }],
  ['sat.ptx', 'ptr,0', { globalStoreSectors: 4 }],
  ['simd.ptx --kernel upper', 'ptr,0', { globalStoreSectors: 32 }],
  ['simd.ptx --kernel wraps', 'ptr,0', { globalStoreSectors: 4 }],
  ['simd.ptx --kernel pack', 'ptr,0', { globalStoreSectors: 4 }],
])('%s runs', (file, args, counts) => {
  expect(results(launch(file, args))[0].counts).toMatchObject(counts);
});

/** The lines are those that ptxas names. */
test.each([
  ['address32.ptx', 'ptr', 'this PTX has 32-bit addresses'],
  ['wide-type.ptx', 'ptr', 'wide-type.ptx:6: cannot read'],
  ['malformed-1.ptx', 'ptr,ptr,64', 'malformed-1.ptx:17: cannot read'],
  ['malformed-2.ptx', 'ptr,ptr,64,64', 'malformed-2.ptx:46: '],
  ['malformed-3.ptx', 'ptr,ptr,64,64', 'malformed-3.ptx:10: cannot read'],
  ['malformed-4.ptx', 'ptr,ptr', 'malformed-4.ptx:23: cannot read'],
])('%s is refused', (file, args, message) => {
  expect(refusal(launch(file, args)).replace(/\s+/g, ' ')).toContain(message);
});

test('the text that cuobjdump prints around a module is passed over', () => {
  const text =
    'Fatbin ptx code:\n====\narch = sm_90\n\n.version 8.0\n.target sm_90\n.entry k() { ret; }\n\nFatbin elf code:\narch = sm_90';
  expect(ptxKernels(text, 'dump.txt')).toMatchObject([{ name: 'k', arch: 'sm_90' }]);
});

test.each([
  'add.later.u32 %r1, tid, 1',
  'add.u32x2 %r1, tid, 1',
  'add.u32 %r1, tid, 1, 2',
  'add.u32 %r1, tid+1, 1',
  'add.u32 %r1, tid.b1, 1',
  'mul.u32 %r1, tid, 2',
  'cvt.rs.f16x2.f32 %r1, tid, tid, tid',
  'shfl.sync.later.b32 %r1, tid, 1, 31, -1',
  'ld.later.shared.u32 %r1, [tid]',
])('%s is not modelled', (statement) => {
  const { unmodelled } = execute(`${statement}; ${show('%r1')}`);
  expect(unmodelled).toMatchObject([{ opcode: statement.split(' ')[0] }]);
});

test.each([
  ['.local .u32 v;', 'st.local.u32 [v], 5; st.later.local.u32 [v], 6; ld.local.u32 %r1, [v];'],
  ['.global .u32 v[1] = {5};', 'st.later.global.u32 [v], 6; ld.global.u32 %r1, [v];'],
])('a store without a model leaves no old value in %s', (declaration, body) => {
  expect(shown(`${declaration} ${body} ${show('%r1')}`)[0][0]).toBe('unknown');
});

describe('damaged PTX gives a result or a located error', () => {
  const TOKEN = /[\w$%]+|\s+|[^]/g;
  const ODD = [
    '',
    ';',
    ',',
    '{',
    '}',
    '[',
    ']',
    '(',
    ')',
    '|',
    '!',
    '@',
    '-',
    '"',
    '/*',
    '.',
    ':',
    '<',
    '_',
    '0',
    '-1',
    '1e999',
    '0f7',
    '99999999999999999999',
    'b128',
    'b1',
    'pred',
    'v8',
    'f64',
    'x2',
    '\0',
  ];
  const runs = 60;

  test.each([
    ['faults/simd.ptx', 'pack', ['ptr', 0]],
    ['sync.ptx', 'bulk', ['ptr', 'ptr']],
    ['sync.ptx', 'neighbour', ['ptr']],
    ['blackwell.ptx', 'product', ['ptr', 'ptr', 'ptr', 128, 64, 64]],
  ])('%s %s', (file, name, args) => {
    const whole = readFileSync(`test/fixtures/ptx/${file}`, 'utf8').replace(/\/\/.*/g, '');
    const text = whole
      .split(/(?=\.visible \.entry)/)
      .filter((part, i) => i === 0 || part.includes(`.entry ${name}(`))
      .join('');
    const tokens = text.match(TOKEN) as string[];
    const places = [...tokens.keys()].filter((at) => tokens[at].trim());
    const place = fc.noBias(fc.nat(places.length - 1)).map((nth) => places[nth]);
    const edits = fc.array(
      fc.tuple(
        place,
        fc.oneof(
          fc.constantFrom(...ODD),
          place.map((at) => tokens[at]),
        ),
      ),
      { minLength: 1, maxLength: 2 },
    );
    let refused = 0;
    fc.assert(
      fc.property(edits, (changes) => {
        const damaged = changes.reduce((all, [at, token]) => all.with(at, token), tokens).join('');
        try {
          const [kernel] = ptxKernels(damaged, file);
          const ptx = { file, read: () => damaged };
          if (kernel)
            new Executor().execute(
              { ...kernel, grid: [1, 1, 1], block: [32, 1, 1], args, origin: { ptx } },
              h100,
            );
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          const [{ code, location }] = error.problems;
          // Arguments may no longer fit a changed parameter list.
          if (code !== 'bad-value') expect(location?.line).toBeGreaterThan(0);
          refused++;
        }
      }),
      { seed: 1, numRuns: cases(runs) },
    );
    expect(refused).toBeGreaterThan(cases(runs) / 4);
  });
});
