import { firstLane } from '../../warp/lanes.js';
import type { BarrierPhase } from './barriers.js';
import type { Block, Wait } from './block.js';
import type { LaunchState } from './launch-state.js';
import { type AddressPattern, emptyPattern } from './patterns.js';
import { holdsOnly, Registers, type Slot } from './registers.js';
import { LANES, Store } from './store.js';

export type { Slot };

/** One decoded instruction. `lanes` is never empty. */
export type Step = (warp: Warp, lanes: number) => void;

export const WORD_BITS = 32;
/** In place of a pattern: the slot holds 0 in all lanes. An accumulator is forgotten again at every product. */
const BLANK = emptyPattern();

/**
 * A warp's registers, with what is known of them. Each lane of a value is known or unknown. An unknown lane holds what
 * it would if all unknown inputs were 0, and two facts may still be known about the difference:
 *
 *     row = index[blockIdx.x]   unknown, with a uniform offset: all lanes loaded the same address
 *     at  = row * 1024          still so, and that offset has 10 trailing zeros
 *     at += threadIdx.x         the lanes hold 0..31, plus one multiple of 1024, so `a[at]` takes exactly 4 sectors
 *     col = index[threadIdx.x]  unknown lane by lane, so `a[col]` takes 1 to 32
 *
 * At a branch on an unknown value the lanes go both ways, and are in `mayExecute` until the paths meet (see `Frame`).
 * What they do there counts in the worst case only. No range of an unknown value is kept, so `col % 8 < 8` is unknown too.
 */
export class Warp extends Registers {
  /** For each slot, the lanes whose value depends on data. They hold what they would if that data were 0. */
  readonly unknown: Int32Array;
  /**
   * For each slot, unknown lanes that are all off by the same amount: after `row = index[blockIdx.x]`, the
   * lanes of `row * n + threadIdx.x` are unknown but still neighbours.
   */
  readonly uniformOffset: Int32Array;
  /** For each slot, the low bits that this amount is sure to have as 0: 10 of them if `n` is 1024. */
  readonly knownZeros: Int32Array;
  /** Those three in one. */
  readonly facts: Int32Array;
  /** For each slot, how its lanes lay when it was last an address, unless it was written since. */
  readonly patterns: (AddressPattern | undefined)[];
  readonly local = new Store(true);

  /** The lanes that have not exited from inside a call. */
  live = 0;
  /** The running lanes that are here only if data sends them here. */
  mayExecute = 0;
  /** Whether data sends all of those lanes here or none. */
  isWarpUniform = false;
  /** Those of them that the running call has sent both ways, and not one of its callers. */
  ownMayExecute = 0;
  /** The lanes that data may have ended inside a call. */
  mayHaveExited = 0;
  wait?: Wait;
  /** The phase of the cluster's barrier that it last arrived at. */
  clusterPhase?: BarrierPhase;

  constructor(
    readonly launch: LaunchState,
    readonly block: Block,
    /** Within its block. */
    readonly index: number,
    launched: number,
    constants: Int32Array,
  ) {
    super(launch.registerPatterns, launched, constants);
    const slots = constants.length / LANES;
    this.facts = new Int32Array(3 * slots);
    this.unknown = this.facts.subarray(0, slots);
    this.uniformOffset = this.facts.subarray(slots, 2 * slots);
    this.knownZeros = this.facts.subarray(2 * slots);
    this.patterns = new Array<undefined>(slots).fill(undefined);
  }

  /** Records that `lanes` were written, and that those in `unknownLanes` depend on data. */
  wrote(
    { index }: Slot,
    lanes: number,
    unknownLanes: number,
    hasUniformOffset = false,
    knownZeros = 0,
  ): void {
    this.unknown[index] = (this.unknown[index] & ~lanes) | unknownLanes;
    this.patterns[index] = this.offsets[index] = undefined;
    this.compact[index] = 0;
    if (unknownLanes === 0) return;
    this.uniformOffset[index] = hasUniformOffset ? unknownLanes : 0;
    this.knownZeros[index] = knownZeros;
  }

  /** Records that all lanes were given known values, by those of lane 0 and these offsets. */
  wroteCompact(slot: Slot, offsets: AddressPattern): void {
    this.unknown[slot.index] &= ~this.launched;
    this.patterns[slot.index] = undefined;
    this.setCompact(slot, offsets);
  }

  /** Notes that a slot, which is unknown in some of `lanes`, decides whether they take part. */
  guardBy(lanes: number, decider: Slot): void {
    const unknownLanes = this.unknown[decider.index] & lanes;
    const earlier = this.mayExecute & lanes;
    this.isWarpUniform =
      (earlier === 0 || (this.isWarpUniform && earlier === unknownLanes)) &&
      this.isUniform(decider, unknownLanes);
    this.mayExecute |= unknownLanes;
  }

  /** Writes an unknown value, which may be known to be the same in all of `lanes`. */
  forget(slot: Slot, lanes: number, isUniform = false): void {
    const { index } = slot;
    if (this.patterns[index] !== BLANK) {
      this.fill(slot, lanes, 0);
      this.patterns[index] = lanes === this.launched ? BLANK : undefined;
    }
    this.unknown[index] |= lanes;
    if (lanes === 0) return;
    this.uniformOffset[index] = isUniform ? lanes : 0;
    this.knownZeros[index] = 0;
  }

  /** The same for many slots, with their indices at hand. Mostly there is nothing left to do. */
  forgetEach(slots: readonly Slot[], indices: Int32Array, lanes: number): void {
    const { patterns, unknown, uniformOffset, knownZeros } = this;
    for (let i = 0; i < indices.length; i++) {
      const index = indices[i];
      if (patterns[index] !== BLANK || (lanes & ~unknown[index]) | uniformOffset[index] | knownZeros[index])
        this.forget(slots[i], lanes);
    }
  }

  /** Whether a slot is known to hold 0 in all lanes, as it does after it was forgotten. */
  isBlank(index: number): boolean {
    return this.patterns[index] === BLANK;
  }

  /** Whether the differences between `lanes` are known. */
  hasUniformOffset({ index }: Slot, lanes: number): boolean {
    const unknownLanes = this.unknown[index] & lanes;
    return unknownLanes === 0 || (unknownLanes === lanes && (lanes & ~this.uniformOffset[index]) === 0);
  }

  /** For lanes with a uniform offset, how many of their low bits are known, up to a word. */
  knownZerosOf({ index }: Slot, lanes: number): number {
    return this.unknown[index] & lanes ? this.knownZeros[index] : WORD_BITS;
  }

  areUniform(slots: readonly Slot[], lanes: number): boolean {
    for (const slot of slots) if (!this.isUniform(slot, lanes)) return false;
    return true;
  }

  isUniform(slot: Slot, lanes: number): boolean {
    if (!this.hasUniformOffset(slot, lanes)) return false;
    if (this.isBlank(slot.index) || this.offsets[slot.index] === this.uniform) return true;
    this.expand(slot);
    const { values } = this;
    if (slot.words === 0) return (values[slot.at] & lanes) === 0 || (~values[slot.at] & lanes) === 0;
    for (let word = 0, at = slot.at; word < slot.words; word++, at += LANES)
      if (!holdsOnly(values, at, lanes, values[at + firstLane(lanes)])) return false;
    return true;
  }
}

export function lowZeros(word: number): number {
  return word === 0 ? WORD_BITS : firstLane(word);
}
