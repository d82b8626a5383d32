import { calibrationOf } from '../../gpu/calibration.js';
import type { Access } from '../../warp/simulation.js';
import { latencyGrowth } from '../littles-law.js';
import { PORT_BYTES } from './flow.js';
import type { Priced, Pricing } from './pricing.js';

/** Cycles: the `load_latency_cycles` probe, without its address arithmetic. */
const L1_LATENCY = 33;
/** What a kernel keeps for addresses and counters, and the least that it leaves for loads. */
const OTHER_REGISTERS = 16;
const FEWEST_LOAD_REGISTERS = 8;
/** Asynchronous copies need no registers, but their queue is not endless. */
const MOST_IN_FLIGHT = 64;
/** In DRAM latencies, for each doubling of a block's warps. Fitted to timed kernels. */
const SLOWEST_WARP = 0.1;

/** In DRAM latencies. A block goes on when its slowest warp does; over many waits, their bad luck averages out. */
export function slowestWarpDelay(warps: number, waits: number): number {
  return SLOWEST_WARP * Math.log2(warps) * Math.min(waits, Math.sqrt(waits));
}

export interface Load {
  access: Access;
  /** Per lane. An asynchronous copy holds no registers. */
  bytes: number;
  registers: number;
  wavefronts: number;
  /** The bytes that the block touched since it last had these sectors, or Infinity. */
  distance: number;
}

export interface LoadContext extends Pricing {
  priced: ReadonlyMap<Access, Priced>;
  /** The kernel's registers as it was compiled. */
  registers?: number;
  /** Multiplies the latencies of L2 and DRAM. */
  waitScale?: number;
}

/** One warp's global loads, and when each returns. All times are in cycles. */
export class LoadQueue {
  readonly dramLatency: number;
  /** How often the warp has begun to wait for DRAM. */
  dramWaits = 0;
  /** Per lane: the bytes that have left L1 so far, and those that were under way after the last load. */
  bytesMissed = 0;
  bytesInFlight = 0;

  private readonly l2Latency: number;
  private readonly registerBudget: number;
  private inFlight: { end: number; load: Load }[] = [];
  private portFree = 0;

  constructor(private readonly context: LoadContext) {
    const { gpu, registers = Infinity, waitScale = 1 } = context;
    const { l2Latency, dramLatency } = calibrationOf(gpu);
    this.l2Latency = l2Latency * gpu.clock * waitScale;
    this.dramLatency = dramLatency * gpu.clock * waitScale;
    this.registerBudget = Math.max(FEWEST_LOAD_REGISTERS, registers - OTHER_REGISTERS);
  }

  /** When the load can start, at `now` or later, and when its data is there. */
  send(load: Load, now: number): { start: number; end: number } {
    const { caches, priced, uncached } = this.context;
    const { access, distance, wavefronts } = load;
    const { firstMisses = { l1: 1, l2: 1 }, l2Read = 0 } = priced.get(access) ?? {};
    const missesL1 = uncached?.has(access) ? 1 : firstMisses.l1 * caches.l1Misses(distance);
    if (missesL1 === 0) return { start: now, end: now + L1_LATENCY + wavefronts };

    const start = this.roomFor(load, now);
    const missesL2 = firstMisses.l2 * caches.l2Misses(distance);
    const loads = this.inFlight.length + 1;
    const anyMissesL2 = 1 - (1 - missesL2) ** loads;
    const latency =
      latencyGrowth(loads * access.width, loads) *
      (this.l2Latency + anyMissesL2 * (this.dramLatency - this.l2Latency));
    this.portFree = Math.max(this.portFree, start) + l2Read / access.requests / PORT_BYTES.read;
    const end = this.portFree + L1_LATENCY + wavefronts + missesL1 * (latency - L1_LATENCY);

    if (loads === 1) this.dramWaits += missesL1 * missesL2;
    this.inFlight.push({ end, load });
    this.bytesMissed += load.bytes;
    this.bytesInFlight = this.inFlight.reduce((bytes, each) => bytes + each.load.bytes, 0);
    return { start, end };
  }

  /** Loads in flight hold their registers, so the assembler starts only as many as the kernel's registers allow. */
  private roomFor({ registers }: Load, now: number): number {
    this.inFlight = this.inFlight.filter(({ end }) => end > now);
    let held = this.inFlight.reduce((total, { load }) => total + load.registers, registers);
    let start = now;
    while (this.inFlight.length >= (held > this.registerBudget ? 1 : MOST_IN_FLIGHT)) {
      const [oldest] = this.inFlight.splice(0, 1);
      start = Math.max(start, oldest.end);
      held -= oldest.load.registers;
    }
    return start;
  }
}
