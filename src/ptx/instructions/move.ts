import { lanesWhere } from '../../warp/lanes.js';
import { SCRATCH, type Slots, unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step } from '../machine/warp.js';
import { WINDOW_BYTES, WINDOWS } from '../program/layout.js';
import { itemsOf, type Operation, spaceOf, type Value } from '../program/operation.js';
import { windowOf } from './addressing.js';
import type { Linear } from './affine.js';
import { computing, type Context, inSequence, type Lanewise } from './compute.js';
import { add, add64, byWord, copy } from './integer-loops.js';
import { setPredicate } from './predicates.js';

const PACKED = new Int32Array(SCRATCH.words * LANES);

export function decodeMove({ type, bits, vector, operands }: Operation, { slots }: Context): Step {
  const [results, sources] = [itemsOf(operands[0]), itemsOf(operands[1])];
  if (vector > 1 || results.length === sources.length) {
    if (results.length !== sources.length) unsupported();
    const moves = results.map((result, i) => moving(slots.result(result, type), sources[i], type, 0, slots));
    return inSequence(moves) ?? unsupported();
  }

  const partBits = bits / Math.max(results.length, sources.length);
  const partType = `b${partBits}`;
  if (
    partBits < 8 ||
    !Number.isInteger(Math.log2(partBits)) ||
    sources.length > 4 ||
    Math.min(results.length, sources.length) > 1
  )
    unsupported();
  if (results.length === 1) {
    const parts = sources.map((source) => slots.source(source, partType));
    return computing(packing(partBits, parts.length), slots.result(results[0], type), parts);
  }
  const whole = slots.source(sources[0], type);
  const steps = results.map((result, i) =>
    computing(unpacking(i * partBits, partBits), slots.result(result, partType), [whole]),
  );
  return inSequence(steps) ?? unsupported();
}

export function decodeAddressConversion(operation: Operation, { slots }: Context): Step {
  const { modifiers, type, operands } = operation;
  const start = windowFor(operation) * WINDOW_BYTES;
  return moving(
    slots.result(operands[0], type),
    operands[1],
    type,
    modifiers.includes('to') ? -start : start,
    slots,
  );
}

export function decodeIsSpace(operation: Operation, { slots }: Context): Step {
  const window = windowFor(operation);
  const [result, address] = [
    slots.result(operation.operands[0], 'pred'),
    slots.source(operation.operands[1], 'u64'),
  ];
  const isInside = (high: number): boolean =>
    window ? windowOf(high) === window : windowOf(high) < WINDOWS.shared;
  const isOwnOnly = window === WINDOWS.shared && !operation.modifiers.includes('shared::cluster');
  return (warp, lanes) => {
    const { values, unknown, block } = warp;
    warp.expand(address);
    const holds = (lane: number): boolean =>
      isInside(values[address.at + LANES + lane]) &&
      !(isOwnOnly && block.ownerOf(values[address.at + lane]) !== block);
    const unknownLanes = unknown[address.index] & lanes;
    setPredicate(warp, result, lanes, lanesWhere(lanes, holds), unknownLanes, warp.isUniform(address, lanes));
  };
}

function windowFor(operation: Operation): number {
  const space = spaceOf(operation) ?? unsupported();
  return space === 'global' ? 0 : WINDOWS[space === 'param' ? 'const' : space];
}

function moving(result: Slot, value: Value | undefined, type: string, added: number, slots: Slots): Step {
  const source = slots.source(value, type);
  const words = Math.min(result.words, source.words);
  const offset = added + (value && 'offset' in value ? value.offset : 0);
  const linear: Linear | undefined = words === result.words ? { kind: 'sum', extends: undefined } : undefined;
  if (offset === 0) return computing(byWord(copy, words), result, [source], 'sum', linear);
  return computing(
    words > 1 ? add64 : add,
    result,
    [source, slots.constant(BigInt(offset), words)],
    'sum',
    linear,
  );
}

function packing(bits: number, count: number): Lanewise {
  const words = Math.ceil((bits * count) / 32);
  const mask = bits < 32 ? 2 ** bits - 1 : -1;
  const length = Math.ceil(bits / 32) * LANES;
  return (v, d, ...parts) => {
    for (let i = 0; i < words * LANES; i++) PACKED[i] = 0;
    for (let part = 0; part < count; part++) {
      const [start, from] = [part * bits, parts[part]];
      for (let i = 0; i < length; i++) PACKED[(start >> 5) * LANES + i] |= (v[from + i] & mask) << start;
    }
    for (let i = 0; i < words * LANES; i++) v[d + i] = PACKED[i];
  };
}

function unpacking(start: number, bits: number): Lanewise {
  const [length, row] = [Math.ceil(bits / 32) * LANES, (start >> 5) * LANES];
  return (v, d, a) => {
    const [end, from, by] = [length | 0, a + row, start & 31];
    for (let i = 0; i < end; i++) v[d + i] = v[from + i] >> by;
  };
}
