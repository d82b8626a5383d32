import type { Facts } from '../findings/facts.js';
import { pricedLayouts } from '../findings/layouts.js';
import type { Result } from './result.js';

/** The memory that a report is about. `global` takes in local memory, which goes the same way. */
export type MemorySpace = 'shared' | 'global';

/** The facts without the accesses to the other memory, for `banks` and `coalesce`. */
export function inSpace(facts: Facts, space: MemorySpace | undefined): Facts {
  const { simulation } = facts;
  if (!simulation || !space) return facts;
  const shared = space === 'shared';
  return {
    ...facts,
    simulation: {
      ...simulation,
      accesses: simulation.accesses.filter((access) => (access.space === 'shared') === shared),
      layouts: shared ? simulation.layouts : [],
      footprint: shared ? undefined : simulation.footprint,
    },
  };
}

export function accessSection(facts: Facts): Partial<Result> {
  if (!facts.simulation) return {};
  const { accesses, divergence, footprint, sampling } = facts.simulation;
  const layouts = pricedLayouts(facts);
  return { accesses, layouts: layouts.length > 0 ? layouts : undefined, divergence, footprint, sampling };
}
