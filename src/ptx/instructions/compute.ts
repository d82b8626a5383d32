import { firstLane } from '../../warp/lanes.js';
import type { Operation } from '../program/operation.js';
import type { AccessSite } from '../machine/meter.js';
import { EXTENDED, SCRATCH, type Slots, ZERO } from '../machine/slots.js';
import { IRREGULAR } from '../machine/registers.js';
import { LANES } from '../machine/store.js';
import { lowZeros, type Slot, type Step, type Warp, WORD_BITS } from '../machine/warp.js';
import { bitsOf, isSigned } from '../parse/types.js';
import type { Layout } from '../program/layout.js';
import type { Slice } from '../program/slice.js';
import { Affine, type Linear } from './affine.js';

/** What decoding an instruction needs. A step finds the state of its launch and its block through the warp. */
export interface Context {
  slots: Slots;
  layout: Layout;
  slice: Slice;
  sites: AccessSite[];
  /** For an instruction that finds only when it runs that it lacks something: the step that reports it. */
  notModelled: (operation: Operation) => Step;
}

/** Turns an operation into what it does to a warp, or into nothing when that cannot matter. */
export type Decoder = (operation: Operation, context: Context) => Step | undefined;

/** Computes the first `n` lanes, or more. `d` to `e` are offsets into `v`, and the result may overlap an operand. */
export type Lanewise = (
  v: Int32Array,
  d: number,
  a: number,
  b: number,
  c: number,
  e: number,
  n: number,
) => void;

/**
 * How a result follows from an unknown operand. A `sum` keeps the differences between lanes, and so does a
 * `product` (a * b + c) or a `shift` by the same amount in each lane. So does a `merge`, the `or` or `xor` that
 * compilers write for a sum without carries.
 */
export type Propagation = 'sum' | 'product' | 'shift' | 'merge' | 'other';

export function computing(
  lanewise: Lanewise,
  result: Slot,
  sources: Slot[],
  shape: Propagation = 'other',
  linear?: Linear,
): Step {
  const [a, b = ZERO, c = ZERO, e = ZERO] = sources;
  const isNarrow = result.words <= 2 && sources.every(({ words }) => words <= 2);
  const affine = isNarrow ? new Affine(a, b, c, e, linear) : undefined;
  const inEachLane = (warp: Warp, lanes: number, unknownLanes: number): void => {
    const { values } = warp;
    if (unknownLanes === lanes && shape === 'other')
      return warp.forget(result, lanes, keepsUniformOffset(warp, lanes, sources, shape));
    for (const source of sources) warp.expand(source);
    const hasUniformOffset = unknownLanes === lanes && keepsUniformOffset(warp, lanes, sources, shape);
    const knownZeros = hasUniformOffset ? knownZerosOf(warp, lanes, shape, a, b, c) : 0;
    const isIrregular = affine?.hasIrregularOperand(warp);
    const isWhole = lanes === warp.launched;
    lanewise(values, isWhole ? result.at : SCRATCH.at, a.at, b.at, c.at, e.at, LANES);
    if (!isWhole) keepLanes(warp, result, lanes);
    warp.wrote(result, lanes, unknownLanes, hasUniformOffset, knownZeros);
    if (isIrregular) warp.offsets[result.index] = IRREGULAR;
  };
  return (warp, lanes) => {
    const { unknown } = warp;
    const unknownLanes = (unknown[a.index] | unknown[b.index] | unknown[c.index] | unknown[e.index]) & lanes;
    const offsets =
      affine && unknownLanes === 0 && lanes === warp.launched ? affine.offsetsIn(warp) : IRREGULAR;
    if (offsets === IRREGULAR) return inEachLane(warp, lanes, unknownLanes);
    lanewise(warp.values, result.at, a.at, b.at, c.at, e.at, 1);
    warp.wroteCompact(result, offsets);
  };
}

/** Copies some lanes of the scratch slot to a result. */
export function keepLanes(warp: Warp, result: Slot, lanes: number): void {
  const { values } = warp;
  const { at, words } = result;
  if (lanes !== -1) warp.expand(result);
  for (let row = 0; row < words * LANES; row += LANES) {
    const from = SCRATCH.at + row;
    if (lanes === -1) for (let i = 0; i < 32; i++) values[at + row + i] = values[from + i];
    else
      for (let rest = lanes; rest !== 0; rest &= rest - 1)
        values[at + row + firstLane(rest)] = values[from + firstLane(rest)];
  }
}

function keepsUniformOffset(warp: Warp, lanes: number, sources: Slot[], shape: Propagation): boolean {
  for (let i = 0; i < sources.length; i++) if (!warp.hasUniformOffset(sources[i], lanes)) return false;
  return keepsDifferences(warp, lanes, sources, shape);
}

function keepsDifferences(warp: Warp, lanes: number, sources: Slot[], shape: Propagation): boolean {
  if (shape === 'sum') return true;
  const [a, b] = sources;
  if (shape === 'merge' && (liesBelow(warp, lanes, a, b) || liesBelow(warp, lanes, b, a))) return true;
  if (shape === 'other' || shape === 'merge') return warp.areUniform(sources, lanes);
  const isKnown = (slot: Slot): boolean => (warp.unknown[slot.index] & lanes) === 0;
  return (
    ((shape === 'product' && isKnown(a)) || warp.isUniform(b, lanes)) &&
    (isKnown(b) || warp.isUniform(a, lanes))
  );
}

