import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { demangle, demangleAll } from '../../src/importers/demangle.js';
import { shortName, shortNames } from '../../src/importers/short-name.js';

describe('demangling', () => {
  // The names are those of GNU c++filt, without the return type.
  it.each([
    ['_Z10attend_bwdILi256ELb1EEvPfi', 'attend_bwd<256, true>(float*, int)'],
    ['_Z1kILj4ELm5EEvv', 'k<4u, 5ul>()'],
    ['_Z1kIZ4mainEUliE_EvT_', 'k<main::{lambda(int)#1}>(main::{lambda(int)#1})'],
    ['plain', 'plain'],
    ['_Z99broken', '_Z99broken'],
    ['Z3lower', 'Z3lower'],
  ])('%s', (symbol, name) => {
    expect(demangle(symbol)).toBe(name);
  });

  it('gives up on a name that doubles 60 times, and goes on with the next', () => {
    const reference = (i: number) => `S${i.toString(36).toUpperCase()}_`;
    const doublings = Array.from({ length: 60 }, (_, i) => `S_I${reference(i)}${reference(i)}E`);
    const bomb = `_Z1k1pIiiE${doublings.join('')}`;
    expect(demangleAll([bomb, '_Z1ai'])).toEqual([bomb, 'a(int)']);
  });
});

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

  it('always fit', () => {
    const names = fc.string({ unit: fc.constantFrom(...'ab<>(), :[]='), maxLength: 80 });
    const fits = (text: string, width: number) =>
      shortNames([text, `${text}a>`], width).every((short) => short.length <= width);
    fc.assert(fc.property(names, fc.integer({ min: 1, max: 40 }), fits), { seed: 4, numRuns: 500 });
  });
});
