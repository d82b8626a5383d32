import { Store } from './store.js';
import type { Wait } from './warp.js';

/** One use of a barrier, from the first arrival until the warps go on. */
export interface Meeting {
  /** In warps. Without it, all that are still running. */
  expected?: number;
  arrived: number;
  isOver: boolean;
  /** For `bar.red`: the threads whose predicate is true, false and unknown. */
  yes: number;
  no: number;
  hidden: number;
}

/** An `mbarrier`. Asynchronous copies finish at once, so only arrivals are counted. */
export interface PhasedBarrier {
  expected: number;
  pending: number;
  phase: number;
}

/** What the warps of the running block share. */
export class Block {
  readonly shared = new Store();
  readonly phasedBarriers = new Map<number, PhasedBarrier>();
  runningWarps = 0;
  warpInstructions = 0;
  private readonly meetings = new Map<number, Meeting>();

  start(warps: number): void {
    this.shared.forgetAll();
    this.phasedBarriers.clear();
    this.meetings.clear();
    this.runningWarps = warps;
    this.warpInstructions = 0;
  }

  arrive(barrier: number, expected?: number): Meeting {
    let meeting = this.meetings.get(barrier);
    if (!meeting || this.isOver(meeting)) {
      meeting = { expected, arrived: 0, isOver: false, yes: 0, no: 0, hidden: 0 };
      this.meetings.set(barrier, meeting);
    }
    meeting.arrived++;
    return meeting;
  }

  waitFor(meeting: Meeting, finish?: () => void): Wait {
    return { isOver: () => this.isOver(meeting), isLoose: false, finish };
  }

  private isOver(meeting: Meeting): boolean {
    return (meeting.isOver ||= meeting.arrived >= (meeting.expected ?? this.runningWarps));
  }
}
