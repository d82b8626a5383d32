import type { BankRule, SectorRule } from '../../gpu/gpu.js';
import { BankCounter } from '../../warp/banks.js';
import { activeCount, type Lanes } from '../../warp/lanes.js';
import { SectorCounter } from '../../warp/sectors.js';

/** L1 looks up this many lines per clock: the `l1_load_cycles` probe. */
export const LINES_PER_CLOCK = 4;

/** What one global request costs beyond its sectors. Reused for all requests of one width. */
export class RequestShape {
  sectors = 0;
  /** Cycles in L1, whose data lies in the banks of shared memory. */
  wavefronts = 0;
  /** Lines with a sector that is only partly covered. A store sends a byte mask for each. */
  partialLines = 0;
  /** The most lanes on one address. */
  collisions = 0;
  /** The lines, and a bit for each of their sectors. */
  readonly lines: number[] = [];
  readonly masks: number[] = [];

  private readonly sectorCounter: SectorCounter;
  private readonly bankCounter: BankCounter;

  constructor(
    private readonly rules: { banks: BankRule; coalescing: SectorRule },
    warpSize: number,
    private readonly width: number,
  ) {
    this.sectorCounter = new SectorCounter(rules.coalescing, warpSize, width);
    this.bankCounter = new BankCounter(rules.banks, warpSize, { op: 'load', width: Math.min(width, 16) });
  }

  measure(lanes: Lanes): this {
    const counter = this.sectorCounter;
    const { sector, line } = this.rules.coalescing;
    this.sectors = counter.sectors(lanes);
    this.listLines();
    const wanted = activeCount(lanes) * this.width;
    const contiguous = counter.runs === 1 && counter.runEnds[0] - counter.runStarts[0] === counter.bytes;
    const banks = contiguous ? Math.ceil(counter.bytes / line) : this.bankCounter.wavefronts(lanes);
    this.wavefronts = Math.max(banks, counter.lines / LINES_PER_CLOCK, wanted / line);
    const ragged = Number(counter.runStarts[0] % sector > 0) + Number(counter.runEnds[0] % sector > 0);
    const whole = counter.bytes === this.sectors * sector;
    this.partialLines = whole ? 0 : contiguous ? Math.min(ragged, counter.lines) : counter.lines;
    this.collisions = wanted / counter.bytes;
    return this;
  }

  private listLines(): void {
    const { lines, masks } = this;
    const { runs, runStarts, runEnds } = this.sectorCounter;
    const { sector, line } = this.rules.coalescing;
    lines.length = masks.length = 0;
    for (let run = 0; run < runs; run++)
      for (let at = Math.floor(runStarts[run] / sector) * sector; at < runEnds[run]; at += sector) {
        const id = Math.floor(at / line);
        const bit = 1 << ((at - id * line) / sector);
        if (lines.at(-1) === id) masks[masks.length - 1] |= bit;
        else {
          lines.push(id);
          masks.push(bit);
        }
      }
  }
}
