import type { Dtype } from '../../base/dtype.js';
import { defined } from '../../base/records.js';
import type { Work } from '../../kernel/kernel.js';
import { firstLane, forEachLane } from '../../warp/lanes.js';
import { offsetInBlock } from '../machine/block.js';
import { unsupported } from '../machine/slots.js';
import type { Step } from '../machine/warp.js';
import type { Operation } from '../program/operation.js';
import { multicastTo } from './bulk-copy.js';
import type { Context } from './compute.js';
import { mbarrierAt } from './mbarriers.js';
import { scalarOf, sharedAddressOf } from './scalars.js';

/*
 * Blackwell's tensor cores, which one thread drives for a block or a pair of blocks. What tensor memory holds is never
 * known, so only its addresses, the products and their completion are executed.
 */

/** The bits of an operand in shared memory, and the rate that it runs at. A dense product takes 32 bytes of each row. */
const KINDS: Readonly<Record<string, [bits: number, Dtype] | undefined>> = {
  'kind::tf32': [32, 'tf32'],
  'kind::f16': [16, 'fp16'],
  'kind::i8': [8, 'int8'],
  'kind::f8f6f4': [8, 'fp8'],
  'kind::mxf8f6f4': [8, 'fp8'],
  'kind::mxf4': [4, 'fp4'],
  'kind::mxf4nvf4': [4, 'fp4'],
};
const ROW_BITS = 256;

/** `tcgen05.alloc` writes the address of its first column to shared memory. */
export function decodeTensorMemoryAlloc({ operands }: Operation, context: Context): Step {
  const [address, count] = [sharedAddressOf(operands[0], context), scalarOf(operands[1], context)];
  return (warp, lanes) => {
    const { block } = warp;
    const [at, columns] = [address(warp, firstLane(lanes)), count(warp, firstLane(lanes))];
    if (at === undefined) block.shared.forgetAll();
    else block.shared.write(offsetInBlock(at), 0, 4, block.tensorMemoryColumns, true);
    block.tensorMemoryColumns += columns ?? 0;
  };
}

/** `tcgen05.commit` arrives at an mbarrier once the thread's earlier products are done. */
export function decodeCommit({ modifiers, operands, instruction }: Operation, context: Context): Step {
  const address = sharedAddressOf(operands[0], context);
  const mask = modifiers.includes('multicast::cluster') ? scalarOf(operands[1], context) : undefined;
  return (warp, lanes) =>
    forEachLane(lanes, (lane) => {
      const { block, launch } = warp;
      const at = address(warp, lane);
      if (warp.mayExecute & lanes) block.cluster.isUncertain = true;
      for (const receiver of mask ? multicastTo(block, mask(warp, lane)) : [block.ownerOf(at ?? 0)]) {
        const barrier = mbarrierAt(receiver, at);
        if (barrier) launch.log.phase(instruction, 'arrive', barrier.id);
        barrier?.arrive(1);
      }
    });
}

/** `tcgen05.mma`, which takes its shape and types from an instruction descriptor in a register. */
export function decodeTensorCoreProduct(operation: Operation, context: Context): Step {
  const { modifiers, operands, instruction } = operation;
  const [bits, rate] = modifiers.map((modifier) => KINDS[modifier]).find(Boolean) ?? unsupported();
  const isSparse = modifiers.includes('sp');
  const blocks = modifiers.includes('cta_group::2') ? 2 : 1;
  const descriptor = scalarOf(operands[isSparse ? 4 : 3], context);
  const isAInShared = operands[1].kind !== 'address';
  const notModelled = context.notModelled(operation);
  return (warp, lanes) =>
    forEachLane(lanes, (lane) => {
      const word = descriptor(warp, lane);
      if (word === undefined) return notModelled(warp, 1 << lane);
      const field = (start: number, length: number): number => (word >>> start) & (2 ** length - 1);
      const [m, n] = [16 * field(24, 5), 8 * field(17, 6)];
      const denseK = bits === 4 && field(31, 1) ? 96 : ROW_BITS / bits;
      const k = isSparse ? 2 * denseK : denseK;
      const work = defined<Work>({
        flops: 2 * m * n * k,
        dtype: rate === 'fp16' && field(7, 3) === 1 ? 'bf16' : rate,
        unit: 'tensor',
        sparse: isSparse || undefined,
        accumulate: rate === 'fp16' && field(4, 2) === 0 ? 'fp16' : undefined,
      });
      warp.launch.meter.product(operation, work);
      warp.launch.log.transfer(instruction, {
        kind: 'mma',
        step: 0,
        work: { ...work, flops: work.flops / blocks },
        sharedBytes: (((isAInShared ? m * denseK : 0) + n * k) * bits) / 8 / blocks,
        blocks,
      });
    });
}
