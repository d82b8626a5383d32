import type { BankRule, Basis } from '../gpu/gpu.js';
import { isActive, type Lanes, MAX_LANES } from './lanes.js';
import type { Op } from './simulation.js';

/** What the bank rule needs to know of an instruction. */
export interface SharedInstruction {
  op: Op;
  /** Bytes per lane: 1, 2, 4, 8 or 16. */
  width: number;
  /** For `ldmatrix` and `stmatrix`. */
  matrices?: number;
}

export const MATRIX_ROWS = 8;
export const MATRIX_ROW_BYTES = 16;

const HASH_BITS = 10;

export function isMatrixOp(op: Op): op is 'ldmatrix' | 'stmatrix' {
  return op === 'ldmatrix' || op === 'stmatrix';
}

/**
 * The bank rule, for one instruction. Lanes are served in phases. A phase costs the most different words that
 * it needs from one bank, and a request the sum of its phases, but never less than their number. So 32
 * contiguous `float4` take four phases of one wavefront each, which is the ideal and no conflict.
 *
 * An aligned lane that is wider than a bank covers neighbouring banks that all see the same conflicts, so the
 * count is made on slots: a bank, or as many banks as one lane covers.
 */
export class BankCounter {
  /** Of the last request. */
  ideal = 0;
  phases: readonly Uint8Array[];

  readonly bankCount: number;
  readonly basis: Basis;
  private readonly plainPhases: Uint8Array[];
  private readonly pairedPhases?: Uint8Array[];
  private readonly slotShift: number;
  private readonly slots: number;
  private readonly depths: Int32Array;
  /** The different words of a phase so far. */
  private readonly words = new Int32Array(MAX_LANES);
  /** Where the last word with each hash was put. Old entries need no clearing, since they fail the comparison. */
  private readonly hints = new Uint8Array(1 << HASH_BITS);

  constructor(
    rule: BankRule,
    private readonly warpSize: number,
    { op, width, matrices = 4 }: SharedInstruction,
  ) {
    const direction = op === 'load' || op === 'ldmatrix' ? 'load' : 'store';
    const candidates = rule.phases.filter((phase) => (phase.op ?? direction) === direction);
    const phase = candidates.find((candidate) => candidate.width >= width) ?? candidates.at(-1);
    const { lanes = warpSize, count = rule.count, basis = rule.basis } = phase ?? {};
    this.bankCount = count;
    this.basis = basis;

    if (isMatrixOp(op)) this.plainPhases = runsOf(MATRIX_ROWS, MATRIX_ROWS * matrices);
    else if (typeof lanes !== 'number') this.plainPhases = lanes.map((group) => Uint8Array.from(group));
    else {
      this.plainPhases = runsOf(lanes, warpSize);
      if (rule.pairedLoads && op === 'load' && width > rule.width && lanes < warpSize)
        this.pairedPhases = runsOf(2 * lanes, warpSize);
    }
    this.phases = this.plainPhases;

    const slotBytes = Math.max(width, rule.width);
    this.slotShift = Math.ceil(Math.log2(slotBytes));
    this.slots = Math.max(1, Math.floor((count * rule.width) / slotBytes));
    this.depths = new Int32Array(this.slots);
  }

  wavefronts(lanes: Lanes): number {
    const paired = this.pairedPhases && (this.pairsUp(lanes, 1) || this.pairsUp(lanes, 2));
    const phases = (this.phases = (paired && this.pairedPhases) || this.plainPhases);
    let total = 0;
    for (let i = 0; i < phases.length; i++) total += this.phaseCost(lanes, phases[i]);
    this.ideal = phases.length;
    return Math.max(total, phases.length);
  }

  /** What the last request could cost at most, were its lanes anywhere in an array of this size. */
  mostWithin(bytes: number): number {
    return this.phases.length * Math.ceil(bytes / (this.slots << this.slotShift));
  }

  phaseCost({ addresses, mask, maskHigh }: Lanes, phase: Uint8Array): number {
    const { depths, words, hints, slots, slotShift } = this;
    const slotMask = (slots & (slots - 1)) === 0 ? slots - 1 : 0;
    for (let slot = 0; slot < slots; slot++) depths[slot] = 0;
    let count = 0;
    let deepest = 0;
    for (let i = 0; i < phase.length; i++) {
      const lane = phase[i];
      if ((((lane < 32 ? mask : maskHigh) >>> lane) & 1) === 0) continue;
      const word = (addresses[lane] & 0x7fffffff) >> slotShift;
      const hash = hashOf(word);
      const hint = hints[hash];
      if (hint < count) {
        if (words[hint] === word) continue;
        if (hashOf(words[hint]) === hash && words.lastIndexOf(word, count - 1) >= 0) continue;
      }
      hints[hash] = count;
      words[count++] = word;
      const depth = ++depths[slotMask ? word & slotMask : word % slots];
      if (depth > deepest) deepest = depth;
    }
    return deepest;
  }

  private pairsUp(lanes: Lanes, distance: number): boolean {
    const { addresses } = lanes;
    for (let lane = 0; lane < this.warpSize; lane++) {
      const partner = lane ^ distance;
      if (addresses[lane] !== addresses[partner] && isActive(lanes, lane) && isActive(lanes, partner))
        return false;
    }
    return true;
  }
}

function hashOf(word: number): number {
  return Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function runsOf(size: number, lanes: number): Uint8Array[] {
  const runs: Uint8Array[] = [];
  for (let first = 0; first < lanes; first += size)
    runs.push(Uint8Array.from({ length: Math.min(size, lanes - first) }, (_, i) => first + i));
  return runs;
}
