import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { execute, lanes, show, shown } from './support.js';
import { cases } from '../support/properties.js';

const STORE = 'mad.wide.u32 %rd8, tid, 4, out; st.global.u32 [%rd8], 0;';

describe('divergence', () => {
  test('lanes meet again after a branch, even when one side may return', () => {
    const { counts, divergence } = execute(`setp.lt.u32 %p1, tid, 16; @%p1 bra JOIN;
      setp.eq.u32 %p2, tid, 31; @%p2 ret;
      JOIN: ${STORE}`);
    expect(counts.globalStoreRequests).toBe(1);
    expect(
      divergence?.branches.map(({ location, divergentWarps }) => [location?.line, divergentWarps]),
    ).toEqual([
      [1, 1],
      [2, 1],
    ]);
  });

  test('a loop runs as long as its slowest lane, whatever the order of its code', () => {
    const body = `mov.u32 %r1, 0; bra TEST; DONE: ${show('%r1')} ret;
      BODY: add.u32 %r1, %r1, 1; ${STORE} TEST: setp.lt.u32 %p1, %r1, tid; @%p1 bra BODY; bra DONE;`;
    expect(shown(body)).toEqual([lanes((i) => i)]);
    expect(execute(body).counts.globalStoreRequests).toBe(31 + 1);
  });

  test('a loop may be entered in its middle', () => {
    const body = `mov.u32 %r1, 0; setp.lt.u32 %p1, tid, 4; @%p1 bra B;
      A: add.u32 %r1, %r1, 10; B: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 30; @%p1 bra A; ${show('%r1')}`;
    expect(shown(body)).toEqual([lanes((i) => (i < 4 ? 34 : 33))]);
  });

  test('brx sends each lane to its own target', () => {
    const body = `rem.u32 %r1, tid, 3; T: .branchtargets A, B, A; brx.idx %r1, T;
      A: mov.u32 %r2, 5; bra END; B: mov.u32 %r2, 6; END: ${show('%r2')}`;
    expect(shown(body)).toEqual([lanes((i) => (i % 3 === 1 ? 6 : 5))]);
  });

  test('braces give labels and registers their own scope', () => {
    const skip = (by: number) =>
      `{ .reg .pred p; setp.lt.u32 p, tid, ${by}; @p bra SKIP; add.u32 %r1, %r1, 1; SKIP: }`;
    expect(shown(`mov.u32 %r1, 0; ${skip(4)} ${skip(8)} ${show('%r1')}`)).toEqual([
      lanes((i) => Math.min(i >> 2, 2)),
    ]);
  });
});

describe('barriers', () => {
  const setup = { before: '.shared .align 8 .b8 s[16];', block: [64, 1, 1] as [number, number, number] };
  const handOver = (
    wait: string,
    signal: string,
  ) => `st.shared.u32 [s], 0; mbarrier.init.shared.b64 [s+8], 32; bar.sync 0;
    setp.ge.u32 %p1, tid, 32; @%p1 bra PRODUCE; ${wait} ld.shared.u32 %r1, [s]; ${show('%r1')} ret;
    PRODUCE: bar.sync 5, 32; st.shared.u32 [s], 42; ${signal}`;

  test.each([
    ['a named barrier', 'bar.sync 1, 64;', 'bar.arrive 1, 64;'],
    [
      'an mbarrier',
      'W: mbarrier.try_wait.parity.shared.b64 %p2, [s+8], 0; @!%p2 bra W;',
      'mbarrier.arrive.shared.b64 _, [s+8];',
    ],
    ['a flag', 'W: ld.volatile.shared.u32 %r2, [s]; setp.eq.u32 %p2, %r2, 0; @%p2 bra W;', ''],
  ])('a consumer waits for a later warp on %s', (_, wait, signal) => {
    expect(
      shown(
        handOver(wait, signal).replace(
          'st.shared.u32 [s], 0;',
          'setp.eq.u32 %p1, tid, 0; @%p1 st.shared.u32 [s], 0;',
        ),
        setup,
      ),
    ).toEqual([lanes(() => 42)]);
  });

  test('bar.red counts over the block', () => {
    const rows = shown(`setp.lt.u32 %p1, tid, 40; bar.red.popc.u32 %r1, 0, %p1; ${show('%r1')}`, setup);
    expect(rows.flat()).toEqual(lanes(() => 40, 64));
  });

  test('a barrier that nobody completes does not hang', () => {
    expect(execute(`bar.sync 1, 128; ${STORE}`, setup).counts.globalStoreRequests).toBe(2);
  });
});

