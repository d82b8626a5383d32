import { firstLane } from '../../warp/lanes.js';
import { LANES } from '../machine/store.js';
import { lowZeros, type Slot, type Warp } from '../machine/warp.js';

/** Some lanes of a register, as `Warp` holds them. */
interface Kept {
  slot: Slot;
  /** The offset in the snapshot's values. */
  at: number;
  lanes: number;
  unknown: number;
  uniformOffset: number;
  knownZeros: number;
}

/**
 * The registers of lanes that wait on one side of a data-dependent branch, where they differ from the warp's.
 * Each is copied just before the other side writes it.
 */
export class Snapshot {
  private readonly kept = new Map<Slot, Kept>();
  private values = new Int32Array(0);
  private used = 0;

  constructor(private readonly warp: Warp) {}

  keep(slot: Slot, lanes: number): Kept {
    const { values, unknown, uniformOffset, knownZeros } = this.warp;
    const { index } = slot;
    this.warp.expand(slot);
    let kept = this.kept.get(slot);
    if (!kept) {
      const at = this.reserve(slot);
      kept = {
        slot,
        at,
        lanes: 0,
        unknown: 0,
        uniformOffset: uniformOffset[index] & lanes,
        knownZeros: knownZeros[index],
      };
      this.kept.set(slot, kept);
    }
    const added = lanes & ~kept.lanes;
    kept.lanes |= added;
    kept.unknown |= unknown[index] & added;
    copyLanes(values, slot.at, this.values, kept.at, slot.words, added);
    return kept;
  }

  forget(slot: Slot, lanes: number): void {
    const kept = this.keep(slot, lanes);
    kept.unknown |= lanes;
    kept.uniformOffset &= ~lanes;
  }

  /** `lanes` arrive from the other side too, so only what both sides agree on stays known. */
  join(lanes: number, isWarpUniform: boolean): void {
    const { warp } = this;
    for (const kept of this.kept.values()) {
      const { slot } = kept;
      const both = kept.lanes & lanes;
      warp.expand(slot);
      let unknownLanes = both & (kept.unknown | warp.unknown[slot.index]);
      if (unknownLanes !== both) unknownLanes |= both & this.differing(kept);
      if (unknownLanes === 0) continue;
      const knownZeros =
        isWarpUniform && unknownLanes === lanes ? this.knownZerosBetween(kept, lanes) : undefined;
      kept.unknown |= unknownLanes;
      kept.uniformOffset = knownZeros === undefined ? kept.uniformOffset & ~unknownLanes : unknownLanes;
      kept.knownZeros = knownZeros ?? kept.knownZeros;
    }
  }

  /** Gives the registers back to the warp, and is then empty. `before` is told of each. */
  restore(before: (slot: Slot, lanes: number) => void): void {
    const { warp } = this;
    for (const kept of this.kept.values()) {
      const { slot, lanes } = kept;
      before(slot, lanes);
      warp.expand(slot);
      copyLanes(this.values, kept.at, warp.values, slot.at, slot.words, lanes);
      warp.wrote(slot, lanes, kept.unknown, false, kept.knownZeros);
      if (kept.unknown !== 0) warp.uniformOffset[slot.index] = kept.uniformOffset;
    }
    this.kept.clear();
    this.used = 0;
  }

  private differing({ slot, at }: Kept): number {
    const own = this.values;
    const { values } = this.warp;
    if (slot.words === 0) return own[at] ^ values[slot.at];
    let lanes = 0;
    for (let i = 0; i < slot.words * LANES; i++) if (own[at + i] !== values[slot.at + i]) lanes |= 1 << i;
    return lanes;
  }

  /** Nothing, unless the two sides are the same distance apart in all lanes. */
  private knownZerosBetween(kept: Kept, lanes: number): number | undefined {
    const { warp, values: own } = this;
    const { slot, at } = kept;
    const isKnown = (kept.unknown & lanes) === 0;
    const hasUniformOffset = isKnown || (lanes & ~(kept.unknown & kept.uniformOffset)) === 0;
    if (slot.words === 0 || !hasUniformOffset || !warp.hasUniformOffset(slot, lanes)) return undefined;
    const distance = (i: number): number => (own[at + i] - warp.values[slot.at + i]) | 0;
    const first = firstLane(lanes);
    for (let i = 0; i < slot.words * LANES; i++)
      if ((lanes >>> i) & 1 && distance(i) !== distance((i & -LANES) + first)) return undefined;
    return Math.min(
      lowZeros(distance(first)),
      warp.knownZerosOf(slot, lanes),
      isKnown ? Infinity : kept.knownZeros,
    );
  }

  private reserve({ words }: Slot): number {
    const at = this.used;
    this.used += Math.max(words, 1) * LANES;
    if (this.used > this.values.length) {
      const longer = new Int32Array(2 * this.used);
      longer.set(this.values);
      this.values = longer;
    }
    return at;
  }
}

function copyLanes(
  from: Int32Array,
  start: number,
  to: Int32Array,
  at: number,
  words: number,
  lanes: number,
): void {
  if (lanes === 0) return;
  if (words === 0) to[at] = (to[at] & ~lanes) | (from[start] & lanes);
  for (let i = 0; i < words * LANES; i++) if ((lanes >>> i) & 1) to[at + i] = from[start + i];
}
