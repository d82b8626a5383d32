import type { Progress } from '../base/progress.js';
import { defined } from '../base/records.js';
import type { CompiledKernel, Launch } from '../kernel/kernel.js';
import { withoutParameters } from '../kernel/name.js';
import { type Dim3, volume } from '../schema/dims.js';
import { EVERY_BLOCK, GridRun } from '../warp/sampling/grid.js';
import { Recorder } from '../warp/sampling/recorder.js';
import type { WarpRules } from '../warp/tally/ledger.js';
import { SamplingBudget } from './budget.js';
import type { Executable } from './executable.js';
import type { Execution } from './execution.js';
import { Machine } from './interpreter/machine.js';
import { launchShape } from './launch-shape.js';
import { Counters } from './machine/counters.js';
import type { LaunchState } from './machine/launch-state.js';
import { Patterns } from './machine/patterns.js';
import { TraceLog } from './machine/trace-log.js';
import { memoryAtStart } from './memory/start.js';
import { summarise } from './summary.js';
import { surveyOf } from './survey.js';
import { Tallies } from './tallies.js';
import { Tracer } from './tracer.js';

export interface ExecuteOptions {
  /** Runs every block and every pass of a loop. */
  exact?: boolean;
  progress?: Progress;
}

/** No more blocks than this always run whole. */
const FEWEST_SURVEYED = 4;
/** No GPU launches a larger one. */
const LARGEST_CLUSTER = 16;
const ONE_BLOCK: Dim3 = [1, 1, 1];

/** Runs a launch, or a sample of its blocks. The unit is the cluster where blocks depend on the others of theirs. */
export function runLaunch(
  executable: Executable,
  kernel: CompiledKernel & Launch,
  rules: WarpRules,
  { exact, progress }: ExecuteOptions,
): Execution {
  const { layout } = executable;
  const { grid, block } = launchShape(kernel);
  const { cluster = ONE_BLOCK, dynamicSmem = 0 } = kernel;
  const memory = memoryAtStart(executable, kernel);

  const code = executable.code.value;
  const hasData = kernel.origin?.memory !== undefined && memory.buffers.some(({ contents }) => contents);
  const recorder = new Recorder(rules, block, hasData);
  const firstCounter = recorder.reserve(code.counters);
  const tallies = new Tallies(recorder, code.context.sites);
  const state: LaunchState = {
    grid,
    memory,
    patterns: new Patterns(),
    registerPatterns: new Patterns(),
    meter: tallies,
    counters: new Counters(code.counters),
    log: new TraceLog(),
    openLoops: new Set(),
    isExtrapolated: false,
  };
  const isWhole =
    volume(cluster) <= LARGEST_CLUSTER && grid.every((extent, axis) => extent % cluster[axis] === 0);
  const unit = executable.usesCluster && isWhole ? cluster : ONE_BLOCK;
  const units = grid.map((extent, axis) => extent / unit[axis]) as Dim3;
  const size = volume(unit);
  const geometry = { grid, block, cluster, dynamicSmem, staticSmem: layout.staticSharedBytes };
  const machine = new Machine(code, state, geometry, size, !exact);

  const [tracer, budget] = [new Tracer(), new SamplingBudget(units)];
  const runUnit = (index: Dim3): void => {
    const blocks = size === 1 ? [index] : blocksOf(index, unit);
    state.log = tallies.log = tracer.start(blocks, machine.warpsPerBlock);
    const firstAddresses = (tallies.firstAddresses = []);
    const { warpInstructions, executed } = machine.run(blocks);
    recorder.counts.set(state.counters.values, firstCounter);
    tracer.finish({ index: blocks[0], warpInstructions: warpInstructions / size, firstAddresses });
    budget.charge(warpInstructions, executed, tallies.unrepeated);
  };
  const task = `Running ${withoutParameters(kernel.name)}`;
  const report = progress && ((done: number, total: number) => progress(task, done, total));
  const survey =
    exact || volume(units) <= FEWEST_SURVEYED ? undefined : surveyOf(executable, state, geometry, unit);
  const sample = new GridRun(recorder, units, runUnit, report, survey).run(
    exact ? EVERY_BLOCK : budget.plan(hasData),
  );
  recorder.sampled ||= state.isExtrapolated;
  const blocksRun = sample ? sample.blocksRun * size : volume(grid);
  const iterations = state.isExtrapolated || undefined;
  return summarise({
    sourceFile: kernel.origin?.ptx?.sourceFile,
    code,
    totals: recorder.counts.subarray(firstCounter),
    recorder,
    tallies,
    tracer,
    blocks: volume(grid),
    openLoops: [...state.openLoops],
    // Otherwise the launch cannot start, and its blocks ran without their peers.
    deadlock: isWhole ? state.deadlock : undefined,
    sampling: (sample ?? iterations) && defined({ ...sample, blocksRun, blocks: volume(grid), iterations }),
  });
}

/** By rank. */
function blocksOf(index: Dim3, [width, height, depth]: Dim3): Dim3[] {
  return Array.from({ length: width * height * depth }, (_, rank) => [
    index[0] * width + (rank % width),
    index[1] * height + (Math.floor(rank / width) % height),
    index[2] * depth + Math.floor(rank / (width * height)),
  ]);
}
