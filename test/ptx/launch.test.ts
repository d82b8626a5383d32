import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Argument } from '../../src/kernel/kernel.js';
import type { Dim3 } from '../../src/schema/dims.js';
import { InputError } from '../../src/base/errors.js';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';
import { execute, h100, show, shown, executeLaunch } from './support.js';
import { cases } from '../support/properties.js';

const KERNELS = 'test/fixtures/kernels/kernels.ptx --gpu h100';

describe('arguments', () => {
  const read = (parameters: string, loads: string, argument: Argument) =>
    shown(`${loads}; ${show('%r1')}`, { parameters, args: ['ptr', 'ptr', argument], block: [1, 1, 1] })[0][0];
  const STRUCT = '.param .align 8 .b8 p[24]';

  test.each<[string, string, Argument, number | string]>([
    ['.param .u32 p', 'ld.param.u32 %r1, [p]', -1, 2 ** 32 - 1],
    ['.param .u64 p', 'ld.param.u32 %r1, [p+4]', 'unknown', 'unknown'],
    ['.param .u64 p', 'ld.param.u64 %rd1, [p]; cvt.u32.u64 %r1, %rd1', '18446744073709551613', 2 ** 32 - 3],
    ['.param .f32 p', 'ld.param.f32 %r2, [p]; cvt.rzi.u32.f32 %r1, %r2', 7, 7],
    ['.param .b32 p', 'ld.param.b32 %r2, [p]; cvt.rzi.u32.f32 %r1, %r2', 7, 7],
    ['.param .u64 p', 'ld.param.u64 %rd1, [p]; cvt.u32.u64 %r1, %rd1', 'ptr+12', 12],
    [STRUCT, 'ld.param.u32 %r1, [p+16]', [5, 'ptr', 9], 9],
    [STRUCT, 'ld.param.u64 %rd1, [p+8]; cvt.u32.u64 %r1, %rd1', [1, 2, 3, 'ptr'], 3],
    [STRUCT, 'ld.param.u64 %rd1, [p+8]; cvt.u32.u64 %r1, %rd1', [1, 2, 'ptr'], 2],
    [STRUCT, 'ld.param.u32 %r1, [p+4]', ['u8:1', 'u8:1', 6], 6],
    [STRUCT, 'mov.b64 %rd1, p; add.u64 %rd1, %rd1, 8; ld.param.u32 %r1, [%rd1]', [[1, 2], 3, 4, 5, 6], 3],
    [STRUCT, 'mov.b64 %rd1, p; add.u64 %rd1, %rd1, 4; ld.param.u32 %r1, [%rd1]', [-1, 2, 3], 2 ** 32 - 1],
    [
      '.param .u64 p',
      'ld.param.u64 %rd1, [p]; ld.global.f64 %rd2, [%rd1]; cvt.u32.u64 %r1, %rd1',
      'ptr+8',
      8,
    ],
    ['.param .f32 p', 'ld.param.b32 %r1, [p]', 1, 0x3f800000],
    ['.param .b32 p', 'ld.param.b32 %r2, [p]; mov.b32 %r3, %r2; cvt.rzi.u32.f32 %r1, %r3', 7, 7],
    [
      STRUCT,
      'ld.param.v2.u8 {%h1, %h2}, [p+16]; add.u16 %h1, %h1, %h2; ld.param.u32 %r1, [p+8]',
      ['ptr', 3, 4, 1],
      3,
    ],
    [STRUCT, 'ld.param.u64 %rd1, [p+8]; mov.b64 {_, %r1}, %rd1', ['ptr', 's32:3', 's32:4', 'ptr'], 4],
  ])('%s reads %s from %j', (parameters, loads, argument, expected) => {
    expect(read(parameters, loads, argument)).toBe(expected);
  });

  test.each<[string, Argument, RegExp]>([
    ['.param .u32 p', 'ptr', /argument 3 is ptr, but its parameter is u32/],
    ['.param .u32 p', 1.5, /argument 3 is 1.5, but its parameter is an integer/],
    ['.param .u32 p', 2 ** 32, /does not fit 32 bits/],
    ['.param .u32 p', [1, 2], /is a list/],
    [STRUCT, ['ptr', 'ptr', 'ptr', 1], /has 4 fields, which cannot be laid out/],
    [STRUCT, [], /has 0 fields.*\[24 bytes: u32 at 0\]/],
  ])('%s refuses %j', (parameters, argument, message) => {
    expect(() => read(parameters, 'ld.param.u32 %r1, [p]', argument)).toThrow(message);
  });

  const saxpy = `analyze ${KERNELS} --kernel saxpy --grid 4 --block 64`;

  test.each([
    ['ptr,ptr,2', 'takes 4 arguments, not 3'],
    ['ptr,ptr,2,256,1', 'takes 4 arguments, not 5'],
    ['ptr,64,2,256', 'the address 64, which is in no buffer'],
  ])('--args %s gets the parameter list', (args, message) => {
    const error = refusal(`${saxpy} --args ${args}`).replace(/\s+/g, ' ');
    expect(error).toContain(message);
    expect(error).toContain('ptr,ptr,f32,u32');
  });

  test('without --args the rest of the report stands, with the parameter list', () => {
    expect(results(saxpy)[0].missing).toContain('args');
    expect(gpuperf(saxpy).prose).toContain('ptr,ptr,f32,u32');
  });
});

