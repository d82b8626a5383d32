import { unsupported } from '../machine/slots.js';
import type { Warp } from '../machine/warp.js';
import type { Value } from '../program/operation.js';
import type { Context } from './compute.js';

/** One lane's operand, or nothing where it is unknown. Instructions that mostly run in a single lane read theirs so. */
export type Scalar = (warp: Warp, lane: number) => number | undefined;

/** The low word, as a signed number. */
export function scalarOf(value: Value | undefined, { slots }: Context): Scalar {
  const slot = slots.source(value, 'b32');
  return (warp, lane) => ((warp.unknown[slot.index] >>> lane) & 1 ? undefined : warp.word(slot, lane));
}

/** Both words, as a number that is not negative. With `presumes`, it is what it would be if unknown values were 0. */
export function wideScalarOf(value: Value | undefined, { slots }: Context, presumes = false): Scalar {
  const slot = slots.source(value, 'b64');
  return (warp, lane) =>
    (warp.unknown[slot.index] >>> lane) & 1 && !presumes
      ? undefined
      : (warp.highWord(slot, lane) >>> 0) * 2 ** 32 + (warp.word(slot, lane) >>> 0);
}

/** An address in the cluster's shared memory. A generic one has it as its low word. */
export function sharedAddressOf(operand: Value | undefined, context: Context): Scalar {
  return inBrackets(operand, (value) => scalarOf(value, context));
}

/** A global or generic address. */
export function wideAddressOf(operand: Value | undefined, context: Context, presumes = false): Scalar {
  return inBrackets(operand, (value) => wideScalarOf(value, context, presumes));
}

function inBrackets(operand: Value | undefined, scalar: (value: Value) => Scalar): Scalar {
  const value = operand?.kind === 'address' ? operand.items[0] : unsupported();
  const [base, offset] = [scalar(value), 'offset' in value ? value.offset : 0];
  if (offset === 0) return base;
  return (warp, lane) => {
    const address = base(warp, lane);
    return address === undefined ? undefined : address + offset;
  };
}
