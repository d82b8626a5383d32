import { firstLane } from '../../warp/lanes.js';
import type { AddressPattern } from '../machine/patterns.js';
import { IRREGULAR } from '../machine/registers.js';
import { LANES } from '../machine/store.js';
import type { Slot, Warp } from '../machine/warp.js';

/** The registers that move from one period of a loop to the next: in which lanes, and by what stride. */
export type Moves = Map<Slot, { lanes: number; stride: number }>;

/** Some registers of a warp at one moment. */
export class Saved {
  /** For each: its unknown lanes, and where its words start. An affine one has only those of lane 0, and its offsets. */
  private readonly unknown: number[] = [];
  private readonly starts: number[] = [];
  private readonly words: number[] = [];
  private readonly offsets: AddressPattern[] = [];

  constructor(
    private readonly warp: Warp,
    private readonly slots: readonly Slot[],
  ) {
    const { values } = warp;
    for (const slot of slots) {
      const { index, at, words } = slot;
      const offsets = words === 0 || warp.isBlank(index) ? warp.uniform : (warp.offsets[index] ?? IRREGULAR);
      this.unknown.push(warp.unknown[index]);
      this.starts.push(this.words.length);
      this.offsets.push(offsets);
      for (let i = 0, lanes = offsets === IRREGULAR ? LANES : 1; i < lanes; i++)
        this.words.push(values[at + i], words > 1 ? values[at + LANES + i] : 0);
    }
  }

  /** How far each has moved since. No stride is followed beyond two words. */
  moves(): Moves {
    const { warp, slots } = this;
    const { launched } = warp;
    const moves: Moves = new Map();
    for (let nth = 0; nth < slots.length; nth++) {
      const slot = slots[nth];
      const { index, at, words } = slot;
      let [lanes, stride] = [(this.unknown[nth] ^ warp.unknown[index]) & launched, NaN];
      if (words === 0)
        lanes |= (this.words[this.starts[nth]] ^ warp.values[at]) & launched & ~warp.unknown[index];
      else if (lanes === 0) {
        const offsets = warp.isBlank(index) ? warp.uniform : warp.offsets[index];
        const isAlike = offsets === this.offsets[nth] && offsets !== IRREGULAR;
        for (let rest = isAlike ? 1 : launched; rest !== 0; rest &= rest - 1) {
          const moved = this.strideIn(nth, firstLane(rest));
          if (moved === 0) continue;
          stride = words <= 2 && (lanes === 0 || moved === stride) ? moved : NaN;
          lanes |= isAlike ? launched : rest & -rest;
        }
      }
      if (lanes !== 0) moves.set(slot, { lanes, stride: Number.isSafeInteger(stride) ? stride : NaN });
    }
    return moves;
  }

  private strideIn(nth: number, lane: number): number {
    const { warp, words } = this;
    const [slot, offsets] = [this.slots[nth], this.offsets[nth]];
    const at = this.starts[nth] + (offsets === IRREGULAR ? 2 * lane : 0);
    const low = (warp.word(slot, lane) >>> 0) - (words[at] >>> 0) - offsets.offsets[lane];
    return slot.words === 1 ? low | 0 : ((warp.highWord(slot, lane) - words[at + 1]) | 0) * 2 ** 32 + low;
  }
}

/** The same for every register of a warp, while its instructions run. */
export class Strides {
  readonly moving: Int32Array;
  private readonly strides: Float64Array;

  constructor(warp: Warp) {
    this.moving = new Int32Array(warp.unknown.length);
    this.strides = new Float64Array(warp.unknown.length);
  }

  start(moves: Moves): this {
    this.moving.fill(0);
    for (const [{ index }, { lanes, stride }] of moves) this.set(index, lanes, stride);
    return this;
  }

  of(index: number, lanes: number): number {
    const moving = this.moving[index] & lanes;
    return moving === 0 ? 0 : moving === lanes ? this.strides[index] : NaN;
  }

  set(index: number, lanes: number, stride: number): void {
    const others = this.moving[index] & ~lanes;
    this.moving[index] = stride === 0 ? others : others | lanes;
    if (stride !== 0) this.strides[index] = others === 0 || this.strides[index] === stride ? stride : NaN;
  }

  isIrregular(index: number): boolean {
    return this.moving[index] !== 0 && Number.isNaN(this.strides[index]);
  }

  has({ index }: Slot, lanes: number, stride: number): boolean {
    return this.moving[index] === lanes && (lanes === 0 || this.strides[index] === stride);
  }
}

/** Gives registers the values that they would have after that many more periods. */
export function advance(warp: Warp, moves: Moves, times: number): void {
  const { values, patterns, offsets } = warp;
  for (const [slot, { lanes, stride }] of moves) {
    if (Number.isNaN(stride)) continue;
    const { index, at, words } = slot;
    const by = BigInt(times) * BigInt(stride);
    const [low, high] = [by, by >> 32n].map((word) => Number(BigInt.asUintN(32, word)));
    if (lanes !== warp.launched) {
      warp.expand(slot);
      offsets[index] = undefined;
    }
    for (let rest = lanes; rest !== 0; rest &= rest - 1) {
      const lane = at + firstLane(rest);
      const total = (values[lane] >>> 0) + low;
      values[lane] = total;
      if (words > 1) values[lane + LANES] += high + Math.floor(total / 2 ** 32);
    }
    patterns[index] = undefined;
  }
}
