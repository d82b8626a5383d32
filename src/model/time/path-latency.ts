import type { BlockTrace } from './block-trace.js';
import { type LoadContext, LoadQueue, slowestWarpDelay } from './load-queue.js';
import type { Assembled } from './machine-code.js';
import { OVERLAP, softMax, softRest } from './overlap.js';
import { ISSUE, L1, type PipeCycles, PIPES, TENSOR } from './pipes.js';
import type { Step, Visit } from './warp-path.js';

/** What a block waits for when it has an SM to itself, judged by its longest warp. */
export interface PathLatency {
  /** Without the time that the block's own work takes, which the other terms hold. */
  cycles: number;
  /** The bytes per thread that are under way, on average, when the warp has to wait for memory. */
  bytesInFlight?: number;
}

export interface PathInput extends LoadContext {
  trace: BlockTrace;
  visits: readonly Visit[];
  cycles: readonly PipeCycles[];
  warpsPerBlock: number;
}

/** Cycles. Shared memory, `mma` and barriers are from the latency probes, and the rest are round guesses. */
const LATENCY = { start: 60, shared: 28, mma: 21, wgmma: 100, branch: 10, barrier: 13, barrierPerWarp: 2 };

type Kind =
  'plain' | 'branch' | 'barrier' | 'load' | 'copy' | 'on-chip' | 'mma' | 'wgmma' | 'commit' | 'wait';

function kindOf({ instruction: { name, opcode, writes }, accesses }: Assembled): Kind {
  if (opcode.includes('commit_group')) return 'commit';
  if (/wait_(group|all)/.test(opcode)) return 'wait';
  if (opcode.startsWith('wgmma.mma')) return 'wgmma';
  if (/^(mma|wmma\.mma)/.test(opcode)) return 'mma';
  if (name === 'bar' || name === 'barrier') return /arrive|warp/.test(opcode) ? 'plain' : 'barrier';
  if (name === 'bra') return 'branch';
  if (accesses.length === 0) return 'plain';
  if (name === 'cp') return 'copy';
  return writes.length > 0 && accesses[0].space === 'global' ? 'load' : 'on-chip';
}

/** Asynchronous work that a warp commits in groups, and waits for until only so many are left. */
class Groups {
  private readonly ends: number[] = [];
  end = 0;

  commit(): void {
    this.ends.push(this.end);
  }

  endOfAllBut(pending: number | undefined): number {
    return pending === undefined ? this.end : (this.ends.at(-1 - pending) ?? 0);
  }
}

/**
 * A warp issues in order, and waits when an operand or its pipe is not ready. Between two barriers its waits
 * overlap the block's work; across a barrier they cannot, so a tile's load and its arithmetic add up.
 */
class Walk {
  private now = LATENCY.start;
  private alone = 0;
  private phaseStart = 0;
  /** The warp's own `wgmma`s, which run on across barriers. */
  private asyncWork = 0;
  private readonly phaseWork = PIPES.map(() => 0);
  private readonly blockWork = PIPES.map(() => 0);
  private readonly pipeFree = PIPES.map(() => 0);
  /** When each register, and each result of the current region, is ready. */
  private readonly ready: number[] = [];
  private readonly done: number[] = [];
  private readonly kinds: Kind[] = [];
  /** By instruction, the block's issues for each of this warp's. */
  private readonly company: Float64Array;
  private readonly groups = { cp: new Groups(), wgmma: new Groups() };
  private readonly loads: LoadQueue;
  private mostInFlight = 0;
  private weightedInFlight = 0;

  constructor(private readonly input: PathInput) {
    const { trace, warpsPerBlock } = input;
    const own = new Float64Array(trace.issues.length);
    for (const index of trace.path) own[index]++;
    this.company = own.map((count, index) => count && Math.min(warpsPerBlock, trace.issues[index] / count));
    this.loads = new LoadQueue(input);
  }

  visit({ region, start }: Visit): void {
    const { done, ready, loads } = this;
    const missedBefore = loads.bytesMissed;
    this.mostInFlight = 0;
    for (const step of region.steps) done[step.position] = this.issue(step, start + step.position);
    for (const [register, position] of region.results) ready[register] = done[position];
    this.weightedInFlight += this.mostInFlight * (loads.bytesMissed - missedBefore);
  }

  finish(): PathLatency {
    this.endPhase();
    const { bytesMissed } = this.loads;
    const waits = softRest(OVERLAP.smLatency, this.alone, softMax(OVERLAP.pipes, ...this.blockWork));
    return {
      cycles: softRest(OVERLAP.smLatency, waits, this.asyncWork),
      bytesInFlight: bytesMissed > 0 ? this.weightedInFlight / bytesMissed : undefined,
    };
  }

