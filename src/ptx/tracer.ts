import { minBy } from '../base/arithmetic.js';
import { groupBy } from '../base/records.js';
import type { Dim3 } from '../schema/dims.js';
import type { Access } from '../warp/simulation.js';
import { TraceLog } from './machine/trace-log.js';
import type { SampledBlock, Trace } from './trace.js';

interface Logged extends SampledBlock {
  firstAddresses: number[];
}

const BLOCKS_LOGGED = 4096;
const MOST_LOGS = 128;
const MOST_LOG_BYTES = 16 * 2 ** 20;

/** Keeps the logs of blocks of different lengths, so that one near the average is at hand when that is known. */
export class Tracer {
  readonly blocks: Logged[] = [];
  /** By length. A later block replaces an earlier one. */
  private readonly logs = new Map<number, TraceLog>();
  private spare = new TraceLog();

  /** The log for the next cluster to run. */
  start(blocks: Dim3[], warpsPerBlock: number): TraceLog {
    if (this.blocks.length < BLOCKS_LOGGED) this.spare.start(blocks, warpsPerBlock);
    else this.spare.isOn = false;
    return this.spare;
  }

  finish(block: Logged): void {
    if (this.blocks.length >= BLOCKS_LOGGED) return;
    this.blocks.push(block);
    const replaced = this.logs.get(block.warpInstructions);
    this.logs.set(block.warpInstructions, this.spare);
    this.spare = replaced ?? this.evict() ?? new TraceLog(this.spare.length);
  }

  /** `accesses` are by the tally's number. */
  trace(meanLength: number, accesses: readonly Access[]): Trace {
    const lengths = [...this.logs.keys()];
    const most = Math.max(...lengths);
    // A block that returns at once says nothing of the others, however near its length is to the mean.
    const busy = lengths.filter((length) => length >= Math.min(0.9 * meanLength, most));
    const usual = minBy(busy, (length) => Math.abs(length - meanLength));
    return {
      typical: (this.logs.get(usual) as TraceLog).read(usual, accesses),
      blocks: this.blocks.map(({ index, warpInstructions }) => ({ index, warpInstructions })),
      sameAlong: this.sameAlong(accesses),
    };
  }

  /** Drops the log that its two neighbours in length stand in for best. */
  private evict(): TraceLog | undefined {
    let bytes = 0;
    for (const log of this.logs.values()) bytes += log.bytes;
    if (this.logs.size < 4 || (this.logs.size <= MOST_LOGS && bytes <= MOST_LOG_BYTES)) return undefined;
    const lengths = Float64Array.from(this.logs.keys()).sort();
    const at = minBy([...lengths.keys()].slice(1, -1), (i) => lengths[i + 1] / lengths[i - 1]);
    const log = this.logs.get(lengths[at]);
    this.logs.delete(lengths[at]);
    return log;
  }

  /** Compares blocks that differ along one axis only, and goes by most of them. */
  private sameAlong(accesses: readonly Access[]): Trace['sameAlong'] {
    const lines = [0, 1, 2].map((axis) => [
      ...groupBy(this.blocks, ({ index }) => index.with(axis, 0).join()).values(),
    ]);
    const isSame = (tally: number, axis: number): boolean => {
      let votes = 0;
      for (const line of lines[axis]) {
        let last: number | undefined;
        for (const { firstAddresses } of line) {
          const address = firstAddresses[tally] as number | undefined;
          if (address !== undefined && last !== undefined) votes += address === last ? 1 : -1;
          last = address ?? last;
        }
      }
      return votes > 0;
    };
    const same: Trace['sameAlong'] = new Map();
    accesses.forEach((access, tally) => {
      if (access.space === 'global') same.set(access, [isSame(tally, 0), isSame(tally, 1), isSame(tally, 2)]);
    });
    return same;
  }
}
