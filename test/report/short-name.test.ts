import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { shortName, shortNames } from '../../src/report/short-name.js';
import { cases } from '../support/properties.js';

describe('short names', () => {
  const name =
    'at::native::reduce_kernel<512, at::native::Op<float, at::native::Mean<float> > >(at::Args, int)';

  it.each([
    [99, name],
    [80, 'at::native::reduce_kernel<512, at::native::Op<float, at::native::Mean<float> > >'],
    [50, 'reduce_kernel<512, Op<float, Mean<float>>>'],
    [38, 'reduce_kernel<512, Op<float, Mean<…>>>'],
    [24, 'reduce_kernel<512, Op<…>'],
    [13, 'reduce_kernel'],
    [10, 'reduce…nel'],
  ])('in %i columns', (width, short) => {
    expect(shortName(name, width)).toBe(short);
  });

  it("keep an id's labels, abbreviated if need be", () => {
    expect(shortName('matmul(float*) [warps=8,stages=3]', 25)).toBe('matmul [warps=8,stages=3]');
    expect(shortName('matmul(float*) [warps=8,stages=3]', 20)).toBe('matmul [w=8,s=3]');
  });

  it('show what tells the instances of a template apart', () => {
    const names = ['AddFunctor', 'Threshold'].map(
      (op) => `at::elementwise_kernel<128, at::Wrapper<at::${op}<float> > >(int)`,
    );
    expect(shortNames(names, 26)).toEqual(['elementwise_k…<AddFunctor>', 'elementwise_ke…<Threshold>']);
  });

  it.each([20, 26, 32, 40])('differ in %i columns wherever the ids do', (width) => {
    const grids = (name: string) => ['2x64', '2x66'].map((grid) => `${name} [grid=${grid}]`);
    const ids = [
      ...grids('nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT'),
      ...grids('nvjet_sm90_tst_256x128_64x5_1x2_h_bz_coopA_NNT'),
      ...['fprop', 'bprop'].map(
        (pass) => `cudnn_generated_fort_native_sdpa_${pass}_wgmma_f16_knob_kernel0_0`,
      ),
      ...[4, 8].map((n) => `at::vectorized_elementwise_kernel<${n}, at::FillFunctor<float> >(int)`),
      ...[2, 3].map(
        (n) => `triton_fused_attention_forward [warps=${n + 2},stages=${n},tile=128x128x${n * 32}]`,
      ),
    ];
    const short = shortNames(ids, width);
    expect(new Set(short).size).toBe(ids.length);
    expect(short[0]).toMatch(/2x64\]$/);
    expect(Math.max(...short.map(({ length }) => length))).toBeLessThanOrEqual(width);
  });

  it('always fit', () => {
    const names = fc.string({ unit: fc.constantFrom(...'ab<>(), :[]='), maxLength: 80 });
    const fits = (text: string, width: number) =>
      shortNames([text, `${text}a>`], width).every((short) => short.length <= width);
    fc.assert(fc.property(names, fc.integer({ min: 1, max: 40 }), fits), { seed: 4, numRuns: cases(500) });
  });
});

it('keeps the same places of numeric template arguments, where those that differ come late', () => {
  const names = ['128, 128, 16, 64, 64, 4, 8', '128, 128, 16, 64, 64, 4, 4', '64, 128, 16, 64, 64, 4, 4'];
  expect(
    shortNames(
      names.map((list) => `tunedKernelName<${list}>(float*)`),
      30,
    ),
  ).toEqual(['tunedKernelName<128,128,…,8>', 'tunedKernelName<128,128,…,4>', 'tunedKernelName<64,128,…,4>']);
});
