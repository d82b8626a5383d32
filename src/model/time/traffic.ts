import { calibrationOf } from '../../gpu/calibration.js';
import type { Kernel } from '../../kernel/kernel.js';
import { sum } from '../../language/arithmetic.js';
import { groupBy } from '../../language/records.js';
import type { Access, Cost, Simulation, Traffic as ArrayFootprint } from '../../warp/simulation.js';
import type { TracedAccess } from './block-trace.js';
import { type Caches, l2MissShare } from './caches.js';
import { LINES_PER_CLOCK } from './request-shape.js';
import { K, type Terms, type TimedGpu } from './time.js';

/** What the memory system carries for the whole launch, or for one access. */
export interface Flow {
  /** Cycles of the L1 and shared-memory pipe. */
  wavefronts: number;
  l2Read: number;
  /** The part of it that other SMs read too. */
  l2Shared: number;
  /** With a sector's worth for each byte mask. */
  l2Written: number;
  dramRead: number;
  dramWritten: number;
  /** Cycles of the most contended line. */
  atomicCycles: number;
}

export const NO_FLOW: Flow = {
  wavefronts: 0,
  l2Read: 0,
  l2Shared: 0,
  l2Written: 0,
  dramRead: 0,
  dramWritten: 0,
  atomicCycles: 0,
};

/** How to price a simulation's accesses. */
export interface Pricing {
  gpu: TimedGpu;
  kernel: Kernel;
  caches: Caches;
  /** Which end to take where addresses depend on data. */
  outlook: 'best' | 'worst';
  /** The accesses to price as if they were ideal. */
  fixed: ReadonlySet<Access>;
  traced?: ReadonlyMap<Access, TracedAccess>;
  /** The loads that skip L1. */
  uncached?: ReadonlySet<Access>;
}

/** One access's traffic, and where a block finds a sector that it has not touched before. */
export interface Priced extends Flow {
  firstMissesL1: number;
  firstMissesL2: number;
}

/** From the `same_float_atomic_cycles` probe: a line takes one lane per address, and one request, at a time. */
const ATOMIC_CYCLES = { perCollision: 3.5, perRequest: 5 };
const DRAM_BURST = 64;

export function priceAccesses({ accesses, footprint }: Simulation, pricing: Pricing): Map<Access, Priced> {
  const arrays = footprint?.arrays ?? {};
  const workingSet = sum(Object.values(arrays), (array) =>
    Math.max(array.readBurstBytes, array.writtenBurstBytes),
  );
  const unplaced = sum(accesses, (access) =>
    access.space === 'global' && access.worst ? bytesOf(access, pricing) : 0,
  );
  const misses = pricing.kernel.cache === 'cold' ? 1 : l2MissShare(pricing.gpu, workingSet + unplaced);
  const priced = new Map<Access, Priced>();
  for (const [name, group] of groupBy(accesses, ({ space, array }) =>
    space === 'global' ? (array ?? '') : undefined,
  ))
    for (const access of group)
      priced.set(
        access,
        name === undefined
          ? onChip(access, pricing)
          : inDeviceMemory(access, arrayUse(group, arrays[name], pricing), misses, pricing),
      );
  return priced;
}

export function totalFlow(parts: Iterable<Flow>): Flow {
  const total = { ...NO_FLOW };
  for (const part of parts) for (const key of Object.keys(total) as (keyof Flow)[]) total[key] += part[key];
  return total;
}

/** What the spills move when this many warps run each of them. AMD counts registers, each stored and loaded once. */
export function spillFlow({ gpu, kernel }: Pricing, warps: number): Flow {
  const { vgprSpills = 0, spillStores = 4 * vgprSpills, spillLoads = 4 * vgprSpills } = kernel;
  const threads = warps * gpu.sm.warpSize;
  return {
    ...NO_FLOW,
    wavefronts: (threads * (spillStores + spillLoads)) / lineOf(gpu),
    l2Written: threads * spillStores,
  };
}

