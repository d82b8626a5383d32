import { describe, expect, it } from 'vitest';
import type { Kernel } from '../../src/kernel/kernel.js';
import { figures, fixture, read, readFixture } from './read.js';

const kernelsOf = (file: string) => readFixture(`binaries/${file}`).kernels;
const resources = (kernels: Kernel[]) => figures(kernels, 'registers', 'smem', 'stack', 'barriers');
const named = (kernels: Kernel[], name: string) => kernels.find((kernel) => kernel.name.startsWith(name));

/** In a fatbin, the first entry's header follows the 16 bytes of its own. */
const FIRST_ENTRY = 16;

describe('binaries against the log of their build', () => {
  it.each([
    ['zstd.fatbin', 'kernels.log', 11],
    ['lz4.fatbin', 'kernels.log', 2],
    ['plain.fatbin', 'kernels.log', 1],
    ['sm_100f.cubin', 'kernels.log', 1],
    ['libkernels.so', 'kernels.log', 3],
    ['rdc.program', 'rdc.log', 3],
    ['librdc.a', 'rdc.log', 3],
  ])('%s', (file, log, architectures) => {
    const { kernels, warnings } = readFixture(`binaries/${file}`);
    expect(kernels).toHaveLength(10 * architectures);
    expect(resources(kernelsOf(log))).toMatchObject(resources(kernels));
    expect(warnings).toEqual([]);
  });

  it('reads the older layout of a cubin, whose log has no barriers', () => {
    const of = (file: string) => figures(kernelsOf(file), 'registers', 'smem', 'stack');
    expect(of('old.cubin')).toEqual(of('old.log'));
    // It waits at barrier 3.
    expect(named(kernelsOf('old.cubin'), 'odd_and_dynamic')?.barriers).toBe(4);
  });

  it("gives an unlinked object the compiler's figures, with a warning", () => {
    const compiled = read(
      fixture('binaries/rdc.log')
        .toString()
        .replace(/^nvlink.*/gm, ''),
    ).kernels;
    const { kernels, warnings } = readFixture('binaries/kernels.o');
    expect(resources(kernels)).toEqual(resources(compiled));
    expect(warnings.join()).toMatch(/not linked yet/);
  });

  it.each(['kernels.ptx', 'ptx-only.fatbin'])('finds the shared memory and barriers in %s', (file) => {
    const compiled = kernelsOf('kernels.log').filter(({ arch }) => arch === 'sm_90');
    expect(figures(kernelsOf(file), 'smem', 'barriers')).toEqual(figures(compiled, 'smem', 'barriers'));
    expect(kernelsOf(file).filter(({ registers }) => registers !== undefined)).toEqual([]);
  });
});

