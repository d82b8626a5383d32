import FlatQueue from 'flatqueue';
import { sum, zeros } from '../../../base/arithmetic.js';
import { FITTED } from '../fitted.js';
import { ASYNC_QUEUES, ISSUE, type MachineOp, PIPES, TENSOR } from '../lowering/machine-op.js';
import type { Traffic } from '../memory/traffic.js';
import { type Latencies, LoadQueue } from './load-queue.js';
import type { Issue, Plan } from './plan.js';
import { STALL, type StallLog } from './stalls.js';

/** One SM and the blocks that pass through it. All times are in cycles. */
export interface SmSetup {
  plan: Plan;
  /** By the op's `index`. */
  traffic: readonly Traffic[];
  latencies: Latencies;
  schedulers: number;
  /** The blocks that it holds at once, and how many times over they are replaced before the simulation ends. */
  resident: number;
  generations: number;
  /** From a block's end until the warps of the next issue, and between the starts of the first blocks. */
  turnaround: number;
  stagger: number;
  /** What each arrival adds to a barrier's latency. */
  perArrival: number;
  /** When all blocks of the launch are resident, a poll is a grid sync, which takes this long after the last has come. */
  gridSync?: number;
  log?: StallLog;
}

export interface SmTimes {
  /** Until the first `resident` blocks have ended, and for each as many after them. */
  first: number;
  steady: number;
}

class Block {
  readonly warps: Warp[] = [];
  running = 0;
  start = 0;
  /** By phase: the arrivals to come, the time of the latest, and the warps that wait. */
  readonly missing: Int32Array;
  readonly ends: Float64Array;
  readonly waiting: (Warp[] | undefined)[];

  constructor(phases: number) {
    this.missing = new Int32Array(phases);
    this.ends = new Float64Array(phases);
    this.waiting = new Array<undefined>(phases).fill(undefined);
  }
}

class Warp {
  next = 0;
  now = 0;
  /** The time of the passes that the plan leaves out. */
  skipped = 0;
  /** By scoreboard: when it clears, and the op that set it. */
  readonly clears: number[];
  readonly setters: (MachineOp | undefined)[];
  /** By asynchronous queue: when its work so far ends, the op that added the last of it, and the ends of its groups. */
  readonly queueEnds = zeros(ASYNC_QUEUES.length);
  readonly queued = new Array<MachineOp | undefined>(ASYNC_QUEUES.length).fill(undefined);
  readonly groups = Array.from(ASYNC_QUEUES, () => zeros(1));

  constructor(
    readonly block: Block,
    readonly issues: readonly Issue[],
    /** Where its scheduler's pipes start in `pipeFree`. */
    readonly pipes: number,
    scoreboards: number,
  ) {
    this.clears = zeros(scoreboards);
    this.setters = new Array<undefined>(scoreboards).fill(undefined);
  }
}

/** Warps whose skipped passes took at least this share of the longest's are taken to differ only by chance. */
const ALIKE = 0.8;

/**
 * Runs all warps of the resident blocks, always the one that is earliest. A warp issues its packets in order, and waits for
 * scoreboards, barriers and groups. Each pipe serves packets in the order of their arrival.
 */
export function simulateSm(setup: SmSetup): SmTimes {
  return new Sm(setup).run();
}

class Sm {
  private readonly runnable = new FlatQueue<Warp>();
  private readonly pipeFree: Float64Array;
  private readonly memory: LoadQueue;
  private readonly polling = new Map<Issue, Warp[]>();
  private readonly blockEnds: number[] = [];
  /** Of the blocks that have ended: their lifetimes as simulated, and what the skipped passes add. */
  private lived = 0;
  private skipped = 0;

  constructor(private readonly setup: SmSetup) {
    const { plan, schedulers, resident, stagger } = setup;
    this.pipeFree = new Float64Array(schedulers * PIPES.length);
    this.memory = new LoadQueue(setup.latencies);
    for (let slot = 0; slot < resident; slot++) {
      const block = new Block(plan.arrivals.length);
      // Each block starts on another scheduler, so that their busiest warps do not meet.
      const first = slot * (plan.warps.length % schedulers || 1);
      for (const [at, issues] of plan.warps.entries())
        block.warps.push(
          new Warp(block, issues, ((first + at) % schedulers) * PIPES.length, plan.scoreboards),
        );
      this.start(block, slot * stagger);
    }
  }

