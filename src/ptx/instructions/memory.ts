import { firstLane, forEachLane } from '../../warp/lanes.js';
import type { Readable } from '../machine/launch-memory.js';
import { type AccessShape, laneAddress, type Request } from '../machine/meter.js';
import { fillRow, IRREGULAR } from '../machine/registers.js';
import { SCRATCH } from '../machine/slots.js';
import { LANES, Store } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import { isInteger, isSigned } from '../parse/types.js';
import { addressOf, isCallParameter, itemsOf, type Operation, spaceOf } from '../program/operation.js';
import { memoriesOf } from '../program/slice.js';
import {
  type Address,
  addressing,
  type AddressSpace,
  both,
  decodeAddress,
  type Handler,
} from './addressing.js';
import { reductionOf } from './collective.js';
import { type Context, fillRegister, forgetting, inSequence, keepLanes } from './compute.js';
import { bufferOf, measuredAccess } from './measuring.js';
import { takingTickets } from './tickets.js';

/** An element of a vector, and where it lies from the address. */
interface Element {
  slot: Slot;
  offset: number;
}

export function decodeLoad(operation: Operation, context: Context): Step | undefined {
  const { type, bits, operands } = operation;
  const { slots, slice } = context;
  const elements = itemsOf(operands[0]).flatMap((item, i) =>
    item.kind === 'register' && slice.registers[item.register.id]
      ? { slot: slots.result(item, type), offset: (i * bits) / 8 }
      : [],
  );
  return accessing(
    operation,
    'load',
    context,
    elements.length > 0 ? loading(operation, elements, context) : undefined,
  );
}

export function decodeStore(operation: Operation, context: Context): Step | undefined {
  return accessing(
    operation,
    'store',
    context,
    writesWanted(operation, context) ? storing(operation, context) : undefined,
  );
}

/** What an atomic returns depends on the order of the threads, so little is known of it. */
export function decodeAtomic(operation: Operation, context: Context): Step | undefined {
  const update = writesWanted(operation, context) ? updating(operation, context) : undefined;
  const tickets = takingTickets(operation, context);
  if (tickets) return accessing(operation, 'atomic', context, both(update, tickets));
  return inSequence([accessing(operation, 'atomic', context, update), forgetting(operation, context)]);
}

/** Marks shared memory unknown where an instruction writes values that the executor does not follow. */
export function overwriting(bytes: number): Handler {
  return ({ block }, request, space) => {
    const { mask, unknownLanes, remote: { shared } = block } = request;
    if (space !== 'shared') return;
    if (unknownLanes !== 0) block.cluster.forgetShared();
    else if (shared.holdsKnown)
      forEachLane(mask, (lane) => shared.forget(laneAddress(request, lane), lane, bytes));
  };
}

export function addressIn(operation: Operation, context: Context): Address {
  const space = spaceOf(operation);
  const parameters = isCallParameter(operation) ? 'local' : 'const';
  const address = decodeAddress(addressOf(operation), space === 'param' ? parameters : space, context);
  const mayBeRemote =
    context.slice.mapsAddresses && (!space || operation.modifiers.includes('shared::cluster'));
  return { ...address, mayBeRemote };
}

function accessing(
  operation: Operation,
  op: AccessShape['op'],
  context: Context,
  move?: Handler,
): Step | undefined {
  const { bits, vector, instruction, vectorized } = operation;
  const space = spaceOf(operation);
  if (space === 'param' || space === 'const') return move && addressing(addressIn(operation, context), move);

  const address = addressIn(operation, context);
  const shape = {
    op,
    width: (bits / 8) * vector,
    inPtx: op !== 'atomic',
    inSass: !vectorized && !instruction.vectorizedInto,
  };
  const written = measuredAccess(address, operation, shape, context, move);
  if (!vectorized) return written;
  const wide = { op, width: vectorized.width, inPtx: false, inSass: true };
  return inSequence([
    measuredAccess({ ...address, offset: address.offset - vectorized.before }, operation, wide, context),
    written,
  ]);
}

function writesWanted(operation: Operation, { slice }: Context): boolean {
  return memoriesOf(operation).some((memory) => slice.memories.has(memory));
}

function writable(
  warp: Warp,
  { remote }: Request,
  space: AddressSpace,
  { slice }: Context,
): Store | undefined {
  if (space === 'global' || space === 'const' || !slice.memories.has(space)) return undefined;
  return space === 'shared' ? (remote ?? warp.block).shared : warp.local;
}

function readable(warp: Warp, request: Request, space: AddressSpace, context: Context): Readable | undefined {
  const { block, launch } = warp;
  if (space === 'const') return launch.memory.constants;
  if (space !== 'global') return writable(warp, request, space, context);
  const buffer = bufferOf(request, launch.memory);
  return buffer.name === undefined || block.global.mayKnow(buffer) ? block.global : undefined;
}

