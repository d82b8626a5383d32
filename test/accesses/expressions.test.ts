import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Kernel } from '../../src/kernel/kernel.js';
import { problemsOf, simulate } from './simulate.js';
import { cases } from '../support/properties.js';

const addressesOf = (load: string, kernel: Partial<Kernel> = {}) =>
  simulate({ global: ['char a[]'], ...kernel, accesses: [{ load }] }).accesses[0].worstWarp!.addresses;

describe('index expressions', () => {
  test.each([
    ['100 + -7 / 2', 97],
    ['100 + -7 % 4', 97],
    ['1 << 2 + 1', 8],
    ['(warpSize * warpSize)', 1024],
    ['6 & 3 == 3', 0],
    ['1 | 2 ^ 3 & 4', 3],
    ['~-5 + !0 + !7', 5],
    ['0 ? 1 / 0 : 2 > 1 ? 7 : 8', 7],
    ['(0 && 1 / 0) + (1 || 1 / 0)', 1],
    ['min(4, 9, 2) + max(1, 3) + abs(-2) + cdiv(7, 2) + log2(32)', 16],
    ['010 + 0x10 + 0b11 + 1u + sizeof(float4)', 44],
    ['(unsigned)-1', 2 ** 32 - 1],
    ['(int)(0xffffffff + 8)', 7],
    ['(unsigned char)300 + (std::uint8_t)-1 + 1LLU', 44 + 255 + 1],
    // These are as GCC evaluates them, for lane 0.
    ['lane - 1u < 31', 0],
    ['lane - 1 < 31', 1],
    ['(lane - 1u) % 10', (2 ** 32 - 1) % 10],
    ['(3 * 2654435761u) >> 28', Math.floor(((3 * 2654435761) % 2 ** 32) / 2 ** 28)],
    ['(3ull * 2654435761u) >> 28', Math.floor((3 * 2654435761) / 2 ** 28)],
    ['(size_t)(lane - 1u)', 2 ** 32 - 1],
    ['min(lane - 1u, 9u)', 9],
    ['size_t(3) << 40 | 5', 3 * 2 ** 40 + 5],
    ['(0x9e3779b97f4a7c15 * 3) >> 60', 29],
    ['swizzle(3, 3, 3, 0b101000000)', 0b101101000],
    ['swizzle(2, 0, -2, 0b0011)', 0b1111],
    ['threadIdx.x * blockDim.x + laneId + warpSize + warpId', 32],
  ])('%s is %i', (index, value) => {
    expect(addressesOf(`a[${index}]`)[0]).toBe(value);
  });

  test('agree with integers of any size', () => {
    type Built = { text: string; value: (lane: bigint) => bigint };
    const operators: Record<string, (a: bigint, b: bigint) => bigint> = {
      '+': (a, b) => a + b,
      '-': (a, b) => a - b,
      '*': (a, b) => a * b,
      '&': (a, b) => a & b,
      '|': (a, b) => a | b,
      '^': (a, b) => a ^ b,
      '/': (a, b) => a / (b | 1n),
      '%': (a, b) => a % (b | 1n),
      '>>': (a, b) => a >> (b & 31n),
      '<<': (a, b) => a << (b & 31n),
      '<': (a, b) => BigInt(a < b),
    };
    const guards: Record<string, string> = { '/': '| 1', '%': '| 1', '>>': '& 31', '<<': '& 31' };
    const built = (depth: number): fc.Arbitrary<Built> =>
      depth === 0
        ? fc.oneof(
            fc.constant<Built>({ text: 'threadIdx.x', value: (lane) => lane }),
            fc
              .oneof(
                fc.bigInt(-9n, 9n),
                fc.bigInt(-(2n ** 31n), 2n ** 31n),
                fc.bigInt(-(2n ** 53n), 2n ** 53n),
              )
              .map((n) => ({ text: `(${n})`, value: () => n })),
          )
        : fc
            .tuple(built(depth - 1), fc.constantFrom(...Object.keys(operators)), built(depth - 1))
            .map(([a, operator, b]) => ({
              text: `(${a.text} ${operator} (${b.text} ${guards[operator] ?? ''}))`,
              value: (lane) => operators[operator](a.value(lane), b.value(lane)),
            }));
    fc.assert(
      fc.property(built(2), ({ text, value }) => {
        const expected = Array.from({ length: 32 }, (_, lane) =>
          Number(value(BigInt(lane)) & (2n ** 50n - 1n)),
        );
        expect(addressesOf(`a[${text} & ((1 << 50) - 1)]`)).toEqual(expected);
      }),
      { seed: 5, numRuns: cases(500) },
    );
  });
});

