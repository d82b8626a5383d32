import { firstLane } from '../../warp/lanes.js';
import type { Code } from '../interpreter/code.js';
import type { CallStack, DecodedBlock, DecodedLoop } from '../interpreter/frame.js';
import type { Cluster } from '../machine/block.js';
import type { LaunchState } from '../machine/launch-state.js';
import { UNREPEATED_REQUEST } from '../machine/meter.js';
import { Period } from '../machine/period.js';
import type { Slot } from '../machine/warp.js';
import { repeatSince } from './period-tallies.js';
import { advance, type Moves, Saved, Strides } from './strides.js';
import { Watcher } from './watch.js';

/** What is known of a loop from earlier attempts. */
interface History {
  /** Passes to let go by before the next attempt, and after the next failure. */
  wait: number;
  patience: number;
  /** The passes in a period. */
  passes?: number;
  /** Those of its last success, which spare measuring them again. */
  strides?: Map<CallStack, Moves>;
}

/** A warp as it was when a period began, or when it first ran in it. */
interface Start {
  saved: Saved;
  position: number[];
  /** In the period that is watched: the strides that it is expected to have, and those that follow from them. */
  expected?: Moves;
  strides?: Strides;
}

interface Attempt {
  lead: CallStack;
  loop: DecodedLoop;
  history: History;
  isExact: boolean;
  /** For each pass until the period is found: the first lane of each register that the loop writes. */
  rows: number[][];
  passes: number;
  /** Passes until the period ends, and the count of executed instructions by which it must. */
  left: number;
  deadline: number;
  starts?: Map<CallStack, Start>;
  measured?: Map<CallStack, Moves>;
  watch?: {
    period: Period;
    state: number[];
    counters: Float64Array;
    warpInstructions: number;
    rounds: number;
  };
}

const LONGEST_PERIOD = { found: 16, lengthened: 64 };
/** The time model needs some passes to see a pipeline fill. */
const FEWEST_PASSES_RUN = 8;
const FEWEST_REPEATS = 2;
/** Warp instructions from one latch to the next, and in a period that is not exact. */
const LONGEST_PASS = 60_000;
const ROUGH_PERIOD = 20_000;
const MOST_ROUNDS = 4;
const STILL = { lanes: 0, stride: 0 };
/** The work of a block, in warp instructions, beyond which loops that follow no rule are extrapolated too. */
const ROUGH_AFTER = { first: 4_000_000, later: 250_000 };

/**
 * Skips the passes of a loop that are sure to do what earlier ones did.
 *
 *     for (k = 0; k < 4096; k += 64) { load(a + 2 * k); stage = (stage + 1) % 3; }
 *
 * Between two moments 3 passes apart, `k` has moved by 192, the address by 384, and `stage` not at all. The next 3
 * passes are watched: each instruction derives its result's stride from those of its operands, and each comparison says
 * for how many more periods it comes out the same. If the warps then stand where they stood, with the strides that they
 * began with, and barriers and shared memory are as they were, the same holds by induction for all those periods. They
 * are added to the counts, the registers jump ahead, and the last passes run as usual. The totals are exact.
 *
 * A loop whose values follow no such rule, such as a hash or a walk through data, is run. Only when a block has taken
 * too long is a period taken to stand for the rest on average, as far as the loop's own counter allows.
 */
export class SteadyLoops {
  private attempt?: Attempt;
  private readonly histories = new Map<DecodedLoop, History>();
  private readonly strides = new Map<CallStack, Strides>();
  private readonly watcher: Watcher;
  private isRough = false;
  private unrepeatedAtStart = 0;

  constructor(
    private readonly code: Code,
    private readonly launch: LaunchState,
    private readonly cluster: Cluster,
  ) {
    this.watcher = new Watcher(code);
  }

  /** A warp keeps its turn while its loop is looked at. */
  isLead(calls: CallStack): boolean {
    return this.attempt?.lead === calls;
  }

  startBlock(): void {
    this.isRough = false;
    this.unrepeatedAtStart = this.launch.meter.unrepeated;
  }

  startTurn(calls: CallStack): void {
    const { attempt } = this;
    if (attempt?.starts && !attempt.starts.has(calls)) this.noteStart(attempt, calls);
  }