  run(): SmTimes {
    const { runnable, blockEnds } = this;
    const { resident, generations, plan } = this.setup;
    let latest = 0;
    for (let warp; blockEnds.length < resident * generations && (warp = runnable.pop());) {
      let goesOn = this.step(warp);
      while (goesOn && warp.now <= (runnable.peekValue() ?? Infinity)) goesOn = this.step(warp);
      if (goesOn) runnable.push(warp, warp.now);
      latest = Math.max(latest, warp.now);
    }
    blockEnds.sort((a, b) => a - b);
    const scale = (1 + (this.skipped && this.skipped / this.lived)) / plan.share;
    // A trace that stops in a deadlock leaves blocks that never end.
    const [first = latest, last = latest] = [blockEnds[resident - 1], blockEnds[resident * generations - 1]];
    return {
      first: scale * first,
      steady: scale * (generations > 1 ? (last - first) / (generations - 1) : first),
    };
  }

  private start(block: Block, now: number): void {
    block.start = now;
    block.running = block.warps.length;
    block.missing.set(this.setup.plan.arrivals);
    block.waiting.fill(undefined);
    for (const warp of block.warps) {
      warp.next = warp.skipped = 0;
      this.runnable.push(warp, (warp.now = now + this.setup.turnaround));
    }
  }

  private exit({ block }: Warp): void {
    if (--block.running > 0) return;
    const end = Math.max(...block.warps.map(({ now }) => now));
    const most = Math.max(...block.warps.map(({ skipped }) => skipped));
    const longest = block.warps.filter(({ skipped }) => skipped >= ALIKE * most);
    this.blockEnds.push(end);
    this.lived += end - block.start;
    this.skipped += sum(longest, ({ skipped }) => skipped) / longest.length;
    if (this.setup.generations > 1) this.start(block, end);
  }

  private delay(warp: Warp, until: number, weight: number, op: MachineOp | undefined, stall: number): void {
    const cycles = until - warp.now;
    if (cycles <= 0) return;
    warp.now = until;
    warp.skipped += (weight - 1) * cycles;
    if (op) this.setup.log?.wait(op, stall, weight * cycles);
  }

  /** Issues the warp's next packet, or waits until it can. Returns false when the warp has ended or is at a barrier. */
  private step(warp: Warp): boolean {
    if (warp.next === warp.issues.length) {
      this.exit(warp);
      return false;
    }
    const issue = warp.issues[warp.next];
    const { packet, weight } = issue;
    const { clears, setters, now } = warp;
    let slowest = -1;
    let cleared = now;
    for (const board of packet.waits) if (clears[board] > cleared) cleared = clears[(slowest = board)];
    if (slowest >= 0) {
      const op = setters[slowest];
      this.delay(warp, cleared, weight, op, op?.class === 'load' ? STALL.memory : STALL.dependency);
      return true;
    }

    const { pipeFree } = this;
    const { cycles, pipes, demands, last } = packet;
    let end = now + cycles;
    for (const pipe of pipes) {
      const start = Math.max(now, pipeFree[warp.pipes + pipe]);
      pipeFree[warp.pipes + pipe] = start + demands[pipe];
      end = Math.max(end, start + Math.min(demands[pipe], cycles));
    }
    this.setup.log?.issue(packet, weight, end - now - cycles);
    warp.skipped += (weight - 1) * (end - now);
    warp.now = end;
    warp.next++;
    const goesOn = !last || this.perform(warp, issue, last, now);
    for (const [register, pending] of packet.handovers) {
      if (clears[pending] <= clears[register]) continue;
      clears[register] = clears[pending];
      setters[register] = setters[pending];
    }
    return goesOn;
  }

  /** `arrival` orders the op among those of other warps; it takes effect at the warp's own time, which may be later. */
  private perform(warp: Warp, issue: Issue, op: MachineOp, arrival: number): boolean {
    const { weight, packet } = issue;
    const { queue = 0 } = op;
    if (op.class === 'sync') {
      if (op.l1Cycles > 0)
        this.delay(warp, this.memory.throughL1(op.l1Cycles, arrival), weight, op, STALL.pipe);
      return this.synchronize(warp, issue, op);
    }
    if (op.class === 'commit') warp.groups[queue].push(warp.queueEnds[queue]);
    else if (op.class === 'wait-group') {
      const { pendingGroups } = op;
      const groups = warp.groups[queue];
      const end =
        pendingGroups === undefined
          ? warp.queueEnds[queue]
          : groups[Math.max(0, groups.length - 1 - pendingGroups)];
      const cause = warp.queued[queue];
      this.delay(warp, end, weight, cause, cause?.class === 'async-mma' ? STALL.pipe : STALL.memory);
    } else if (issue.size === 0) for (const phase of issue.arrives) this.arrive(warp.block, phase, warp.now);
    else {
      this.delay(warp, warp.now + op.stall, weight, op, STALL.memory);
      const end =
        op.class === 'async-mma'
          ? this.multiply(warp, op, issue, arrival)
          : this.access(warp, op, issue, arrival);
      if (packet.sets >= 0) {
        warp.clears[packet.sets] = end;
        warp.setters[packet.sets] = op;
      }
      for (const phase of issue.arrives) this.arrive(warp.block, phase, end);
      if (op.polls) return this.meet(warp, issue, op);
      if (op.queue === undefined || issue.arrives.length > 0) return true;
      warp.queueEnds[queue] = Math.max(warp.queueEnds[queue], end);
      warp.queued[queue] = op;
    }
    return true;
  }