describe('declarations and the ways to name an element', () => {
  test.each([
    ['const float* __restrict__ a', 'a[lane]', 4, 4],
    ['__device__ unsigned long long a[64]; // comment', 'a[lane]', 8, 8],
    ['const half* x, __nv_bfloat162 *a, int n', 'a[lane]', 4, 4],
    ['cutlass::half_t x[4], a[N][N + 1]', 'a[lane][0]', 2, 66],
    ['float (*a)[16]', 'a[lane][0]', 4, 64],
    ['float4 a[]', 'a[lane].z', 4, 16],
    ['float a[]', '*(float4*)&a[lane * 8]', 16, 32],
    ['float a[]', '((const float2 *)a)[lane]', 8, 8],
    ['float a[]', 'reinterpret_cast<float4*>(a + 4)[lane]', 16, 16],
    ['float a[]', '*reinterpret_cast<const int2*>(&a[lane * 2])', 8, 8],
    ['float a[]', '*((float4*)a + lane)', 16, 16],
    ['float a[]', '*(a + 3 * lane)', 4, 12],
    ['struct P { char c; double d; short s[3]; }; P* a', 'a[lane].s[1]', 2, 24],
    ['typedef struct __align__(16) { float x, y, z; } P; P a[]', 'a[lane]', 16, 16],
    ['typedef uint8_t T; T a[]', 'a[lane]', 1, 1],
  ])('%s, as %s', (declaration, load, width, stride) => {
    const [access] = simulate({ params: { N: 32 }, global: [declaration], accesses: [{ load }] }).accesses;
    const [first, second] = access.worstWarp!.addresses as number[];
    expect({ width: access.width, stride: second - first, fault: access.fault }).toEqual({ width, stride });
  });

  test('a float3 takes three requests', () => {
    const [access] = simulate({ global: ['float3* p'], accesses: [{ load: 'p[lane]' }] }).accesses;
    expect(access).toMatchObject({
      width: 4,
      requests: 3,
      sectors: 36,
      idealSectors: 12,
      pattern: { structBytes: 12 },
    });
  });

  test('an expression without an array is a byte address', () => {
    expect(simulate({ accesses: [{ load: 'lane * 128', space: 'shared' }] }).accesses[0].wavefronts).toBe(32);
  });
});

describe('faults', () => {
  test.each([
    ['__shared__ float t[32][32];', 't[0][lane + 1]', 'out-of-bounds', 31],
    ['float t[64]', '*(float4*)&t[lane * 2 + 60]', 'out-of-bounds', 1],
    ['float t[64]', 't[5 - lane]', 'out-of-bounds', 6],
    ['extern __shared__ float t[];', 't[lane * 4]', 'out-of-bounds', 16],
    ['float t[32][33]', '*(float4*)&t[lane][0]', 'misaligned', 1],
  ])('%s, as %s', (declaration, load, kind, thread) => {
    const [access] = simulate({ shared: [declaration], dynamicSmem: 256, accesses: [{ load }] }).accesses;
    expect(access.fault).toMatchObject({ kind, thread: [thread, 0, 0] });
  });

  test('the lanes that ldmatrix ignores make none', () => {
    const [access] = simulate({
      shared: ['half t[8][8]'],
      accesses: [{ ldmatrix: '&t[lane][0]', matrices: 1 }],
    }).accesses;
    expect(access).toMatchObject({ wavefronts: 1 });
    expect(access.fault).toBeUndefined();
  });
});

