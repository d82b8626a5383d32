import { type AddressPattern, emptyPattern } from '../machine/patterns.js';
import { IRREGULAR, type Slot } from '../machine/registers.js';
import { ZERO } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Warp } from '../machine/warp.js';

/** An operation of 32 or 64 bits that keeps its operands affine: `a + b`, `a - b`, `a * b + c` or `a << b`. */
export interface Linear {
  kind: 'sum' | 'difference' | 'product' | 'shift';
  /** `a` and `b` are words that are extended to 64 bits first. */
  extends?: 'signed' | 'unsigned';
}

const NONE = emptyPattern();
const OFFSETS = new Int32Array(LANES);

/** Works out the offsets of an instruction's result from those of its operands. They are mostly the same as last time. */
export class Affine {
  private ofA = NONE;
  private ofB = NONE;
  private ofResult = IRREGULAR;
  private first = NONE;
  private second = NONE;
  private firstFactor = NaN;
  private combined = IRREGULAR;

  constructor(
    private readonly a: Slot,
    private readonly b: Slot,
    private readonly c: Slot,
    private readonly e: Slot,
    private readonly linear: Linear | undefined,
  ) {}

  /** IRREGULAR where each lane has to be computed. All lanes of the operands are known. */
  offsetsIn(warp: Warp): AddressPattern {
    const { offsets } = warp;
    const isAsBefore = offsets[this.a.index] === this.ofA && offsets[this.b.index] === this.ofB;
    return isAsBefore ? this.ofResult : this.derive(warp);
  }

  private derive(warp: Warp): AddressPattern {
    const { a, b, c, linear } = this;
    const { uniform } = warp;
    const [ofA, ofB, ofC] = [warp.offsetsOf(a), warp.offsetsOf(b), warp.offsetsOf(c)];
    if (ofA === uniform && ofB === uniform && ofC === uniform && warp.offsetsOf(this.e) === uniform)
      return this.settled(ofA, ofB, uniform);
    if (!linear || ofA === IRREGULAR || ofB === IRREGULAR || ofC === IRREGULAR) return IRREGULAR;

    const { kind, extends: extension } = linear;
    if (
      extension &&
      !(staysInRange(warp, a, extension === 'signed') && staysInRange(warp, b, extension === 'signed'))
    )
      return IRREGULAR;
    if (kind === 'sum') return extension ? ofA : this.settled(ofA, ofB, this.combine(warp, ofB, 1, ofA));
    if (kind === 'difference') return this.settled(ofA, ofB, this.combine(warp, ofB, -1, ofA));
    if (kind === 'shift') {
      const by = warp.values[b.at];
      return ofB === uniform && by >= 0 && by < 31 ? this.combine(warp, ofA, 1 << by, uniform) : IRREGULAR;
    }
    if (ofB === uniform) return this.combine(warp, ofA, this.factorIn(warp, b), ofC);
    return ofA === uniform ? this.combine(warp, ofB, this.factorIn(warp, a), ofC) : IRREGULAR;
  }

  /** Whether an operand is such that the result will be too, and need not be looked at. */
  hasIrregularOperand({ offsets }: Warp): boolean {
    return offsets[this.a.index] === IRREGULAR || offsets[this.b.index] === IRREGULAR;
  }

  /** For a result whose offsets follow from those of `a` and `b` alone, whatever lane 0 holds. */
  private settled(ofA: AddressPattern, ofB: AddressPattern, ofResult: AddressPattern): AddressPattern {
    if (this.c !== ZERO || this.e !== ZERO) return ofResult;
    this.ofA = ofA;
    this.ofB = ofB;
    return (this.ofResult = ofResult);
  }

  /** Infinity for one that takes both words. */
  private factorIn({ values }: Warp, { at, words }: Slot): number {
    const extension = this.linear?.extends;
    if (extension === 'unsigned') return values[at] >>> 0;
    return words < 2 || extension || values[at + LANES] === values[at] >> 31 ? values[at] : Infinity;
  }

  /** `first * factor + second` */
  private combine(warp: Warp, first: AddressPattern, factor: number, second: AddressPattern): AddressPattern {
    if (first === warp.uniform) return second;
    if (factor === 1 && second === warp.uniform) return first;
    if (first === this.first && factor === this.firstFactor && second === this.second) return this.combined;
    this.first = first;
    this.firstFactor = factor;
    this.second = second;
    if (reachOf(first) * Math.abs(factor) + reachOf(second) >= 2 ** 31) return (this.combined = IRREGULAR);
    for (let i = 0; i < LANES; i++) OFFSETS[i] = Math.imul(first.words[i], factor) + second.words[i];
    return (this.combined = warp.patternOf(OFFSETS));
  }
}

function reachOf({ lowest, highest }: AddressPattern): number {
  return Math.max(-lowest, highest);
}

/** Whether the low word of a slot, whose offsets are known, wraps round in no lane. */
export function staysInRange({ values, offsets }: Warp, { index, at }: Slot, signed: boolean): boolean {
  const { lowest, highest } = offsets[index] as AddressPattern;
  const value = signed ? values[at] + 2 ** 31 : values[at] >>> 0;
  return value + lowest >= 0 && value + highest < 2 ** 32;
}

/** Whether all lanes have two integers in the order that lane 0 has them in. All lanes of them are known. */
export function isOrderUniform(warp: Warp, a: Slot, b: Slot, signed: boolean): boolean {
  const [ofA, ofB] = [warp.offsetsOf(a), warp.offsetsOf(b)];
  if (ofA === warp.uniform && ofB === warp.uniform) return true;
  const { values } = warp;
  const isSigned = signed && a.words < 2;
  if (!staysInRange(warp, a, isSigned) || !staysInRange(warp, b, isSigned)) return false;
  if (a.words > 1 && values[a.at + LANES] !== values[b.at + LANES]) return true;
  const difference = isSigned ? values[a.at] - values[b.at] : (values[a.at] >>> 0) - (values[b.at] >>> 0);
  return difference + ofA.highest < ofB.lowest || difference + ofA.lowest > ofB.highest;
}