/** Wavefronts or sectors. */
function costOf(access: Access, { outlook, fixed }: Pricing): number {
  const cost: Cost = access[outlook] ?? access;
  return (
    (fixed.has(access) ? (cost.idealWavefronts ?? cost.idealSectors) : (cost.wavefronts ?? cost.sectors)) ?? 0
  );
}

function bytesOf(access: Access, pricing: Pricing): number {
  return costOf(access, pricing) * sectorOf(pricing.gpu);
}

function sectorOf(gpu: TimedGpu): number {
  return gpu.coalescing?.sector ?? 32;
}

function lineOf(gpu: TimedGpu): number {
  return gpu.coalescing?.line ?? 128;
}

/** Shared memory, and local memory, which L1 holds but writes through. */
function onChip(access: Access, pricing: Pricing): Priced {
  const bytes = access.space === 'local' ? bytesOf(access, pricing) : 0;
  const wavefronts =
    access.space === 'local'
      ? Math.max(access.requests, bytes / lineOf(pricing.gpu))
      : costOf(access, pricing);
  return {
    ...NO_FLOW,
    wavefronts,
    l2Written: access.op === 'store' ? bytes : 0,
    firstMissesL1: 0,
    firstMissesL2: 0,
  };
}

/** An array's footprint, and the bytes of all the requests that read or write it. */
interface ArrayUse {
  footprint?: ArrayFootprint;
  requestedRead: number;
  requestedWritten: number;
  /** Its stores leave gaps in sectors that nothing reads, so L2 has to fetch those first. */
  gappy: boolean;
  /** What is left of its footprint once the fixed accesses want only their own bytes. */
  kept: number;
}

function arrayUse(group: Access[], footprint: ArrayFootprint | undefined, pricing: Pricing): ArrayUse {
  const placed = group.filter(({ worst }) => !worst);
  const [reads, writes] = [
    placed.filter(({ op }) => op !== 'store'),
    placed.filter(({ op }) => op !== 'load'),
  ];
  const [requestedRead, requestedWritten] = [reads, writes].map((part) =>
    sum(part, (access) => bytesOf(access, pricing)),
  );
  const wanted = sum(writes, ({ idealSectors = 0 }) => idealSectors) * sectorOf(pricing.gpu);
  const fixed = group.some((access) => pricing.fixed.has(access));
  const size = footprint ? Math.max(footprint.readBurstBytes, footprint.writtenBurstBytes) : 0;
  return {
    footprint,
    requestedRead,
    requestedWritten,
    gappy: !fixed && reads.length === 0 && wanted < 0.9 * (footprint?.writtenBytes ?? 0),
    kept: fixed && size > 0 ? Math.min(1, Math.max(requestedRead, requestedWritten) / size) : 1,
  };
}

