import { MAX_LANES } from './lanes.js';
import { compacted, joinRuns, type Region, regionsOf } from './region.js';
import type { SectorCounter } from './sectors.js';

/** Collects the bytes that one instruction's requests touch, until they are taken as regions. */
export class TouchedBytes {
  /** The nth run of a request mostly continues the nth run of the one before, so those stay open. */
  private readonly openStarts = new Float64Array(MAX_LANES);
  private readonly openEnds = new Float64Array(MAX_LANES);
  private open = 0;
  private starts = new Float64Array(2 * MAX_LANES);
  private ends = new Float64Array(2 * MAX_LANES);
  private closed = 0;

  constructor(private readonly gap: number) {}

  add({ runs, runStarts, runEnds }: SectorCounter): void {
    const { openStarts, openEnds, gap } = this;
    for (let i = 0; i < runs; i++) {
      const start = runStarts[i];
      const end = runEnds[i];
      if (i < this.open && start - openEnds[i] < gap && openStarts[i] - end < gap) {
        if (start < openStarts[i]) openStarts[i] = start;
        if (end > openEnds[i]) openEnds[i] = end;
      } else {
        if (i < this.open) this.close(i);
        openStarts[i] = start;
        openEnds[i] = end;
      }
    }
    if (runs > this.open) this.open = runs;
  }

  take(): Region[] {
    if (this.open === 0) return [];
    for (let i = 0; i < this.open; i++) this.close(i);
    const { starts, ends, closed, gap } = this;
    this.open = this.closed = 0;
    return compacted(regionsOf(starts.subarray(0, closed), ends.subarray(0, closed), gap), gap);
  }

  private close(run: number): void {
    if (this.closed === this.starts.length) this.makeRoom();
    this.starts[this.closed] = this.openStarts[run];
    this.ends[this.closed++] = this.openEnds[run];
  }

  private makeRoom(): void {
    this.closed = joinRuns(this.starts, this.ends, this.gap);
    if (4 * this.closed <= this.starts.length) return;
    this.starts = grown(this.starts, 4 * this.starts.length);
    this.ends = grown(this.ends, this.starts.length);
  }
}

export function grown(values: Float64Array, length: number): Float64Array<ArrayBuffer> {
  const longer = new Float64Array(length);
  longer.set(values);
  return longer;
}
