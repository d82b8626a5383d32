import { analyzeJobs } from '../src/analysis/analyze.js';
import { findGpu } from '../src/gpu/catalog.js';
import type { Job } from '../src/inputs/jobs.js';
import { type Figure, secondsOf } from './measure.js';

export function figures(): Figure[] {
  const gpu = findGpu('h100');
  const jobs = Array.from({ length: 10_000 }, (_, i): Job => {
    const work = { flops: 1e9 + i, bytes: 1e8 + 1000 * i, registers: 32 + (i % 100) };
    return {
      id: `k${i}`,
      gpu,
      kernel: { name: `k${i}`, grid: [100 + 7 * i, 1, 1], block: [32 << (i % 4), 1, 1], ...work },
    };
  });
  return [
    {
      name: 'times and ranked fixes, 10,000 descriptors',
      value: secondsOf(() => analyzeJobs(jobs), 3),
      unit: 's',
      atMost: 3,
    },
  ];
}
