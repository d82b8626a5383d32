import { sum, zeros } from '../../base/arithmetic.js';
import type { CompiledKernel, Launch } from '../../kernel/kernel.js';
import type { Execution } from '../../ptx/execution.js';
import { launchShape } from '../../ptx/launch-shape.js';
import { volume } from '../../schema/dims.js';
import type { Access, Branch } from '../../warp/simulation.js';
import { latencyGrowth } from '../littles-law.js';
import { warpsPerBlock } from '../residency.js';
import type { Figures } from './figures.js';
import { converged } from './lowering/converged.js';
import { lower } from './lowering/lower.js';
import { type MachineOp, PIPES } from './lowering/machine-op.js';
import { sizesOf } from './lowering/operands.js';
import { type SpillCode, spillCodeOf } from './lowering/spills.js';
import { localFlow, priceAccesses } from './memory/access-flows.js';
import { type BlockRequests, blockRequestsOf } from './memory/block-requests.js';
import { granulesOf, memoryTerms, totalFlow } from './memory/flow.js';
import { isAimedByData, type Priced, type Pricing } from './memory/pricing.js';
import { type Sweeps, sweepsOf } from './memory/sweeps.js';
import { opTraffic, type Traffic, trafficOf } from './memory/traffic.js';
import { stepsOf, warpsOf } from './warps.js';
import { blockLengthsOf } from './schedule/block-lengths.js';
import { blockTimesOf, type Crowd, MOST_PACKETS } from './schedule/block-times.js';
import { bytesInFlightOf } from './schedule/in-flight.js';
import { type Plan, planOf } from './schedule/plan.js';
import { Regions } from './schedule/regions.js';
import type { StallLog } from './schedule/stalls.js';
import { memorySeconds } from './schedule/wave.js';
import type { BlockLengths, BlockTimes, Placement, Terms, TimedGpu, Usage } from './time.js';

/** A share of the busiest part of the memory system. */
const NEGLIGIBLE = 0.01;

/** A launch's code as the SM runs it. */
export interface Program {
  ops: MachineOp[];
  spills?: SpillCode;
  plan: Plan;
}

/** What a remedy changes in the code. */
export interface CodeChanges {
  converged?: readonly Branch[];
  spills?: CompiledKernel;
}

/** What the model learns from an execution once, however many faults it then removes. */
export class ExecutedLaunch {
  readonly program: Program;
  private readonly scheduled: { crowd: Crowd; loads: number[]; times: BlockTimes }[] = [];
  private readonly ops: MachineOp[];
  private readonly opsByAccess = new Map<Access, MachineOp>();
  private readonly requests: BlockRequests;
  private readonly sweeps: Map<string, Sweeps>;
  private readonly lengths?: BlockLengths;
  private readonly warpsPerBlock: number;
  /** The work of an average block over that of the trace. */
  private readonly scale: number;

  constructor(
    private readonly gpu: TimedGpu,
    private readonly figures: Figures,
    private readonly compiled: CompiledKernel,
    launch: Launch,
    private readonly execution: Execution,
    private readonly placement: Placement,
  ) {
    const { executed, trace } = execution;
    const { grid, block } = launchShape({ ...compiled, ...launch });
    this.warpsPerBlock = warpsPerBlock(gpu.sm, volume(block));
    this.ops = lower(executed, sizesOf(trace.typical.warps), gpu, figures);
    for (const op of this.ops) for (const access of op.accesses) this.opsByAccess.set(access, op);
    this.requests = requestsOf(execution, gpu);
    this.sweeps = sweepsOf(grid, execution);
    const mean = sum(executed, ({ warps }) => warps) / volume(grid);
    this.lengths = blockLengthsOf(trace.blocks, grid, mean);
    this.scale = mean / sum(warpsOf(trace.typical), stepsOf);
    this.program = this.programWith({});
  }

  /** Whether unknown data decides any address. */
  get dependsOnData(): boolean {
    return this.execution.accesses.some((access) => isAimedByData(access, this.requests.accesses));
  }

  /** The seconds that the atomics which unknown data aims would take if they all met at one address. */
  get collidingSeconds(): number {
    const seconds = (access: Access): number =>
      access.space === 'global' && access.op === 'atomic' && isAimedByData(access, this.requests.accesses)
        ? (access.worst?.sectors ?? 0) *
          this.figures.get(this.opsByAccess.get(access)?.isFloatAtomic ? 'atomicFloat' : 'atomicSector')
        : 0;
    return sum(this.execution.accesses, seconds) / this.gpu.clock;
  }

  programWith({ converged: branches, spills: compiled = this.compiled }: CodeChanges): Program {
    const { placement, execution } = this;
    const ops = branches ? converged(this.ops, branches) : this.ops;
    const spills = spillCodeOf(ops, compiled, placement.blocks * this.warpsPerBlock, this.figures);
    const regions = new Regions(ops, this.compiled.registers, spills?.following);
    const plan = planOf(warpsOf(execution.trace.typical), regions, MOST_PACKETS / residentOn(placement));
    return { ops, spills, plan: { ...plan, isSerialized: spills !== undefined } };
  }