  /** A warp has one scheduler's share of each pipe, but all of L1. */
  private ownCycles(cycles: number, pipe: number): number {
    return pipe === L1 ? cycles : cycles * this.input.gpu.sm.schedulers;
  }

  /** Returns when the result is ready. */
  private issue({ code, after, inputs }: Step, at: number): number {
    const { index } = code.instruction;
    const kind = (this.kinds[index] ??= kindOf(code));
    let start = 0;
    for (const position of after) start = Math.max(start, this.done[position]);
    for (const register of inputs) start = Math.max(start, this.ready[register] ?? 0);
    if (code.cost.slots === 0 && kind !== 'commit') return start;

    const cycles = this.input.cycles[index];
    start = Math.max(start, this.now);
    for (let pipe = 0; pipe < cycles.length; pipe++) {
      if (cycles[pipe] === 0 || (kind === 'wgmma' && pipe !== ISSUE)) continue;
      start = Math.max(start, this.pipeFree[pipe]);
      this.pipeFree[pipe] = start + this.ownCycles(cycles[pipe], pipe);
      this.phaseWork[pipe] += cycles[pipe] * this.company[index];
    }
    this.now = start;
    if (kind === 'plain') return start + code.cost.latency;
    if (kind === 'on-chip') return start + LATENCY.shared + cycles[L1];
    if (kind === 'mma') return start + LATENCY.mma + this.ownCycles(cycles[TENSOR], TENSOR);
    if (kind === 'load') return this.load(code, cycles, at);
    this.control(kind, code, cycles, at);
    return start;
  }

  private control(kind: Kind, code: Assembled, cycles: PipeCycles, at: number): void {
    const { name, immediates } = code.instruction;
    const group = name === 'cp' ? this.groups.cp : this.groups.wgmma;
    if (kind === 'copy') group.end = Math.max(group.end, this.load(code, cycles, at));
    else if (kind === 'wgmma') {
      const duration = this.ownCycles(cycles[TENSOR], TENSOR);
      group.end = Math.max(group.end, this.now + LATENCY.wgmma) + duration;
      this.asyncWork += duration;
    } else if (kind === 'commit') group.commit();
    else if (kind === 'wait') this.now = Math.max(this.now, group.endOfAllBut(immediates[0]));
    else if (kind === 'branch') this.now += LATENCY.branch * code.cost.slots;
    else {
      this.now += LATENCY.barrier + LATENCY.barrierPerWarp * this.input.warpsPerBlock;
      this.endPhase();
    }
  }

  private load({ instruction, accesses }: Assembled, cycles: PipeCycles, at: number): number {
    const access = accesses.find(({ space }) => space === 'global') ?? accesses[0];
    const requests = Math.max(1, Math.round(this.ownCycles(cycles[ISSUE], ISSUE)));
    // The trace has no distance for a load whose guard no lane passed, nor for one that data aims.
    const distance = this.input.trace.distances.get(at) ?? (access.worst ? Infinity : undefined);
    if (distance === undefined) return this.now;
    const load = {
      access,
      bytes: access.width * requests,
      registers: instruction.writes.length,
      wavefronts: cycles[L1],
      distance,
    };
    const { start, end } = this.loads.send(load, this.now);
    this.now = start;
    this.mostInFlight = Math.max(this.mostInFlight, this.loads.bytesInFlight);
    return end;
  }

  private endPhase(): void {
    const { phaseWork, blockWork, loads } = this;
    const { warpsPerBlock } = this.input;
    const path =
      this.now - this.phaseStart + loads.dramLatency * slowestWarpDelay(warpsPerBlock, loads.dramWaits);
    const work = softMax(OVERLAP.pipes, ...phaseWork);
    const ownWork = softMax(
      OVERLAP.pipes,
      ...phaseWork.map((cycles, pipe) => this.ownCycles(cycles, pipe) / warpsPerBlock),
    );
    const waits = softRest(OVERLAP.smLatency, path, Math.min(work, ownWork));
    this.alone += softMax(OVERLAP.smLatency, waits, work);
    phaseWork.forEach((cycles, pipe) => (blockWork[pipe] += cycles));
    phaseWork.fill(0);
    this.phaseStart = this.now;
    loads.dramWaits = 0;
  }
}

export function pathLatency(input: PathInput): PathLatency {
  const walk = new Walk(input);
  for (const visit of input.visits) walk.visit(visit);
  return walk.finish();
}
