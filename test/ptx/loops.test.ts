import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Execution } from '../../src/ptx/execution.js';
import { execute, type Setup } from './support.js';
import { cases } from '../support/properties.js';

const TILE = '.shared .align 16 .b8 tile[8192];';

const totalsOf = ({ counts, accesses, footprint, divergence, layouts, sampling }: Execution) => ({
  counts,
  accesses,
  footprint,
  divergence,
  layouts,
  sampling,
});
const isSkipped = ({ trace }: Execution) => trace.typical.warps.some(({ repeats }) => repeats.length > 0);

/** Runs a kernel with and without skipping, and expects the same. Returns whether passes were skipped. */
function skips(body: string, setup?: Setup): boolean {
  const [fast, exact] = [false, true].map((exact) =>
    execute(body, { before: TILE, block: [64, 1, 1], ...setup }, { exact }),
  );
  expect(totalsOf(fast)).toEqual(totalsOf(exact));
  expect(isSkipped(exact)).toBe(false);
  return isSkipped(fast);
}

/** `%r0` counts the passes, and `%r1` and `%r2` start as `tid` and 0. */
const loop = (passes: number, body: string) => `mov.u32 %r0, 0; mov.u32 %r1, tid; mov.u32 %r2, 0;
  LOOP: ${body}; add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, ${passes}; @%p0 bra LOOP;
  mad.wide.u32 %rd1, %r1, 4, out; st.global.u32 [%rd1], 0; mad.wide.u32 %rd1, %r2, 4, out; st.global.u16 [%rd1], 0;`;
const load = (index: string) =>
  `mad.wide.s32 %rd1, ${index}, 4, in; ld.global.f32 %r9, [%rd1]; add.f32 %r9, %r9, %r9`;

describe('a steady loop is skipped, with the totals of running it', () => {
  test.each([
    ['a stream', `${load('%r1')}; add.u32 %r1, %r1, 64`],
    ['rows that are misaligned in turn', `${load('%r1')}; add.u32 %r1, %r1, 1004`],
    ['a stream that goes down', `sub.u32 %r3, 90000, %r1; ${load('%r3')}; add.u32 %r1, %r1, 128`],
    [
      'a guard that lanes stop passing one by one',
      `add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 300; @%p1 add.f32 %r9, %r9, %r9`,
    ],
    ['one odd pass', `setp.eq.u32 %p1, %r0, 217; @%p1 add.u32 %r2, %r2, 5; @%p1 add.f32 %r9, %r9, %r9`],
    ['an index that is clamped', `min.s32 %r3, %r0, 250; mad.lo.u32 %r3, %r3, 64, tid; ${load('%r3')}`],
    [
      'three stages between barriers, one with a conflict',
      `add.u32 %r2, %r2, 1; setp.eq.u32 %p1, %r2, 3; selp.u32 %r2, 0, %r2, %p1; mov.u32 %r3, tile; shl.b32 %r4, tid, %r2;
      mad.lo.u32 %r3, %r4, 4, %r3; st.shared.u32 [%r3], 0; bar.sync 0; ${load('%r1')}; add.u32 %r1, %r1, 4096; bar.sync 0`,
    ],
    ['a double buffer', `and.b32 %r3, %r0, 1; mad.lo.u32 %r3, %r3, 33, tid; ${load('%r3')}`],
    [
      'a counter that wraps round',
      `add.u32 %r1, %r1, 33554432; setp.lt.s32 %p1, %r1, 0; @%p1 add.f32 %r9, %r9, %r9`,
    ],
  ])('%s', (_, body) => expect(skips(loop(600, body))).toBe(true));

  test('a warp that fills a buffer for another, through mbarriers', () => {
    const side = (name: string, wait: number, signal: number, flip: number, work: string) => `${name}:
      and.b32 %r3, %r0, 1; mad.lo.u32 %r3, %r3, 8, %r8; shr.u32 %r4, %r0, 1; and.b32 %r4, %r4, 1; xor.b32 %r4, %r4, ${flip};
      ${name}_WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [%r3+${wait}], %r4; @!%p2 bra ${name}_WAIT;
      ${work}; mbarrier.arrive.shared.b64 _, [%r3+${signal}];
      add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 500; @%p0 bra ${name}; ret;`;
    const body = `mov.u32 %r8, tile; mov.u32 %r0, 0; mov.u32 %r1, tid; setp.eq.u32 %p1, tid, 0;
      ${[0, 8, 16, 24].map((at) => `@%p1 mbarrier.init.shared.b64 [%r8+${at}], 32;`).join('')} bar.sync 0;
      setp.ge.u32 %p1, tid, 32; @%p1 bra USE;
      ${side('FILL', 16, 0, 1, `${load('%r1')}; add.u32 %r1, %r1, 32`)} ${side('USE', 0, 16, 0, 'add.f32 %r9, %r9, %r9')}`;
    expect(skips(body)).toBe(true);
  });
});