  /** Returns when the access is done. */
  private access(warp: Warp, op: MachineOp, { weight, size }: Issue, arrival: number): number {
    const { memory } = this;
    const end = memory.request(this.setup.traffic[op.index], op.latency, arrival, warp.now, size);
    // The TMA unit has a queue of its own, so the warp goes on.
    if (op.class !== 'bulk-copy')
      this.delay(warp, memory.accepted, weight, op, op.class === 'on-chip' ? STALL.pipe : STALL.memory);
    if (op.class === 'reload') this.delay(warp, end, weight, op, STALL.memory);
    // A compare-and-swap loop holds the warp until it succeeds.
    if (op.isFloatAtomic && op.class === 'on-chip') this.delay(warp, end, weight, op, STALL.dependency);
    return end;
  }

  /** A product needs its tensor core and, for its operands, L1's pipe. */
  private multiply(warp: Warp, op: MachineOp, { weight, size }: Issue, arrival: number): number {
    const { pipeFree } = this;
    const pipe = op.spansSm ? TENSOR : warp.pipes + TENSOR;
    const cycles = (size * op.cycles[TENSOR]) / (op.spansSm ? this.setup.schedulers : 1);
    const start = Math.max(warp.now, pipeFree[pipe]);
    const operands = this.memory.throughL1(size * this.setup.traffic[op.index].l1Cycles, arrival);
    pipeFree[pipe] = Math.max(start + cycles, operands);
    pipeFree[warp.pipes + ISSUE] += op.cycles[ISSUE] - 1;
    const end = pipeFree[pipe] + op.latency;
    this.delay(warp, this.setup.plan.isSerialized ? end : start - FITTED.tensorQueue, weight, op, STALL.pipe);
    return end;
  }

  private synchronize(warp: Warp, issue: Issue, op: MachineOp): boolean {
    const { block } = warp;
    const { awaits } = issue;
    const arrival = op.queue === undefined ? warp.now : Math.max(warp.now, warp.queueEnds[op.queue]);
    for (const phase of issue.arrives) this.arrive(block, phase, arrival);
    if (awaits >= 0 && block.missing[awaits] > 0) {
      (block.waiting[awaits] ??= []).push(warp);
      return false;
    }
    this.resume(warp);
    return true;
  }

  /** At a grid sync, a warp waits for its like in every other block. */
  private meet(warp: Warp, issue: Issue, op: MachineOp): boolean {
    const { gridSync, resident } = this.setup;
    if (gridSync === undefined) return true;
    const met = [...(this.polling.get(issue) ?? []), warp];
    this.polling.set(issue, met);
    if (met.length < resident) return false;
    const end = Math.max(...met.map(({ now }) => now)) + gridSync;
    for (const each of met) {
      this.delay(each, end, issue.weight, op, STALL.barrier);
      this.runnable.push(each, end);
    }
    return false;
  }

  private arrive(block: Block, phase: number, time: number): void {
    block.ends[phase] = Math.max(block.ends[phase], time) + this.setup.perArrival;
    const waiting = --block.missing[phase] > 0 ? undefined : block.waiting[phase];
    if (!waiting) return;
    for (const warp of waiting) {
      this.resume(warp);
      this.runnable.push(warp, warp.now);
    }
  }

  /** After the barrier or fence that the warp issued last. */
  private resume(warp: Warp): void {
    const { packet, weight, awaits } = warp.issues[warp.next - 1];
    const end = Math.max(warp.now, awaits >= 0 ? warp.block.ends[awaits] : 0) + (packet.last?.stall ?? 0);
    const isForCopy = awaits >= 0 && this.setup.plan.hasCopy[awaits];
    this.delay(warp, end, weight, packet.last, isForCopy ? STALL.producer : STALL.barrier);
  }
}
