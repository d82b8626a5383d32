import { calibrationOf, l2Bandwidth } from '../../gpu/calibration.js';
import type { SectorRule } from '../../gpu/gpu.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { Terms, TimedGpu } from './time.js';

/** What the memory system carries for the whole launch, or for one access. */
export interface Flow {
  /** Cycles of the L1 and shared-memory pipe. */
  wavefronts: number;
  l2Read: number;
  l2Written: number;
  /** The bytes that L2 could have moved in the time that it loses on scattered reads and on partial writes. */
  l2ReadLoss: number;
  l2WriteLoss: number;
  dramRead: number;
  dramWritten: number;
  /** The bytes that DRAM could have moved in the time that it loses on random addresses. */
  dramLoss: number;
  /** Cycles of the most contended line. */
  atomicCycles: number;
}

export const NO_FLOW: Readonly<Flow> = {
  wavefronts: 0,
  l2Read: 0,
  l2Written: 0,
  l2ReadLoss: 0,
  l2WriteLoss: 0,
  dramRead: 0,
  dramWritten: 0,
  dramLoss: 0,
  atomicCycles: 0,
};

/** What one SM's port to L2 carries per clock: the `l2_load_8_sms_cycles` and `l2_store_8_sms_cycles` probes. */
export const PORT_BYTES = { read: 112, written: 32 };

export function granulesOf({ coalescing }: TimedGpu): Pick<SectorRule, 'sector' | 'line'> {
  return coalescing ?? { sector: 32, line: 128 };
}

export function totalFlow(parts: Iterable<Flow>): Flow {
  const total = { ...NO_FLOW };
  for (const part of parts) for (const key of Object.keys(total) as (keyof Flow)[]) total[key] += part[key];
  return total;
}

/** What the spills move when this many warps run each of them. AMD counts registers, each stored and loaded once. */
export function spillFlow(gpu: TimedGpu, kernel: Kernel, warps: number): Flow {
  const { vgprSpills = 0, spillStores = 4 * vgprSpills, spillLoads = 4 * vgprSpills } = kernel;
  const threads = warps * gpu.sm.warpSize;
  const wavefronts = (threads * (spillStores + spillLoads)) / granulesOf(gpu).line;
  return { ...NO_FLOW, wavefronts, l2Written: threads * spillStores };
}

/** The seconds that the flow takes in each part of the memory system. */
export function memoryTerms(gpu: TimedGpu, flow: Flow): { perSm: Terms; shared: Terms } {
  const { wavefronts, dramRead, dramWritten, atomicCycles } = flow;
  const { dramReadShare, dramCopyShare } = calibrationOf(gpu);
  const l2 = l2Bandwidth(gpu);
  const [read, written] = [flow.l2Read + flow.l2ReadLoss, flow.l2Written + flow.l2WriteLoss];
  const clocks = gpu.smCount * gpu.clock;
  const dramBytes = dramRead + dramWritten;
  const likeACopy = dramBytes && (2 * Math.min(dramRead, dramWritten)) / dramBytes;
  const dramShare = dramReadShare + likeACopy * (dramCopyShare - dramReadShare);
  return {
    perSm: {
      l1: wavefronts / clocks,
      l2: Math.max(read / PORT_BYTES.read, written / PORT_BYTES.written) / clocks,
    },
    shared: {
      // Reads and writes travel on separate wires, but meet in the slices.
      l2: Math.hypot(read / l2.read, written / l2.write),
      dram: (dramBytes + flow.dramLoss) / (gpu.memory.bandwidth * dramShare),
      atomics: atomicCycles / gpu.clock,
    },
  };
}
