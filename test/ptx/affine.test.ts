import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lanes, show, shown } from './support.js';
import { cases } from '../support/properties.js';

/** Three registers of each width. The first two of each start as `base + tid * stride`, and the third as a constant. */
type State = { r: bigint[]; d: bigint[] };
type Op = [ptx: string, run: (state: State) => void];

const u32 = (value: bigint) => BigInt.asUintN(32, value);
const s32 = (value: bigint) => BigInt.asIntN(32, value);
const u64 = (value: bigint) => BigInt.asUintN(64, value);
const s64 = (value: bigint) => BigInt.asIntN(64, value);

function opsOn(x: number, y: number, z: number, by: number): Op[] {
  const [[rx, ry, rz], [dx, dy, dz]] = ['%r', '%rd'].map((name) => [x, y, z].map((i) => name + (i + 1)));
  const n = BigInt(by);
  return [
    [`add.s32 ${rx}, ${ry}, ${rz}`, ({ r }) => (r[x] = r[y] + r[z])],
    [`sub.s32 ${rx}, ${ry}, ${rz}`, ({ r }) => (r[x] = r[y] - r[z])],
    [`mad.lo.s32 ${rx}, ${ry}, ${rz}, ${rx}`, ({ r }) => (r[x] += r[y] * r[z])],
    [`shl.b32 ${rx}, ${ry}, ${by}`, ({ r }) => (r[x] = r[y] << n)],
    [`shr.u32 ${rx}, ${ry}, ${by}`, ({ r }) => (r[x] = r[y] >> n)],
    [`xor.b32 ${rx}, ${ry}, ${rz}`, ({ r }) => (r[x] = r[y] ^ r[z])],
    [`or.b32 ${rx}, ${ry}, ${rz}`, ({ r }) => (r[x] = r[y] | r[z])],
    [`mov.b32 ${rx}, ${ry}`, ({ r }) => (r[x] = r[y])],
    [`cvt.u32.u64 ${rx}, ${dy}`, ({ r, d }) => (r[x] = d[y])],
    [`cvt.s64.s32 ${dx}, ${ry}`, ({ r, d }) => (d[x] = s32(r[y]))],
    [`cvt.u64.u32 ${dx}, ${ry}`, ({ r, d }) => (d[x] = r[y])],
    [`mul.wide.s32 ${dx}, ${ry}, ${rz}`, ({ r, d }) => (d[x] = s32(r[y]) * s32(r[z]))],
    [`mad.wide.u32 ${dx}, ${ry}, ${rz}, ${dy}`, ({ r, d }) => (d[x] = r[y] * r[z] + d[y])],
    [`add.s64 ${dx}, ${dy}, ${dz}`, ({ d }) => (d[x] = d[y] + d[z])],
    [`sub.s64 ${dx}, ${dy}, ${dz}`, ({ d }) => (d[x] = d[y] - d[z])],
    [`mul.lo.s64 ${dx}, ${dy}, ${dz}`, ({ d }) => (d[x] = d[y] * d[z])],
    [`shl.b64 ${dx}, ${dy}, ${by}`, ({ d }) => (d[x] = d[y] << n)],
    [
      `setp.lt.s32 %p1, ${ry}, ${rz}; selp.b64 ${dx}, ${dy}, ${dz}, %p1`,
      ({ r, d }) => (d[x] = s32(r[y]) < s32(r[z]) ? d[y] : d[z]),
    ],
    [
      `setp.ge.u32 %p1, ${ry}, ${rz}; @%p1 mov.b32 ${rx}, ${rz}`,
      ({ r }) => (r[x] = r[y] >= r[z] ? r[z] : r[x]),
    ],
    [
      `setp.le.s64 %p1, ${dy}, ${dz}; selp.b32 ${rx}, ${ry}, ${rz}, %p1`,
      ({ r, d }) => (r[x] = s64(d[y]) <= s64(d[z]) ? r[y] : r[z]),
    ],
    [
      `setp.gt.u64 %p1, ${dy}, ${dz}; @%p1 add.s64 ${dx}, ${dx}, 1`,
      ({ d }) => (d[x] += d[y] > d[z] ? 1n : 0n),
    ],
  ];
}

const register = fc.nat(2);
const op = fc
  .tuple(register, register, register, fc.nat(34), fc.nat(20))
  .map(([x, y, z, by, which]) => opsOn(x, y, z, by)[which]);
// Just short of where a signed or an unsigned number wraps round, so that the lanes of a warp lie on both sides.
const base = fc
  .tuple(fc.constantFrom(0n, 2n ** 31n, 2n ** 32n, 2n ** 63n, 12345n), fc.bigInt(-70n, 70n))
  .map(([edge, distance]) => u64(edge + distance));
const start = fc.tuple(base, fc.constantFrom(0n, 1n, -1n, 4n, 2n ** 27n));

test('registers that are kept as lane 0 and offsets hold what each thread would compute', () => {
  const starts = fc.array(start, { minLength: 6, maxLength: 6 });
  fc.assert(
    fc.property(
      starts,
      fc.array(op, { maxLength: 12, size: 'max' }),
      fc.constantFrom(64, 40),
      (given, ops, threads) => {
        const lines = given.map(([first, stride], i) => [first, i % 3 === 2 ? 0n : stride]);
        const setup = lines.map(([first, stride], i) =>
          i < 3
            ? `mad.lo.s32 %r${i + 1}, tid, ${stride}, ${u32(first)};`
            : `mad.wide.s32 %rd${i - 2}, tid, ${stride}, ${first};`,
        );
        const shows = [1, 2, 3].map(
          (i) => `${show(`%r${i}`)} mov.b64 {%r4, %r5}, %rd${i}; ${show('%r4')} ${show('%r5')}`,
        );
        const body = [...setup, ...ops.map(([ptx]) => `${ptx};`), ...shows].join(' ');

        const wordsOf = (tid: number): number[] => {
          const values = lines.map(([first, stride]) => first + BigInt(tid) * stride);
          const wrapped = ({ r, d }: State): State => ({ r: r.map(u32), d: d.map(u64) });
          let state = wrapped({ r: values.slice(0, 3), d: values.slice(3) });
          for (const [, run] of ops) {
            run(state);
            state = wrapped(state);
          }
          return [0, 1, 2].flatMap((i) => [state.r[i], u32(state.d[i]), state.d[i] >> 32n].map(Number));
        };
        const words = lanes(wordsOf, threads);
        const expected = [words.slice(0, 32), words.slice(32)].flatMap((warp) =>
          lanes((word) => warp.map((own) => own[word]), 9),
        );
        expect(shown(body, { block: [threads, 1, 1] })).toEqual(expected);
      },
    ),
    { numRuns: cases(200), seed: 1 },
  );
});
