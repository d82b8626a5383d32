import { blocksPerSm, findGpu, type Sm } from '../src/index.js';
import { type Figure, gpuperf, median, node, secondsOf, timed } from './measure.js';

export function figures(): Figure[] {
  return [...startUp(), occupancyCall()];
}

/** Bare Node and the command take turns, so that both see the same machine. */
function startUp(): Figure[] {
  const commands = {
    flags: 'occupancy --gpu a100 --block 256 --registers 32 --smem 4KiB',
    'a ptxas log':
      'analyze test/fixtures/kernels/kernels.ptxas.log --kernel saxpy --gpu h100 --block 256 --grid 4096',
  };
  return Object.entries(commands).flatMap(([input, command]) => {
    const pairs = Array.from({ length: 31 }, () => [
      timed(() => node(['-e', '0'])),
      timed(() => gpuperf(command.split(' '))),
    ]);
    const [bare, own] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    return [
      { name: `one kernel from ${input}`, value: own * 1000, unit: 'ms' },
      { name: '  over the start of bare Node', value: own / bare, unit: 'x', atMost: 2 },
    ];
  });
}

function occupancyCall(): Figure {
  const sm = findGpu('h100').sm as Sm;
  const calls = 2_000_000;
  const seconds = secondsOf(() => {
    let total = 0;
    for (let i = 0; i < calls; i++)
      total += blocksPerSm(sm, {
        threads: 32 + (i % 993),
        registers: 16 + (i % 240),
        smem: (i * 97) % 100_000,
      });
    if (total === 0) throw new Error('no block fits');
  });
  return { name: 'one occupancy call', value: (seconds / calls) * 1e6, unit: 'µs', atMost: 0.3 };
}
