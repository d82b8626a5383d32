/** A block or a cluster. */
interface Party {
  readonly runningWarps: number;
}

/** One use of a barrier, from the first arrival until the warps go on. */
export class BarrierPhase {
  arrived = 0;
  /** For `bar.red`: the threads whose predicate is true, false and unknown. */
  yes = 0;
  no = 0;
  unknownLanes = 0;
  private hasEnded = false;

  constructor(
    /** Its number in the trace. */
    readonly id: number,
    private readonly party: Party,
    /** Without it, all warps of the party that have not exited. */
    private readonly warps: number | undefined,
  ) {}

  isOver(): boolean {
    return (this.hasEnded ||= this.missing() <= 0);
  }

  /** In warps. */
  missing(): number {
    return (this.warps ?? this.party.runningWarps) - this.arrived;
  }
}

/** The numbered barriers of a block, or the one of a cluster. */
export class Barriers {
  private readonly phases = new Map<number, BarrierPhase>();

  constructor(
    private readonly party: Party,
    private readonly newId: () => number,
  ) {}

  clear(): void {
    if (this.phases.size > 0) this.phases.clear();
  }

  /** Lists the barriers that warps are waiting at, each with its arrivals. */
  addState(state: number[]): void {
    this.phases.forEach((phase, barrier) => phase.missing() > 0 && state.push(barrier, phase.arrived));
    state.push(-1);
  }

  arrive(barrier: number, warps?: number): BarrierPhase {
    let phase = this.phases.get(barrier);
    if (!phase || phase.isOver()) {
      phase = new BarrierPhase(this.newId(), this.party, warps);
      this.phases.set(barrier, phase);
    }
    phase.arrived++;
    return phase;
  }
}
