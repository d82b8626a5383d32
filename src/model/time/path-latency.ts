import { calibrationOf } from '../../gpu/calibration.js';
import type { Access } from '../../warp/simulation.js';
import { latencyGrowth } from '../littles-law.js';
import type { BlockTrace } from './block-trace.js';
import type { Assembled } from './machine-code.js';
import { softMax, softRest } from './overlap.js';
import { ISSUE, L1, type PipeCycles, PIPES, TENSOR } from './pipes.js';
import { K } from './time.js';
import { PORT_BYTES, type Priced, type Pricing } from './traffic.js';
import type { Step, Visit } from './warp-path.js';

/** What the longest warp of a block waits for when the block has an SM to itself. */
export interface PathLatency {
  /** Without the time that the block's own work takes, which the other terms hold. */
  cycles: number;
  /** The bytes per thread that are on their way, on average, when the warp has to wait for memory. */
  bytesInFlight?: number;
}

export interface PathInput extends Pricing {
  trace: BlockTrace;
  visits: readonly Visit[];
  cycles: readonly PipeCycles[];
  priced: ReadonlyMap<Access, Priced>;
  warpsPerBlock: number;
  registers?: number;
  /** Multiplies the latencies of L2 and DRAM. */
  waitScale?: number;
}

/** Cycles, from the latency probes. */
const SHARED_LATENCY = 24;
const L1_LATENCY = 33;
const MMA_LATENCY = 21;
const BARRIER = { fixed: 13, perWarp: 2 };

/** In DRAM latencies. A block goes on when its slowest warp does; over many waits, their bad luck averages out. */
export function slowestWarpDelay(warps: number, waits: number): number {
  return K.gw * Math.log2(warps) * Math.min(waits, Math.sqrt(waits));
}

type Kind =
  'plain' | 'branch' | 'barrier' | 'load' | 'copy' | 'on-chip' | 'mma' | 'wgmma' | 'commit' | 'wait';

