import type { Gpu } from '../gpu/gpu.js';
import type { Kernel } from '../kernel/kernel.js';
import type { Progress } from '../language/progress.js';
import type { Simulation } from '../warp/simulation.js';
import type { Field } from './result.js';

export interface SimulationOptions {
  /** Run every block, not a sample. */
  exact?: boolean;
  progress?: Progress;
}

/** The fields that the kernel lacks for its warps to be simulated. */
export function missingForSimulation(kernel: Kernel): Field[] {
  return kernel.accesses ? [] : ['accesses'];
}

export function simulate(kernel: Kernel, gpu: Gpu, options: SimulationOptions): Simulation | undefined {
  void [kernel, gpu, options];
  return undefined;
}
