import { type Kernel, totalSmem } from '../kernel/kernel.js';
import { formatDims, formatList, formatSize, plural } from '../base/format.js';
import type { LaunchFailure } from '../model/launch.js';

/** Changes to a kernel in words, beside what it has now: "80 registers (now 109)". */
export function describeChanges(changes: LaunchFailure['nearest'], kernel: Partial<Kernel>): string {
  const {
    block,
    grid,
    cluster,
    registers,
    agprs,
    sgprs,
    smem,
    dynamicSmem,
    barriers,
    tmemColumns,
    carveout,
  } = changes;
  const smemNow = formatSize(totalSmem(kernel));
  const shape = (noun: string, wanted?: number[], now: number[] = []): string | undefined =>
    wanted && `a ${noun} of ${formatDims(wanted)} (now ${formatDims(now)})`;
  const amount = (noun: string, wanted?: number, now?: number): string | false =>
    wanted !== undefined && `${plural(wanted, noun)} (now ${now})`;
  const parts = [
    shape('block', block, kernel.block),
    shape('grid', grid, kernel.grid),
    shape('cluster', cluster, kernel.cluster),
    amount('register', registers, kernel.registers),
    amount('AGPR', agprs, kernel.agprs),
    amount('SGPR', sgprs, kernel.sgprs),
    dynamicSmem === undefined
      ? smem !== undefined && `${formatSize(smem)} of shared memory (now ${smemNow})`
      : `${formatSize(dynamicSmem)} of dynamic shared memory in place of the static arrays`,
    amount('barrier', barriers, kernel.barriers),
    amount('tensor-memory column', tmemColumns, kernel.tmemColumns),
    carveout !== undefined && `a carve-out of ${carveout}% (now ${kernel.carveout}%)`,
  ];
  return formatList(parts.filter((part) => typeof part === 'string'));
}