describe('bad input', () => {
  const loops = (count: number, end: string) =>
    Object.fromEntries([...'ijklmnopq'.slice(0, count)].map((name) => [name, ['0', end]]));
  const chain = Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`v${i + 1}`, `v${i} + 1`]));

  test.each<[Partial<Kernel>, RegExp]>([
    [{ accesses: [{ load: 'a[threadidx.x]' }] }, /did you mean "threadIdx"/],
    [{ accesses: [{ load: 'a[constructor]' }] }, /unknown name "constructor"/],
    [{ accesses: [{ load: 'b[0]' }] }, /unknown array "b"/],
    [{ accesses: [{ load: 'a[0][0]' }] }, /too many indices/],
    [{ accesses: [{ load: 'a[8 / (lane - 3)]' }] }, /division by zero in thread \(3, 0, 0\)/],
    [{ accesses: [{ load: 'a[1 << 60]' }] }, /beyond 2\^53/],
    [{ accesses: [{ load: 'a[0.5]' }] }, /not a whole number/],
    [{ accesses: [{ load: 'a[gridDim.x]' }] }, /grid is unknown/],
    [{ accesses: [{ load: 'a[swizzle(3, 0, 1, lane)]' }] }, /not a swizzle/],
    [{ accesses: [{ load: 'a[0]', store: 'a[0]' }] }, /exactly one/],
    [{ accesses: [{ load: 'a[0]', width: 12 }] }, /12 B wide/],
    [{ accesses: [{ ldmatrix: 'a[0]' }] }, /shared memory only/],
    [{ accesses: [{ load: [0, 4] }] }, /which memory/],
    [{ accesses: [{ load: Array(33).fill(0), space: 'shared' }] }, /32 lanes/],
    [{ accesses: [{ load: 'a[i]', for: { i: ['0', '8', '0'] } }] }, /step of 0/],
    [{ accesses: [{ load: 'a[i]', for: { i: ['0', '8', '*= 2'] } }] }, /never ends/],
    [{ accesses: [{ load: 'a[i]', for: loops(1, '1 << 40') }] }, /runs more than/],
    [{ accesses: [{ load: 'a[i]', for: loops(9, '2') }] }, /more than 8 loops/],
    [
      { block: [1024, 1, 1], accesses: [{ load: 'a[i+j+k+l+m+n+o+p]', for: loops(8, '1000') }] },
      /too much work/,
    ],
    [{ accesses: [{ load: `a[${'('.repeat(500)}0${')'.repeat(500)}]` }] }, /nested more than/],
    [{ accesses: [{ load: `a[0${'+1'.repeat(2000)}]` }] }, /chains more than/],
    [{ let: { v0: '0', ...chain }, accesses: [{ load: 'a[v3000]' }] }, /chains more than/],
    [{ let: { x: 'x + 1' }, accesses: [{ load: 'a[x]' }] }, /defined by itself/],
    [{ shared: ['flaot t[4]'], accesses: [{ load: 't[0]' }] }, /did you mean "float"/],
    [{ shared: ['float t[4'], accesses: [{ load: 't[0]' }] }, /expected "\]"/],
    [{ shared: ['float t[lane]'] }, /must be a constant/],
    [{ shared: ['float a[4]'] }, /declared twice/],
  ])('case %# is one clear problem', (kernel, text) => {
    const problems = problemsOf({ global: ['float a[]'], ...kernel });
    expect(problems.map(({ message, hint }) => `${message} ${hint}`)).toEqual([expect.stringMatching(text)]);
  });

  test('all the problems come at once, each with its place', () => {
    const problems = problemsOf({
      origin: { locate: (path) => ({ file: path.join('/') }) },
      global: ['float a[]'],
      let: { x: 'nope' },
      accesses: [{ load: 'a[x]' }, { store: 'a[', if: 'y', for: { j: ['0', 'z'] } }],
    });
    expect(problems.map(({ location }) => location?.file)).toEqual([
      'let/x',
      'accesses/1/for/j/1',
      'accesses/1/store',
      'accesses/1/if',
    ]);
  });

  test('a GPU without ldmatrix says so', () => {
    expect(problemsOf({ accesses: [{ ldmatrix: [0] }] }, 'sm_70')[0].message).toMatch(/has no ldmatrix/);
  });
});

test('any jumble of C is either simulated or refused', () => {
  const jumble = (words: string) =>
    fc.array(fc.constantFrom(...words.split(' ')), { maxLength: 9 }).map((parts) => parts.join(' '));
  const declaration = jumble(
    'float float4 struct typedef P t t [ ] [4] [32] [] { } ; , * ( ) const extern __align__ unsigned x 0',
  );
  const index = jumble(
    't a a[ t[ ] [0] lane k 3 0 - + * & / << ( ) (float4*) (int) .x ? : , min( swizzle( sizeof( blockIdx.x',
  );
  const outcomes = new Set<boolean>();
  fc.assert(
    fc.property(
      fc.oneof(fc.constant('float t[32]'), declaration),
      index,
      fc.oneof(fc.constant('4'), index),
      (shared, text, end) => {
        for (const load of [text, `a[${text}]`])
          outcomes.add(
            problemsOf({ shared: [shared], global: ['float4* a'], accesses: [{ load, for: { k: [end] } }] })
              .length === 0,
          );
      },
    ),
    { seed: 9, numRuns: cases(500) },
  );
  expect(outcomes.size).toBe(2);
});