describe('what else a binary holds', () => {
  it.each(['plain.fatbin', 'old.cubin', 'kernels.ptx'])('launch bounds and clusters, in %s', (file) => {
    expect(named(kernelsOf(file), 'tile<256>')?.maxThreads).toBe(256);
    expect(named(kernelsOf(file), 'clustered')?.cluster).toEqual([2, 2, 1]);
  });

  it('its PTX', () => {
    expect(kernelsOf('plain.fatbin')[0].origin?.ptx?.read()).toMatch(/\.entry plain\([^\0]*$/);
    expect(kernelsOf('zstd.fatbin')[0].origin?.ptx).toBeUndefined();
  });

  it('the same names with and without -rdc, free of hashes', () => {
    const names = (file: string) => new Set(kernelsOf(file).map(({ name }) => name));
    expect(names('rdc.program')).toEqual(names('libkernels.so'));
    expect(names('rdc.program')).toContain('(anonymous namespace)::anonymous(int*)');
  });

  it('fatbins inside a Windows executable', () => {
    const program = Buffer.concat([
      Buffer.from('MZ\x90\0', 'latin1'),
      Buffer.alloc(999),
      fixture('binaries/lz4.fatbin'),
    ]);
    expect(resources(read(program).kernels)).toEqual(resources(kernelsOf('lz4.fatbin')));
  });
});

describe('damaged binaries', () => {
  it('never decompresses an architecture that was not asked for', () => {
    const bytes = fixture('binaries/zstd.fatbin').fill(0xff, FIRST_ENTRY + 64, FIRST_ENTRY + 400);
    expect(() => read(bytes)).toThrow(/sm_75 cubin is truncated or corrupt/);
    expect(read(bytes, { chooseArchs: () => ['sm_90a'] }).kernels).toHaveLength(10);
  });

  it('refuses an entry that claims to be huge', () => {
    const bytes = fixture('binaries/lz4.fatbin');
    bytes.writeBigUInt64LE(2n ** 40n, FIRST_ENTRY + 56);
    expect(() => read(bytes)).toThrow(/claims to expand to 1 TiB, above the limit of 500 MiB/);
  });

  it.each(['zstd.fatbin', 'old.cubin', 'kernels.o', 'librdc.a', 'libkernels.so', 'kernels.ptx'])(
    'says that half of %s is truncated',
    (file) => {
      const bytes = fixture(`binaries/${file}`);
      expect(() => read(bytes.subarray(0, bytes.length >> 1))).toThrow(/^input.*truncated/);
    },
  );

  it('says when a binary has no device code', () => {
    expect(() => read('!<arch>\n')).toThrow(/holds no kernels/);
  });
});

describe('PTX', () => {
  const module = (text: string) => read(`.version 8.0\n.target sm_80\n${text}`).kernels;

  it('agrees with ptxas on the measured kernels', () => {
    const of = (file: string) => figures(readFixture(`../kernels/${file}`).kernels, 'smem', 'barriers');
    expect(of('kernels.ptx')).toEqual(of('kernels.ptxas.log'));
  });

  it('ignores comments, prototypes and arrays that a kernel does not reach', () => {
    const kernels = module(`
      .shared .align 4 .f32 unused[64], grid[4][8];
      // .entry commented() {
      .func (.param .b32 r) helper();
      .entry k() .reqntid 32, 4 .pragma "nounroll"; { .loc 1 12 0
        call helper; /* } */ }
      .func (.param .b32 r) helper() { ld.shared.f32 %f1, [grid+4]; bar.sync 2; call helper; }
      .file 1 "src//k.cu"`);
    expect(kernels).toMatchObject([
      { name: 'k', block: [32, 4, 1], smem: 4 * 8 * 4, barriers: 3, source: { file: 'src//k.cu', line: 12 } },
    ]);
  });
});

describe('Triton cache entries', () => {
  const entry = '../kernels/triton/matmul-n4096-128x256/matmul';
  const launched = {
    name: 'matmul',
    arch: 'sm_90a',
    block: [256, 1, 1],
    registers: 197,
    smem: 0,
    dynamicSmem: 147456,
  };

  it.each(['json', 'cubin'])('join the metadata and the cubin, given the .%s', (extension) => {
    const [kernel] = readFixture(`${entry}.${extension}`).kernels;
    expect(kernel).toMatchObject({ ...launched, variant: 'warps=8,stages=3' });
    expect(kernel.origin?.ptx?.read()).toContain('.entry matmul');
  });

  it('leave the registers unknown without the cubin', () => {
    const { kernels, warnings } = read(fixture(`${entry}.json`));
    expect(kernels[0]).toMatchObject({ arch: 'sm_90', block: [256, 1, 1], dynamicSmem: 147456 });
    expect(kernels[0].registers).toBeUndefined();
    expect(warnings.join()).toMatch(/registers are unknown/);
  });

  it('take the tile and the types from the IR', () => {
    const ir = `tt.func public @matmul(%a: !tt.ptr<f16>, %c: !tt.ptr<f32>) {
      %r = tt.dot %x, %y, %acc, inputPrecision = tf32 : tensor<128x64xf16> * tensor<64x256xf16> -> tensor<128x256xf32>`;
    const sibling = (_: unknown, file: string) =>
      file.endsWith('.ttir') ? { file, bytes: Buffer.from(ir), text: () => ir } : undefined;
    const [kernel] = read(fixture(`${entry}.json`), { sibling }).kernels;
    expect(kernel.variant).toBe('warps=8,stages=3,tile=128x256x64,types=f16+f32');
  });
});
