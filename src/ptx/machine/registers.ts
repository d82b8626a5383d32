import { firstLane } from '../../warp/lanes.js';
import { type AddressPattern, emptyPattern, type Patterns } from './patterns.js';
import { LANES } from './store.js';

/**
 * Where a warp keeps one value. Each word of it is a row of 32 lanes in `values`, the low word first. A
 * predicate has no words: its lanes are the bits of one entry.
 */
export interface Slot {
  index: number;
  /** The offset in `values`. */
  at: number;
  words: number;
}

/** In place of a pattern, for lanes that follow none worth keeping. */
export const IRREGULAR: AddressPattern = { ...emptyPattern(), lowest: -Infinity, highest: Infinity };

const OFFSETS = new Int32Array(LANES);

/**
 * The values of a warp's registers. Most are affine: each lane holds that of lane 0, plus an offset that stays the same
 * from block to block and from pass to pass.
 *
 *     row = blockIdx.x * 32     uniform: all offsets are 0
 *     i   = row + threadIdx.x   the offsets 0, 1, 2, ...
 *     at  = a + 4 * i           the offsets 0, 4, 8, ...
 *
 * Such a result is computed for lane 0 alone, and is then compact: the rest of its rows is stale. So whatever reads
 * other lanes in `values`, or writes only some, must `expand` the slot first. `word` reads one lane of any slot.
 */
export class Registers {
  readonly values: Int32Array;
  /** For each slot, the offsets of the launched lanes, modulo its size. Nothing until they are asked for. */
  readonly offsets: (AddressPattern | undefined)[];
  readonly uniform: AddressPattern;
  /** For each compact slot, its words. */
  protected readonly compact: Uint8Array;

  constructor(
    private readonly table: Patterns,
    readonly launched: number,
    constants: Int32Array,
  ) {
    this.values = constants.slice();
    this.offsets = new Array<undefined>(constants.length / LANES).fill(undefined);
    this.compact = new Uint8Array(constants.length / LANES);
    this.uniform = table.ofWords(OFFSETS.fill(0), launched);
  }

  /** Records that lane 0 of a slot was written, and stands for all lanes. */
  setCompact({ index, words }: Slot, offsets: AddressPattern): void {
    this.offsets[index] = offsets;
    this.compact[index] = words;
  }

  expand(slot: Slot): void {
    if (this.compact[slot.index] !== 0) this.writeRows(slot);
  }

  word({ index, at }: Slot, lane: number): number {
    if (lane === 0 || this.compact[index] === 0) return this.values[at + lane];
    return (this.values[at] + (this.offsets[index] as AddressPattern).words[lane]) | 0;
  }

  highWord({ index, at }: Slot, lane: number): number {
    const { values } = this;
    if (lane === 0 || this.compact[index] === 0) return values[at + LANES + lane];
    const low = (values[at] >>> 0) + (this.offsets[index] as AddressPattern).words[lane];
    return (values[at + LANES] + Math.floor(low / 2 ** 32)) | 0;
  }

  /** Of a slot of one or two words. */
  offsetsOf(slot: Slot): AddressPattern {
    return this.offsets[slot.index] ?? (this.offsets[slot.index] = this.findOffsets(slot));
  }

  /** The pattern of these offsets, or IRREGULAR. */
  patternOf(offsets: Int32Array): AddressPattern {
    const pattern = this.table.ofWords(offsets, this.launched);
    return pattern.isKept ? pattern : IRREGULAR;
  }

  private findOffsets({ at, words }: Slot): AddressPattern {
    const { values } = this;
    const { active } = this.uniform;
    const first = values[at];
    let differs = 0;
    for (let i = 0; i < LANES; i++) differs |= OFFSETS[i] = (values[at + i] - first) & active[i];
    // With two words, the high ones must be what these offsets give.
    for (let i = 1; words > 1 && i < LANES; i++) {
      const carry = Math.floor(((first >>> 0) + OFFSETS[i]) / 2 ** 32);
      if (((values[at + LANES] + carry) ^ values[at + LANES + i]) & active[i]) return IRREGULAR;
    }
    return differs === 0 ? this.uniform : this.patternOf(OFFSETS);
  }

  private writeRows({ index, at }: Slot): void {
    const { values } = this;
    const { words, lowest, highest } = this.offsets[index] as AddressPattern;
    const low = values[at];
    if (this.compact[index] > 1) {
      const [start, high] = [low >>> 0, values[at + LANES]];
      if (start + lowest >= 0 && start + highest < 2 ** 32) fillRow(values, at + LANES, high);
      else
        for (let i = 1; i < 32; i++) values[at + LANES + i] = high + Math.floor((start + words[i]) / 2 ** 32);
    }
    for (let i = 1; i < 32; i++) values[at + i] = low + words[i];
    this.compact[index] = 0;
  }

  /** Gives `lanes` a whole number that is not negative, or a predicate these bits. */
  fill(slot: Slot, lanes: number, value: number): void {
    const { values } = this;
    const { index, words } = slot;
    if (words === 0) values[slot.at] = (values[slot.at] & ~lanes) | (value & lanes);
    if (lanes !== this.launched) this.expand(slot);
    for (let word = 0, at = slot.at; word < words; word++, at += LANES) {
      const bits = word === 0 ? value | 0 : word === 1 ? Math.floor(value / 2 ** 32) : 0;
      if (lanes === this.launched) fillRow(values, at, bits);
      else for (let rest = lanes; rest !== 0; rest &= rest - 1) values[at + firstLane(rest)] = bits;
    }
    this.offsets[index] = undefined;
    this.compact[index] = 0;
  }
}

/** For so few words, a loop is faster than the built-in `fill`. */
export function fillRow(values: Int32Array, at: number, word: number): void {
  for (let lane = 0; lane < 32; lane++) values[at + lane] = word;
}

export function holdsOnly(values: Int32Array, at: number, lanes: number, word: number): boolean {
  for (let lane = 0; lane < LANES; lane++)
    if (values[at + lane] !== word && (lanes >>> lane) & 1) return false;
  return true;
}
