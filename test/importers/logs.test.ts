import { describe, expect, it } from 'vitest';
import { figures, fixture, read, readFixture } from './read.js';

const entry = (name: string, arch = 'sm_90') =>
  `ptxas info    : Compiling entry function '${name}' for '${arch}'`;
const properties = (name: string, stack = 0) =>
  `ptxas info    : Function properties for ${name}\n    ${stack} bytes stack frame, 0 bytes spill stores, 0 bytes spill loads`;
const used = (registers: number, rest = '') =>
  `ptxas info    : Used ${registers} registers, used 1 barriers${rest}`;
const log = (...lines: string[]) => read(`${lines.join('\n')}\n`);
const whole = (name: string, registers: number, arch?: string) =>
  [entry(name, arch), properties(name), used(registers)].join('\n');

describe('ptxas logs', () => {
  it('warns of interleaved jobs, and only of those', () => {
    expect(readFixture('outputs/ptxas-parallel-interleaved.log').warnings).toEqual([
      expect.stringMatching(/interleaved/),
    ]);
    expect(readFixture('binaries/rdc.log').warnings).toEqual([]);
  });

  it("keeps MSBuild's jobs apart by their numbers", () => {
    const { kernels, warnings } = log(`1>${entry('a')}`, `2>${entry('b')}`, `2>${used(20)}`, `1>${used(10)}`);
    expect(figures(kernels, 'registers')).toEqual({ 'sm_90 a': [10], 'sm_90 b': [20] });
    expect(warnings).toEqual([]);
  });

  it('does not shift figures onto a kernel whose compilation was killed', () => {
    const { kernels, warnings } = log(entry('killed'), 'Killed', whole('a', 10), whole('b', 20));
    expect(kernels.map(({ registers }) => registers)).toEqual([undefined, 10, 20]);
    expect(warnings.join()).toMatch(/cut short.*"killed"/);
  });

  it('leaves shared memory unknown when the last line is cut', () => {
    const { kernels, warnings } = read([entry('a'), used(10, ', 40')].join('\n'));
    expect(kernels[0]).toMatchObject({ registers: 10 });
    expect(kernels[0].smem).toBeUndefined();
    expect(warnings.join()).toMatch(/cut short/);
  });

  it.each([60, 72, 80])('joins lines that a terminal wrapped at %i columns', (width) => {
    const name = `_Z70${'x'.repeat(70)}Pf`;
    const text = [
      entry(name),
      properties(name, 16),
      used(96, ', 16 bytes cumulative stack size, 2048 bytes smem'),
    ];
    const wrapped = text.join('\n').replace(new RegExp(`(.{${width}})(?=.)`, 'g'), '$1\n');
    expect(figures(log(wrapped).kernels, 'registers', 'smem', 'stack')).toEqual({
      [`sm_90 ${name}`]: [96, 2048, 16],
    });
  });

  it('separates lines that were run together', () => {
    const original = fixture('outputs/ptxas-multiarch-device-functions-pip.log').toString();
    const of = (text: string) => figures(read(text).kernels, 'registers', 'smem', 'stack', 'spillLoads');
    expect(of(original.replace(/\s+/g, ' '))).toEqual(of(original));
  });

  it("reads the driver's log, whose linker names no target", () => {
    const { kernels } = log(
      entry('k'),
      'ptxas info    : Function properties for k',
      'ptxas         .     8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads',
      used(24, ', 64 bytes smem'),
      "info    : Function properties for 'k':",
      'info    : used 40 registers, used 1 barriers, 72 stack, 1088 bytes smem, 0 bytes lmem',
    );
    expect(figures(kernels, 'registers', 'smem', 'stack', 'spillStores')).toEqual({
      'sm_90 k': [40, 64, 72, 4],
    });
  });

  it('lists a kernel once when several files compile it alike', () => {
    expect(log(whole('k', 10), whole('k', 10), whole('k', 12)).kernels.map((k) => k.registers)).toEqual([
      10, 12,
    ]);
  });

  it('chooses the architecture for each kernel', () => {
    const text = [whole('a', 10, 'sm_80'), whole('a', 12), whole('b', 14, 'sm_80')].join('\n');
    const { kernels } = read(text, { chooseArchs: (available) => available.slice(-1) });
    expect(Object.keys(figures(kernels))).toEqual(['sm_90 a', 'sm_80 b']);
  });

  it('records the line of each kernel', () => {
    expect(log('make', whole('a', 1), whole('b', 2)).kernels.map((k) => k.origin?.location?.line)).toEqual([
      2, 6,
    ]);
  });

  it('rejects a log without kernels', () => {
    expect(() => log('ptxas info    : 0 bytes gmem', properties('helper'))).toThrow(
      /ptxas log holds no kernels/,
    );
  });
});

