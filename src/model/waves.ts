import { calibrationOf } from '../gpu/calibration.js';
import type { Gpu } from '../gpu/gpu.js';
import { roundDown, roundUp } from '../base/arithmetic.js';
import { type Caveat, caveatsOf } from '../base/caveats.js';
import { defined } from '../base/records.js';
import { residentClusters } from './clusters.js';

/** How a number of blocks divides over the places that run them at the same time. */
export interface WaveCount {
  exact: number;
  count: number;
  efficiency: number;
  /** The blocks in a full wave, and in the last one. */
  slots: number;
  tailBlocks: number;
  /** The nearest numbers of blocks that leave no slot idle. There is none below one wave. */
  fullBelow?: number;
  fullAbove: number;
}

/**
 * Hardware has two steps. Resident blocks share an SM's arithmetic, so a kernel that saturates the SM slows
 * with each block per SM (`perSm`). One that waits on latency slows only when the resident slots run out.
 */
export interface Waves extends Partial<WaveCount> {
  blocks: number;
  sms: number;
  blocksPerSm?: number;
  perSm: WaveCount;
  /** The most that a grid without a tail would save of the measured time, over all launches. */
  tailSeconds?: number;
  caveats?: Caveat[];
}

/** A grid must be a multiple of `cluster`, so a full one may take several waves. */
export function wavesOf(blocks: number, slots: number, cluster = 1): WaveCount {
  let full = slots;
  while (full % cluster !== 0) full += slots;
  const exact = blocks / slots;
  const count = Math.ceil(exact);
  return defined({
    exact,
    count,
    efficiency: exact / count,
    slots,
    tailBlocks: blocks % slots || slots,
    fullBelow: roundDown(blocks, full) || undefined,
    fullAbove: roundUp(blocks, full),
  });
}

/** Without `blocksPerSm`, only the step per SM is known. Clusters strand some of the resident slots. */
export function waves(
  gpu: Pick<Gpu, 'gpcs'> & { smCount: number },
  blocks: number,
  blocksPerSm?: number,
  cluster = 1,
): Waves {
  const { smCount, gpcs } = gpu;
  const slots =
    blocksPerSm &&
    (cluster > 1 ? cluster * residentClusters(smCount, gpcs, blocksPerSm, cluster) : smCount * blocksPerSm);
  const rest = defined({
    blocks,
    sms: smCount,
    blocksPerSm,
    perSm: wavesOf(blocks, smCount, cluster),
    caveats: caveatsOf(cluster > 1 && 'assumed-rule'),
  });
  return slots ? Object.assign(wavesOf(blocks, slots), rest) : rest;
}

/** Takes the step per SM, which every kernel pays. No grid saves the cost of the launch itself. */
export function tailSeconds(
  gpu: Pick<Gpu, 'calibration'>,
  { perSm }: Waves,
  measured: number,
  launches = 1,
): number {
  return Math.max(0, measured - calibrationOf(gpu).launchOverhead) * launches * (1 - perSm.efficiency);
}
