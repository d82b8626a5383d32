import type { Routine, Stretch } from './routine.js';
import { Snapshot } from './snapshot.js';
import type { Slot, Warp } from './warp.js';

/** Lanes that wait at a stretch for the others to catch up. */
interface Stop {
  stretch: number;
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
 * Where the lanes of one call are. The earliest stretch with waiting lanes always runs next.
 *
 * At a data-dependent branch a lane goes both ways, and is then in two places at once. Each place has its
 * own registers. Where the two meet again, a register stays known if they agree on it.
 */
export class Frame {
  /** Nothing once all lanes have returned. */
  stretch?: Stretch;
  /** The running lanes that are in another place of this frame too. */
  ownDoubt = 0;
  /** Lanes that data has sent the same way at each branch, since they were last in one place. */
  unanimous = 0;
  /** By the position of the loop's latch. */
  speculations?: Map<number, Speculation>;

  readonly callerDoubt: number;
  readonly isCallUnanimous: boolean;

  /** The earliest is last. */
  private readonly stops: Stop[] = [];
  private finished = 0;

  constructor(
    private readonly warp: Warp,
    readonly routine: Routine,
    public lanes: number,
    /** Where its local memory ends. */
    readonly stackTop: number,
    readonly onReturn?: () => void,
  ) {
    this.stretch = routine.stretches[0];
    this.callerDoubt = warp.doubt;
    this.isCallUnanimous = warp.isUnanimous;
  }

  /** Sends the running lanes, or those that are left of them, to a stretch. */
  goTo(stretch: number, lanes: number): void {
    const { stops } = this;
    if (lanes !== 0 && (stops.length === 0 || stretch < stops[stops.length - 1].stretch))
      return this.enter(stretch, lanes);
    this.park(stretch, lanes);
    this.resume();
  }

  park(stretch: number, lanes: number): void {
    if (lanes === 0) return;
    const { stops } = this;
    let at = stops.length;
    while (at > 0 && stops[at - 1].stretch < stretch) at--;
    const stop = at > 0 && stops[at - 1].stretch === stretch ? stops[at - 1] : undefined;
    if (stop) {
      const both = stop.lanes & lanes;
      if (both !== 0) stop.snapshot?.join(both, (both & ~this.unanimous) === 0);
      stop.lanes |= lanes;
    } else stops.splice(at, 0, { stretch, lanes, snapshot: undefined });
    this.speculations?.forEach((loop, latch) => (loop.left |= stretch > latch ? lanes : 0));
  }

  /** Notes that `lanes` are about to go two ways, which may be known to be the same way for all of them. */
  split(lanes: number, isUniform: boolean): void {
    if (!isUniform) this.unanimous &= ~lanes;
    else this.unanimous = lanes & this.ownDoubt ? this.unanimous & lanes : lanes;
  }

  finish(): void {
    this.finished |= this.lanes;
    this.resume();
  }

  resume(): void {
    const stop = this.stops.pop();
    if (!stop) {
      this.stretch = undefined;
      return;
    }
    if (stop.snapshot) {
      stop.snapshot.restore((slot, lanes) => this.keep([slot], lanes));
      this.warp.spareSnapshots.push(stop.snapshot);
    }
    this.enter(stop.stretch, stop.lanes);
  }

  /** Sets registers aside before `lanes` write them, for the other places that those lanes are in. */
  keep(slots: Slot[], lanes: number): void {
    if (slots.length === 0) return;
    for (const stop of this.stops) {
      if ((stop.lanes & lanes) === 0) continue;
      const snapshot = this.snapshotOf(stop);
      for (const slot of slots) snapshot.keep(slot, stop.lanes & lanes);
    }
  }

  /** Makes registers unknown in the other places that `lanes` are in. */
  forget(slots: Slot[], lanes: number): void {
    for (const stop of this.stops) {
      if ((stop.lanes & lanes) === 0) continue;
      for (const slot of slots) this.snapshotOf(stop).forget(slot, stop.lanes & lanes);
    }
  }

  private snapshotOf(stop: Stop): Snapshot {
    return (stop.snapshot ??= this.warp.spareSnapshots.pop() ?? new Snapshot(this.warp));
  }

  private enter(stretch: number, lanes: number): void {
    this.stretch = this.routine.stretches[stretch];
    this.lanes = lanes;
    let elsewhere = this.finished;
    for (let i = 0; i < this.stops.length; i++) elsewhere |= this.stops[i].lanes;
    this.ownDoubt = elsewhere & lanes;
  }
}
