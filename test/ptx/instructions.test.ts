import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluate, execute, lanes, show, shown, showPredicate } from './support.js';
import { cases } from '../support/properties.js';

const word = (value: number | bigint): [number, bigint] => [32, BigInt.asUintN(32, BigInt(value))];
const half = (bits: number): [number, bigint] => [16, BigInt(bits)];
const single = (value: number): [number, bigint] => word(new Uint32Array(Float32Array.of(value).buffer)[0]);
const double = (value: number): [number, bigint] => [
  64,
  new BigUint64Array(Float64Array.of(value).buffer)[0],
];

describe('integers, against BigInt', () => {
  const REFERENCE: Record<string, (a: bigint, b: bigint, size: bigint) => bigint> = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    'mul.lo': (a, b) => a * b,
    'mul.hi': (a, b, size) => (a * b) >> size,
    div: (a, b) => a / b,
    rem: (a, b) => a % b,
    min: (a, b) => (a < b ? a : b),
    max: (a, b) => (a > b ? a : b),
  };
  test.each(Object.keys(REFERENCE))('%s', (name) => {
    const operand = fc.oneof(
      fc.bigInt(-(2n ** 63n), 2n ** 63n),
      fc.bigInt(0n, 2n ** 53n),
      fc.bigInt(-70_000n, 70_000n),
    );
    const types = fc.constantFrom('s16', 'u16', 's32', 'u32', 's64', 'u64');
    fc.assert(
      fc.property(types, operand, operand, (type, x, y) => {
        const bits = Number(type.slice(1));
        const [a, b] = [x, y].map((value) => (type[0] === 's' ? BigInt.asIntN : BigInt.asUintN)(bits, value));
        fc.pre(b !== 0n);
        const expected = BigInt.asUintN(bits, REFERENCE[name](a, b, BigInt(bits)));
        expect(
          evaluate(`${name}.${type}`, bits, [
            [bits, a],
            [bits, b],
          ]),
        ).toBe(expected);
      }),
      { seed: 1, numRuns: cases(120) },
    );
  });
});

const [LOW, HIGH] = [word(0x33221100), word(0xf7665544)];
const ULP = 2 ** -23;

test.each<[string, [number, bigint][], [number, bigint]]>([
  ['prmt.b32', [LOW, HIGH, word(0x0426)], word(0x00442266)],
  ['prmt.b32', [LOW, HIGH, word(0x9f70)], word(0x00fff700)],
  ['prmt.b32.f4e', [LOW, HIGH, word(1)], word(0x44332211)],
  ['prmt.b32.b4e', [LOW, HIGH, word(1)], word(0x66f70011)],
  ['prmt.b32.rc8', [LOW, HIGH, word(2)], word(0x22222222)],
  ['prmt.b32.ecl', [LOW, HIGH, word(2)], word(0x33222222)],
  ['prmt.b32.ecr', [LOW, HIGH, word(1)], word(0x11111100)],
  ['prmt.b32.rc16', [LOW, HIGH, word(1)], word(0x33223322)],
  // These need a later GPU than the one that recorded the random kernels.
  ['add.sat.u8x4', [word(0xf0_10_ff_01), word(0x20_10_01_01)], word(0xff_20_ff_02)],
  ['min.relu.s8x4', [word(0x80_05_7f_01), word(0x01_03_7f_02)], word(0x00_03_7f_01)],
  [
    'mul.f32x2',
    [
      [64, 0x40000000_40400000n],
      [64, 0x40800000_3f000000n],
    ],
    [64, 0x41000000_3fc00000n],
  ],
  ['max.f32', [single(1), single(3), single(2)], single(3)],
  ['lop3.b32', [word(0xf0), word(0xcc), word(0xaa), word(0xe8)], word(0xe8)],
  ['bmsk.clamp.b32', [word(1), word(2)], word(0b110)],
  ['bmsk.clamp.b32', [word(4), word(40)], word(0xfffffff0)],
  ['fns.b32', [word(0xaaaaaaaa), word(3), word(1)], word(3)],
  ['fns.b32', [word(0xaaaaaaaa), word(2), word(-1)], word(1)],
  ['fns.b32', [word(0xaaaaaaaa), word(0), word(3)], word(5)],
  ['sad.s32', [word(-3), word(4), word(10)], word(17)],
  ['dp4a.s32.u32', [word(0xff020304), word(0xff010101), word(1000)], word(1000 - 255 + 2 + 3 + 4)],
  ['dp2a.hi.u32.u32', [word(0x00020003), word(0x0a640000), word(1)], word(1 + 3 * 100 + 2 * 10)],
  ['bfe.s64', [[64, 0xf00000000n], word(30), word(6)], [64, 2n ** 64n - 4n]],
  ['bfi.b64', [[64, 0xabn], [64, 1n], word(28), word(8)], [64, 0xab0000001n]],
  ['add.f32', [single(1), single(ULP / 2)], single(1)],
  ['add.rp.f32', [single(1), single(2 ** -80)], single(1 + ULP)],
  ['sub.rz.f32', [single(1), single(2 ** -80)], single(1 - ULP / 2)],
  ['add.rz.f64', [double(0.5), double(0.5 - 2 ** -54)], double(1 - 2 ** -53)],
  ['add.sat.f32', [single(0.75), single(0.5)], single(1)],
  ['mul.f32', [single(1.5), single(-3)], single(-4.5)],
  ['fma.rn.f32', [single(1 + ULP), single(1 - ULP), single(-1)], single(-(ULP ** 2))],
  ['fma.rn.f64', [double(1 + 2 ** -30), double(1 - 2 ** -30), double(-1)], double(-(2 ** -60))],
  ['div.rn.f32', [single(1), single(3)], word(0x3eaaaaab)],
  ['sqrt.rn.f64', [double(6.25)], double(2.5)],
  ['rsqrt.approx.f32', [single(16)], single(0.25)],
  ['ex2.approx.ftz.f32', [single(-140)], single(0)],
  ['lg2.approx.f32', [single(1024)], single(10)],
  ['min.f32', [single(NaN), single(2)], single(2)],
  ['copysign.f32', [single(-1), single(2)], single(-2)],
  ['setp.lt.f32', [single(NaN), single(2)], [1, 0n]],
  ['setp.ltu.f32', [single(NaN), single(2)], [1, 1n]],
  ['setp.eq.f32', [single(-0), single(0)], [1, 1n]],
  ['cvt.rzi.s32.f32', [single(NaN)], word(0)],
  // In f16, 1 is 3c00, 2 is 4000, 3 is 4200 and 65504 is 7bff.
  ['add.f16', [half(0x3c00), half(0x4000)], half(0x4200)],
  ['mul.f16x2', [word(0x40004200), word(0x3c003c00)], word(0x40004200)],
  ['add.f16', [half(0x7bff), half(0x7bff)], half(0x7c00)],
  ['fma.rn.bf16', [half(0x4000), half(0x4040), half(0x3f80)], half(0x40e0)],
  ['cvt.rn.f16x2.f32', [single(1), single(2)], word(0x3c004000)],
  ['cvt.rn.satfinite.e4m3x2.f32', [single(1e6), single(-1.5)], half(0x7ebc)],
  ['cvt.rn.f16x2.e4m3x2', [half(0x3840)], word(0x3c004000)],
])('%s (case %#)', (opcode, operands, [bits, expected]) => {
  expect(evaluate(opcode, bits, operands)).toBe(expected);
});

