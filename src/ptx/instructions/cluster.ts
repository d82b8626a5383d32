import { forEachLane } from '../../warp/lanes.js';
import { BLOCK_WINDOW, offsetInBlock, rankOf } from '../machine/block.js';
import { LANES } from '../machine/store.js';
import type { Step } from '../machine/warp.js';
import { itemsOf, type Operation } from '../program/operation.js';
import { computing, type Context, inSequence, type Lanewise } from './compute.js';
import { onWords } from './integer-words.js';
import { mbarrierAt } from './mbarriers.js';
import { decodeAtomic, decodeStore } from './memory.js';
import { setPredicate } from './predicates.js';
import { scalarOf, sharedAddressOf } from './scalars.js';

const RESPONSE_BYTES = 16;

/** `mapa`: the same place in another block's shared memory. */
export function decodeMapAddress({ type, operands }: Operation, { slots }: Context): Step {
  const result = slots.result(operands[0], type);
  const offset = 'offset' in operands[1] ? operands[1].offset : 0;
  const lanewise: Lanewise = (v, d, a, b) => {
    for (let i = 0; i < LANES; i++) {
      v[d + i] = offsetInBlock(v[a + i] + offset) + v[b + i] * BLOCK_WINDOW;
      if (result.words > 1) v[d + LANES + i] = v[a + LANES + i];
    }
  };
  return computing(
    lanewise,
    result,
    [slots.source(operands[1], type), slots.source(operands[2], 'u32')],
    'sum',
  );
}

export function decodeRankOfAddress({ type, operands }: Operation, { slots }: Context): Step {
  return computing(onWords(rankOf), slots.result(operands[0], 'u32'), [slots.source(operands[1], type)]);
}

/** `st.async` and `red.async`, which tell an mbarrier of their bytes. */
export function decodeAsyncStore(operation: Operation, context: Context): Step | undefined {
  const { name, bits, vector, operands, instruction } = operation;
  const store = (name === 'st' ? decodeStore : decodeAtomic)(operation, context);
  if (operands.length < 3) return store;
  const address = sharedAddressOf(operands[2], context);
  const signal: Step = (warp, lanes) => {
    const { block, launch } = warp;
    if (warp.mayExecute & lanes) block.cluster.isUncertain = true;
    forEachLane(lanes, (lane) => {
      const at = address(warp, lane);
      const barrier = mbarrierAt(block.ownerOf(at ?? 0), at);
      if (barrier) launch.log.phase(instruction, 'arrive', barrier.id);
      barrier?.completeBytes((bits / 8) * vector);
    });
  };
  return inSequence([store, signal]);
}

/** `st.bulk`, which zeroes shared memory. */
export function decodeBulkZero({ operands }: Operation, context: Context): Step {
  const [address, size] = [sharedAddressOf(operands[0], context), scalarOf(operands[1], context)];
  return (warp, lanes) =>
    forEachLane(lanes, (lane) => {
      const [at, bytes] = [address(warp, lane), size(warp, lane)];
      if (at === undefined || bytes === undefined) warp.block.shared.forgetAll();
      else
        warp.block.shared.copyLazily(offsetInBlock(at), bytes, warp.mayExecute & lanes ? undefined : () => 0);
    });
}

/**
 * `clusterlaunchcontrol.try_cancel`, by which a cluster takes over the work of one that has not started. Here it never
 * succeeds, so every cluster does its own work, and the launch's totals are the same.
 */
export function decodeTryCancel({ modifiers, operands, instruction }: Operation, context: Context): Step {
  const [response, address] = operands.map((operand) => sharedAddressOf(operand, context));
  const isMulticast = modifiers.includes('multicast::cluster::all');
  return (warp, lanes) =>
    forEachLane(lanes, (lane) => {
      for (const block of isMulticast ? warp.block.cluster.blocks : [warp.block]) {
        block.shared.copyLazily(offsetInBlock(response(warp, lane) ?? 0), RESPONSE_BYTES, () => 0);
        const barrier = mbarrierAt(block, address(warp, lane));
        if (barrier) warp.launch.log.phase(instruction, 'arrive', barrier.id);
        barrier?.completeBytes(RESPONSE_BYTES);
      }
    });
}

export function decodeIsCanceled({ operands }: Operation, { slots }: Context): Step {
  const result = slots.result(itemsOf(operands[0])[0], 'pred');
  return (warp, lanes) => setPredicate(warp, result, lanes, 0, 0);
}
