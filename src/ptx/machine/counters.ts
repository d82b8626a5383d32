import { bitCount } from '../../warp/lanes.js';

/** The counters of a stretch, and of a guarded instruction, from the first. */
export const WARPS = 0;
export const ACTIVE_LANES = 1;
export const DOUBTFUL_WARPS = 2;
export const DOUBTFUL_LANES = 3;
export const COUNTERS = 4;

/** How often things happen in the running block. */
export class Counters {
  values = new Float64Array(0);
  private reserved = 0;

  reserve(count: number): number {
    this.reserved += count;
    return this.reserved - count;
  }

  clear(): void {
    if (this.values.length < this.reserved) this.values = new Float64Array(this.reserved);
    else this.values.fill(0);
  }

  /** Counts one issue by a warp. It is doubtful when all of its lanes are. */
  issue(counter: number, lanes: number, doubt: number): void {
    const { values } = this;
    values[counter + WARPS]++;
    values[counter + ACTIVE_LANES] += bitCount(lanes);
    if ((doubt & lanes) === 0) return;
    if ((lanes & ~doubt) === 0) values[counter + DOUBTFUL_WARPS]++;
    values[counter + DOUBTFUL_LANES] += bitCount(doubt & lanes);
  }
}