describe('the log of a build', () => {
  it.each([
    'a.cu(3): error: identifier "x" is undefined',
    'a.cu(3): error #20011-D: calling a __host__ function',
    'C:\\src\\a.cpp(3,9): error C2065: undeclared identifier',
    '12:03:44 src/a.cpp:3:1: fatal error: b.h: No such file or directory',
    'ptxas a.ptx, line 3; error   : Unknown symbol',
    "ptxas error   : Entry function 'b' uses too much shared data (0xc400 bytes, 0xc000 max)",
    "make[1]: *** No rule to make target 'x'.  Stop.",
    'make: *** [a.o] Error 1',
    '2 errors generated when compiling for gfx90a.',
    used(20),
    'ptxas info    : Compiling entry fun',
    "nvlink info    : Function properties for 'k':",
    "nvlink info    : Function properties for 'k':\nnvlink info    : used 60 registers, used 1 barriers, 16",
  ])('is incomplete if it ends with %s', (line) => {
    expect(read(`${whole('k', 10)}\n${line}`).losses).toHaveLength(1);
  });

  it.each([
    '12:03:44: error count is 0',
    '2026-01-01 12:03:44: error: retrying the download',
    '0 errors generated',
    'make[2]: *** [Makefile:3: clean] Error 1 (ignored)',
    '   12 |   // a.c:1: error: is what it prints',
    '      puts("a.c:1: error: x");',
    'a.cu(3): error_code = 3',
  ])('is whole in spite of %s', (line) => {
    expect(log(whole('k', 10), line).warnings).toEqual([]);
  });

  it.each(['name: nightly', '{"level": "info", "name": "nightly"}'])('may start with %s', (line) => {
    expect(log(line, whole('k', 10)).kernels).toMatchObject([{ name: 'k', registers: 10 }]);
  });

  it('gives the kernels of every tool that wrote to it, each once', () => {
    const listed = (name: string) => ` Function ${name}:\n  REG:10 STACK:0 SHARED:0 LOCAL:0 CONSTANT[0]:540`;
    const remarks = fixture('amd/gemm_mfma.remarks.txt').toString();
    const { kernels } = log(whole('a', 10), 'arch = sm_90', listed('a'), listed('b'), remarks);
    expect(kernels.map(({ registers, spillLoads }) => [registers, spillLoads])).toEqual([
      [10, 0],
      [10, undefined],
      [246, undefined],
    ]);
  });
});

describe('cuobjdump listings', () => {
  it('agree with the linker, and leave out device functions', () => {
    const of = (file: string) => figures(readFixture(file).kernels, 'registers', 'smem', 'stack');
    expect(of('binaries/rdc.res-usage.txt')).toEqual(of('binaries/rdc.log'));
  });

  it('find the reserved kilobyte in the listing of a bare cubin, and say so', () => {
    const sizes = (file: string) =>
      readFixture(`../kernels/${file}`).kernels.map((k) => [k.name, k.registers, k.smem]);
    expect(sizes('kernels.res-usage.txt')).toEqual(sizes('kernels.ptxas.log'));
    expect(readFixture('../kernels/kernels.res-usage.txt').warnings.join()).toMatch(/names no architecture/);
  });

  it('take nothing off where the constants are those of an older architecture', () => {
    const { kernels } = log(' Function k:', '  REG:8 STACK:0 SHARED:4096 LOCAL:0 CONSTANT[0]:360 TEXTURE:0');
    expect(kernels[0].smem).toBe(4096);
  });
});

describe('AMD output', () => {
  const fields = ['registers', 'agprs', 'sgprs', 'smem', 'stack', 'vgprSpills', 'sgprSpills'] as const;
  const of = (file: string) => Object.values(figures(readFixture(`amd/${file}`).kernels, ...fields));
  const remarks = fixture('amd/saxpy.remarks.txt').toString();

  it.each(['saxpy', 'gemm_mfma'])('gives the same for the assembly and the remarks of %s', (name) => {
    expect(of(`${name}.s`)).toEqual(of(`${name}.remarks.txt`));
  });

  it('keeps the AGPRs out of the VGPRs', () => {
    expect(of('gemm_mfma.s')).toEqual([[246, 256, 22, 36864, 68, 80, 0]]);
    const metadata = /\t\.amdgpu_metadata[^]*/.exec(fixture('amd/gemm_mfma.s').toString())?.[0] ?? '';
    expect(read(metadata).kernels[0]).toMatchObject({
      arch: 'gfx942',
      registers: 504 - 256,
      maxThreads: 256,
    });
  });

  it('gives each pass of a build for several targets its own', () => {
    const { kernels } = log(
      'hipcc --offload-arch=gfx942 --offload-arch=gfx90a:xnack- -c a.hip',
      remarks,
      remarks,
    );
    expect(kernels.map(({ arch }) => arch)).toEqual(['gfx90a', 'gfx90a', 'gfx942', 'gfx942']);
  });

  it("takes the target from the compiler's summary", () => {
    expect(log(remarks, '1 warning generated when compiling for gfx950.').kernels[0].arch).toBe('gfx950');
  });

  it('leaves out device functions, which have no LDS size', () => {
    expect(read(remarks.replace(/.*LDS Size.*\n/, '')).kernels.map(({ name }) => name)).toEqual([
      'axpy<double>(int, double, double const*, double*)',
    ]);
  });

  it('does not take the start of a number for the whole', () => {
    const whole = fixture('amd/gemm_mfma.remarks.txt').toString();
    const { kernels, warnings } = read(whole.slice(0, whole.indexOf('36864') + 2));
    expect([kernels[0].registers, kernels[0].smem]).toEqual([246, undefined]);
    expect(warnings.join()).toMatch(/cut short/);
  });

  it('does not take a kernel for a device function when its last remark is gone', () => {
    const { kernels, losses } = read(
      remarks.slice(0, remarks.lastIndexOf('\n', remarks.lastIndexOf('LDS Size')) + 1),
    );
    expect([kernels.length, losses.length]).toEqual([2, 1]);
  });

  it('names truncated assembly', () => {
    expect(() => read(fixture('amd/saxpy.s').subarray(0, -200))).toThrow(/truncated/);
  });
});
