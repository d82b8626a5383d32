import type { Dim3 } from '../../schema/dims.js';
import type { LanePattern } from '../../warp/lanes.js';
import { grown } from '../../warp/regions/touched.js';
import type { Access } from '../../warp/simulation.js';
import type { Instruction } from '../instruction.js';
import type { SyncEvent, Transfer } from '../sync-event.js';
import type { BlockTrace, Repeat, Requests, WarpTrace } from '../trace.js';
import type { Request } from './meter.js';

/** What an entry starts with. A basic block starts with the `index` of its first instruction. */
const TURN = -1;
const REQUEST = -2;
const TRANSFER = -3;
const PERIOD = -4;
const REPEAT = -5;
const ARRIVE = -6;
const WAIT = -7;
const LONGEST_ENTRY = 6;

/** Warp instructions of a block. A longer one is judged by its beginning. */
const MOST_INSTRUCTIONS = 250_000;
/** Of a warp. They are enough to show which threads read the same words. */
const MOST_SHARED_LOADS = 128;

interface Stream {
  /** Its basic blocks, as the first `index` and the count of each, and the steps that they come to. */
  spans: number[];
  steps: number;
  /** The step of an instruction of the last basic block, less its `index`. */
  shift: number;
  /** The step at which the last period began. */
  period: number;
  requests: Requests;
  sharedLoads: Requests;
  events: SyncEvent[];
  repeats: Repeat[];
}

/**
 * What the running cluster has done, in the order that it ran. Which block is typical shows only at the end of a
 * sample, so every block is logged, as cheaply as can be, and few logs are ever read.
 */
export class TraceLog {
  isOn = false;
  private entries: Float64Array;
  private used = 0;
  private readonly objects: (LanePattern | Transfer)[] = [];
  private objectCount = 0;
  private instructionsLeft = 0;
  private blocks: Dim3[] = [];
  private warpsPerBlock = 0;
  private warp = 0;
  private sharedLoads = new Int32Array(0);

  constructor(expectedLength = 0) {
    this.entries = new Float64Array(expectedLength + 1024);
  }

  get length(): number {
    return this.used;
  }

  get bytes(): number {
    return this.entries.byteLength + 8 * this.objects.length;
  }

  start(blocks: Dim3[], warpsPerBlock: number): void {
    this.isOn = true;
    this.used = this.objectCount = 0;
    this.instructionsLeft = MOST_INSTRUCTIONS * blocks.length;
    this.blocks = blocks;
    this.warpsPerBlock = warpsPerBlock;
    if (this.sharedLoads.length === 0) this.sharedLoads = new Int32Array(blocks.length * warpsPerBlock);
    this.sharedLoads.fill(0);
  }

  /** What follows is this warp's. */
  turn(rank: number, warp: number): void {
    this.warp = rank * this.warpsPerBlock + warp;
    if (this.isOn) this.add(TURN, this.warp);
  }

  /** Whether the running warp's next load from shared memory is still to be logged. */
  takesSharedLoad(): boolean {
    return this.sharedLoads[this.warp]++ < MOST_SHARED_LOADS;
  }

  basicBlock(first: number, count: number): void {
    if (this.instructionsLeft <= 0) this.isOn = false;
    if (!this.isOn) return;
    this.instructionsLeft -= count;
    this.add(first, count);
  }

  /** `tally` numbers the access that it adds to. */
  request({ index }: Instruction, tally: number, request: Request): void {
    const { address, pattern, unknownLanes, hasUniformOffset } = request;
    const [entries, at] = [this.room(), this.used];
    entries[at] = REQUEST;
    entries[at + 1] = index;
    entries[at + 2] = tally;
    entries[at + 3] = address;
    entries[at + 4] = unknownLanes;
    entries[at + 5] = hasUniformOffset ? 1 : 0;
    this.used = at + LONGEST_ENTRY;
    this.objects[this.objectCount++] = pattern.isKept ? pattern : copyOf(pattern);
  }

  /** Events of the running warp, at an instruction of its current basic block. */
  phase({ index }: Instruction, kind: 'arrive' | 'wait', phase: number): void {
    if (!this.isOn) return;
    this.add(kind === 'wait' ? WAIT : ARRIVE, index);
    this.entries[this.used++] = phase;
  }