  /** Before a basic block runs. Returns true if it has run its steps. */
  enter(calls: CallStack, basicBlock: DecodedBlock, lanes: number): boolean {
    const { attempt } = this;
    if (!attempt) {
      if (basicBlock.loop) this.consider(calls, basicBlock.loop);
      return false;
    }
    if (this.cluster.executed > attempt.deadline || attempt.watch?.period.isBroken) this.giveUp();
    else if (attempt.lead === calls && basicBlock.loop === attempt.loop) this.endPass(attempt, lanes);
    else if (attempt.watch) {
      const strides = attempt.starts?.get(calls)?.strides as Strides;
      this.watcher.run(
        basicBlock,
        { warp: calls.warp, lanes, strides, period: attempt.watch.period },
        attempt.loop.exits,
      );
      return true;
    }
    return false;
  }

  giveUp(): void {
    const { attempt } = this;
    if (!attempt) return;
    this.attempt = undefined;
    const { history, watch, passes } = attempt;
    if (watch) this.launch.meter.endPeriod(0);
    if (watch && !watch.period.isBroken && watch.period.times >= FEWEST_REPEATS) history.strides = undefined;
    const longer = passes * (watch?.period.multiple ?? 1);
    const mayLengthen = attempt.isExact && longer > passes && longer <= LONGEST_PERIOD.lengthened;
    if (mayLengthen) Object.assign(history, { passes: longer, strides: undefined });
    else {
      history.wait = history.patience *= 2;
      if (watch && history.patience > 4 * LONGEST_PERIOD.found) history.passes = history.strides = undefined;
    }
  }

  private consider(lead: CallStack, loop: DecodedLoop): void {
    const { cluster, launch, histories } = this;
    let history = histories.get(loop);
    if (!history)
      histories.set(loop, (history = { wait: 0, patience: 2, passes: undefined, strides: undefined }));
    const work = cluster.executed + UNREPEATED_REQUEST * (launch.meter.unrepeated - this.unrepeatedAtStart);
    if (!this.isRough && work > (launch.isExtrapolated ? ROUGH_AFTER.later : ROUGH_AFTER.first)) {
      this.isRough = true;
      for (const each of histories.values()) Object.assign(each, { wait: 0, patience: 2 });
    }
    if (history.wait-- > 0) return;
    const isExact = !this.isRough || (history.patience === 2 && history.passes !== undefined);
    this.attempt = {
      lead,
      loop,
      history,
      isExact,
      rows: [],
      passes: 0,
      left: 0,
      deadline: cluster.executed + LONGEST_PASS,
      starts: undefined,
      measured: undefined,
      watch: undefined,
    };
  }

  private endPass(attempt: Attempt, lanes: number): void {
    const passLength = this.cluster.executed - (attempt.deadline - LONGEST_PASS);
    attempt.deadline = this.cluster.executed + LONGEST_PASS;
    if (attempt.passes === 0) {
      const { warp } = attempt.lead;
      attempt.rows.push(
        attempt.loop.writes.map((slot) => warp.word(slot, slot.words > 0 ? firstLane(lanes) : 0)),
      );
      const rough = 2 ** Math.max(0, Math.floor(Math.log2(ROUGH_PERIOD / passLength)));
      attempt.passes = attempt.isExact ? periodIn(attempt) : Math.min(rough, LONGEST_PERIOD.lengthened);
      const known = attempt.isExact && attempt.history.strides?.has(attempt.lead) && attempt.history.strides;
      if (attempt.passes > 0 && known) this.beginWatch(attempt, known, 1);
      else if (attempt.passes > 0) this.beginPeriod(attempt);
      else if (attempt.rows.length > 2 * LONGEST_PERIOD.found + 2) this.giveUp();
    } else if (--attempt.left > 0) return;
    else if (attempt.watch) this.conclude(attempt, attempt.watch);
    else
      this.beginWatch(
        attempt,
        new Map(Array.from(attempt.starts ?? [], ([calls, { saved }]) => [calls, saved.moves()])),
        1,
      );
  }

  private beginPeriod(attempt: Attempt): void {
    attempt.left = attempt.passes;
    attempt.starts = new Map();
    this.noteStart(attempt, attempt.lead);
  }

  private beginWatch(attempt: Attempt, measured: Map<CallStack, Moves>, rounds: number): void {
    const { cluster, launch } = this;
    const period = new Period(attempt.isExact);
    const { warpInstructions } = cluster;
    attempt.measured = measured;
    attempt.watch = {
      period,
      state: cluster.state(period.isExact),
      counters: launch.counters.values.slice(),
      warpInstructions,
      rounds,
    };
    launch.meter.beginPeriod(period);
    launch.log.beginPeriod();
    this.beginPeriod(attempt);
  }