describe('data', () => {
  test('an unknown address has a best and a worst case, and no cost', () => {
    const { accesses, counts } = execute('mad.wide.u32 %rd1, data, 4, out;\nst.global.u32 [%rd1], 0;');
    expect(accesses[1]).toMatchObject({
      best: { sectors: 1 },
      worst: { sectors: 32 },
      caveats: ['data-dependent'],
    });
    expect(accesses[1].sectors).toBeUndefined();
    expect(counts).toMatchObject({
      globalLoadSectors: 4,
      globalStoreRequests: 1,
      worst: { globalStoreSectors: 32 },
    });
    expect(counts.globalStoreSectors).toBeUndefined();
  });

  test('lanes that share one unknown term stay neighbours', () => {
    const { counts } = execute(`ld.global.u32 %r1, [in]; mad.lo.u32 %r2, %r1, 1001, tid;
      mad.wide.u32 %rd1, %r2, 4, out; st.global.u32 [%rd1], 0;`);
    expect([counts.best, counts.worst]).toEqual([{ globalStoreSectors: 4 }, { globalStoreSectors: 5 }]);
  });

  const ROW = 'ld.global.u32 %r1, [in];';
  const storeAt = (index: string) => `mad.wide.u32 %rd1, ${index}, 4, out; st.global.u32 [%rd1], 0;`;

  // 32 floats fill 4 sectors if they start at a multiple of 8 floats, and else touch 5.
  test.each([
    ['mad.lo.u32 %r2, %r1, 1000, tid', 4, 4],
    ['mad.lo.u32 %r2, %r1, 1004, tid', 4, 5],
    ['mad.lo.u32 %r2, %r1, 8, tid; add.u32 %r2, %r2, 1', 5, 5],
    ['shl.b32 %r2, %r1, 5; or.b32 %r2, %r2, tid', 4, 4],
    ['shl.b32 %r2, %r1, 4; or.b32 %r2, %r2, tid', 1, 32],
    ['shl.b32 %r2, %r1, 5; add.u32 %r2, %r2, %r1; add.u32 %r2, %r2, tid', 4, 5],
    ['shl.b32 %r2, 32, %r1; add.u32 %r2, %r2, tid', 4, 5],
  ])('the index %s takes %i to %i sectors', (index, best, worst) => {
    const { accesses, counts } = execute(`${ROW} ${index}; ${storeAt('%r2')}`);
    expect(accesses[1]).toMatchObject({ best: { sectors: best }, worst: { sectors: worst } });
    expect(counts.globalStoreSectors).toBe(best === worst ? best : undefined);
    expect(counts.caveats).toEqual(['data-dependent']);
  });

  test('each side of an unknown branch has its own registers, and what they agree on stays known', () => {
    const rows = shown(`mov.u32 %r1, 1; mov.u32 %r2, 2; setp.eq.u32 %p1, data, 0; @%p1 bra ELSE;
      ${show('%r1')} add.u32 %r1, %r1, tid; mov.u32 %r2, 3; bra END;
      ELSE: ${show('%r1')} add.u32 %r1, tid, %r1;
      END: ${show('%r1')} ${show('%r2')}`);
    expect(rows).toEqual([lanes(() => 1), lanes(() => 1), lanes((i) => i + 1), lanes(() => 'unknown')]);
  });

  test.each([
    ['%r1', 4, 5],
    ['data', 1, 32],
  ])('lanes that a branch on %s may move take %i to %i sectors', (decider, best, worst) => {
    const { accesses } = execute(`${ROW} mov.u32 %r2, tid; setp.eq.u32 %p1, ${decider}, 0; @%p1 bra END;
      add.u32 %r2, %r2, 100; END: ${storeAt('%r2')}`);
    expect(accesses.at(-1)).toMatchObject({ best: { sectors: best }, worst: { sectors: worst } });
  });

  // Each lane has a sector of its own, so a request costs as many as it has lanes.
  test.each([
    ['a branch that all lanes take alike', 'setp.eq.u32 %p1, %r1, 0; @%p1 ret;', 32],
    ['a guard that all lanes take alike', 'setp.eq.u32 %p1, %r1, 0; @%p1', 32],
    ['a branch of each lane', 'setp.eq.u32 %p1, data, 0; @%p1 ret;', 1],
    ['both', 'setp.eq.u32 %p1, data, 0; @%p1 ret; setp.eq.u32 %p1, %r1, 0; @%p1', 1],
    [
      'a branch of half the lanes',
      'setp.lt.u32 %p2, tid, 16; setp.eq.and.u32 %p1, data, 0, %p2; @%p1 ret;',
      16,
    ],
  ])('the best case of a request under %s', (_, condition, sectors) => {
    const { accesses } = execute(
      `${ROW} mad.wide.u32 %rd1, tid, 32, out; ${condition} st.global.u32 [%rd1], 0;`,
    );
    expect(accesses.at(-1)).toMatchObject({ best: { sectors }, worst: { sectors: 32 } });
  });

  test('a wait for the other side of an unknown branch is no deadlock', () => {
    const { deadlock, caveats } = execute(
      `st.shared.u32 [s], 0; setp.eq.u32 %p1, data, 0; @%p1 bra WAIT; bra END;
      WAIT: ld.volatile.shared.u32 %r1, [s]; setp.eq.u32 %p2, %r1, 0; @%p2 bra WAIT; END:`,
      { before: '.shared .u32 s;' },
    );
    expect([deadlock, caveats]).toEqual([undefined, ['data-dependent']]);
  });

  test('a table is data once the kernel writes to it', () => {
    const read = `ld.global.u32 %r1, [table]; ${show('%r1')}`;
    // The table takes the first window of addresses, which moves `out` to the next.
    const before = '.global .u32 table[2] = {5, 6};';
    expect(shown(`${read} st.global.u32 [table], data; ${read}`, { before }).map(([first]) => first)).toEqual(
      [2 ** 40 + 5, 'unknown'],
    );
  });

  test.each([
    ['data', []],
    ['tid', ['vmad.u32.u32.u32.shr7']],
  ])('arithmetic without a model is missed only on known values: %s', (operand, opcodes) => {
    const { unmodelled } = execute(`vmad.u32.u32.u32.shr7 %r1, ${operand}, tid, 0; ${show('%r1')}`);
    expect(unmodelled.map(({ opcode }) => opcode)).toEqual(opcodes);
  });

  test.each([
    ['tcgen05.mma.cta_group::1.kind::f16 [%r1], %rd1, %rd1, %r1, %p1', 'flopsTensor'],
    [
      'cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%r1], [in], %r2, [%r1]',
      'globalLoadSectors',
    ],
  ])('a count is not 0 for want of a model of %s', (instruction, count) => {
    const { counts, work } = execute(`${instruction}; ${STORE}`);
    expect(work).toEqual(count === 'flopsTensor' ? undefined : []);
    expect(counts).toMatchObject({ globalStoreSectors: 4, flopsFp32: 0, caveats: ['partial'] });
    expect(counts).not.toHaveProperty(count);
  });

  test('an unknown stride is no shared term', () => {
    const { counts } = execute(`ld.global.u32 %r1, [in]; mul.lo.u32 %r2, %r1, tid;
      mad.wide.u32 %rd1, %r2, 4, out; st.global.u32 [%rd1], 0;`);
    expect(counts.worst).toEqual({ globalStoreSectors: 32 });
  });

  test('both sides of an unknown branch are counted, and what follows is exact again', () => {
    const { counts, divergence } = execute(`setp.eq.u32 %p1, data, 0; @%p1 bra END;
      add.f32 %r1, %r1, %r1;
      END: ${STORE}`);
    expect(counts).toMatchObject({ globalStoreSectors: 4, best: { flopsFp32: 0 }, worst: { flopsFp32: 32 } });
    expect(divergence).toMatchObject({
      branches: [{ caveats: ['data-dependent'] }],
      caveats: ['data-dependent'],
    });
  });

  test('a long chain of unknown branches takes one pass', () => {
    const chain = lanes(
      (i) =>
        `setp.eq.u32 %p1, data, ${i}; @%p1 ret; setp.gt.u32 %p1, data, ${i}; @%p1 bra L${i}; ${STORE} L${i}:`,
      60,
    );
    expect(execute(chain.join('')).counts.worst?.globalStoreRequests).toBe(60);
  });

  test('a loop that data may leave is followed to its known bound', () => {
    const { counts, openLoops } = execute(`mov.u32 %r1, 0; LOOP: ${STORE} add.u32 %r1, %r1, 1;
      setp.lt.u32 %p1, %r1, 100; setp.ne.u32 %p2, data, %r1; and.pred %p1, %p1, %p2; @%p1 bra LOOP;`);
    expect([counts.best?.globalStoreRequests, counts.worst?.globalStoreRequests]).toEqual([1, 100]);
    expect(openLoops).toEqual([]);
  });

  test('a known loop inside an unknown branch runs in full', () => {
    const { counts } = execute(`setp.eq.u32 %p1, data, 0; @%p1 ret; mov.u32 %r1, 0;
      LOOP: ${STORE} add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 3000; @%p1 bra LOOP;`);
    expect(counts.worst?.globalStoreRequests).toBe(3000);
  });

  test('a loop that only data ends is open, and its totals have no upper bound', () => {
    const { counts, openLoops } = execute(`NEXT: ld.global.u32 %r1, [in]; add.u64 in, in, 4;
      setp.eq.u32 %p1, %r1, 0; @%p1 bra NEXT;`);
    expect(openLoops).toEqual([{ location: { file: 'test.ptx', line: 2 } }]);
    expect(counts).toMatchObject({ best: { globalLoadRequests: 1 }, caveats: ['partial', 'data-dependent'] });
    expect(counts.worst).toBeUndefined();
  });

  test('what an open loop computes from the thread alone is known when the loop runs again', () => {
    const rows = shown(`mov.u32 %r1, 0;
      OUTER: add.u32 %r1, %r1, 1; mov.u32 %r2, 0;
      INNER: shl.b32 %r3, tid, 1; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, data; @%p1 bra INNER;
      ${show('%r3')} setp.lt.u32 %p2, %r1, 2; @%p2 bra OUTER;`);
    expect(rows).toEqual([lanes((i) => 2 * i), lanes((i) => 2 * i)]);
  });

  test('an instruction that is not modelled is named, and its result is unknown', () => {
    const { unmodelled, accesses, counts } = execute(`${STORE}\nfrobnicate.b32 %r1, tid;\n${show('%r1')}`);
    expect(unmodelled).toEqual([
      { opcode: 'frobnicate.b32', location: { file: 'test.ptx', line: 2 }, warps: 1 },
    ]);
    expect(accesses.map(({ sectors }) => sectors)).toEqual([4, undefined]);
    expect(counts.caveats).toContain('partial');
  });
});

