import { describe, expect, it } from 'vitest';
import { FITTED } from '../../../src/model/time/fitted.js';
import type { MachineOp } from '../../../src/model/time/lowering/machine-op.js';
import type { Traffic } from '../../../src/model/time/memory/traffic.js';
import { LoadQueue } from '../../../src/model/time/schedule/load-queue.js';
import type { Packet } from '../../../src/model/time/schedule/packets.js';
import { planOf } from '../../../src/model/time/schedule/plan.js';
import { Regions } from '../../../src/model/time/schedule/regions.js';
import { simulateSm } from '../../../src/model/time/schedule/sm.js';
import { STALL, StallLog } from '../../../src/model/time/schedule/stalls.js';
import { thinned } from '../../../src/model/time/schedule/thinning.js';
import { underLoad } from '../../../src/model/time/schedule/wave.js';
import type { SyncEvent } from '../../../src/ptx/sync-event.js';
import type { WarpTrace } from '../../../src/ptx/trace.js';
import { opOf } from './support.js';

const HIT: Traffic = {
  l1Cycles: 0,
  missesL1: 0,
  missesL2: 0,
  readCycles: 0,
  writeCycles: 0,
  widening: 1,
  extraLatency: 0,
  isBulk: false,
};

function warpOf(path: number[], events: SyncEvent[] = []): WarpTrace {
  return { path: Int32Array.from(path), events, repeats: [] } as unknown as WarpTrace;
}

/** The cycles of one block on an SM with four schedulers, where every access hits. */
function cyclesOf(ops: MachineOp[], warps: WarpTrace[], log?: StallLog, budget = 1e6): number {
  const plan = planOf(warps, new Regions(ops), budget);
  const still = { turnaround: 0, stagger: 0, perArrival: 0, latencies: { l2: 0, dram: 0 } };
  return simulateSm({
    ...still,
    plan,
    traffic: ops.map(() => HIT),
    schedulers: 4,
    resident: 1,
    generations: 1,
    log,
  }).first;
}

const times = <T>(count: number, of: (at: number) => T): T[] =>
  Array.from({ length: count }, (_, at) => of(at));

describe('the scheduler', () => {
  const chained = opOf(0, { reads: [1], writes: [1], latency: 4 }, { fp32: 1 });

  it('waits for each result of a chain: 10 × 4 cycles', () => {
    expect(cyclesOf([chained], [warpOf(times(10, () => 0))])).toBe(40);
  });

  it('shares a pipe among the warps of one scheduler only: 3 warps × 10 × 8 cycles', () => {
    const slow = opOf(0, { latency: 8 }, { special: 8 });
    const warps = (count: number): WarpTrace[] => times(count, () => warpOf(times(10, () => 0)));
    expect([4, 12].map((count) => cyclesOf([slow], warps(count)))).toEqual([80, 240]);
  });

  it('holds a warp at a barrier until the slowest has come, and says so', () => {
    const ops = [chained, opOf(1, { class: 'sync', stall: 13 })];
    const meeting = (step: number): SyncEvent[] => [
      { kind: 'arrive', phase: 7, step },
      { kind: 'wait', phase: 7, step },
    ];
    const log = new StallLog();
    // The tenth op issues at 36, the barrier at 37, and the other warp's two ops follow 13 cycles after its slot.
    const warps = [warpOf([...times(10, () => 0), 1], meeting(10)), warpOf([1, 0, 0], meeting(0))];
    expect(cyclesOf(ops, warps, log)).toBe(38 + 13 + 8);
    expect(log.finish().get(ops[1])?.[STALL.barrier]).toBe(13 + (37 + 13));
  });

  describe('a producer and a consumer', () => {
    const [copy, wait, work, release] = [0, 1, 2, 3];
    const ops = [
      opOf(copy, { class: 'bulk-copy', latency: 600, queue: 1 }),
      opOf(wait, { class: 'sync' }),
      opOf(work, {}, { issue: 200 }),
      opOf(release, { class: 'sync' }),
    ];
    const box = {
      kind: 'copy',
      direction: 'load',
      bytes: 1,
      rowBytes: 1,
      sharedBytes: 1,
      multicast: 1,
    } as const;
    const [full, empty] = [(tile: number): number => 2 * tile, (tile: number): number => 2 * tile + 1];
    const perTile = (stages: number, tiles: number, budget?: number): number => {
      const producer = times(tiles, (tile): SyncEvent[] => [
        ...(tile < stages ? [] : [{ kind: 'wait', phase: empty(tile - stages), step: 2 * tile } as const]),
        { ...box, phases: [full(tile)], step: 2 * tile + 1 },
      ]);
      const consumer = times(tiles, (tile): SyncEvent[] => [
        { kind: 'wait', phase: full(tile), step: 3 * tile },
        { kind: 'arrive', phase: empty(tile), step: 3 * tile + 2 },
      ]);
      const warps = [
        warpOf(times(tiles, () => [wait, copy]).flat(), producer.flat()),
        warpOf(times(tiles, () => [wait, work, release]).flat(), consumer.flat()),
      ];
      return cyclesOf(ops, warps, undefined, budget) / tiles;
    };

    it.each([
      [1, 800],
      [2, 400],
      [4, 200],
      [8, 200],
    ])('with %d stages take the larger of (600 + 200) / stages and 200 cycles a tile', (stages, cycles) => {
      expect(perTile(stages, 400) / cycles).toBeCloseTo(1, 1);
    });

    it('take as long when only 20 of their 400 passes are simulated', () => {
      expect(perTile(2, 400, 200) / 400).toBeCloseTo(1, 1);
    });
  });

  it('overlaps a wgmma with what follows it, up to its wait', () => {
    const ops = [
      opOf(0, { class: 'async-mma', latency: 50, queue: 2 }, { tensor: 128 }),
      opOf(1, { class: 'commit', queue: 2 }),
      opOf(2, {}, { issue: 100 }),
      opOf(3, { class: 'wait-group', queue: 2, pendingGroups: 0 }),
    ];
    expect(cyclesOf(ops, [warpOf([0, 1, 2, 3])])).toBe(1 + 128 + 50);
    expect(cyclesOf(ops, [warpOf([0, 1, 3, 2])])).toBe(1 + 128 + 50 + 100);
  });
});

