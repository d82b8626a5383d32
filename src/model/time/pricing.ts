import type { Kernel } from '../../kernel/kernel.js';
import type { Access, Cost } from '../../warp/simulation.js';
import type { TracedAccess } from './block-trace.js';
import type { Caches } from './caches.js';
import { type Flow, granulesOf } from './flow.js';
import type { Sweeps } from './sweeps.js';
import type { TimedGpu } from './time.js';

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
  sweeps?: ReadonlyMap<string, Sweeps>;
  /** The loads that skip L1. */
  uncached?: ReadonlySet<Access>;
}

/** One access's flow. */
export interface Priced extends Flow {
  /** How likely a request is to miss each cache, when it wants a sector that its block has not touched before. */
  firstMisses?: { l1: number; l2: number };
}

/** Wavefronts or sectors. */
export function costOf(access: Access, { outlook, fixed }: Pricing): number {
  const cost: Cost = access[outlook] ?? access;
  const ideal = cost.idealWavefronts ?? cost.idealSectors;
  return (fixed.has(access) ? ideal : (cost.wavefronts ?? cost.sectors)) ?? 0;
}

export function bytesOf(access: Access, pricing: Pricing): number {
  return costOf(access, pricing) * granulesOf(pricing.gpu).sector;
}

/** The lanes of a request that meet at one address. */
export function collisionsOf(access: Access, { traced }: Pricing): number {
  const seen = traced?.get(access);
  return seen ? seen.collisions / seen.requests : 1;
}
