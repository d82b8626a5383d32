import { architectureOf } from '../gpu/catalog.js';
import type { Gpu } from '../gpu/gpu.js';
import { smNumber } from '../importers/reserved-shared.js';
import { minBy } from '../base/arithmetic.js';

/** How code that was built for one architecture relates to a GPU, from best to worst. */
const FITS = ['native', 'compatible', 'older', 'newer', 'foreign'] as const;
type Fit = (typeof FITS)[number];

/** Machine code also runs on the later GPUs of its major version, unless it is for an `a` target. */
export function fitOf(arch: string, gpu: Gpu): Fit {
  if (architectureOf(arch) === gpu.arch) return 'native';
  const [built, running] = [smNumber(architectureOf(arch)), smNumber(gpu.arch)];
  if (built === undefined || running === undefined) return built === running ? 'older' : 'foreign';
  if (built > running) return 'newer';
  return Math.floor(built / 10) === Math.floor(running / 10) && !arch.endsWith('a') ? 'compatible' : 'older';
}

/** The build that the GPU would run or, if it would run none, the nearest one. */
export function archFor(gpu: Gpu, available: readonly string[]): string {
  return minBy(available, (arch) => {
    const distance = Math.abs((smNumber(arch) ?? 0) - (smNumber(gpu.arch) ?? 0));
    const specificity = arch.endsWith('a') ? 2 : arch.endsWith('f') ? 1 : 0;
    return FITS.indexOf(fitOf(arch, gpu)) * 1e6 + distance * 10 - specificity;
  });
}

/** Whether these flags for nvcc choose what it compiles for. */
export function namesArchitecture(flags: readonly string[]): boolean {
  return flags.some((flag) => /^(?:-arch|-gencode|--gpu-architecture|--generate-code)(?:=|$)/.test(flag));
}