describe('thinning', () => {
  it('keeps the work of the passes that it leaves out', () => {
    const packets: Packet[] = [];
    const visits = times(10, (start) => ({ packets, start, weight: 1 }));
    expect(thinned(visits, [1, 2, 1]).map(({ start, weight }) => [start, weight])).toEqual([
      [0, 1],
      [1, 4],
      [2, 4],
      [9, 1],
    ]);
  });
});

describe('the load queue', () => {
  const queue = (): LoadQueue => new LoadQueue({ l2: 300, dram: 700 });

  it('serves hits in turn: 3 requests of 4 wavefronts, and 30 cycles after each', () => {
    const loads = queue();
    expect(times(3, () => loads.request({ ...HIT, l1Cycles: 4 }, 30, 0))).toEqual([34, 38, 42]);
  });

  it('stalls a warp while too much waits in front of L1', () => {
    const loads = queue();
    loads.throughL1(1000, 0);
    loads.throughL1(1, 0);
    expect(loads.accepted).toBe(1000 - FITTED.l1Queue);
  });

  it('averages the latencies of L2 and DRAM by their shares: 0.75 × 300 + 0.25 × 700', () => {
    const loads = queue();
    const waits = times(1000, () => loads.request({ ...HIT, missesL1: 1, missesL2: 0.25 }, 30, 0));
    expect(waits.reduce((a, b) => a + b) / 1000 / 400).toBeCloseTo(1, 1);
  });

  it('holds loads up behind stores that the port has not taken', () => {
    const loads = queue();
    loads.request({ ...HIT, writeCycles: 1000 }, 0, 0);
    expect(loads.request(HIT, 30, 0)).toBe(1000 - FITTED.storeQueue + 30);
  });
});

describe('memory under load', () => {
  it("gives Little's law for a kernel that only waits: (3^2.55 + 4^2.55)^(1/2.55)", () => {
    expect(underLoad(3, 3, 4)).toBeCloseTo((3 ** 2.55 + 4 ** 2.55) ** (1 / 2.55), 4);
  });

  it('never lets a kernel beat the bandwidth, however well it hides latency', () => {
    expect(underLoad(1, 0, 100)).toBeCloseTo(100, 3);
  });
});
