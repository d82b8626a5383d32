import { sum, zeros } from '../../../base/arithmetic.js';
import { onceEach } from '../../../base/lazy.js';
import type { Work } from '../../../kernel/kernel.js';
import type { Executed } from '../../../ptx/execution.js';
import type { Instruction } from '../../../ptx/instruction.js';
import type { Access } from '../../../warp/simulation.js';
import { findPeak } from '../../peak.js';
import type { Figures } from '../figures.js';
import type { TimedGpu } from '../time.js';
import { FITTED } from '../fitted.js';
import { Arithmetic } from './arithmetic.js';
import type { Cost } from './cost.js';
import { ASYNC_QUEUES, ISSUE, type MachineOp, type OpClass, type Pipe, PIPES, TENSOR } from './machine-op.js';
import type { Sizes } from './operands.js';
import { optimize } from './ptxas.js';
import { isFloatAtomic, orderedIn, type Selected, Selector, skipsL1, wordsOf } from './select.js';

/** One op for each executed instruction, in program order. */
export function lower(
  executed: readonly Executed[],
  sizes: ReadonlyMap<number, Sizes>,
  gpu: TimedGpu,
  figures: Figures,
): MachineOp[] {
  const arithmetic = new Arithmetic(figures);
  const selector = new Selector(figures, arithmetic);
  const used = new Set<number>();
  for (const { instruction } of executed) for (const register of instruction.reads) used.add(register);
  const code = executed.map((each) =>
    selector.select(
      each,
      each.instruction.writes.some((register) => used.has(register)),
    ),
  );
  optimize(code, arithmetic);
  const issuesOf = issuesByAccess(code);
  const rates = ratesOf(gpu);
  const cyclesEach = PIPES.map((pipe) => (gpu.sm.warpSize * gpu.sm.schedulers) / rates[pipe]);
  const cyclesOn = onceEach((pipes: Cost['pipes']) => {
    const cycles = zeros(PIPES.length);
    PIPES.forEach((pipe, at) => (cycles[at] = (pipes[pipe] ?? 0) * cyclesEach[at]));
    return cycles;
  });
  return code.map((each) => {
    const { pipes } = each.cost;
    // A matrix load is several requests. The copies that unrolling makes of an access share its count.
    const requests = sum(each.accesses, (access) =>
      each.queue ? 0 : access.requests / (issuesOf.get(access) ?? 1),
    );
    const slots = each.cost.slots && Math.max(each.cost.slots, requests);
    const cycles = cyclesOn(pipes).slice();
    cycles[ISSUE] = slots * cyclesEach[ISSUE];
    const own = sizes.get(each.instruction.index);
    const { work } = each.instruction;
    cycles[TENSOR] = tensorCycles(
      own?.work ?? (work?.unit === 'tensor' ? { ...work, flops: work.flops * gpu.sm.warpSize } : undefined),
      each.class,
      gpu,
      figures,
    );
    // The accumulators of a `wgmma` pass through the register file, and keep other instructions from issuing.
    if (each.class === 'async-mma' && work) cycles[ISSUE] += FITTED.accumulatorIssue * cycles[TENSOR];
    return withOperands(machineOp(each, cycles), each.instruction, own, figures);
  });
}

/** How often the instructions that make each access issue. */
export function issuesByAccess(code: readonly Pick<MachineOp, 'accesses' | 'issues'>[]): Map<Access, number> {
  const totals = new Map<Access, number>();
  for (const { accesses, issues } of code)
    for (const access of accesses) totals.set(access, (totals.get(access) ?? 0) + issues);
  return totals;
}