test.each([
  [
    'a counter in shared memory',
    'ld.shared.u32 %r2, [tile]; bar.sync 0; add.u32 %r2, %r2, 1; st.shared.u32 [tile], %r2; bar.sync 0',
  ],
  ['a square', `mul.lo.u32 %r3, %r0, %r0; ${load('%r3')}`],
  ['lanes with strides of their own', `add.u32 %r1, %r1, tid; ${load('%r1')}`],
  ['a sum of the counter', 'add.u32 %r2, %r2, %r0'],
])('%s follows no stride, and is run', (_, body) => {
  expect(skips(`st.shared.u32 [tile], 0; bar.sync 0; ${loop(200, body)}`)).toBe(false);
});

test('any loop of integer arithmetic gives the totals of running it', () => {
  const register = fc.constantFrom('%r0', '%r1', '%r2', '%r3', 'tid');
  const constant = fc.constantFrom(1, 2, 3, 5, 7, 31, 32, 64, 96, 255, -32, -1, 4096, 0x7fffffe0);
  const target = fc.constantFrom('%r1', '%r2', '%r3', '%r3');
  const opcode = fc.constantFrom(
    ...[
      'add.u32',
      'add.u32',
      'sub.u32',
      'mul.lo.u32',
      'and.b32',
      'or.b32',
      'xor.b32',
      'shl.b32',
      'shr.u32',
      'shr.s32',
    ],
    ...['min.s32', 'max.u32', 'div.s32', 'rem.u32'],
  );
  const operand = fc.oneof(constant, constant, register);
  const statement = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.tuple(opcode, target, register, operand).map(([op, d, a, b]) => `${op} ${d}, ${a}, ${b}`),
    },
    fc
      .tuple(fc.constantFrom('lt.s32', 'ge.u32', 'eq.u32'), register, operand, target, register)
      .map(
        ([test, a, b, d, c]) =>
          `setp.${test} %p1, ${a}, ${b}; @%p1 add.f32 %r9, %r9, %r9; @%p1 add.u32 ${d}, ${c}, 32`,
      ),
    register.map((index) => `and.b32 %r5, ${index}, 0xffffff; ${load('%r5')}`),
  );
  let skipped = 0;
  fc.assert(
    fc.property(fc.array(statement, { minLength: 1, maxLength: 4 }), (statements) => {
      skipped += Number(skips(`mov.u32 %r3, 0; ${loop(150, statements.join(';'))}`, { block: [32, 1, 1] }));
    }),
    { seed: 1, numRuns: cases(120) },
  );
  expect(skipped).toBeGreaterThan(cases(40));
});

test('a counted loop ends, however long', () => {
  const { counts, footprint } = execute(
    loop(2e9, `mad.wide.u32 %rd1, %r0, 128, in; ld.global.f32 %r9, [%rd1]; add.f32 %r9, %r9, %r9`),
  );
  expect([counts.flopsFp32, footprint?.readBytes, counts.caveats]).toEqual([32 * 2e9, 32 * 2e9, undefined]);
});

test('a counter that wraps round its bound for ever is refused', () => {
  const body = 'mov.u32 %r0, 0; L: add.u32 %r0, %r0, 2; setp.ne.u32 %p1, %r0, 7; @%p1 bra L;';
  expect(() => execute(body)).toThrow(/may never end/);
});

test('a long loop that follows no stride is extrapolated, and says so', () => {
  const hash = 'mad.lo.u32 %r1, %r1, 1664525, 1013904223; shr.u32 %r3, %r1, 16';
  const { counts, sampling, footprint } = execute(loop(1e9, `${hash}; ${load('%r3')}`));
  expect(counts).toMatchObject({ flopsFp32: 32 * 1e9, globalLoadRequests: 1e9, caveats: ['sampled'] });
  expect(sampling).toEqual({ blocksRun: 1, blocks: 1, iterations: true });
  expect(footprint?.readBytes).toBe(4 * 2 ** 16);
});
