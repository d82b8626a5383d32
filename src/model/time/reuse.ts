/**
 * Measures, for each touch of a cache line, how many other lines were touched since its last use. An LRU
 * cache hits when that distance is below its size, so one pass serves every cache size.
 */
export class ReuseDistances {
  private readonly lastUse = new Map<number, number>();
  /** The sectors of the line that had been touched by each time. */
  private readonly sectorsAt: Uint8Array;
  /** A Fenwick tree over time, with a 1 wherever a line was last used. */
  private readonly tree: Int32Array;
  private now = 0;

  /** Of the last touch: the sectors that no earlier one had. */
  newSectors = 0;

  constructor(touches: number) {
    this.sectorsAt = new Uint8Array(touches + 1);
    this.tree = new Int32Array(touches + 1);
  }

  /** Returns the distance in lines, or Infinity for a line's first touch. `sectors` is a bit mask. */
  touch(line: number, sectors: number): number {
    const before = this.lastUse.get(line) ?? 0;
    const distance = before ? this.lastUse.size - this.usedUpTo(before) : Infinity;
    if (before) this.mark(before, -1);
    this.mark(++this.now, 1);
    this.lastUse.set(line, this.now);
    this.newSectors = sectors & ~this.sectorsAt[before];
    this.sectorsAt[this.now] = sectors | this.sectorsAt[before];
    return distance;
  }

  private mark(time: number, change: number): void {
    for (let at = time; at < this.tree.length; at += at & -at) this.tree[at] += change;
  }

  private usedUpTo(time: number): number {
    let count = 0;
    for (let at = time; at > 0; at -= at & -at) count += this.tree[at];
    return count;
  }
}
