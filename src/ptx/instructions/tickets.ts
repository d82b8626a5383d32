import { firstLane, forEachLane } from '../../warp/lanes.js';
import type { Request } from '../machine/meter.js';
import type { Warp } from '../machine/warp.js';
import { isInteger } from '../parse/types.js';
import { type Operation, spaceOf } from '../program/operation.js';
import type { Handler } from './addressing.js';
import { type Context, isWanted } from './compute.js';

/** An atomic that adds more than this, or less than 1, is part of a lock or a barrier. */
const LARGEST_STEP = 2 ** 20;

/**
 * What an atomic addition returns. That depends on the order of the threads, but not without rule:
 *
 * - Lanes that add to one address get consecutive ranges after one unknown start, so `out[atomicAdd(n, 1)]` is a stream.
 * - A thread that alone adds to a global counter takes a ticket, such as the number of a tile. Whichever block gets which,
 *   the launch does the same work, so they are dealt out in turn: block 5 of 100 gets 5, then 105. A counter whose value
 *   is unknown is taken to start at 0. Since this is a guess, an address that it puts out of bounds is no fault.
 */
export function takingTickets(operation: Operation, context: Context): Handler | undefined {
  const { name, modifiers, type, vector, operands } = operation;
  const counts = modifiers.includes('inc');
  const adds = name === 'atom' && isInteger(type) && vector === 1 && (counts || modifiers.includes('add'));
  if (!adds || !isWanted(operation, context) || spaceOf(operation) === 'local') return undefined;
  const { slots } = context;
  const result = slots.result(operands[0], type);
  const amount = counts ? slots.constant(1n, 1) : slots.source(operands[2], type);

  return (warp, request, space) => {
    const { mask, pattern, unknownLanes, hasUniformOffset } = request;
    const { unknown } = warp;
    const isAlone = (mask & (mask - 1)) === 0;
    const isOneAddress = pattern.lowest === pattern.highest && (unknownLanes === 0 || hasUniformOffset);
    if (!isOneAddress || unknown[amount.index] & mask) return warp.forget(result, mask, isAlone);

    const step = warp.word(amount, firstLane(mask));
    const isSure = unknownLanes === 0 && (warp.mayExecute & mask) === 0;
    if (isAlone && isSure && space === 'global' && step >= 1 && step <= LARGEST_STEP) {
      warp.fill(result, mask, ticketOf(warp, request, step));
      return warp.wrote(result, mask, 0);
    }
    let start = 0;
    forEachLane(mask, (lane) => {
      const own = warp.word(amount, lane);
      warp.fill(result, 1 << lane, start);
      start += own;
    });
    warp.wrote(result, mask, mask, true);
  };
}

function ticketOf({ block, launch }: Warp, { address }: Request, step: number): number {
  const { memory, grid, meter } = launch;
  const { base, contents } = memory.bufferAt(address);
  const first = contents?.read(address - base, 0, 4) ?? 0;
  const taken = block.tickets.get(address) ?? 0;
  block.tickets.set(address, taken + 1);
  meter.noteGuess();
  const [x, y, z] = block.index;
  const turn = x + grid[0] * (y + grid[1] * (z + grid[2] * taken));
  return (contents?.wasKnown ? first >>> 0 : 0) + step * turn;
}