describe('ends with a message', () => {
  test('a loop that never ends', () => {
    const spin = `SPIN: ${'add.u32 %r1, %r1, 1;'.repeat(500)}\nbra SPIN;`;
    expect(() => execute(spin)).toThrow(/test.ptx:2: one block ran more than 50,000,000 warp instructions/);
  });

  test('a division by an argument of 0, unless the kernel avoids it', () => {
    const dividing = (guard: string) =>
      execute(
        `ld.param.u32 %r1, [n]; setp.eq.u32 %p1, %r1, 0; ${guard} div.u32 %r2, tid, %r1; ${show('%r2')}`,
        {
          parameters: '.param .u32 n',
          args: ['ptr', 'ptr', 0],
        },
      );
    expect(() => dividing('')).toThrow(/divides by an argument that is 0/);
    expect(dividing('@%p1 ret;').accesses).toEqual([]);
  });

  test('recursion that never ends', () => {
    expect(() => execute('call f;', { before: '.func f() { call f; }' })).toThrow(
      /calls nest more than 256 deep/,
    );
  });

  test('a trap, unless only data leads to it', () => {
    expect(() => execute('setp.eq.u32 %p1, tid, 3; @%p1 trap;')).toThrow(/the kernel traps/);
    expect(
      execute(`setp.eq.u32 %p1, data, 3; @%p1 bra OK; trap; OK: ${STORE}`).counts.globalStoreSectors,
    ).toBe(4);
  });
});

