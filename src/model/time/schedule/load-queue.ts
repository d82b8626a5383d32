import { FITTED } from '../fitted.js';
import type { Traffic } from '../memory/traffic.js';

/** From a load that misses L1 to the use of its value, as the probes measure them, and under the launch's own load. */
export interface Latencies {
  l2: number;
  dram: number;
}

/** Their multiples, modulo 1, spread more evenly than random numbers, so a short schedule sees a fair sample. */
const STRIDES = [0.8191725134, 0.6710436067, 0.5497004779];

/** Several times as fast as `value % 1`. */
function fraction(value: number): number {
  return value - Math.floor(value);
}

/** The way from an SM's warps to memory: L1's pipe, then a port to L2 in each direction. Each serves requests in turn. */
export class LoadQueue {
  /** When the warp that made the last request may go on. It stalls while too much work waits in front of it. */
  accepted = 0;
  private l1Free = 0;
  private readFree = 0;
  private writeFree = 0;
  private draws = 0;
  private misses = 0;

  constructor(private readonly latencies: Latencies) {}

  /** When L1's pipe has served so many cycles that arrive `now`. */
  throughL1(cycles: number, now: number): number {
    this.accepted = Math.max(now, this.l1Free - FITTED.l1Queue);
    return (this.l1Free = Math.max(this.l1Free, now) + cycles);
  }

  /**
   * When a request's data is back, or for a store when it has left the SM. It takes its turn by its `arrival`, and starts
   * `now` at the earliest. A hit in L1 takes `hitLatency`, and `size` multiplies its traffic.
   */
  request(traffic: Traffic, hitLatency: number, arrival: number, now = arrival, size = 1): number {
    const { missesL1, missesL2, readCycles, writeCycles, extraLatency } = traffic;
    const l1Cycles = size * traffic.l1Cycles;
    const sent = this.throughL1(l1Cycles, arrival) - l1Cycles;
    let served = Math.max(sent, now) + l1Cycles;
    if (writeCycles > 0) {
      this.writeFree = Math.max(this.writeFree, sent) + size * writeCycles;
      served = Math.max(served, this.writeFree);
      // Stores that the port cannot take yet hold up everything behind them. The TMA unit keeps its own.
      if (!traffic.isBulk) this.l1Free = Math.max(this.l1Free, this.writeFree - FITTED.storeQueue);
    }
    if (fraction(++this.draws * STRIDES[0]) >= missesL1) return served + hitLatency + extraLatency;

    this.accepted = Math.max(this.accepted, this.readFree - FITTED.portQueue);
    served = Math.max(served, (this.readFree = Math.max(this.readFree, sent) + size * readCycles));
    const draw = ++this.misses;
    const mean = fraction(draw * STRIDES[1]) < missesL2 ? this.latencies.dram : this.latencies.l2;
    // Latency varies, so a warp waits for the slowest of its loads, and a block for its slowest warp.
    const luck = 1 + FITTED.latencySpread * (2 * fraction(0.5 + draw * STRIDES[2]) - 1);
    return served + mean * luck * traffic.widening + extraLatency;
  }
}
