import { describe, expect, it } from 'vitest';
import { demangle, demangleAll } from '../../src/importers/demangle.js';

describe('demangling', () => {
  // The names are those of GNU c++filt, without the return type.
  it.each([
    ['_Z10attend_bwdILi256ELb1EEvPfi', 'attend_bwd<256, true>(float*, int)'],
    ['_Z1kILj4ELm5EEvv', 'k<4u, 5ul>()'],
    ['_Z1kIZ4mainEUliE_EvT_', 'k<main::{lambda(int)#1}>(main::{lambda(int)#1})'],
    ['plain', 'plain'],
    ['_Z99broken', '_Z99broken'],
    ['Z3lower', 'Z3lower'],
    ['_ZL2stPf.static.9f3c1a2b4d5e6f70', 'st(float*)'],
    ['_ZL2stPf__intern__9f3c1a2b4d5e6f70', 'st(float*)'],
    ['__nv_static_25__4c9cf53e_4_k_cu_19ff7e90_scale', 'scale'],
    ['void _GLOBAL__N__4c9cf53e_4_k_cu_19ff7e90::anon(float *)', '(anonymous namespace)::anon(float *)'],
  ])('%s', (symbol, name) => {
    expect(demangle(symbol)).toBe(name);
  });

  it('reads templates that are nested 100 deep', () => {
    const symbol = `_Z4deepI1WI${'S0_I'.repeat(99)}i${'E'.repeat(100)}EvPf`;
    expect(demangle(symbol)).toBe(`deep<${'W<'.repeat(100)}int>${' >'.repeat(100)}(float*)`);
  });

  it('gives up on a name that doubles 60 times, and goes on with the next', () => {
    const reference = (i: number) => `S${i.toString(36).toUpperCase()}_`;
    const doublings = Array.from({ length: 60 }, (_, i) => `S_I${reference(i)}${reference(i)}E`);
    const bomb = `_Z1k1pIiiE${doublings.join('')}`;
    expect(demangleAll([bomb, '_Z1ai'])).toEqual([bomb, 'a(int)']);
  });
});