test('a division by 0 has no known result', () => {
  expect(shown(`div.u32 %r1, 64, tid; ${show('%r1')}`)).toEqual([
    lanes((i) => (i ? Math.floor(64 / i) : 'unknown')),
  ]);
});

test('a carry runs through add.cc and addc', () => {
  const rows = shown(`add.cc.u32 %r1, tid, -16; addc.u32 %r2, 7, 0; ${show('%r2')}
    sub.cc.u32 %r1, tid, 4; subc.u32 %r2, 7, 0; ${show('%r2')}`);
  expect(rows).toEqual([lanes((i) => (i >= 16 ? 8 : 7)), lanes((i) => (i < 4 ? 6 : 7))]);
});

test('mov packs and unpacks', () => {
  const rows = shown(`cvt.u16.u32 %h1, tid; mov.b16 %h2, 5; mov.b64 %rd1, {%h2, %h1, %h1, %h2};
    mov.b64 {%r1, _}, %rd1; ${show('%r1')} mov.b64 {_, _, %h3, _}, %rd1; cvt.u32.u16 %r1, %h3; ${show('%r1')}`);
  expect(rows).toEqual([lanes((i) => i * 65_536 + 5), lanes((i) => i)]);
});

test('setp gives a second, opposite result and combines both with a third', () => {
  const rows = shown(`setp.lt.u32 %p3, tid, 20; setp.lt.and.u32 %p1|%p2, tid, 8, %p3;
    ${showPredicate('%p1')} ${showPredicate('%p2')} xor.pred %p4, %p1, %p3; not.pred %p4, %p4; ${showPredicate('%p4')}`);
  const between = lanes((i) => Number(i >= 8 && i < 20));
  expect(rows).toEqual([lanes((i) => Number(i < 8)), between, between.map((value) => 1 - value)]);
});

test('a guard leaves the other lanes alone', () => {
  const rows = shown(`mov.u32 %r1, 9; setp.lt.u32 %p1, tid, 3; @!%p1 add.u32 %r1, tid, 100; ${show('%r1')}`);
  expect(rows).toEqual([lanes((i) => (i < 3 ? 9 : 100 + i))]);
});