describe('the report', () => {
  test("names the user's line inside an inlined function, and a padding that fixes its conflict", () => {
    const line = `analyze ${KERNELS} --kernel transpose_tiled --grid 256x256 --block 32x8 --args ptr,ptr,8192`;
    const [{ findings, layouts, kernel }] = results(line);
    expect(findings[0]).toMatchObject({
      rule: 'bank-conflict',
      location: { file: 'test/fixtures/kernels/kernels.cu', line: 31 },
    });
    expect(layouts).toMatchObject([{ array: 'tile', kind: 'padding', wavefronts: 2 * (8192 ** 2 / 32) }]);
    expect(kernel.bytes).toBe(2 * 4 * 8192 ** 2);
    expect(gpuperf(line).prose).toMatch(/Scaled from \d+ of 65,536 blocks/);
  });

  const module = (code: string) => `.version 8.7\n.target sm_90\n.address_size 64\n.entry k() {\n${code}\n}`;
  const analyze = 'analyze k.ptx --grid 1 --block 32 --gpu h100';

  describe('advises what can be written', () => {
    const ROW_AND_COLUMN = 'mov.u32 %r1, %tid.y; mov.u32 %r2, s;';
    const tile = (name: string) => ({
      before: `.shared .align 16 .b8 ${name}[4096];`,
      block: [16, 16, 1] as Dim3,
    });
    const readRows = `${ROW_AND_COLUMN} mad.lo.u32 %r2, %r1, 80, %r2; mad.lo.u32 %r2, tid, 4, %r2; ld.shared.u32 %r3, [%r2];`;

    test('longer rows for a tile that a warp reads two rows of', () => {
      // Two runs of 16 words miss each other's banks if they are 16, 48 or 80 words apart.
      expect(execute(readRows, tile('s')).layouts).toMatchObject([
        { description: expect.stringContaining('48 elements of 4 B in place of 20'), wavefronts: 8 },
      ]);
    });

    test('no code for the shared memory of Triton', () => {
      const { layouts } = execute(readRows.replace(' s;', ' global_smem;'), tile('global_smem'));
      expect(layouts).toMatchObject([{ kind: 'none', code: [], wavefronts: 16 }]);
    });

    test('only a longer stride for wmma', () => {
      const [layout] = execute(
        'wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 {%r1}, [s], 32;',
        tile('s'),
      ).layouts;
      expect(layout.description).toContain('Pad each 64 B row by 16 B');
      expect(layout.alternative).toBeUndefined();
    });

    test('a wider block where its rows are contiguous but short', () => {
      const { accesses } = execute(
        'mov.u32 %r1, %tid.y; mad.lo.u32 %r1, %r1, 1024, tid; mad.wide.u32 %rd1, %r1, 1, out; st.global.u8 [%rd1], 0;',
        { block: [16, 16, 1] },
      );
      expect(accesses[0].fix).toContain('wider than 16');
    });
  });

  test('says what is not modelled, and where', () => {
    inFolder({ 'k.ptx': module('tcgen06.wait::st.sync.aligned;') });
    const finding = results(analyze)[0].findings.find(({ rule }: any) => rule === 'not-modelled');
    expect(finding).toMatchObject({
      message: expect.stringContaining('tcgen06.wait::st'),
      location: { file: 'k.ptx', line: 5 },
    });
    expect(gpuperf(analyze).prose).toContain('The totals are partial');
  });

  test('quotes only source files', () => {
    const code = '.shared .b32 s;\n.loc 1 1 0\nst.shared.b32 [s], 0;';
    inFolder({ 'k.ptx': `${module(code)}\n.file 1 "notes.txt"`, 'notes.txt': 'private' });
    expect(results(analyze)[0].accesses[0]).toMatchObject({ location: { file: 'notes.txt', line: 1 } });
    expect(gpuperf(`${analyze} --json`).stdout).not.toContain('private');
  });

  test.each([
    ['bra NOWHERE;', 'the label "NOWHERE" is not defined'],
    ['add.u32 %r1, %r2, 1;', 'the register "%r1" is not declared'],
    ['ret', 'cannot read "ret"'],
  ])('points at %s', (code, message) => {
    inFolder({ 'k.ptx': module(code) });
    expect(refusal(analyze)).toContain(`k.ptx:5: ${message}`);
  });
});

test('damaged PTX runs or is refused, and never crashes', () => {
  const words = readFileSync('test/fixtures/ptx/library.ptx', 'utf8')
    .replace(/\.loc\s.*/g, '')
    .split(/(?<=[\s,.;[\]{}()+])/);
  const at = fc.nat(words.length - 1);
  const names = fc.constantFrom('block_scan', 'tile_scan', 'recursion', 'virtual_call');
  let ran = 0;
  fc.assert(
    fc.property(names, fc.array(fc.tuple(at, at), { minLength: 1, maxLength: 12 }), (name, swaps) => {
      const damaged = [...words];
      for (const [to, from] of swaps) damaged[to] = words[from];
      const ptx = { file: 'damaged.ptx', read: () => damaged.join('') };
      try {
        executeLaunch({ name, grid: [1, 1, 1], block: [32, 1, 1], args: ['ptr'], origin: { ptx } }, h100);
        ran++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    }),
    { seed: 1, numRuns: cases(200) },
  );
  expect(ran).toBeGreaterThan(cases(20));
});

test('a parameter list marks the pointers of a C++ signature before any launch is given', () => {
  const parameters = '.param .u64 a, .param .u64 b';
  inFolder({ 'k.ptx': `.version 8.0\n.target sm_90\n.visible .entry _Z1kP1AIiiEm(${parameters}) { ret; }` });
  expect(refusal('banks k.ptx --gpu h100').replace(/\s+/g, ' ')).toContain(
    'are ptr,u64 (A<int, int>*, unsigned long)',
  );
});