function inDeviceMemory(access: Access, use: ArrayUse, misses: number, pricing: Pricing): Priced {
  const { gpu, caches, fixed } = pricing;
  const [sector, line] = [sectorOf(gpu), lineOf(gpu)];
  const bytes = bytesOf(access, pricing);
  const footprint = access.worst ? undefined : use.footprint;
  const traced = fixed.has(access) || access.worst ? undefined : pricing.traced?.get(access);
  const scale = traced ? bytes / (traced.sectors * sector) : 0;
  const waste = fixed.has(access) || !access.idealSectors ? 1 : (access.sectors ?? 0) / access.idealSectors;
  const scattered =
    access.worst &&
    pricing.outlook === 'worst' &&
    bytes > access.requests * line * Math.max(1, access.width / 2);
  const lines = fixed.has(access) ? bytes / line : (access.lines ?? bytes / (scattered ? sector : line));
  const wavefronts = traced
    ? traced.wavefronts * scale
    : Math.max(access.requests, lines / (scattered ? LINES_PER_CLOCK : 1));
  const moved = (total: number | undefined, requested: number): number =>
    total === undefined
      ? bytes * (scattered ? DRAM_BURST / sector : 1)
      : requested && (total * use.kept * bytes) / requested;

  const reused = [...(traced?.reused ?? [])].map(([distance, sectors]) => ({
    distance,
    bytes: sectors * sector * scale,
  }));
  const evicted = sum(reused, (part) => part.bytes * caches.l2Misses(part.distance));
  if (access.op !== 'load') {
    const masks =
      access.op === 'atomic'
        ? lines
        : traced
          ? traced.partialLines * scale
          : waste > 1.5 || scattered
            ? lines
            : 0;
    const dramWritten = misses * moved(footprint?.writtenBurstBytes, use.requestedWritten);
    const rewritten = masks > lines / 2 ? misses * evicted : 0;
    const collisions = traced ? traced.collisions / traced.requests : 1;
    const perLine = Math.max(ATOMIC_CYCLES.perRequest, ATOMIC_CYCLES.perCollision * collisions);
    return {
      wavefronts,
      l2Read: 0,
      l2Shared: 0,
      l2Written: bytes + masks * sector,
      dramRead: rewritten + (access.op === 'atomic' || use.gappy || scattered ? dramWritten : 0),
      dramWritten: dramWritten + rewritten,
      atomicCycles:
        access.op === 'atomic' && footprint
          ? (lines * perLine) / Math.ceil(footprint.writtenBytes / line)
          : 0,
      firstMissesL1: 1,
      firstMissesL2: 0,
    };
  }

  const first = traced
    ? bytes - sum(reused, (part) => part.bytes)
    : Math.min(bytes, moved(footprint?.blockReadBytes, use.requestedRead));
  const staysInL1 =
    footprint !== undefined &&
    footprint.readBytes < caches.l1Bytes / 2 &&
    footprint.blockReadBytes > footprint.readBytes * gpu.smCount * 2;
  const uncached = pricing.uncached?.has(access);
  const firstMissesL1 = staysInL1 && !uncached ? 0 : 1;
  const unshared = footprint ? footprint.readBytes / footprint.blockReadBytes : 1;
  const l2Read = uncached
    ? bytes
    : firstMissesL1 * (first + sum(reused, (part) => part.bytes * caches.l1Misses(part.distance)));
  return {
    ...NO_FLOW,
    wavefronts: uncached
      ? Math.max(access.requests, lines / LINES_PER_CLOCK)
      : wavefronts + (K.fill * l2Read) / line,
    l2Read,
    l2Shared: l2Read * (1 - unshared),
    dramRead: misses * (moved(footprint?.readBurstBytes, use.requestedRead) + unshared * evicted),
    firstMissesL1,
    firstMissesL2: misses * unshared ** K.sh,
  };
}

/** What one SM's port to L2 carries per clock: the `l2_load_8_sms_cycles` and `l2_store_8_sms_cycles` probes. */
export const PORT_BYTES = { read: 77, written: 31 };

/** The seconds that the traffic takes in each part of the memory system. */
export function memoryTerms(gpu: TimedGpu, traffic: Flow): { perSm: Terms; shared: Terms } {
  const { wavefronts, l2Read, l2Written, dramRead, dramWritten, atomicCycles } = traffic;
  const { dramReadShare, dramCopyShare, l2BytesPerClock, l2WriteBytesPerClock } = calibrationOf(gpu);
  const clocks = gpu.smCount * gpu.clock;
  const dramBytes = dramRead + dramWritten;
  const mixed = dramBytes && (2 * Math.min(dramRead, dramWritten)) / dramBytes;
  return {
    perSm: {
      l1: wavefronts / K.l1eff / clocks,
      l2: Math.max(l2Read / PORT_BYTES.read, l2Written / PORT_BYTES.written) / clocks,
    },
    shared: {
      l2:
        Math.hypot(
          (l2Read - traffic.l2Shared * (1 - 1 / K.lrc)) / l2BytesPerClock,
          l2Written / l2WriteBytesPerClock,
        ) / clocks,
      dram: dramBytes / (gpu.memory.bandwidth * (dramReadShare + mixed * (dramCopyShare - dramReadShare))),
      atomics: atomicCycles / gpu.clock,
    },
  };
}
