import { sum } from '../../base/arithmetic.js';
import type { Dtype } from '../../base/dtype.js';
import type { CompiledKernel, Overrides, Work } from '../../kernel/kernel.js';
import { volume } from '../../schema/dims.js';
import type { Access, Simulation } from '../../warp/simulation.js';
import { latencyGrowth } from '../littles-law.js';
import { peakFor } from '../peak.js';
import { warpsPerBlock } from '../residency.js';
import type { Figures } from './figures.js';
import { localFlow, priceAccesses } from './memory/access-flows.js';
import { l2MissShare } from './memory/caches.js';
import { type Flow, granulesOf, memoryTerms, totalFlow } from './memory/flow.js';
import type { Priced, Pricing } from './memory/pricing.js';
import { busySeconds } from './schedule/wave.js';
import type { BlockTimes, Bottleneck, Placement, Terms, TimedGpu, TimeInput, Usage } from './time.js';

/** One `float4`, or four `float`s. */
export const USUAL_BYTES_IN_FLIGHT = 16;
/** Reading the indices and parameters, computing an address, and storing a result. */
const PROLOGUE_CYCLES = 120;
/** What a block waits for its slowest warp, in DRAM latencies for each doubling of its warps. */
const SLOWEST_WARP = 0.1;

function vectorPipeOf(dtype: Dtype): Bottleneck {
  if (dtype === 'fp64' || dtype === 'fp32') return dtype;
  return dtype.startsWith('int') ? 'integer' : 'fp16';
}

/** Each pipe at its peak. Tensor cores cannot sustain theirs. */
export function arithmeticTerms(gpu: TimedGpu, figures: Figures, work: readonly Work[]): Terms {
  const terms: Terms = {};
  for (const part of work.filter(({ flops }) => flops > 0)) {
    const { unit, dtype, flopsPerSecond } = peakFor(gpu, part);
    const [pipe, share] = unit === 'tensor' ? [unit, figures.get('tensorShare')] : [vectorPipeOf(dtype), 1];
    terms[pipe] = (terms[pipe] ?? 0) + part.flops / (flopsPerSecond * share);
  }
  return terms;
}

/** The share of `bytes` that is written: by the named tensors, by the accesses, or else one part in three. */
function writtenShare({ reads, writes, bytes }: Overrides, simulation?: Simulation): number | undefined {
  if (bytes && (reads ?? writes))
    return Math.min(1, sum(Object.values(writes ?? {}), (size) => size) / bytes);
  const { readBytes = 0, writtenBytes = 0 } = simulation?.footprint ?? {};
  return bytes && readBytes > 0
    ? Math.max(0, 1 - readBytes / bytes, Math.min(1, writtenBytes / bytes))
    : undefined;
}

/** The figures that the descriptor states win over those of its accesses, which may be only some of the kernel's. */
function statedFlow(
  { gpu, launch, overrides, simulation }: TimeInput,
  figures: Figures,
  counted: Flow,
): Flow {
  const { bytes, l2Bytes, sharedBytes = 0 } = overrides;
  const wavefrontBytes = gpu.banks ? gpu.banks.count * gpu.banks.width : gpu.sm.warpSize * 4;
  const footprint = simulation?.footprint;
  const stated = bytes !== undefined && bytes !== (footprint && footprint.readBytes + footprint.writtenBytes);
  const written = writtenShare(overrides, simulation) ?? 1 / 3;
  const dram = stated ? bytes * (launch.cache === 'cold' ? 1 : l2MissShare(gpu, bytes, figures)) : 0;
  const l2Written = stated ? Math.max(counted.l2Written, bytes * written) : counted.l2Written;
  const l2Read = Math.max(counted.l2Read, stated ? bytes * (1 - written) : 0, (l2Bytes ?? 0) - l2Written);
  return {
    ...counted,
    ...(stated && { dramRead: dram * (1 - written), dramWritten: dram * written }),
    wavefronts: Math.max(counted.wavefronts, (sharedBytes + (l2Bytes ?? bytes ?? 0)) / wavefrontBytes),
    l2Read,
    l2Lines: counted.l2Lines + (l2Read - counted.l2Read) / granulesOf(gpu).line,
    sliceRead: counted.sliceRead + l2Read - counted.l2Read,
    l2Written,
  };
}

