import { calibrationOf } from '../../gpu/calibration.js';
import type { Instruction } from '../../ptx/execution.js';
import type { Access } from '../../warp/simulation.js';
import { findPeak } from '../peak.js';
import { isFloat } from './instruction-cost.js';
import type { Assembled } from './machine-code.js';
import type { TimedGpu } from './time.js';
import type { Priced } from './pricing.js';

/** What an SM has that instructions compete for. */
export const PIPES = [
  'issue',
  'fp64',
  'fp32',
  'fp16',
  'integer',
  'multiply',
  'special',
  'tensor',
  'l1',
] as const;
export const [ISSUE, TENSOR, L1] = (['issue', 'tensor', 'l1'] as const).map((pipe) => PIPES.indexOf(pipe));

/** For each of `PIPES`, the cycles of a whole SM that one warp's instruction takes. */
export type PipeCycles = number[];

/** A floating-point atomic on shared memory is a compare-and-swap loop: the `shared_float_atomic_cycles` probe. */
const SWAP_LOOP = 3.6;

/** Results per clock per SM. What the spec leaves out is taken in its usual ratio to FP32. */
function ratesOf({ rates = {}, peaks, sm, smCount, clock }: TimedGpu): Record<string, number> {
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
  };
}

function tensorCycles(gpu: TimedGpu, { name, work }: Instruction): number {
  const peak = work?.unit === 'tensor' && (findPeak(gpu, work) ?? findPeak(gpu, { dtype: 'fp32' }));
  if (!work || !peak) return 0;
  const { tensorShare, mmaShare } = calibrationOf(gpu);
  const share = name === 'mma' || name === 'wmma' ? mmaShare : tensorShare;
  return (work.flops * gpu.sm.warpSize * gpu.smCount * gpu.clock) / (peak.flopsPerSecond * share);
}

/** A warp's quarter of what `wgmma` reads from shared memory: always B, and A unless registers hold it. */
function operandWavefronts({ opcode, reads, writes }: Instruction): number {
  const columns = /^wgmma\.mma_async.*\.m64n(\d+)k/.exec(opcode)?.[1];
  if (!columns) return 0;
  const fromRegisters = reads.filter((register) => !writes.includes(register)).length >= 5;
  // Every shape has rows of 32 bytes, so a wavefront brings four.
  return (Number(columns) + (fromRegisters ? 0 : 64)) / 4 / 4;
}

/** By the instruction's `index`. An access that several instructions add to is spread over them. */
export function pipeCyclesOf(
  gpu: TimedGpu,
  code: readonly Assembled[],
  priced: ReadonlyMap<Access, Priced>,
): PipeCycles[] {
  const rates = ratesOf(gpu);
  const issuesOf = new Map<Access, number>();
  for (const { accesses, issues } of code)
    for (const access of accesses) issuesOf.set(access, (issuesOf.get(access) ?? 0) + issues);

  const table: PipeCycles[] = [];
  for (const { instruction, cost, accesses } of code) {
    const counts: Partial<Record<string, number>> = { ...cost.pipes, issue: cost.slots };
    const cycles = PIPES.map((pipe) =>
      pipe in rates ? ((counts[pipe] ?? 0) * gpu.sm.warpSize) / rates[pipe] : 0,
    );
    cycles[TENSOR] = tensorCycles(gpu, instruction);
    cycles[L1] = (cost.pipes.l1 ?? 0) + operandWavefronts(instruction);
    for (const access of accesses) {
      const issues = issuesOf.get(access) ?? 1;
      const swapping = access.space === 'shared' && access.op === 'atomic' && isFloat(instruction.type);
      cycles[L1] += ((swapping ? SWAP_LOOP : 1) * (priced.get(access)?.wavefronts ?? 0)) / issues;
      cycles[ISSUE] = Math.max(cycles[ISSUE], ((access.requests / issues) * gpu.sm.warpSize) / rates.issue);
    }
    table[instruction.index] = cycles;
  }
  return table;
}
