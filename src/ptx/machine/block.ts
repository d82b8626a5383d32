import { sum } from '../../base/arithmetic.js';
import type { Dim3 } from '../../schema/dims.js';
import type { Operation } from '../program/operation.js';
import { Barriers } from './barriers.js';
import { GlobalView } from './global-view.js';
import type { LaunchMemory } from './launch-memory.js';
import type { Mbarrier } from './mbarrier.js';
import { Store } from './store.js';

/** What a warp waits for. */
export interface Wait {
  operation: Operation;
  isOver: () => boolean;
  /** What is still missing, as a noun phrase. */
  describe: () => string;
  /** Present where the kernel only tests, and can be told that the test failed. */
  fail?: () => void;
  /** Runs when the warp goes on, whether or not the wait is over. */
  finish?: () => void;
}

/** As on hardware, an address in shared memory has the rank of its block in the top byte, also in that block itself. */
export const BLOCK_WINDOW = 2 ** 24;

/** An index a little below 0 stays in its block. */
export function rankOf(sharedAddress: number): number {
  return (sharedAddress + BLOCK_WINDOW / 2) >> 24;
}

export function offsetInBlock(sharedAddress: number): number {
  return (sharedAddress << 8) >> 8;
}

/** The blocks that run together: one, unless the kernel reaches into the other blocks of its cluster. */
export class Cluster {
  /** By rank. */
  readonly blocks: Block[];
  readonly barriers: Barriers;
  /** With those of the loop passes that were not run, and without. */
  warpInstructions = 0;
  executed = 0;
  /** How many phases of barriers and mbarriers have begun. */
  phases = 0;
  /** Unknown values or a missing model had a part in its synchronization, so a wait without an end proves nothing. */
  isUncertain = false;

  constructor(size: number, memory: LaunchMemory) {
    const global = new GlobalView(memory);
    this.blocks = Array.from({ length: size }, (_, rank) => new Block(this, rank, global));
    this.barriers = new Barriers(this, this.newPhase);
  }

  get runningWarps(): number {
    return sum(this.blocks, ({ runningWarps }) => runningWarps);
  }

  start(indices: Dim3[], warpsPerBlock: number): void {
    this.warpInstructions = this.executed = this.phases = 0;
    this.isUncertain = false;
    this.barriers.clear();
    this.blocks[0].global.clear();
    for (const block of this.blocks) block.start(indices[block.rank], warpsPerBlock);
  }

  readonly newPhase = (): number => this.phases++;

  /** All that its warps share. */
  state(withMemory: boolean): number[] {
    const state: number[] = [];
    this.barriers.addState(state);
    for (const { barriers, mbarriers, shared, runningWarps } of this.blocks) {
      barriers.addState(state);
      state.push(runningWarps, withMemory ? shared.checksum() : 0, mbarriers.size);
      mbarriers.forEach((barrier) => barrier.addState(state));
    }
    return state;
  }

  /** After a write to an unknown place. */
  forgetShared(): void {
    for (const { shared } of this.blocks) shared.forgetAll();
  }
}

/** What the warps of a running block share. */
export class Block {
  index: Dim3 = [0, 0, 0];
  readonly shared = new Store();
  readonly barriers: Barriers;
  /** By their offset in shared memory. */
  readonly mbarriers = new Map<number, Mbarrier>();
  /** How many it has taken from the counter at each global address. */
  readonly tickets = new Map<number, number>();
  /** The columns that it has allocated. */
  tensorMemoryColumns = 0;
  runningWarps = 0;

  constructor(
    readonly cluster: Cluster,
    readonly rank: number,
    readonly global: GlobalView,
  ) {
    this.barriers = new Barriers(this, cluster.newPhase);
  }

  start(index: Dim3, warps: number): void {
    this.index = index;
    this.shared.forgetAll();
    if (this.mbarriers.size > 0) this.mbarriers.clear();
    this.barriers.clear();
    if (this.tickets.size > 0) this.tickets.clear();
    this.tensorMemoryColumns = 0;
    this.runningWarps = warps;
  }

  /** The block whose shared memory an address is in. This one stands in for any that does not run beside it. */
  ownerOf(sharedAddress: number): Block {
    return this.cluster.blocks[rankOf(sharedAddress)] ?? this;
  }
}