function kindOf({ instruction: { name, opcode, writes }, accesses, cost }: Assembled): Kind {
  if (opcode.includes('commit_group')) return 'commit';
  if (/wait_(group|all)/.test(opcode)) return 'wait';
  if (opcode.startsWith('wgmma.mma')) return 'wgmma';
  if (/^(mma|wmma\.mma)/.test(opcode)) return 'mma';
  if (/^(bar|barrier)$/.test(name)) return cost.slots > 0 && !opcode.includes('arrive') ? 'barrier' : 'plain';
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

/** A warp issues in order, and waits when an operand, its pipe or the other warps are not ready. */
class Walk {
  now = K.start;
  /** The sum over the phases between barriers, in each of which the block's work overlaps the warp's waits. */
  private alone = 0;
  private phaseStart = 0;
  private dramWaits = 0;
  private readonly phaseWork = PIPES.map(() => 0);
  private readonly blockWork = PIPES.map(() => 0);
  private readonly pipeFree = PIPES.map(() => 0);
  private readonly ready: number[] = [];
  private readonly done: number[] = [];
  private readonly kinds: Kind[] = [];
  private readonly warpsLike: number[] = [];
  private readonly groups = { cp: new Groups(), wgmma: new Groups() };
  private inFlight: { end: number; bytes: number; registers: number }[] = [];
  private portFree = 0;
  private batches = 0;
  private bytesLoaded = 0;
  private readonly l2Latency: number;
  private readonly dramLatency: number;

  constructor(private readonly input: PathInput) {
    const { gpu, trace, waitScale = 1 } = input;
    const { l2Latency, dramLatency } = calibrationOf(gpu);
    this.l2Latency = l2Latency * gpu.clock * waitScale;
    this.dramLatency = dramLatency * gpu.clock * waitScale * K.dl;
    const own = new Float64Array(trace.issues.length);
    for (const index of trace.path) own[index]++;
    this.warpsLike = Array.from(
      own,
      (count, index) => count && Math.min(input.warpsPerBlock, trace.issues[index] / count),
    );
  }

  visit({ region, start }: Visit): void {
    const { done, ready } = this;
    for (const step of region.steps) done[step.position] = this.issue(step, start + step.position);
    for (const [register, position] of region.results) ready[register] = done[position];
  }

  finish(): PathLatency {
    this.endPhase();
    const cycles = softRest(K.ps, this.alone, softMax(K.q, ...this.blockWork));
    return { cycles, bytesInFlight: this.batches > 0 ? this.bytesLoaded / this.batches : undefined };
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
    const { schedulers } = this.input.gpu.sm;
    start = Math.max(start, this.now);
    for (let pipe = 0; pipe < cycles.length; pipe++) {
      if (cycles[pipe] === 0 || (kind === 'wgmma' && pipe !== ISSUE)) continue;
      start = Math.max(start, this.pipeFree[pipe]);
      this.pipeFree[pipe] = start + cycles[pipe] * (pipe === L1 ? 1 : schedulers);
      this.phaseWork[pipe] += cycles[pipe] * this.warpsLike[index];
    }
    this.now = start;
    return this.complete(kind, code, cycles, at);
  }

  private complete(kind: Kind, code: Assembled, cycles: PipeCycles, at: number): number {
    const { name, immediates, opcode } = code.instruction;
    const { now, groups, input } = this;
    const tensor = cycles[TENSOR] * input.gpu.sm.schedulers;
    const group = name === 'cp' ? groups.cp : groups.wgmma;
    if (kind === 'plain') return now + code.cost.latency;
    if (kind === 'on-chip') return now + K.shl + cycles[L1];
    if (kind === 'mma') return now + MMA_LATENCY + tensor;
    if (kind === 'load') return this.load(code, cycles, at);
    if (kind === 'copy') group.end = Math.max(group.end, this.load(code, cycles, at));
    else if (kind === 'wgmma') group.end = Math.max(group.end, now + K.wg) + tensor;
    else if (kind === 'commit') group.commit();
    else if (kind === 'wait')
      this.now = Math.max(now, group.endOfAllBut(opcode.includes('all') ? undefined : immediates[0]));
    else if (kind === 'branch') this.now += K.br * code.cost.slots;
    else {
      this.now += BARRIER.fixed + BARRIER.perWarp * input.warpsPerBlock;
      this.endPhase();
    }
    return now;
  }

  private load({ instruction, accesses }: Assembled, cycles: PipeCycles, at: number): number {
    const { caches, trace, priced, uncached } = this.input;
    const access = accesses.find(({ space }) => space === 'global') ?? accesses[0];
    const { firstMissesL1 = 1, firstMissesL2 = 1, l2Read = 0 } = priced.get(access) ?? {};
    const distance = trace.distances.get(at) ?? (access.worst ? Infinity : 0);
    const missesL1 =
      distance === Infinity
        ? firstMissesL1
        : uncached?.has(access)
          ? 1
          : firstMissesL1 * caches.l1Misses(distance);
    if (missesL1 === 0) return this.now + L1_LATENCY + cycles[L1];

    const registers = instruction.writes.length;
    this.makeRoom(registers, Math.max(8, (this.input.registers ?? Infinity) - K.regs));
    const first = this.inFlight.length === 0;
    const loads = this.inFlight.length + 1;
    const bytes = access.width * Math.max(1, Math.round(cycles[ISSUE] * this.input.gpu.sm.schedulers));
    const missesL2 = firstMissesL2 * (distance === Infinity ? 1 : caches.l2Misses(distance));
    const anyMissesL2 = 1 - (1 - missesL2) ** Math.min(loads, K.maxl);
    const growth = latencyGrowth(loads * access.width, loads);
    const l2 = this.l2Latency * (1 + (growth - 1) * K.l2g) + (K.l2a ?? 0);
    const beyondL1 = l2 + anyMissesL2 * (this.dramLatency * growth - l2);
    this.portFree = Math.max(this.portFree, this.now) + l2Read / access.requests / PORT_BYTES.read;
    const end = this.portFree + L1_LATENCY + cycles[L1] + missesL1 * (beyondL1 - L1_LATENCY);
    this.inFlight.push({ end, bytes, registers });
    this.bytesLoaded += bytes;
    if (first) {
      this.batches++;
      this.dramWaits += missesL1 * missesL2;
    }
    return end;
  }

  /** Loads in flight hold their registers, so the assembler starts only as many as the kernel's registers allow. */
  private makeRoom(registers: number, budget: number): void {
    this.inFlight = this.inFlight.filter(({ end }) => end > this.now);
    let held = this.inFlight.reduce((total, load) => total + load.registers, registers);
    while (held > budget && this.inFlight.length > 0) {
      const [oldest] = this.inFlight.splice(0, 1);
      this.now = Math.max(this.now, oldest.end);
      held -= oldest.registers;
    }
  }

  private endPhase(): void {
    const { phaseWork, blockWork, dramWaits, input } = this;
    const slowest = this.dramLatency * slowestWarpDelay(input.warpsPerBlock, dramWaits);
    const work = softMax(K.q, ...phaseWork);
    const ownWork = Math.min(
      work,
      softMax(
        K.q,
        ...phaseWork.map(
          (cycles, pipe) => (cycles * (pipe === L1 ? 1 : input.gpu.sm.schedulers)) / input.warpsPerBlock,
        ),
      ),
    );
    this.alone += softMax(K.ps, softRest(K.ps, this.now - this.phaseStart + slowest, ownWork), work);
    phaseWork.forEach((cycles, pipe) => (blockWork[pipe] += cycles));
    phaseWork.fill(0);
    this.phaseStart = this.now;
    this.dramWaits = 0;
  }
}

export function pathLatency(input: PathInput): PathLatency {
  const walk = new Walk(input);
  for (const visit of input.visits) walk.visit(visit);
  return walk.finish();
}
