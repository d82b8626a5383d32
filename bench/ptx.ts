import { findGpu } from '../src/gpu/catalog.js';
import { loadKernels } from '../src/inputs/kernels.js';
import type { Kernel } from '../src/kernel/kernel.js';
import { sum } from '../src/base/arithmetic.js';
import { Executor } from '../src/ptx/executor.js';
import { costOf, type Figure, median, secondsOf } from './measure.js';

const LAUNCHES = 'test/fixtures/kernels/launches.yaml';
/** Short blocks of mostly memory instructions, and long ones of mostly arithmetic. */
const RUN_IN_FULL = ['transpose_tiled/n8192', 'sgemm_tiled/n512'];

export function figures(): Figure[] {
  const launches = loadKernels([LAUNCHES], {});
  const gpu = findGpu('h100');
  let sampled = 0;
  const secondsOfSamples = secondsOf(() => {
    const blocks = launches.flatMap((kernel) => new Executor().execute(kernel, gpu).trace.blocks);
    sampled = sum(blocks, (block) => block.warpInstructions);
  }, 3);
  const exactRate = (kernel: Kernel): number => {
    const { warpInstructions = NaN } = new Executor().execute(kernel, gpu).counts;
    const { seconds } = costOf(['analyze', LAUNCHES, '--kernel', kernel.name, '--exact', '--json']);
    return warpInstructions / seconds / 1e6;
  };
  const throughput = { unit: 'million warp instructions/s', atLeast: 5 };
  const costs = launches.map(({ name }) => costOf(['analyze', LAUNCHES, '--kernel', name, '--json']));
  const seconds = costs.map((cost) => cost.seconds);
  return [
    {
      name: `PTX: the sampled blocks of ${launches.length} launches`,
      value: sampled / secondsOfSamples / 1e6,
      ...throughput,
    },
    ...launches
      .filter(({ name }) => RUN_IN_FULL.includes(name))
      .map((kernel) => ({
        name: `analyze --exact on ${kernel.name}`,
        value: exactRate(kernel),
        ...throughput,
        atLeast: 15,
      })),
    { name: 'analyze a PTX launch, median', value: median(seconds), unit: 's', atMost: 0.3 },
    { name: 'analyze a PTX launch, slowest', value: Math.max(...seconds), unit: 's', atMost: 2 },
    {
      name: 'analyze a PTX launch, most memory',
      value: Math.max(...costs.map((cost) => cost.megabytes)),
      unit: 'MB',
      atMost: 500,
    },
  ];
}
