import type { Finding } from '../findings/finding.js';
import type { Kernel } from '../kernel/kernel.js';
import type { Bandwidth } from '../model/bandwidth.js';
import type { BlockSizeAdvice, OccupancySweep } from '../model/occupancy-sweep.js';
import type { Occupancy } from '../model/occupancy.js';
import type { Peak } from '../model/peak.js';
import type { Bound, Roofline } from '../model/roofline.js';
import type { Time } from '../model/time/time.js';
import type { Waves } from '../model/waves.js';
import type { Counts } from '../ptx/execution.js';
import type { Access, Divergence, Footprint, LayoutFix, Sampling } from '../warp/simulation.js';

export const REPORT_VERSION = 1;

/** What every analysis returns, and prints with `--json`. */
export interface Report<R = Result> {
  version: typeof REPORT_VERSION;
  results: R[];
}

export const SECTIONS = ['occupancy', 'waves', 'roofline', 'bandwidth', 'accesses', 'time'] as const;
export type Section = (typeof SECTIONS)[number];

export type Field = keyof Omit<Kernel, 'origin'>;

/** A section that this GPU or this input rules out. */
export interface Skipped {
  section: Section;
  reason: string;
  hint?: string;
}

/** One kernel on one GPU, in base units. What is unknown is left out. */
export interface Result {
  id: string;
  gpu: string;
  gpuName: string;
  kernel: Omit<Kernel, 'origin'>;
  /** The fields whose default is a guess, and those that would unlock more. */
  assumed: Field[];
  missing: Field[];
  skipped?: Skipped[];

  occupancy?: Occupancy;
  /** In place of `occupancy` when the registers are unknown: what the other resources allow. */
  occupancyAtMost?: Occupancy;
  /** The block size to use, when none is given. */
  recommended?: BlockSizeAdvice;
  sweeps?: OccupancySweep[];
  waves?: Waves;
  roofline?: Roofline;
  /** The same FLOPs and bytes under each peak of the GPU. */
  rooflines?: (Bound & { peak: Peak })[];
  bandwidth?: Bandwidth;

  accesses?: Access[];
  layouts?: LayoutFix[];
  divergence?: Divergence;
  footprint?: Footprint;
  sampling?: Sampling;
  counts?: Counts;
  time?: Time;

  findings: Finding[];
}