test('operands may be constant expressions, octal or WARP_SZ', () => {
  expect(shown(`mad.lo.u32 %r1, WARP_SZ, (1 << 2) + 1, 010; ${show('%r1')}`)).toEqual([lanes(() => 168)]);
});

test('threads are numbered along x first, and the last warp may be partial', () => {
  const rows = shown(
    `mov.u32 %r1, %tid.y; mov.u32 %r2, %tid.z; mad.lo.u32 %r1, %r2, 10, %r1; ${show('%r1')}`,
    {
      block: [5, 4, 2],
    },
  );
  expect(rows.map((row) => row.length)).toEqual([32, 8]);
  expect(rows.flat()).toEqual(lanes((i) => Math.floor(i / 20) * 10 + (Math.floor(i / 5) % 4), 40));
});

test.each<[string, (lane: number) => number | 'unknown']>([
  ['shfl.sync.up.b32 %r1, tid, 3, 0, -1', (i) => (i >= 3 ? i - 3 : i)],
  ['shfl.sync.up.b32 %r1, tid, 3, 0x1800, -1', (i) => (i % 8 >= 3 ? i - 3 : i)],
  ['shfl.sync.down.b32 %r1, tid, 5, 0x101f, -1', (i) => (i % 16 < 11 ? i + 5 : i)],
  ['shfl.sync.bfly.b32 %r1, tid, 6, 31, -1', (i) => i ^ 6],
  ['shfl.sync.idx.b32 %r1, tid, 2, 0x181f, -1', (i) => i - (i % 8) + 2],
  ['shfl.sync.up.b32 %r2|%p1, tid, 3, 0, -1; selp.u32 %r1, 1, 0, %p1', (i) => Number(i >= 3)],
  [
    'selp.u32 %r2, tid, data, %p8; shfl.sync.bfly.b32 %r1, %r2, 16, 31, -1',
    (i) => (i >= 16 && i < 21 ? i - 16 : 'unknown'),
  ],
  ['vote.sync.ballot.b32 %r1, %p8, -1', () => 0b11111],
  ['vote.sync.any.pred %p1, %p8, %r8; selp.u32 %r1, 1, 0, %p1', (i) => Number(i < 16)],
  ['vote.sync.all.pred %p1, !%p8, %r8; selp.u32 %r1, 1, 0, %p1', (i) => Number(i >= 16)],
  ['setp.eq.u32 %p1, data, 0; vote.sync.ballot.b32 %r1, %p1, -1', () => 'unknown'],
  ['shr.u32 %r2, tid, 2; match.any.sync.b32 %r1, %r2, -1', (i) => 15 * 2 ** (i & ~3)],
  ['redux.sync.add.u32 %r1, tid, %r8', (i) => (i < 16 ? 120 : 376)],
  ['mov.u32 %r1, 0; @%p8 activemask.b32 %r1', (i) => (i < 5 ? 0b11111 : 0)],
  ['elect.sync _|%p1, -1; selp.u32 %r1, 1, 0, %p1', (i) => Number(i === 0)],
  ['mov.u32 %r1, %lanemask_lt', (i) => 2 ** i - 1],
  ['mov.u32 %r1, %clock', () => 'unknown'],
])('%s', (code, expected) => {
  const halves = 'setp.lt.u32 %p7, tid, 16; selp.b32 %r8, 0xffff, 0xffff0000, %p7;';
  expect(shown(`setp.lt.u32 %p8, tid, 5; ${halves} ${code}; ${show('%r1')}`)).toEqual([lanes(expected)]);
});

test('what a shuffle takes from lanes that were not launched may be any address', () => {
  const { accesses } = execute(`shfl.sync.down.b32 %r1, tid, 16, 31, -1; ${show('%r1')}`, {
    block: [8, 1, 1],
  });
  expect(accesses).toMatchObject([{ best: { sectors: 1 }, worst: { sectors: 8 } }]);
});

test.each([
  ['add.f32 %r1, %r1, %r1', 'flopsFp32', 32],
  ['fma.rn.f64 %rd1, %rd1, %rd1, %rd1', 'flopsFp64', 64],
  ['fma.rn.bf16x2 %r1, %r1, %r1, %r1', 'flopsFp16', 128],
  ['setp.lt.u32 %p1, tid, 5; @%p1 mul.f32 %r1, %r1, %r1', 'flopsFp32', 5],
  ['div.rn.f32 %r1, %r1, %r1; mad.lo.s32 %r1, %r1, %r1, %r1', 'flopsFp32', 0],
  [
    'mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%r1}, {%r1}, {%r1}, {%r1}',
    'flopsTensor',
    2 * 16 * 8 * 8,
  ],
  [
    'wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 {%r1}, %rd1, %rd1, 1, 1, 1',
    'flopsTensor',
    (2 * 64 * 8 * 32) / 4,
  ],
] as const)('one warp counts the FLOPs of %s', (code, count, expected) => {
  expect(execute(`${code};`).counts[count]).toBe(expected);
});