  /** The log takes the object over, and fills in its `step`. */
  transfer({ index }: Instruction, event: Transfer): void {
    if (!this.isOn) return;
    this.add(TRANSFER, index);
    this.objects[this.objectCount++] = event;
  }

  beginPeriod(): void {
    if (this.isOn) this.add(PERIOD, 0);
  }

  /** All that was logged since the period began happens this many more times. */
  repeatPeriod(times: number): void {
    if (!this.isOn) return;
    this.add(REPEAT, 0);
    this.entries[this.used++] = times;
  }

  /** The trace of the first block, with the others as its peers. `accesses` are by the tally's number. */
  read(warpInstructions: number, accesses: readonly Access[]): BlockTrace {
    const { warpsPerBlock } = this;
    const warps = this.streams(accesses).map(packed);
    const [first, ...peers] = this.blocks.map((index, rank) => ({
      index,
      warpInstructions,
      warps: warps.slice(rank * warpsPerBlock, (rank + 1) * warpsPerBlock),
      isCut: !this.isOn,
      peers: [],
    }));
    return { ...first, peers };
  }

  private streams(accesses: readonly Access[]): Stream[] {
    const { entries, objects } = this;
    const streams = Array.from({ length: this.blocks.length * this.warpsPerBlock }, (): Stream => ({
      spans: [],
      steps: 0,
      shift: 0,
      period: 0,
      requests: noRequests(),
      sharedLoads: noRequests(),
      events: [],
      repeats: [],
    }));
    let [stream] = streams;
    for (let at = 0, object = 0; at < this.used;) {
      const kind = entries[at++] | 0;
      const value = entries[at++] | 0;
      const step = stream.shift + value;
      if (kind === TURN) stream = streams[value];
      else if (kind === PERIOD) for (const each of streams) each.period = each.steps;
      else if (kind === REPEAT) {
        const [id, times] = [at, entries[at++]];
        for (const { repeats, period, steps } of streams)
          if (steps > period) repeats.push({ id, from: period, to: steps, times });
      } else if (kind === ARRIVE || kind === WAIT)
        stream.events.push({ kind: kind === WAIT ? 'wait' : 'arrive', phase: entries[at++] | 0, step });
      else if (kind === TRANSFER) {
        const event = objects[object++] as Transfer;
        event.step = step;
        stream.events.push(event);
      } else if (kind === REQUEST) {
        const access = accesses[entries[at++]];
        const requests =
          access.space === 'shared' && access.op === 'load' ? stream.sharedLoads : stream.requests;
        requests.step.push(step);
        requests.access.push(access);
        requests.pattern.push(objects[object++] as LanePattern);
        requests.address.push(entries[at++]);
        requests.unknownLanes.push(entries[at++] | 0);
        requests.hasUniformOffset.push(entries[at++] === 1);
      } else {
        stream.shift = stream.steps - kind;
        stream.spans.push(kind, value);
        stream.steps += value;
      }
    }
    return streams;
  }

  private add(kind: number, value: number): void {
    const [entries, at] = [this.room(), this.used];
    entries[at] = kind;
    entries[at + 1] = value;
    this.used = at + 2;
  }

  /** The entries, with room for one more. */
  private room(): Float64Array {
    if (this.used + LONGEST_ENTRY > this.entries.length) this.entries = grown(this.entries, 2 * this.used);
    return this.entries;
  }
}

function copyOf({ mask, offsets, lowest, highest }: LanePattern): LanePattern {
  return { mask, offsets: offsets.slice(), lowest, highest };
}

function packed({ spans, steps, requests, sharedLoads, events, repeats }: Stream): WarpTrace {
  const path = new Int32Array(steps);
  for (let at = 0, step = 0; at < spans.length; at += 2)
    for (let index = spans[at], end = index + spans[at + 1]; index < end; index++) path[step++] = index;
  return { path, requests, sharedLoads, events, repeats };
}

function noRequests(): Requests {
  return { step: [], access: [], address: [], pattern: [], unknownLanes: [], hasUniformOffset: [] };
}
