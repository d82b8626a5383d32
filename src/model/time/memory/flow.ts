import type { SectorRule } from '../../../gpu/gpu.js';
import type { Figures } from '../figures.js';
import type { Terms, TimedGpu } from '../time.js';

/** What the memory system carries for the whole launch, or for one access. */
export interface Flow {
  /** Cycles of the L1 and shared-memory pipe. */
  wavefronts: number;
  /** The bytes that SMs read from L2, the requests for a line that they come in, and the part that reaches L2's slices. */
  l2Read: number;
  l2Lines: number;
  sliceRead: number;
  l2Written: number;
  /** The bytes that L2 could have taken in the time that it loses on partial writes. */
  l2WriteLoss: number;
  dramRead: number;
  dramWritten: number;
  /** The bytes that DRAM could have moved in the time that it loses on random addresses. */
  dramLoss: number;
  /** Cycles of the most contended place in L2. */
  atomicCycles: number;
}

export const NO_FLOW: Readonly<Flow> = {
  wavefronts: 0,
  l2Read: 0,
  l2Lines: 0,
  sliceRead: 0,
  l2Written: 0,
  l2WriteLoss: 0,
  dramRead: 0,
  dramWritten: 0,
  dramLoss: 0,
  atomicCycles: 0,
};

export function granulesOf({ coalescing }: TimedGpu): Pick<SectorRule, 'sector' | 'line'> {
  return coalescing ?? { sector: 32, line: 128 };
}

export function totalFlow(parts: readonly Flow[]): Flow {
  const total = { ...NO_FLOW };
  for (const part of parts) {
    total.wavefronts += part.wavefronts;
    total.l2Read += part.l2Read;
    total.l2Lines += part.l2Lines;
    total.sliceRead += part.sliceRead;
    total.l2Written += part.l2Written;
    total.l2WriteLoss += part.l2WriteLoss;
    total.dramRead += part.dramRead;
    total.dramWritten += part.dramWritten;
    total.dramLoss += part.dramLoss;
    total.atomicCycles += part.atomicCycles;
  }
  return total;
}

/** The cycles of an SM's ports to L2. A port asks for one line per clock. */
export function portCycles(flow: Flow, figures: Figures): { read: number; write: number } {
  const written = flow.l2Written + flow.l2WriteLoss;
  return {
    read: flow.l2Read && Math.max(flow.l2Lines, flow.l2Read / figures.get('portReadBytes')),
    write: written && written / figures.get('portWriteBytes'),
  };
}

/** The seconds that the flow takes in each part of the memory system. */
export function memoryTerms(gpu: TimedGpu, figures: Figures, flow: Flow): { perSm: Terms; shared: Terms } {
  const { wavefronts, l2Lines, sliceRead, dramRead, dramWritten, atomicCycles } = flow;
  const clocks = gpu.smCount * gpu.clock;
  const port = portCycles(flow, figures);
  const written = flow.l2Written + flow.l2WriteLoss;
  const reading =
    sliceRead &&
    Math.max(sliceRead / figures.l2Bandwidth('read'), (l2Lines * figures.get('l2LineCycles')) / clocks);
  const dramBytes = dramRead + dramWritten;
  return {
    perSm: { l1: wavefronts / clocks, l2: Math.max(port.read, port.write) / clocks },
    shared: {
      // Reads and writes travel on separate wires, but meet in the slices.
      l2: Math.hypot(reading, written && written / figures.l2Bandwidth('write')),
      dram: dramBytes && (dramBytes + flow.dramLoss) / (gpu.memory.bandwidth * dramShare(flow, figures)),
      atomics: atomicCycles / gpu.clock,
    },
  };
}

/** DRAM loses time when it turns from reading to writing. */
function dramShare({ dramRead, dramWritten }: Flow, figures: Figures): number {
  const likeACopy = (2 * Math.min(dramRead, dramWritten)) / (dramRead + dramWritten);
  const reading = figures.get('dramReadShare');
  return reading + (likeACopy && likeACopy * (figures.get('dramCopyShare') - reading));
}
