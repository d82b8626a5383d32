import type { Result } from '../analysis/result.js';
import type { Job } from '../inputs/jobs.js';
import { quote } from '../base/format.js';
import { usesDynamicSmem } from '../importers/ptx.js';
import type { BudgetName } from '../kernel/budget.js';
import { totalSmem } from '../kernel/kernel.js';
import { recommendBlockSize } from '../model/occupancy-sweep.js';
import { bankConflicts, coalescing } from './access-readings.js';
import type { FigureName } from './figures.js';
import { type Doubt, doubted, known, lacking, PARTIAL, type Reading, unknown, withDoubt } from './reading.js';

const BYTES_PER_REGISTER = 4;

/** Takes each figure from a result. */
export const READERS: Readonly<Record<FigureName, (result: Result, job: Job) => Reading>> = {
  registers: ({ kernel }) => known(kernel.registers) ?? lacking(['registers']),
  smem: (result, job) => withDoubt(smem(result, job), unknownSmem(job, 'maxSmem')),
  spillBytes: (result, job) => withDoubt(spillBytes(result), unknownCallee(job, 'spills')),
  stackBytes: ({ kernel }, job) =>
    withDoubt(known(kernel.stack) ?? lacking(['stack']), unknownCallee(job, 'has a stack frame')),
  blocksPerSm: (result, job) =>
    withDoubt(
      known(result.occupancy?.blocksPerSm) ?? unknown(result, 'occupancy', ['block', 'registers']),
      unknownSmem(job, 'minBlocksPerSm'),
    ),
  occupancy: (result, job) =>
    withDoubt(
      known(result.occupancy?.ratio) ?? unknown(result, 'occupancy', ['block', 'registers']),
      unknownSmem(job, 'minOccupancy'),
    ),
  bestOccupancy: (result, { gpu: { sm } }) => {
    const best =
      sm && result.kernel.registers !== undefined ? recommendBlockSize(sm, result.kernel) : undefined;
    return known(best?.ratio) ?? unknown(result, 'occupancy', ['registers']);
  },
  waveEfficiency: (result) => known(result.waves?.perSm.efficiency) ?? unknown(result, 'waves', ['grid']),
  bankConflict: bankConflicts,
  coalescing,
  seconds,
};

/** A person who leaves out `smem` means 0. A compiler's output that lacks it was cut short. */
function smem({ kernel }: Result, job: Job): Reading {
  const isCut =
    job.kernel.symbol !== undefined && job.kernel.smem === undefined && job.kernel.dynamicSmem === undefined;
  return isCut ? lacking(['smem']) : { samples: [{ value: totalSmem(kernel) }] };
}

/** AMD's compilers count spilled registers, each of which takes 4 bytes per thread. */
function spillBytes({ kernel: { spillStores, spillLoads, vgprSpills } }: Result): Reading {
  if (spillStores !== undefined && spillLoads !== undefined)
    return { samples: [{ value: spillStores + spillLoads }] };
  if (vgprSpills !== undefined) return { samples: [{ value: vgprSpills * BYTES_PER_REGISTER }] };
  const fix =
    'Give the log of ptxas -v, or both spillStores and spillLoads. For a binary, use maxStackBytes: spills live on the stack.';
  return { ...doubted('the input does not tell all the spills', fix), ...known(spillStores ?? spillLoads) };
}

/** Only the launch gives an `extern __shared__` array its size, and some profiles have nothing but that. */
function unknownSmem({ kernel }: Job, budget: BudgetName): Doubt | undefined {
  if (kernel.budget?.[budget] === undefined) return undefined;
  if (kernel.origin?.kind === 'profile' && kernel.smem === undefined) {
    const fix = 'Give --smem, or smem in a descriptor or gpuperf.yaml.';
    return { cause: 'the profile does not give the static shared memory', fix, budgetOnly: true };
  }
  if (kernel.dynamicSmem !== undefined || !usesDynamicSmem(kernel)) return undefined;
  return {
    cause: 'the kernel uses extern __shared__ memory, and the input does not say how much',
    fix: 'Give --dynamic-smem, or dynamicSmem in a descriptor or gpuperf.yaml.',
    budgetOnly: true,
  };
}

function unknownCallee({ kernel }: Job, what: 'spills' | 'has a stack frame'): Doubt | undefined {
  const callee = kernel.origin?.mayCall;
  if (!callee || !(what === 'spills' ? callee.spillStores : callee.stack)) return undefined;
  return {
    cause: `the function ${quote(callee.name)} ${what}, and the log does not say who calls it`,
    fix:
      kernel.sgprs === undefined
        ? 'Add -Xnvlink -v to the link, and give its output too.'
        : 'Inline it, or use maxStackBytes.',
    budgetOnly: true,
  };
}

function seconds(result: Result): Reading {
  if (!result.time) return unknown(result, 'time', ['block', 'grid', 'args', 'flops', 'bytes']);
  const { seconds, best, worst = seconds, caveats } = result.time;
  const absent = (['flops', 'bytes'] as const).filter((field) => result.missing.includes(field));
  const doubt = absent.length > 0 ? lacking(absent).doubt : PARTIAL;
  return { samples: [{ value: worst, best }], doubt: caveats?.includes('partial') ? doubt : undefined };
}