function loading({ type, bits, modifiers }: Operation, elements: Element[], context: Context): Handler {
  const mayWait = modifiers.some((modifier) => /^(?:volatile|relaxed|acquire)$/.test(modifier));
  const bytes = Math.min(bits / 8, 4);
  const words = Math.ceil(bits / 32);
  const signed = isSigned(type);
  return (warp, request, space) => {
    const { mask, unknownLanes, pattern } = request;
    const store = readable(warp, request, space, context);
    const isUniform =
      space !== 'local' &&
      pattern.lowest === pattern.highest &&
      (unknownLanes === 0 || request.hasUniformOffset);
    // What a spin loop waits for may be written on the other side of the branch, which runs later.
    const isEarly = mayWait && space === 'shared' && (mask & warp.mayExecute) !== 0;
    if (!store || isEarly || unknownLanes === mask) {
      for (const { slot } of elements) warp.forget(slot, mask, isUniform);
      return;
    }

    const { values } = warp;
    for (const { slot, offset } of elements) {
      let missing = unknownLanes;
      for (let word = 0; word < words; word++) {
        const row = SCRATCH.at + word * LANES;
        const start = offset + 4 * word;
        if (isUniform) {
          fillRow(values, row, store.read(request.address + start, 0, bytes));
          if (!store.wasKnown) missing = mask;
          continue;
        }
        if (space === 'local' && pattern.lowest === pattern.highest) {
          missing |= warp.local.readRow(request.address + start, bytes, values, row);
          continue;
        }
        if (store instanceof Store && !store.holdsAny) {
          fillRow(values, row, 0);
          missing = mask;
          continue;
        }
        if (space === 'shared' && bytes === 4) {
          missing |= (store as Store).gather(request.address + start, pattern.words, mask, values, row);
          continue;
        }
        for (let rest = mask; rest !== 0; rest &= rest - 1) {
          const lane = firstLane(rest);
          values[row + lane] = store.read(laneAddress(request, lane) + start, lane, bytes);
          if (!store.wasKnown) missing |= 1 << lane;
        }
      }
      fillRegister(values, SCRATCH.at, bits, signed, slot.words, LANES);
      keepLanes(warp, slot, mask);
      warp.wrote(slot, mask, missing & mask, isUniform);
      if (pattern.lowest !== pattern.highest) warp.offsets[slot.index] = IRREGULAR;
    }
  };
}

/** A store that data may skip leaves its target unknown, unless only the same path reads it: a call's argument. */
function storing(operation: Operation, context: Context): Handler {
  const { type, bits, operands, procedure } = operation;
  const elements = itemsOf(operands[1]).flatMap((item, i) =>
    item.kind === 'sink' ? [] : { slot: context.slots.source(item, type), offset: (i * bits) / 8 },
  );
  const target = addressOf(operation);
  const isResult = procedure.results.some(
    (result) =>
      result.kind === 'variable' && target?.kind === 'variable' && result.variable === target.variable,
  );
  const isArgument = isCallParameter(operation) && !isResult;
  const bytes = Math.min(bits / 8, 4);

  return (warp, request, space) => {
    const { mask, unknownLanes, address, pattern } = request;
    const store = writable(warp, request, space, context);
    if (!store) return;
    if (unknownLanes !== 0) return space === 'shared' ? warp.block.cluster.forgetShared() : store.forgetAll();
    const isOneAddress = space === 'local' && pattern.lowest === pattern.highest;
    const mayExecute = isArgument ? 0 : isResult ? warp.ownMayExecute : warp.mayExecute;
    for (const { slot, offset } of elements) {
      const known = ~(warp.unknown[slot.index] | mayExecute);
      if ((known & mask) === 0 && !store.holdsKnown) continue;
      warp.expand(slot);
      for (let word = 0; word * 32 < bits; word++) {
        if (isOneAddress) {
          store.writeRow(
            address + offset + 4 * word,
            bytes,
            warp.values,
            slot.at + word * LANES,
            mask,
            known,
          );
          continue;
        }
        if (space === 'shared' && bytes === 4) {
          store.scatter(
            address + offset + 4 * word,
            pattern.words,
            mask,
            warp.values,
            slot.at + word * LANES,
            known,
          );
          continue;
        }
        for (let lane = 0; lane < LANES; lane++) {
          if (((mask >>> lane) & 1) === 0) continue;
          const value = warp.values[slot.at + word * LANES + lane];
          store.write(
            laneAddress(request, lane) + offset + 4 * word,
            lane,
            bytes,
            value,
            ((known >>> lane) & 1) === 1,
          );
        }
      }
    }
  };
}

function updating(operation: Operation, context: Context): Handler {
  const { name, type, bits, vector, operands } = operation;
  const reduce = reductionOf(operation);
  if (bits === 64 && isInteger(type) && operation.modifiers.includes('add'))
    return addingWide(operation, context);
  if (!reduce) return overwriting((bits / 8) * vector);
  const operand = context.slots.source(operands[name === 'atom' ? 2 : 1], type);
  return (warp, request, space) => {
    const { mask, unknownLanes } = request;
    const store = writable(warp, request, space, context);
    if (!store) return;
    if (unknownLanes !== 0) return space === 'shared' ? warp.block.cluster.forgetShared() : store.forgetAll();
    const known = ~(warp.unknown[operand.index] | warp.mayExecute);
    forEachLane(mask, (lane) => {
      const value = reduce(store.read(laneAddress(request, lane), lane, 4), warp.word(operand, lane));
      store.write(laneAddress(request, lane), lane, 4, value, store.wasKnown && ((known >>> lane) & 1) === 1);
    });
  };
}

function addingWide({ name, type, operands }: Operation, context: Context): Handler {
  const operand = context.slots.source(operands[name === 'atom' ? 2 : 1], type);
  return (warp, request, space) => {
    const store = writable(warp, request, space, context);
    if (request.unknownLanes !== 0 || !store) return overwriting(8)(warp, request, space);
    const { unknown, mayExecute } = warp;
    forEachLane(request.mask, (lane) => {
      const before = store.readInteger(laneAddress(request, lane), 8);
      const added = (BigInt(warp.highWord(operand, lane)) << 32n) + BigInt(warp.word(operand, lane) >>> 0);
      const isKnown = before !== undefined && (((unknown[operand.index] | mayExecute) >>> lane) & 1) === 0;
      store.writeInteger(laneAddress(request, lane), 8, (before ?? 0n) + added, isKnown);
    });
  };
}