  private noteStart({ starts, measured, isExact }: Attempt, calls: CallStack): void {
    const saved = new Saved(calls.warp, this.code.liveOut);
    const expected = measured && new Map(measured.get(calls));
    const strides = expected && (this.strides.get(calls) ?? new Strides(calls.warp)).start(expected);
    if (strides) this.strides.set(calls, strides);
    starts?.set(calls, {
      saved,
      position: measured ? positionOf(calls, isExact) : [],
      expected,
      strides,
    });
  }

  private conclude(attempt: Attempt, watch: NonNullable<Attempt['watch']>): void {
    const { cluster, launch, code } = this;
    const { period, rounds } = watch;
    const { times } = period;
    const starts = [...(attempt.starts as Map<CallStack, Required<Start>>)];
    const isPeriodic =
      isSame(cluster.state(period.isExact), watch.state) &&
      starts.every(([calls, { position }]) => isSame(positionOf(calls, period.isExact), position));
    if (!isPeriodic || period.isBroken) return this.giveUp();

    const expectedStrides = (): Map<CallStack, Moves> =>
      new Map(starts.map(([calls, { expected }]) => [calls, expected]));
    const isSettled = starts.map(([, start]) => settle(start, code.liveOut, period.isExact)).every(Boolean);
    if (!isSettled && !period.isExact && rounds < MOST_ROUNDS) {
      launch.meter.endPeriod(0);
      return this.beginWatch(attempt, expectedStrides(), rounds + 1);
    }
    if (!isSettled || !(times >= FEWEST_REPEATS && times < 2 ** 40)) return this.giveUp();

    for (const [{ warp }, { expected }] of starts) advance(warp, expected, times);
    launch.meter.endPeriod(times);
    launch.log.repeatPeriod(times);
    repeatSince(watch.counters, launch.counters.values, times);
    cluster.warpInstructions += times * (cluster.warpInstructions - watch.warpInstructions);
    launch.isExtrapolated ||= !period.isExact;
    this.attempt = undefined;
    const passes = period.isExact ? attempt.passes : undefined;
    const strides = passes && new Map([...(attempt.history.strides ?? []), ...expectedStrides()]);
    // Watching a period costs as much as running it three times.
    const patience =
      times * attempt.passes < FEWEST_PASSES_RUN || times < 3 ? 2 * attempt.history.patience : 2;
    Object.assign(attempt.history, { wait: attempt.passes + patience - 1, patience, passes, strides });
  }
}

/** Whether each register has moved as expected, and will again. Those that have not are marked as following no rule. */
function settle(
  { saved, expected, strides }: Required<Start>,
  slots: readonly Slot[],
  isExact: boolean,
): boolean {
  const found = saved.moves();
  let isSettled = true;
  for (const slot of slots) {
    const [{ lanes, stride }, moved] = [expected.get(slot) ?? STILL, found.get(slot) ?? STILL];
    const holds = strides.has(slot, lanes, stride) && moved.lanes === lanes && moved.stride === stride;
    if (Number.isNaN(stride) ? !isExact : holds) continue;
    expected.set(slot, { lanes: -1, stride: NaN });
    isSettled = false;
  }
  return isSettled;
}

function positionOf({ warp, frames }: CallStack, withMemory: boolean): number[] {
  const { live, mayHaveExited, wait, local } = warp;
  const position = [
    live,
    mayHaveExited,
    wait?.operation.instruction.index ?? -1,
    withMemory ? local.checksum() : 0,
  ];
  for (const frame of frames) frame.addPosition(position);
  return position;
}

function isSame(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((value, i) => value === b[i]);
}

/** The fewest passes over which every register has moved by the same amount, twice or more. 0 while there is none. */
function periodIn({ rows, history }: Attempt): number {
  if (history.passes) {
    const run = rows.length + (history.strides ? 1 : 2) * history.passes;
    return run >= FEWEST_PASSES_RUN && rows.length >= 2 ? history.passes : 0;
  }
  // A counter of stages looks like a line until it wraps round, so more passes are looked at after each failure.
  const seen = Math.min(3 + history.patience, LONGEST_PERIOD.found);
  const last = rows.length - 1;
  for (let passes = 1; Math.max(2 * passes, seen) <= last; passes++) {
    const isStraightAt = (at: number): boolean =>
      rows[at].every((value, i) => ((value - 2 * rows[at - passes][i] + rows[at - 2 * passes][i]) | 0) === 0);
    let at = last;
    while (at >= last - Math.max(0, seen - 2 * passes) && isStraightAt(at)) at--;
    if (at < last - Math.max(0, seen - 2 * passes)) return passes;
  }
  return 0;
}
