import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { buildWorker } from '../../scripts/build-worker.js';
import { analyzeBatch } from '../../src/analysis/batch.js';
import { JobPacker } from '../../src/analysis/packed-job.js';
import { Pool } from '../../src/analysis/pool.js';
import { loadJobs } from '../../src/inputs/jobs.js';
import { DiskCache } from '../../src/io/result-cache.js';
import { nodeThreads } from '../../src/platform/node-threads.js';

const folder = mkdtempSync(join(tmpdir(), 'gpuperf-batch-'));
afterAll(() => rmSync(folder, { recursive: true }));
cpSync('examples/ptx', folder, { recursive: true });

const fields = { grid: '8x8', block: '32x8', args: 'ptr,ptr,256' };
const jobsOf = (more = {}, gpu = 'h100') =>
  loadJobs([join(folder, 'kernels.ptx')], { gpu, kernel: 'transpose', fields: { ...fields, ...more } });

it('gets from a worker what it computes itself, and leaves a failure to the caller', async () => {
  const jobs = [...jobsOf({ args: 'ptr' }), ...jobsOf({}, 'h100,a100')];
  // It finds the specs from its place in the package.
  const entry = resolve(`dist/worker/test-${process.pid}.cjs`);
  onTestFinished(() => rmSync(entry));
  await buildWorker(entry);
  const threads = nodeThreads(entry);
  let flags;
  const watched = { ...threads, start: (data) => ((flags = data.flags), threads.start(data)) };
  const pool = new Pool(watched, 1, new JobPacker({}).pack(new Map(jobs.entries())));
  await expect.poll(() => Atomics.load(flags, 0), { timeout: 60_000 }).not.toBe(0);
  expect(pool.take(0)).toBeUndefined();
  expect(JSON.stringify([pool.take(1), pool.take(2)])).toBe(JSON.stringify(analyzeBatch(jobs.slice(1), {})));
  pool.stop();
});

describe('the cache', () => {
  const keyOf = ([job], options = {}) => new JobPacker(options).keyOf(job);
  const edited = (file, from, to) => {
    const before = readFileSync(join(folder, file), 'utf8');
    writeFileSync(join(folder, file), before.replace(from, to));
    const key = keyOf(jobsOf());
    writeFileSync(join(folder, file), before);
    return key;
  };

  it('has a key that follows all that a result depends on', () => {
    expect(keyOf(jobsOf())).toBe(keyOf(jobsOf()));
    const keys = [
      keyOf(jobsOf()),
      keyOf(jobsOf({ args: 'ptr,ptr,257' })),
      keyOf(jobsOf({ cache: 'cold' })),
      keyOf(jobsOf({}, 'h200')),
      keyOf(jobsOf(), { exact: true }),
      keyOf(jobsOf(), { sections: ['accesses'] }),
      edited('kernels.ptx', 'add.s32', 'sub.s32'),
      edited('kernels.cu', 'tile', 'TILE'),
    ];
    expect(new Set(keys).size).toBe(keys.length);
  });

  it('returns a stored result without running the launch, unless the entry is damaged or of another build', () => {
    const stored = join(folder, 'results');
    const ran = (build) => {
      const disk = new DiskCache(stored, build);
      let computed = false;
      const set = (key, result) => ((computed = true), disk.set(key, result));
      const results = analyzeBatch(jobsOf(), { resultCache: { get: (key) => disk.get(key), set } });
      expect(JSON.stringify(results)).toBe(JSON.stringify(analyzeBatch(jobsOf(), {})));
      return computed;
    };
    expect([ran('one'), ran('one'), ran('two')]).toEqual([true, false, true]);
    for (const name of readdirSync(stored))
      writeFileSync(join(stored, name), readFileSync(join(stored, name)).fill(7, 99, 120));
    expect([ran('one'), ran('one')]).toEqual([true, false]);
  });
});
