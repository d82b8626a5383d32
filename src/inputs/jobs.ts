import { dirname } from 'node:path';
import { findGpus } from '../gpu/catalog.js';
import type { Gpu } from '../gpu/gpu.js';
import type { Kernel } from '../kernel/kernel.js';
import { fail, locating } from '../language/errors.js';
import { quote } from '../language/format.js';
import { loadKernels } from './kernels.js';
import type { LoadOptions } from './options.js';

/** One kernel on one GPU. */
export interface Job {
  id: string;
  kernel: Kernel;
  gpu: Gpu;
}

/** Every kernel of the inputs on each of its GPUs, in input order. */
export function loadJobs(inputs: readonly string[], options: LoadOptions): Job[] {
  const chosen = options.gpu === undefined ? undefined : findGpus(options.gpu);
  return loadKernels(inputs, options).flatMap((kernel) =>
    (chosen ?? ownGpus(kernel)).map((gpu) => ({ id: kernel.name, kernel, gpu })),
  );
}

function ownGpus({ name, gpu, arch, origin }: Kernel): Gpu[] {
  const selector =
    gpu ??
    arch ??
    fail('missing', `no GPU is given for ${quote(name)}`, 'add --gpu h100, or see "gpuperf gpus"');
  return locating(origin?.locate?.(['gpu']), () =>
    findGpus(selector, dirname(origin?.location?.file ?? '.')),
  );
}