/** What the spills move when so many threads run each of them. AMD counts registers, each stored and loaded once. */
function spillFlow(compiled: CompiledKernel, threads: number, pricing: Pricing): Flow {
  const { vgprSpills = 0, stack = 0, registers = 0 } = compiled;
  const spilled = 4 * vgprSpills || (registers >= pricing.gpu.sm.registers.perThread ? stack : 0);
  const { spillStores = spilled, spillLoads = spilled } = compiled;
  return localFlow({ loaded: threads * spillLoads, stored: threads * spillStores }, 0, pricing);
}

/** A thread waits once for each batch of its loads that misses L1. Over many waits, the warps' bad luck averages out. */
function blockLatency(
  { gpu, overrides }: TimeInput,
  figures: Figures,
  { blocks, warps }: { blocks: number; warps: number },
  flow: Flow,
  priced: Map<Access, Priced>,
): number {
  const { bytesInFlight = USUAL_BYTES_IN_FLIGHT } = overrides;
  const { warpSize } = gpu.sm;
  const loads = [...priced].filter(([{ space, op }]) => space === 'global' && op === 'load');
  const missed = sum(loads, ([{ requests, width }, { l2Read }]) =>
    Math.min(requests * width * warpSize, l2Read),
  );
  const perThread = (loads.length > 0 ? missed : flow.l2Read) / (blocks * warps * warpSize);
  if (perThread === 0) return PROLOGUE_CYCLES / gpu.clock;
  const [dramLatency, l2Latency] = [figures.get('dramLatency'), figures.get('l2Latency')];
  const waits = Math.max(1, perThread / bytesInFlight);
  const fromDram = Math.min(1, flow.dramRead / flow.l2Read);
  const dram = dramLatency * latencyGrowth(Math.min(bytesInFlight, Math.max(perThread, 1)));
  const slowest = SLOWEST_WARP * Math.log2(warps) * Math.min(waits * fromDram, Math.sqrt(waits * fromDram));
  return (
    PROLOGUE_CYCLES / gpu.clock + waits * (l2Latency + fromDram * (dram - l2Latency)) + dramLatency * slowest
  );
}

/** There are no warps to schedule, so a block's waits and the work of the blocks on its SM overlap as a hypotenuse. */
function blockTimes(held: number, work: number, resident: number): BlockTimes {
  const together = Math.hypot(held, resident * work);
  return { alone: Math.hypot(held, work), together, resident, exposed: held ** 2 / together };
}

/** From FLOPs and bytes, and from index expressions where there are some. */
export function descriptorUsage(input: TimeInput, pricing: Pricing, placement?: Placement): Usage {
  const { gpu, compiled, launch, overrides, work = [], simulation } = input;
  const { figures } = pricing;
  const priced = simulation ? priceAccesses(simulation, pricing) : new Map<Access, Priced>();
  const flow = statedFlow(input, figures, totalFlow([...priced.values()]));
  const shape = placement &&
    launch.block && { ...placement, warps: warpsPerBlock(gpu.sm, volume(launch.block)) };
  const threads = shape ? shape.blocks * shape.warps * gpu.sm.warpSize : 0;
  const memory = memoryTerms(gpu, figures, totalFlow([flow, spillFlow(compiled, threads, pricing)]));
  const perSm = { ...arithmeticTerms(gpu, figures, work), ...memory.perSm };
  return {
    perSm,
    shared: memory.shared,
    block:
      shape &&
      blockTimes(
        blockLatency(input, figures, shape, flow, priced) + figures.get('blockTurnaround'),
        (busySeconds(perSm) * gpu.smCount) / shape.blocks,
        shape.blocksPerSm,
      ),
    bytesInFlight: overrides.bytesInFlight,
    dramBytes: overrides.bytes === undefined ? undefined : flow.dramRead + flow.dramWritten,
    l2Bytes: overrides.bytes === undefined ? undefined : flow.l2Read + flow.l2Written,
  };
}
