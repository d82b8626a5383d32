import type { Routine, Stretch } from './routine.js';
import type { Warp } from './warp.js';

/** Lanes that wait at a stretch for the others to catch up. */
interface Stop {
  stretch: number;
  lanes: number;
  /** The stretches that these lanes ran meanwhile, on the other side of a data-dependent branch. */
  detours?: Map<Stretch, number>;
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
 * At a data-dependent branch a lane goes both ways, and is then in two places at once. It has only one set of
 * registers, so what it writes in one place is unknown when it goes on from the other.
 */
export class Frame {
  /** Nothing once all lanes have returned. */
  stretch?: Stretch;
  /** The running lanes that are in another place of this frame too. */
  ownDoubt = 0;
  /** By the position of the loop's latch. */
  speculations?: Map<number, Speculation>;

  /** The earliest is last. */
  private readonly stops: Stop[] = [];
  private finished = 0;

  constructor(
    private readonly warp: Warp,
    readonly routine: Routine,
    public lanes: number,
    readonly callerDoubt: number,
    /** Where its local memory ends. */
    readonly stackTop: number,
    readonly onReturn?: () => void,
  ) {
    this.stretch = routine.stretches[0];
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
    if (stop) stop.lanes |= lanes;
    else stops.splice(at, 0, { stretch, lanes, detours: undefined });
    this.speculations?.forEach((loop, latch) => (loop.left |= stretch > latch ? lanes : 0));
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
    stop.detours?.forEach((lanes, { writes }) => {
      for (const { index } of writes) {
        this.warp.unknown[index] |= lanes;
        this.warp.rigid[index] &= ~lanes;
      }
    });
    this.enter(stop.stretch, stop.lanes);
  }

  /** Notes that `lanes` run a stretch, for the other places that they are in. */
  noteDetour(stretch: Stretch, lanes: number): void {
    if (stretch.writes.length === 0) return;
    for (const stop of this.stops) {
      if ((stop.lanes & lanes) === 0) continue;
      stop.detours ??= new Map();
      stop.detours.set(stretch, (stop.detours.get(stretch) ?? 0) | (stop.lanes & lanes));
    }
  }

  private enter(stretch: number, lanes: number): void {
    this.stretch = this.routine.stretches[stretch];
    this.lanes = lanes;
    let elsewhere = this.finished;
    for (let i = 0; i < this.stops.length; i++) elsewhere |= this.stops[i].lanes;
    this.ownDoubt = elsewhere & lanes;
  }
}
