import type { Gpu } from '../gpu/gpu.js';
import type { Kernel } from '../kernel/kernel.js';
import { ceilDiv } from '../language/arithmetic.js';
import { volume } from '../language/dims.js';
import type { Progress } from '../language/progress.js';
import { Recorder } from '../warp/recorder.js';
import type { Execution } from './execution.js';
import { launchShape, prepare } from './prepare.js';
import { summarise } from './summary.js';
import { Tallies } from './tallies.js';

export interface ExecuteOptions {
  /** Runs every block, and not a sample. */
  exact?: boolean;
  progress?: Progress;
}

/** Warp instructions that a sample may take. Blocks that are alike end it much sooner. */
const SAMPLE_BUDGET = 4_000_000;
/** A grid that takes no more than this is run whole. */
const WHOLE_BUDGET = 100_000;
/** What starting and recording a block costs, in warp instructions. */
const BLOCK_OVERHEAD = 500;
const FEWEST_BLOCKS = 8;
const MOST_BLOCKS = 4000;
const BLOCKS_LISTED = 4096;

/** Runs a kernel's PTX with its grid, block and arguments. */
export function executeLaunch(kernel: Kernel, gpu: Gpu, { exact, progress }: ExecuteOptions = {}): Execution {
  const recorder = new Recorder(gpu, launchShape(kernel).block);
  const tallies = new Tallies(recorder);
  const runner = prepare(kernel, gpu, tallies);
  const { counters } = runner.code;
  counters.clear();
  const firstCounter = recorder.reserve(counters.values.length);

  const blocks: Execution['blocks'] = [];
  const sampling = recorder.runGrid(
    runner.grid,
    (index) => {
      const warpInstructions = runner.run(index);
      if (blocks.length < BLOCKS_LISTED) blocks.push({ index, warpInstructions });
      recorder.counts.set(counters.values, firstCounter);
    },
    {
      limit: exact ? Infinity : () => sampleSize(blocks[0].warpInstructions, volume(runner.grid)),
      progress: progress && ((done, total) => progress(`Running ${kernel.name}`, done, total)),
    },
  );
  const totals = recorder.counts.subarray(firstCounter);
  return summarise({ code: runner.code, totals, recorder, tallies, blocks, sampling });
}

function sampleSize(firstBlock: number, blocks: number): number {
  const cost = firstBlock + BLOCK_OVERHEAD;
  if (cost * blocks <= WHOLE_BUDGET) return blocks;
  return Math.min(
    Math.max(ceilDiv(SAMPLE_BUDGET, cost), FEWEST_BLOCKS),
    MOST_BLOCKS,
    Math.max(blocks - 1, 4),
  );
}
