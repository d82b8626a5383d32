import { firstLane, type LanePattern } from '../../warp/lanes.js';
import { LANES } from './store.js';

export interface AddressPattern extends LanePattern {
  /** The offsets as words, and for each lane -1 when it is active. */
  words: Int32Array;
  active: Int32Array;
  /** Whether the object stands for this pattern for good. */
  isKept: boolean;
  /** For the lanes of a register: the pattern of the last request that had it as its address. */
  request?: AddressPattern;
}

const MOST_KEPT = 4096;

/**
 * How the addresses of a request lie relative to its first. Nearly every request repeats an earlier pattern at
 * another address, so whatever follows from the pattern is worked out once.
 */
export class Patterns {
  private readonly byHash = new Map<number, AddressPattern>();
  private readonly passing = emptyPattern(false);

  constructor(private readonly mostKept = MOST_KEPT) {}

  /** One that is not kept is valid until the next call. */
  of(addresses: Float64Array, mask: number): AddressPattern {
    const first = addresses[firstLane(mask)];
    let hash = mask;
    for (let lane = 0; lane < LANES; lane++)
      if ((mask >>> lane) & 1) hash = Math.imul(hash ^ (hash >>> 15) ^ (addresses[lane] - first), 0x9e3779b1);
    for (let known; (known = this.byHash.get(hash)); hash++)
      if (matches(known, addresses, mask)) return known;

    return this.add(hash, addresses, first, mask);
  }

  /** The same for offsets that fit a word, and that are 0 in lane 0 and in the idle lanes. */
  ofWords(offsets: Int32Array, mask: number): AddressPattern {
    let hash = mask;
    for (let lane = 0; lane < LANES; lane++) hash = (Math.imul(hash, 0x01000193) + offsets[lane]) | 0;
    hash >>= 2;
    for (let known; (known = this.byHash.get(hash)); hash++)
      if (known.mask === mask && fits(known, offsets, 0, 0, false)) return known;
    return this.byHash.size < this.mostKept ? this.add(hash, offsets, 0, mask) : this.passing;
  }

  private add(hash: number, addresses: ArrayLike<number>, first: number, mask: number): AddressPattern {
    const pattern = this.byHash.size < this.mostKept ? emptyPattern(true) : this.passing;
    if (pattern.isKept) this.byHash.set(hash, pattern);
    pattern.mask = mask;
    pattern.lowest = pattern.highest = 0;
    for (let lane = 0; lane < LANES; lane++) {
      pattern.active[lane] = -((mask >>> lane) & 1);
      const offset = pattern.active[lane] ? addresses[lane] - first : 0;
      pattern.words[lane] = pattern.offsets[lane] = offset;
      pattern.lowest = Math.min(pattern.lowest, offset);
      pattern.highest = Math.max(pattern.highest, offset);
    }
    return pattern;
  }
}

/** Whether a row of words has this pattern, modulo 2^32, and the row after it is the same in all lanes. */
export function fits(
  { words, active, mask }: AddressPattern,
  values: Int32Array,
  at: number,
  first: number,
  isWide: boolean,
): boolean {
  const low = values[at + first];
  let differs = 0;
  if (isWide && mask === -1) {
    const high = values[at + LANES];
    for (let i = 0; i < 32; i++)
      differs |= ((low + words[i]) ^ values[at + i]) | (high ^ values[at + LANES + i]);
    return differs === 0;
  }
  for (let i = 0; i < 32; i++) differs |= ((low + words[i]) ^ values[at + i]) & active[i];
  if (!isWide) return differs === 0;
  const row = at + LANES;
  const high = values[row + first];
  for (let i = 0; i < 32; i++) differs |= (high ^ values[row + i]) & active[i];
  return differs === 0;
}

function matches({ mask: own, offsets }: AddressPattern, addresses: Float64Array, mask: number): boolean {
  const first = addresses[firstLane(mask)];
  for (let lane = 0; lane < LANES; lane++)
    if (addresses[lane] - first !== offsets[lane] && (mask >>> lane) & 1) return false;
  return own === mask;
}

export function emptyPattern(isKept = false): AddressPattern {
  // Allocating a buffer costs far more than a view of it.
  const offsets = new Float64Array(new ArrayBuffer(16 * LANES), 0, LANES);
  const [words, active] = [8, 12].map((at) => new Int32Array(offsets.buffer, at * LANES, LANES));
  return { mask: 0, offsets, lowest: 0, highest: 0, words, active, isKept, request: undefined };
}
