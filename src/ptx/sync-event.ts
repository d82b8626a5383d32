import type { Work } from '../kernel/kernel.js';

/**
 * What ties one warp's progress to another's. Barriers and mbarriers look alike here: each use of one, from its first
 * arrival until it completes, is a phase with a number of its own. A wait ends after every arrival at its phase, and
 * every copy that names it.
 */
export type SyncEvent = (AtStep & { kind: 'arrive' | 'wait'; phase: number }) | Transfer;

/** `remote` is a request to the shared memory of another block of the cluster. */
export type Transfer = Copy | TensorCoreProduct | (AtStep & { kind: 'remote'; bytes: number });

interface AtStep {
  /** The place in the warp's path of the instruction that makes it. */
  step: number;
}

/** A bulk or tensor copy. */
export interface Copy extends AtStep {
  kind: 'copy';
  /** `shared` goes from one block's shared memory to another's, and `prefetch` only into L2. */
  direction: 'load' | 'store' | 'reduce' | 'prefetch' | 'shared';
  /** In global memory, after clipping: in all, in each contiguous run, and the first of them where that is known. */
  bytes: number;
  rowBytes: number;
  address?: number;
  /** In the shared memory of each block that takes part. */
  sharedBytes: number;
  /** The blocks that receive it. */
  multicast: number;
  /** One for each mbarrier that it signals. A copy without any is waited for by its bulk group. */
  phases: number[];
}

/** A `tcgen05.mma`, whose shape is known only when it runs. The figures are those of each of its one or two `blocks`. */
export interface TensorCoreProduct extends AtStep {
  kind: 'mma';
  work: Work;
  sharedBytes: number;
  blocks: number;
}
