import type { Frame } from './frame.js';
import type { Pattern } from './patterns.js';
import type { Snapshot } from './snapshot.js';
import { LANES, Store } from './store.js';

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

/** One decoded instruction. `lanes` is never empty. */
export type Step = (warp: Warp, lanes: number) => void;

/** What a warp waits for. */
export interface Wait {
  isOver: () => boolean;
  /** What ends it may not be modelled, so it gives way first when no warp can go on. */
  isLoose: boolean;
  finish?: () => void;
}

export const WORD_BITS = 32;

export class Warp {
  readonly values: Int32Array;
  /** For each slot, the lanes whose value depends on data. They hold what they would if that data were 0. */
  readonly unknown: Int32Array;
  /**
   * For each slot, unknown lanes that are all off by the same amount: after `row = index[blockIdx.x]`, the
   * lanes of `row * n + threadIdx.x` are unknown but still neighbours.
   */
  readonly rigid: Int32Array;
  /** For each slot, the low bits that this amount is sure to have as 0: 10 of them if `n` is 1024. */
  readonly grain: Uint8Array;
  /** For each slot, how its lanes lay when it was last an address, unless it was written since. */
  readonly patterns: (Pattern | undefined)[];
  readonly local = new Store(true);
  readonly frames: Frame[] = [];
  readonly spareSnapshots: Snapshot[] = [];

  /** The lanes that have not exited from inside a call. */
  live = 0;
  /** The running lanes that are here only if data sends them here. */
  doubt = 0;
  /** Whether data sends all of those lanes here or none. */
  isUnanimous = false;
  /** The lanes that data may have ended inside a call. */
  mayHaveExited = 0;
  wait?: Wait;

  constructor(
    readonly index: number,
    readonly launched: number,
    constants: Int32Array,
  ) {
    this.values = constants.slice();
    this.unknown = new Int32Array(constants.length / LANES);
    this.rigid = new Int32Array(constants.length / LANES);
    this.patterns = new Array<undefined>(constants.length / LANES).fill(undefined);
    this.grain = new Uint8Array(constants.length / LANES);
  }

  /** Records that `lanes` were written, and that those in `hidden` depend on data. */
  wrote({ index }: Slot, lanes: number, hidden: number, isRigid = false, grain = 0): void {
    this.unknown[index] = (this.unknown[index] & ~lanes) | hidden;
    this.patterns[index] = undefined;
    if (hidden === 0) return;
    this.rigid[index] = isRigid ? hidden : 0;
    this.grain[index] = grain;
  }

  /** Notes that a slot, which is unknown in some of `lanes`, decides whether they take part. */
  addDoubt(lanes: number, decider: Slot): void {
    const hidden = this.unknown[decider.index] & lanes;
    const earlier = this.doubt & lanes;
    this.isUnanimous =
      (earlier === 0 || (this.isUnanimous && earlier === hidden)) && this.isUniform(decider, hidden);
    this.doubt |= hidden;
  }

  /** Writes an unknown value, which may be known to be the same in all of `lanes`. */
  forget(slot: Slot, lanes: number, isUniform = false): void {
    this.fill(slot, lanes, 0);
    this.wrote(slot, lanes, lanes, isUniform);
  }

  /** Gives `lanes` a whole number that is not negative, or a predicate these bits. */
  fill({ at, words }: Slot, lanes: number, value: number): void {
    const { values } = this;
    if (words === 0) values[at] = (values[at] & ~lanes) | (value & lanes);
    for (let word = 0; word < words; word++, at += LANES) {
      const bits = word === 0 ? value | 0 : word === 1 ? Math.floor(value / 2 ** 32) : 0;
      if (lanes === this.launched) values.fill(bits, at, at + LANES);
      else for (let rest = lanes; rest !== 0; rest &= rest - 1) values[at + firstLane(rest)] = bits;
    }
  }

  /** Whether the differences between `lanes` are known. */
  isRigid({ index }: Slot, lanes: number): boolean {
    const hidden = this.unknown[index] & lanes;
    return hidden === 0 || (hidden === lanes && (lanes & ~this.rigid[index]) === 0);
  }

  /** For rigid lanes, how many of their low bits are known, up to a word. */
  grainOf({ index }: Slot, lanes: number): number {
    return this.unknown[index] & lanes ? this.grain[index] : WORD_BITS;
  }

  isUniform(slot: Slot, lanes: number): boolean {
    if (!this.isRigid(slot, lanes)) return false;
    const { values } = this;
    if (slot.words === 0) return (values[slot.at] & lanes) === 0 || (~values[slot.at] & lanes) === 0;
    for (let word = 0, at = slot.at; word < slot.words; word++, at += LANES)
      if (!holdsOnly(values, at, lanes, values[at + firstLane(lanes)])) return false;
    return true;
  }
}

export function holdsOnly(values: Int32Array, at: number, lanes: number, word: number): boolean {
  for (let lane = 0; lane < LANES; lane++)
    if (values[at + lane] !== word && (lanes >>> lane) & 1) return false;
  return true;
}

export function firstLane(lanes: number): number {
  return 31 - Math.clz32(lanes & -lanes);
}

export function lowZeros(word: number): number {
  return word === 0 ? WORD_BITS : firstLane(word);
}

export function forEachLane(lanes: number, action: (lane: number) => void): void {
  for (let rest = lanes; rest !== 0; rest &= rest - 1) action(firstLane(rest));
}

export function lanesWhere(lanes: number, test: (lane: number) => boolean): number {
  let found = 0;
  for (let rest = lanes; rest !== 0; rest &= rest - 1) if (test(firstLane(rest))) found |= rest & -rest;
  return found;
}
