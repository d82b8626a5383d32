import { readFileSync } from 'node:fs';
import { simulateAccesses } from '../src/accesses/simulate.js';
import type { BankRule } from '../src/gpu/gpu.js';
import { findGpu } from '../src/gpu/catalog.js';
import type { Kernel } from '../src/kernel/kernel.js';
import { BankCounter } from '../src/warp/banks.js';
import { toLanes } from '../src/warp/lanes.js';
import type { Op } from '../src/warp/simulation.js';
import { type Figure, secondsOf } from './measure.js';

export function figures(): Figure[] {
  return [bankRequest(), ...gridSizes()];
}

/** The 3,000 requests that were measured on an H100, which lean towards wide and conflicting ones. */
function bankRequest(): Figure {
  const banks = findGpu('h100').banks as BankRule;
  const table = readFileSync(new URL('../test/fixtures/hardware/banks-h100.csv', import.meta.url), 'utf8');
  const counters = new Map<string, BankCounter>();
  const requests = table
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => {
      const [instruction, width, , , addresses] = row.split(',');
      const [op, matrices] = instruction.split('.');
      const key = `${instruction} ${width}`;
      const counter =
        counters.get(key) ??
        new BankCounter(banks, 32, { op: op as Op, width: Number(width), matrices: Number(matrices?.[1]) });
      counters.set(key, counter);
      return {
        counter,
        lanes: toLanes(addresses.split(' ').map((address) => (address === '-' ? null : Number(address)))),
      };
    });
  const rounds = 100;
  const seconds = secondsOf(() => {
    for (let round = 0; round < rounds; round++)
      for (const { counter, lanes } of requests) counter.wavefronts(lanes);
  });
  return {
    name: 'one bank request',
    value: (seconds / rounds / requests.length) * 1e6,
    unit: 'µs',
    atMost: 0.8,
  };
}

/** A tiled transpose with bounds guards, the search for its layout included. */
function gridSizes(): Figure[] {
  const [small, large] = [1024, 65_536].map((n) =>
    secondsOf(() => simulateAccesses(transpose(n), findGpu('h100'))),
  );
  return [
    { name: 'a transpose by 262,144 threads', value: small * 1000, unit: 'ms' },
    { name: 'the same by a billion threads', value: large * 1000, unit: 'ms' },
    { name: '  over the smaller', value: large / small, unit: 'x', atMost: 1.2 },
  ];
}

function transpose(n: number): Kernel {
  const rows = { for: { j: ['0', '32', '8'] } };
  return {
    name: 'transpose',
    block: [32, 8, 1],
    grid: [n / 32, n / 32, 1],
    params: { n },
    global: ['float *in, *out'],
    shared: ['float tile[32][32]'],
    let: { x: 'blockIdx.x * 32', y: 'blockIdx.y * 32', tx: 'threadIdx.x', ty: 'threadIdx.y + j' },
    accesses: [
      { load: 'in[(y + ty) * n + x + tx]', if: 'x + tx < n && y + ty < n', ...rows },
      { store: 'tile[ty][tx]', ...rows },
      { load: 'tile[tx][ty]', ...rows },
      { store: 'out[(x + ty) * n + y + tx]', if: 'y + tx < n && x + ty < n', ...rows },
    ],
  };
}
