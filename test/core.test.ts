import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as core from '../src/core.js';
import { builtinGpus } from '../src/gpu/builtin.js';
import * as library from '../src/index.js';
import { gpuperf } from './support/cli.js';

const text = (file) => readFileSync(file, 'utf8');

it('analyzes and renders the text of a descriptor as the command does its file', () => {
  const file = 'examples/transpose.yaml';
  const report = core.analyze({ file, text: text(file) }, { set: { n: 1024 } });
  expect(core.renderText(report)).toBe(gpuperf(`analyze ${file} --set n=1024`).stdout);
  expect(core.renderSvg(report)).toContain('<svg');
  expect(core.renderHtml(report)).toContain('transpose_padded');
});

it('runs PTX that a descriptor names, and quotes its source', () => {
  const files = { 'k.ptx': text('examples/ptx/kernels.ptx'), 'kernels.cu': text('examples/ptx/kernels.cu') };
  const launch = 'from: k.ptx\nentry: transpose\ngrid: 8x8\nblock: 32x8\nargs: ptr,ptr,256';
  const [{ counts, accesses }] = core.analyze(launch, { gpu: 'h100', files }).results;
  // 256 x 256 floats, in sectors of 32 bytes.
  expect(counts?.globalLoadSectors).toBe((256 * 256 * 4) / 32);
  expect(accesses?.[0].sourceText).toContain('in[');
  expect(() => core.analyze(launch, { gpu: 'h100' })).toThrow('there is no file "k.ptx"');
});

describe.each([
  ['gpuperf', library],
  ['gpuperf/core', core],
])('%s', (_, { analyze, findGpu, InputError, renderText }) => {
  const kernel: library.Kernel = { name: 'k', block: [256, 1, 1], grid: [528, 1, 1], registers: 64 };

  it('takes a Kernel and a Gpu', () => {
    // 65,536 registers hold 4 blocks of 256 x 64, so 132 SMs take 528 blocks at once, and 66 take half.
    const waves = (gpu) => analyze(kernel, { gpu }).results[0].waves?.count;
    expect(waves(findGpu('h100'))).toBe(1);
    const { gpcs, ...spec } = findGpu('h100');
    expect(waves({ ...spec, smCount: 66 })).toBe(2);
  });

  it('takes back what it returns', () => {
    const log = 'examples/inputs/build.log';
    const options = { gpu: 'h100', fields: { block: 256 } };
    const occupancies = ({ results }) => results.map(({ occupancy }) => occupancy);
    const report = library.analyze(log, options);
    const imported = library.importKernels(log, { gpu: 'h100' });
    for (const input of [imported, imported.kernels, report.results.map((result) => result.kernel)])
      expect(occupancies(analyze(input, options))).toEqual(occupancies(report));
  });

  it.each<any>([
    [42, {}],
    [null, {}],
    [[[kernel]], {}],
    [kernel, null],
    [kernel, { gpu: 100 }],
    [kernel, { gpu: {} }],
    [kernel, { gpu: { ...findGpu('h100'), smCount: -1 } }],
    [{ ...kernel, registers: NaN }, { gpu: 'h100' }],
    [{ ...kernel, regsiters: 8 }, { gpu: 'h100' }],
    [{ ...kernel, bytes: 8n }, { gpu: 'h100' }],
    [{ text: 7 }, { gpu: 'h100' }],
    [kernel, { gpu: 'h100', sections: ['ocupancy'] }],
    [kernel, { gpu: 'h100', sections: 'time' }],
    [kernel, { gpu: 'h100', kernel: 3 }],
    [kernel, { gpu: 'h100', fields: { blok: 256 } }],
    [kernel, { gpu: 'h100', fields: 'block' }],
    [kernel, { gpu: 'h100', warn: true }],
  ])('refuses misuse %#', (input, options) => {
    expect(() => analyze(input, options)).toThrow(InputError);
  });

  it('refuses a name or a report of the wrong type', () => {
    expect(() => findGpu(90 as never)).toThrow(InputError);
    expect(() => renderText({ results: [7] } as never)).toThrow(InputError);
  });
});

it('takes a copy of each built-in spec for that spec', () => {
  for (const gpu of builtinGpus()) expect(library.describeGpus({ ...gpu }).results[0].spec).toEqual(gpu);
});

it('reads the text of a spec', () => {
  // Half of H100's 132 SMs have half its FP32 peak.
  const half = core.readGpu('extends: h100\nsmCount: 66');
  expect(half.peaks!.vector!.fp32! / core.findGpu('h100').peaks!.vector!.fp32!).toBeCloseTo(0.5);
});