describe('random programs', () => {
  /** Registers 1 to 3 are variables, and 0 is the thread's data. */
  type Statement =
    | { kind: 'set'; to: number; a: number; b: number; add: number }
    | { kind: 'if'; on: number; bit: number; yes: Statement[]; no: Statement[] }
    | { kind: 'loop'; on: number; body: Statement[] }
    | { kind: 'leave'; on: number; bit: number };

  const register = fc.constantFrom(0, 1, 1, 2, 2, 3, 3);
  const bit = fc.constantFrom(1, 2, 4);
  const statementsOf = (depth: number): fc.Arbitrary<Statement[]> => {
    const set = fc.record({
      kind: fc.constant('set' as const),
      to: fc.integer({ min: 1, max: 3 }),
      a: register,
      b: register,
      add: fc.nat(9),
    });
    const leave = fc.record({ kind: fc.constant('leave' as const), on: register, bit });
    if (depth === 0) return fc.array(fc.oneof(set, set, leave), { maxLength: 2 });
    const inner = statementsOf(depth - 1);
    const choice = fc.record({ kind: fc.constant('if' as const), on: register, bit, yes: inner, no: inner });
    const loop = fc.record({ kind: fc.constant('loop' as const), on: register, body: inner });
    return fc.array(fc.oneof(set, choice, loop, leave), { minLength: 1, maxLength: 3 });
  };

  /** A loop runs `on & 7` times, and `leave` breaks out of it. Returns whether it did. */
  function interpret(statements: Statement[], r: number[]): boolean {
    return statements.some((s) => {
      if (s.kind === 'if') return interpret(r[s.on] & s.bit ? s.yes : s.no, r);
      if (s.kind === 'leave') return (r[s.on] & s.bit) !== 0;
      if (s.kind === 'set') r[s.to] = ((r[s.a] ^ r[s.b]) + s.add) >>> 0;
      else for (let left = r[s.on] & 7; left > 0 && !interpret(s.body, r);) left--;
      return false;
    });
  }

  function compile(statements: Statement[], exit: string, path = 'L'): string {
    const unless = (on: number, mask: number) => `and.b32 %r4, %r${on}, ${mask}; setp.eq.u32 %p1, %r4, 0;`;
    const parts = statements.map((s, i) => {
      const at = `${path}_${i}`;
      if (s.kind === 'set') return `xor.b32 %r4, %r${s.a}, %r${s.b}; add.u32 %r${s.to}, %r4, ${s.add};`;
      if (s.kind === 'leave') return `${unless(s.on, s.bit)} @!%p1 bra ${exit};`;
      if (s.kind === 'if')
        return `${unless(s.on, s.bit)} @%p1 bra ${at}no; ${compile(s.yes, exit, `${at}y`)} bra ${at}end;
          ${at}no: ${compile(s.no, exit, `${at}n`)} ${at}end:`;
      return `.reg .b32 ${at}left; and.b32 ${at}left, %r${s.on}, 7; ${at}: setp.eq.u32 %p1, ${at}left, 0; @%p1 bra ${at}end;
        ${compile(s.body, `${at}end`, `${at}b`)} sub.u32 ${at}left, ${at}left, 1; bra ${at}; ${at}end:`;
    });
    return parts.join('\n');
  }

  const run = (program: Statement[], input: string) =>
    shown(`mov.u32 %r0, ${input}; mov.u32 %r1, tid; shr.u32 %r2, tid, 2; mov.u32 %r3, 5;
      ${compile(program, 'END')} END: ${show('%r1')} ${show('%r2')} ${show('%r3')}`);
  const expected = (program: Statement[], input: (lane: number) => number) => {
    const threads = lanes((i) => [input(i), i, i >> 2, 5]);
    for (const registers of threads) interpret(program, registers);
    return [1, 2, 3].map((r) => threads.map((registers) => registers[r]));
  };

  test('a warp computes what its threads would alone', () => {
    fc.assert(
      fc.property(
        statementsOf(3),
        (program) => void expect(run(program, 'tid')).toEqual(expected(program, (i) => i)),
      ),
      { seed: 1, numRuns: cases(150) },
    );
  });

  test('the sectors for any data lie between the best and the worst case', () => {
    const operand = fc.constantFrom('%r0', '%r1', '%r2', '%r2', 'tid', '1', '4', '8', '32');
    const step = fc.tuple(
      fc.constantFrom('', '', '%r0', '%r1', '%r2'),
      fc.constantFrom('add.u32', 'add.u32', 'or.b32', 'xor.b32', 'and.b32', 'mul.lo.u32', 'shl.b32'),
      fc.constantFrom('%r1', '%r2'),
      operand,
      operand,
    );
    let narrow = 0;
    fc.assert(
      fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), (steps) => {
        const code = steps.map(([tested, opcode, to, a, b], i) => {
          const skip = tested && `and.b32 %r4, ${tested}, 2; setp.eq.u32 %p1, %r4, 0; @%p1 bra L${i};`;
          // Constant factors keep the index from wrapping round.
          return `${skip} ${opcode} ${to}, ${a}, ${/^(?:mul|shl)/.test(opcode) ? 2 + i : b}; L${i}:`;
        });
        const storeAfter = (input: string) =>
          execute(`${input}; shl.b32 %r1, %r0, 3; mov.u32 %r2, tid; ${code.join(' ')}
            add.u32 %r3, %r1, %r2; mad.wide.u32 %rd1, %r3, 4, out; st.global.u32 [%rd1], 0;`).accesses.at(-1);
        const store = storeAfter('ld.global.u32 %r0, [in]');
        const [best, worst] = [store?.best, store?.worst].map((cost) => (cost ?? store)?.sectors as number);
        if (worst < 32) narrow++;
        for (const data of [0, 1, 2, 7, 22]) {
          const truth = storeAfter(`mov.u32 %r0, ${data}`)?.sectors as number;
          expect([best <= truth, truth <= worst]).toEqual([true, true]);
        }
      }),
      { seed: 3, numRuns: 60 },
    );
    expect(narrow).toBeGreaterThan(20);
  });

  test('a value that is called known is right for any data', () => {
    let known = 0;
    fc.assert(
      fc.property(statementsOf(3), (program) => {
        const rows = run(program, 'data');
        // Loops that data may end, inside one another, can outlast the trace.
        fc.pre(rows.length === 3);
        known += rows.flat().filter((value) => value !== 'unknown').length;
        for (let data = 0; data < 8; data++) {
          const truth = expected(program, () => data);
          expect(
            rows.map((row, r) => row.map((value, i) => (value === 'unknown' ? truth[r][i] : value))),
          ).toEqual(truth);
        }
      }),
      { seed: 2, numRuns: cases(60) },
    );
    expect(known).toBeGreaterThan(cases(60) * 96 * 0.3);
  });
});
