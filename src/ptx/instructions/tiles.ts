import { MATRIX_ROW_BYTES, MATRIX_ROWS } from '../../warp/banks.js';
import type { AccessShape } from '../machine/meter.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import { lanesWhere, type Step } from '../machine/warp.js';
import { addressOf, type Operation } from '../program/operation.js';
import { addressing, decodeAddress } from './addressing.js';
import { type Context, forgetting, inSequence } from './compute.js';
import { measuring } from './measuring.js';
import { both, overwriting } from './memory.js';

/** `cp.async`, which reads nothing for a lane whose source size is 0. Bulk and tensor copies are not modelled. */
export function decodeAsyncCopy(operation: Operation, context: Context): Step | undefined {
  const { modifiers, operands } = operation;
  if (modifiers.some((modifier) => /^(?:commit|wait)_/.test(modifier))) return undefined;
  const size = operands[2];
  if (modifiers.includes('bulk') || size?.kind !== 'integer' || ![4n, 8n, 16n].includes(size.value))
    unsupported();
  const width = Number(size.value);
  const read = addressing(
    decodeAddress(addressOf(operation, 1), 'global', context),
    context,
    measuring(operation, { op: 'load', width, counted: true, assembled: true }, context),
  );
  const write = addressing(
    decodeAddress(addressOf(operation), 'shared', context),
    context,
    both(
      overwriting(width, context),
      measuring(operation, { op: 'store', width, counted: false, assembled: true }, context),
    ),
  );
  const limit = operands.length - Number(modifiers.includes('L2::cache_hint')) > 3 ? operands[3] : undefined;
  if (!limit) return inSequence([read, write]);

  const isIgnoreFlag = limit.kind === 'register' && limit.register.bits === 1;
  const { at, index } = context.slots.source(limit, isIgnoreFlag ? 'pred' : 'u32');
  return (warp, lanes) => {
    const { values, unknown, doubt } = warp;
    const wanted = isIgnoreFlag ? ~values[at] : lanesWhere(lanes, (lane) => values[at + lane] !== 0);
    const reading = (wanted | unknown[index]) & lanes;
    warp.doubt |= unknown[index] & lanes;
    if (reading !== 0) read(warp, reading);
    warp.doubt = doubt;
    write(warp, lanes);
  };
}

export function decodeMatrixAccess(operation: Operation, context: Context): Step | undefined {
  const { name, modifiers } = operation;
  const count = Number(modifiers.find((modifier) => /^x[124]$/.test(modifier))?.[1] ?? unsupported());
  const matrices = modifiers.includes('m16n16') ? 2 * count : count;
  if (matrices > 4) unsupported();
  const op = name === 'ldmatrix' ? name : 'stmatrix';
  const shape = { op, width: MATRIX_ROW_BYTES, matrices, counted: true, assembled: true } as AccessShape;
  const write = op === 'stmatrix' ? overwriting(MATRIX_ROW_BYTES, context) : undefined;
  // Without `.shared` the address is generic, but it must lie in shared memory, whose offset is its low word.
  const step = addressing(
    decodeAddress(addressOf(operation), 'shared', context),
    context,
    both(write, measuring(operation, shape, context)),
  );
  const rows = -1 >>> (LANES - matrices * MATRIX_ROWS);
  return inSequence([
    (warp, lanes) => (lanes & rows ? step(warp, lanes & rows) : undefined),
    forgetting(operation, context),
  ]);
}