function machineOp(selected: Selected, cycles: number[]): MachineOp {
  const { instruction, cost, queue, accesses } = selected;
  const { index, reads, writes, vectorizedInto } = instruction;
  return {
    index,
    class: selected.class,
    cycles,
    l1Cycles: selected.l1Cycles,
    latency: cost.latency + (selected.class === 'fixed' ? cycles[TENSOR] : 0),
    stall: selected.stall * Math.min(1, cost.slots),
    // A part of a vector load has its value when the first part has.
    reads: vectorizedInto && writes.length > 0 ? vectorizedInto.writes : reads,
    writes,
    words: wordsOf(instruction),
    queue: queue && ASYNC_QUEUES.indexOf(queue),
    pendingGroups: selected.class === 'wait-group' ? instruction.immediates[0] : undefined,
    orderedIn: orderedIn(selected),
    base: accesses.length === 1 && !queue ? reads[0] : undefined,
    isStore: Boolean(queue) || accesses.some(({ op }) => op !== 'load' && op !== 'ldmatrix'),
    skipsL1: accesses.length > 0 && skipsL1(instruction),
    evictsFirst: accesses.length > 0 && /evict_first|\.cs\b/.test(instruction.opcode),
    isFloatAtomic: isFloatAtomic(instruction),
    polls: instruction.polls === true,
    multicast: 1,
    spansSm: false,
    target: instruction.target,
    unroll: selected.unroll,
    issues: selected.issues,
    lanes: selected.lanes / selected.warps,
    isGuarded: instruction.guarded,
    accesses,
    branch: selected.branch,
    location: instruction.location,
  };
}

const WAVEFRONT_BYTES = 128;
const WARPGROUP = 4;

/** Adds what the op moves through shared memory beside its accesses. */
function withOperands(
  op: MachineOp,
  instruction: Instruction,
  sizes: Sizes | undefined,
  figures: Figures,
): MachineOp {
  const sharedBytes = sizes?.sharedBytes ?? (instruction.sharedBytes ?? 0) / WARPGROUP;
  const remoteBytes = sizes?.remoteBytes ?? 0;
  op.l1Cycles += ((op.class === 'bulk-copy' ? FITTED.copyWrite : 1) * sharedBytes) / WAVEFRONT_BYTES;
  if (remoteBytes > 0) {
    op.l1Cycles += remoteBytes / figures.get('remoteBytes');
    op.latency = figures.get('remoteLatency');
  }
  op.multicast = sizes?.multicast ?? 1;
  op.spansSm = sizes?.work !== undefined;
  return op;
}

/** Results per clock per SM. What the spec leaves out is taken in its usual ratio to FP32. */
function ratesOf({ rates = {}, peaks, sm, smCount, clock }: TimedGpu): Record<Pipe, number> {
  const published = (type: 'fp64' | 'fp32' | 'fp16'): number | undefined => {
    const peak = peaks?.vector?.[type];
    return peak && peak / 2 / smCount / clock;
  };
  const fp32 = rates.fp32 ?? published('fp32') ?? sm.schedulers * sm.warpSize;
  const integer = rates.int32 ?? fp32 / 2;
  return {
    issue: Math.max(sm.schedulers * sm.warpSize, fp32),
    fp64: published('fp64') ?? rates.fp64 ?? fp32 / 2,
    fp32,
    // A 16-bit instruction gives two results.
    fp16: (rates.fp16 ?? published('fp16') ?? fp32) / 2,
    integer,
    multiply: integer,
    special: rates.sfu ?? fp32 / 8,
    tensor: Infinity,
  };
}

/** The peaks are published at `tensorClock`. `mma` reaches only a share of them, and the asynchronous forms all. */
function tensorCycles(work: Work | undefined, kind: OpClass, gpu: TimedGpu, figures: Figures): number {
  const peak = work?.unit === 'tensor' && (findPeak(gpu, work) ?? findPeak(gpu, { dtype: 'fp32' }));
  if (!work || !peak) return 0;
  const { sm, smCount, clock, tensorClock = clock } = gpu;
  const perClock =
    peak.flopsPerSecond * (kind === 'async-mma' ? 1 / tensorClock : figures.get('mmaShare') / clock);
  return (work.flops * sm.schedulers * smCount) / perClock;
}