  /** `placement` may be that of another grid or block, which then shares the same work among its warps. */
  usage(
    program: Program,
    given: Pricing,
    placement: Placement,
    wantedInFlight?: number,
    log?: StallLog,
  ): Usage {
    const { gpu, figures, execution, requests } = this;
    const { ops, spills, plan } = program;
    const pricing = { ...given, traced: requests.accesses, sweeps: this.sweeps, ops: this.opsByAccess };
    const priced = priceAccesses(execution, pricing);
    const traffic = trafficOf(ops, priced, requests.coldest, pricing);
    const flow = totalFlow([...priced.values(), ...this.spillFlows(spills, traffic, pricing)]);
    const all = [...ops, ...(spills?.following.values() ?? [])];
    flow.wavefronts = sum(all, ({ index, issues }) => (traffic[index]?.l1Cycles ?? 0) * issues);
    const memory = memoryTerms(gpu, figures, flow);
    const pipes = pipeTerms(gpu, all);

    const tracedInFlight = bytesInFlightOf(plan, traffic);
    const size = warpsPerBlock(gpu.sm, volume(given.launch.block ?? [1, 1, 1])) / this.warpsPerBlock;
    const work = this.placement.blocks / (placement.blocks * size);
    const waves = Math.max(1, placement.blocks / (placement.sms * placement.blocksPerSm));
    const waitPerByte = (bytes: number): number => latencyGrowth(bytes) / bytes;
    const crowd: Crowd = {
      plan,
      traffic,
      resident: Math.max(1, Math.round(residentOn(placement) * size)),
      waves,
      secondsPerCycle: this.scale / gpu.clock,
      polls: ops.some(({ polls }) => polls),
      copies: ops.some((op) => op.class === 'copy' || op.class === 'bulk-copy'),
      memory: memorySeconds(memory) / waves / work,
      l2: (memory.shared.l2 ?? 0) / waves / work,
      waitScale:
        wantedInFlight && tracedInFlight ? waitPerByte(wantedInFlight) / waitPerByte(tracedInFlight) : 1,
    };
    const times = this.blockTimes(
      crowd,
      [memory.perSm.l1 ?? 0, memory.perSm.l2 ?? 0, memorySeconds(memory)],
      log,
    );
    // More or fewer warps divide the same work, but each waits at least once.
    const shared = (seconds: number): number =>
      Math.max(seconds * work, Math.min(seconds, 2 * figures.get('dramLatency')));
    return {
      perSm: { ...pipes, ...memory.perSm },
      shared: memory.shared,
      block: {
        ...times,
        alone: shared(times.alone),
        together: shared(times.together),
        exposed: times.exposed * work,
        resident: residentOn(placement),
      },
      lengths: placement.blocks === this.placement.blocks ? this.lengths : undefined,
      isAsyncTensor: ops.some((op) => op.class === 'async-mma'),
      bytesInFlight: wantedInFlight ?? tracedInFlight,
      dramBytes: flow.dramRead + flow.dramWritten,
      l2Bytes: flow.l2Read + flow.l2Written,
    };
  }

  /** Most remedies change next to nothing, and keep the times of an earlier schedule with the same `loads`. */
  private blockTimes(crowd: Crowd, loads: number[], log?: StallLog): BlockTimes {
    const tolerance = NEGLIGIBLE * Math.max(...loads);
    const alike = this.scheduled.find(
      (earlier) =>
        (['plan', 'resident', 'waves', 'waitScale'] as const).every(
          (key) => earlier.crowd[key] === crowd[key],
        ) && loads.every((seconds, at) => Math.abs(seconds - earlier.loads[at]) <= tolerance),
    );
    const times = alike?.times ?? blockTimesOf(this.gpu, this.figures, crowd, log);
    if (log && !alike) this.scheduled.push({ crowd, loads, times });
    return times;
  }

  /** Also enters the spill ops in `traffic`. */
  private spillFlows(spills: SpillCode | undefined, traffic: Traffic[], pricing: Pricing): Priced[] {
    const { line } = granulesOf(this.gpu);
    return [...(spills?.following.values() ?? [])].map((op) => {
      const bytes = op.issues * op.words * line;
      const frames = (spills?.frameWords ?? 0) * line * this.warpsPerBlock;
      const flow = localFlow(op.isStore ? { stored: bytes } : { loaded: bytes }, frames, pricing);
      traffic[op.index] = opTraffic(op, [flow], op.issues, 1, undefined, pricing);
      return flow;
    });
  }
}

/** The blocks on the fullest SM. */
function residentOn({ blocks, sms, blocksPerSm }: Placement): number {
  return Math.min(blocksPerSm, Math.ceil(blocks / sms));
}

function pipeTerms({ sm, smCount, clock }: TimedGpu, ops: readonly MachineOp[]): Terms {
  const totals = zeros(PIPES.length);
  for (const { cycles, issues } of ops)
    for (let pipe = 0; pipe < totals.length; pipe++) totals[pipe] += cycles[pipe] * issues;
  const seconds = (pipe: number): number => totals[pipe] / sm.schedulers / smCount / clock;
  const { multiply, ...pipes } = Object.fromEntries(PIPES.map((pipe, at) => [pipe, seconds(at)]));
  return { ...pipes, integer: Math.max(pipes.integer, multiply) };
}

/** GPUs share an execution only when they have the same bank and sector rules, so they can share this too. */
const knownRequests = new WeakMap<Execution, BlockRequests>();

function requestsOf(execution: Execution, { banks, coalescing, sm }: TimedGpu): BlockRequests {
  if (!banks || !coalescing) return { accesses: new Map(), coldest: new Map() };
  const requests = knownRequests.get(execution) ?? blockRequestsOf(execution, { banks, coalescing, sm });
  knownRequests.set(execution, requests);
  return requests;
}
