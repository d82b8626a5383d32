import type { Gpu } from '../gpu/gpu.js';
import type { Kernel } from '../kernel/kernel.js';
import { withoutParameters } from '../kernel/name.js';
import { ceilDiv, sum } from '../language/arithmetic.js';
import { type Dim3, volume } from '../language/dims.js';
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

/** How large a sample may be. */
interface Effort {
  warpInstructions: number;
  /** For a grid of one, two and three dimensions. */
  blocks: [number, number, number];
}

/** Enough to tell that all blocks are alike, as most are. */
const GLANCE: Effort = { warpInstructions: 300_000, blocks: [64, 256, 256] };
/** For blocks that differ. The sampler stops short of it when they follow a pattern. */
const STUDY: Effort = { warpInstructions: 8_000_000, blocks: [8000, 2500, 700] };
const BLOCKS_LISTED = 4096;
const FEWEST_BLOCKS = 8;
/** A grid that takes no more warp instructions than this is run whole. */
const SMALL_GRID = 50_000;
/** What starting and recording a block costs, in warp instructions. */
const BLOCK_OVERHEAD = 500;

class BlocksDiffer extends Error {}

/** Runs a kernel's PTX with its grid, block and arguments. */
export function executeLaunch(kernel: Kernel, gpu: Gpu, { exact, progress }: ExecuteOptions = {}): Execution {
  if (exact) return execute(kernel, gpu, undefined, progress);
  try {
    return execute(kernel, gpu, GLANCE, progress);
  } catch (error) {
    if (!(error instanceof BlocksDiffer)) throw error;
    return execute(kernel, gpu, STUDY, progress);
  }
}

function execute(kernel: Kernel, gpu: Gpu, effort: Effort | undefined, progress?: Progress): Execution {
  const { grid, block } = launchShape(kernel);
  const recorder = new Recorder(gpu, block);
  const tallies = new Tallies(recorder);
  const { code, run } = prepare(kernel, gpu, tallies);
  code.counters.clear();
  const firstCounter = recorder.reserve(code.counters.values.length);

  const blocks: Execution['blocks'] = [];
  let firstCounts: Float64Array | undefined;
  const runBlock = (index: Dim3): void => {
    const warpInstructions = run(index);
    if (blocks.length < BLOCKS_LISTED) blocks.push({ index, warpInstructions });
    recorder.counts.set(code.counters.values, firstCounter);
    if (effort !== GLANCE) return;
    const first = (firstCounts ??= recorder.counts.slice());
    if (recorder.counts.some((count, i) => count !== (first[i] ?? 0))) throw new BlocksDiffer();
  };
  const sampling = recorder.runGrid(grid, runBlock, {
    limit: effort ? () => sampleSize(effort, grid, blocks) : Infinity,
    progress:
      progress && ((done, total) => progress(`Running ${withoutParameters(kernel.name)}`, done, total)),
  });
  return summarise({
    code,
    totals: recorder.counts.subarray(firstCounter),
    recorder,
    tallies,
    blocks,
    sampling,
  });
}

function sampleSize(effort: Effort, grid: Dim3, ran: Execution['blocks']): number {
  const cost = sum(ran, (block) => block.warpInstructions) / ran.length + BLOCK_OVERHEAD;
  const blocks = volume(grid);
  if (cost * blocks <= SMALL_GRID) return blocks;
  const axes = grid.filter((extent) => extent > 1).length;
  const affordable = Math.max(ceilDiv(effort.warpInstructions, cost), FEWEST_BLOCKS);
  // A limit of all the blocks would run them all, even where a few tell the same.
  return Math.min(affordable, effort.blocks[Math.max(axes - 1, 0)], Math.max(blocks - 1, FEWEST_BLOCKS / 2));
}