/** Whether `low` is known, and has only bits that are known in `other`. */
function liesBelow(warp: Warp, lanes: number, low: Slot, other: Slot): boolean {
  const knownZeros = warp.knownZerosOf(other, lanes);
  return (
    (warp.unknown[low.index] & lanes) === 0 &&
    (knownZeros === WORD_BITS || bitsIn(warp, low.at, lanes) >>> knownZeros === 0) &&
    (low.words < 2 || bitsIn(warp, low.at + LANES, lanes) === 0)
  );
}

/** How many low bits of a result with a uniform offset are known. */
function knownZerosOf(warp: Warp, lanes: number, shape: Propagation, a: Slot, b: Slot, c: Slot): number {
  const [ofA, ofB] = [warp.knownZerosOf(a, lanes), warp.knownZerosOf(b, lanes)];
  if (shape === 'sum' || shape === 'merge') return Math.min(ofA, ofB);
  if (shape === 'shift')
    return ofB < WORD_BITS ? 0 : Math.min(ofA + (warp.values[b.at + firstLane(lanes)] >>> 0), WORD_BITS);
  const zerosIn = (slot: Slot, knownZeros: number): number =>
    Math.min(knownZeros, lowZeros(bitsIn(warp, slot.at, lanes)));
  return Math.min(ofA + zerosIn(b, ofB), ofB + zerosIn(a, ofA), warp.knownZerosOf(c, lanes));
}

function bitsIn({ values }: Warp, at: number, lanes: number): number {
  let bits = 0;
  for (let lane = 0; lane < LANES; lane++) if ((lanes >>> lane) & 1) bits |= values[at + lane];
  return bits;
}

/** The bits above a narrow value are undefined, so whatever looks at them extends the value first. */
function extend(v: Int32Array, d: number, a: number, unused: number, signed: boolean, n: number): void {
  if (signed) for (let i = 0; i < n; i++) v[d + i] = (v[a + i] << unused) >> unused;
  else for (let i = 0; i < n; i++) v[d + i] = (v[a + i] << unused) >>> unused;
}

/** Runs a 32-bit function on the first `count` operands of a narrower type. */
export function onExtended<Result>(
  run: (...args: Parameters<Lanewise>) => Result,
  type: string,
  count: number,
): (...args: Parameters<Lanewise>) => Result {
  const unused = 32 - (bitsOf(type) as number);
  if (unused <= 0) return run;
  const signed = isSigned(type);
  const [x, y] = EXTENDED;
  return (v, d, a, b, c, e, n) => {
    extend(v, x.at, a, unused, signed, n);
    if (count > 1) extend(v, y.at, b, unused, signed, n);
    return run(v, d, x.at, count > 1 ? y.at : b, c, e, n);
  };
}

/** For a costly function of two words, which often gets the same operands again, such as the zeros of a masked load. */
export function remembering(lanewise: Lanewise): Lanewise {
  let last: Int32Array | undefined;
  return (v, d, a, b, c, e) => {
    let differs = last ? 0 : 1;
    last ??= new Int32Array(3 * LANES);
    for (let i = 0; i < 32; i++) {
      differs |= (last[i] ^ v[a + i]) | (last[LANES + i] ^ v[b + i]);
      last[i] = v[a + i];
      last[LANES + i] = v[b + i];
    }
    if (differs === 0) for (let i = 0; i < 32; i++) v[d + i] = last[2 * LANES + i];
    else {
      lanewise(v, d, a, b, c, e, LANES);
      for (let i = 0; i < 32; i++) last[2 * LANES + i] = v[d + i];
    }
  };
}

/** Extends a result of this type to fill its register, as loads and conversions do. */
export function fillRegister(
  v: Int32Array,
  at: number,
  bits: number,
  signed: boolean,
  words: number,
  n: number,
): void {
  if (bits < 32) extend(v, at, at, 32 - bits, signed, n);
  if (bits > 32 || words < 2) return;
  for (let i = 0; i < n; i++) v[at + LANES + i] = signed ? v[at + i] >> 31 : 0;
}

export function inSequence(steps: (Step | undefined)[]): Step | undefined {
  const present = steps.filter((step) => step !== undefined);
  if (present.length <= 1) return present[0];
  return (warp, lanes) => {
    for (let i = 0; i < present.length; i++) present[i](warp, lanes);
  };
}

/** Makes an operation's results unknown, where anything depends on them. */
export function forgetting({ instruction }: Operation, { slots, slice }: Context): Step | undefined {
  const results = instruction.writes.filter((id) => slice.registers[id]).map((id) => slots.register(id));
  if (results.length === 0) return undefined;
  const indices = Int32Array.from(results, ({ index }) => index);
  return (warp, lanes) => warp.forgetEach(results, indices, lanes);
}

export function isWanted({ instruction }: Operation, { slice }: Context): boolean {
  return instruction.writes.some((id) => slice.registers[id]);
}
