import type { Slot, Step, Warp } from '../machine/warp.js';
import type { Operation, Procedure } from '../program/operation.js';
import { Snapshot } from './snapshot.js';

export interface DecodedProcedure {
  procedure: Procedure;
  basicBlocks: DecodedBlock[];
  parameters: ArgumentSlots;
  results: ArgumentSlots;
}

export interface DecodedBlock {
  operations: Operation[];
  /** Only the operations in the backward slice, and those with effects, have one. */
  steps: Step[];
  /** The live-out registers that it writes. */
  writes: Slot[];
  /** The first of its counters. */
  counter: number;
  /** For a latch, the loop that it ends. */
  loop?: DecodedLoop;
  /** Moves the frame on. */
  leave: (warp: Warp, frame: Frame) => void;
}

export interface DecodedLoop {
  /** The live-out registers that it writes. */
  writes: Slot[];
  /** The branches that leave it. */
  exits: Operation[];
}

/** A register, or the address of a parameter in local memory. */
export interface ArgumentSlot {
  slot: Slot;
  bytes: number;
  inMemory: boolean;
}

export type ArgumentSlots = (ArgumentSlot | undefined)[];

/** A warp with its calls, the innermost last. It has ended when there are none. */
export interface CallStack {
  warp: Warp;
  frames: Frame[];
  spareSnapshots: Snapshot[];
}

/** Lanes that wait at a basic block for the others to catch up. */
interface Reconvergence {
  basicBlock: number;
  lanes: number;
  /** For those that run on meanwhile, on the other side of a data-dependent branch. */
  snapshot?: Snapshot;
}

/** How far a loop has come while data may already have ended it. */
export interface Speculation {
  passes: number;
  /** The lanes that left it during this pass. */
  left: number;
}

/**
 * Where the lanes of one call are. The earliest basic block with waiting lanes always runs next.
 *
 * At a data-dependent branch a lane goes both ways, and is then in two places at once. Each place has its
 * own registers. Where the two meet again, a register stays known if they agree on it.
 */
export class Frame {
  /** Nothing once all lanes have returned. */
  basicBlock?: DecodedBlock;
  /** The running lanes that are in another place of this frame too. */
  ownMayExecute = 0;
  /** Lanes that data has sent the same way at each branch, since they were last in one place. */
  warpUniform = 0;
  /** By the position of the loop's latch. */
  speculations?: Map<number, Speculation>;

  readonly callerMayExecute: number;
  readonly isCallWarpUniform: boolean;

  /** The reconvergence stack. The earliest is last. */
  private readonly stack: Reconvergence[] = [];
  private finished = 0;

  constructor(
    readonly calls: CallStack,
    readonly routine: DecodedProcedure,
    public lanes: number,
    /** Where its local memory ends. */
    readonly stackTop: number,
    readonly onReturn?: () => void,
  ) {
    const { warp } = calls;
    this.basicBlock = routine.basicBlocks[0];
    this.callerMayExecute = warp.mayExecute;
    this.isCallWarpUniform = warp.isWarpUniform;
  }

  /** Sends the running lanes, or those that are left of them, to a basic block. */
  goTo(basicBlock: number, lanes: number): void {
    const { stack } = this;
    if (lanes !== 0 && (stack.length === 0 || basicBlock < stack[stack.length - 1].basicBlock))
      return this.enter(basicBlock, lanes);
    this.defer(basicBlock, lanes);
    this.resume();
  }

  defer(basicBlock: number, lanes: number): void {
    if (lanes === 0) return;
    const { stack } = this;
    let at = stack.length;
    while (at > 0 && stack[at - 1].basicBlock < basicBlock) at--;
    const entry = at > 0 && stack[at - 1].basicBlock === basicBlock ? stack[at - 1] : undefined;
    if (entry) {
      const both = entry.lanes & lanes;
      if (both !== 0) entry.snapshot?.join(both, (both & ~this.warpUniform) === 0);
      entry.lanes |= lanes;
    } else stack.splice(at, 0, { basicBlock, lanes, snapshot: undefined });
    this.speculations?.forEach((loop, latch) => (loop.left |= basicBlock > latch ? lanes : 0));
  }

  /** Notes that `lanes` are about to go two ways, which may be known to be the same way for all of them. */
  split(lanes: number, isUniform: boolean): void {
    if (!isUniform) this.warpUniform &= ~lanes;
    else this.warpUniform = lanes & this.ownMayExecute ? this.warpUniform & lanes : lanes;
  }

  /** Whether other lanes have more to do than to return. */
  hasOtherLanes(): boolean {
    const isBusy = (at: number): boolean =>
      this.routine.basicBlocks[at].operations.some(
        ({ name, guard }) => guard || (name !== 'ret' && name !== 'exit'),
      );
    return this.stack.some(({ basicBlock }) => isBusy(basicBlock));
  }

  /** Lists where all its lanes are. */
  addPosition(position: number[]): void {
    const { basicBlock, lanes, finished, stack, speculations } = this;
    position.push(basicBlock?.counter ?? -1, lanes, finished, this.warpUniform & this.ownMayExecute);
    position.push(stack.length, speculations?.size ?? 0);
    for (const waiting of stack) position.push(waiting.basicBlock, waiting.lanes);
    speculations?.forEach(({ passes }) => position.push(passes));
  }

  finish(): void {
    this.finished |= this.lanes;
    this.resume();
  }

  resume(): void {
    const entry = this.stack.pop();
    if (!entry) {
      this.basicBlock = undefined;
      return;
    }
    if (entry.snapshot) {
      entry.snapshot.restore((slot, lanes) => this.keep([slot], lanes));
      this.calls.spareSnapshots.push(entry.snapshot);
    }
    this.enter(entry.basicBlock, entry.lanes);
  }

  /** Sets registers aside before `lanes` write them, for the other places that those lanes are in. */
  keep(slots: Slot[], lanes: number): void {
    if (slots.length === 0) return;
    for (const entry of this.stack) {
      if ((entry.lanes & lanes) === 0) continue;
      const snapshot = this.snapshotOf(entry);
      for (const slot of slots) snapshot.keep(slot, entry.lanes & lanes);
    }
  }

  /** Makes registers unknown in the other places that `lanes` are in. */
  forget(slots: Slot[], lanes: number): void {
    for (const entry of this.stack) {
      if ((entry.lanes & lanes) === 0) continue;
      for (const slot of slots) this.snapshotOf(entry).forget(slot, entry.lanes & lanes);
    }
  }

  private snapshotOf(entry: Reconvergence): Snapshot {
    return (entry.snapshot ??= this.calls.spareSnapshots.pop() ?? new Snapshot(this.calls.warp));
  }

  private enter(basicBlock: number, lanes: number): void {
    this.basicBlock = this.routine.basicBlocks[basicBlock];
    this.lanes = lanes;
    let elsewhere = this.finished;
    for (let i = 0; i < this.stack.length; i++) elsewhere |= this.stack[i].lanes;
    this.ownMayExecute = elsewhere & lanes;
  }
}
