import { join } from 'node:path';
import type { BatchOptions } from '../analysis/batch.js';
import { fail } from '../base/errors.js';
import { quote } from '../base/format.js';
import { BUILD } from '../base/version.js';
import { cacheFolder } from '../io/cache-folder.js';
import { DiskCache } from '../io/result-cache.js';
import { optimizeLess } from './compiler-settings.js';
import type { Io } from './io.js';

/** The threads and the cache that the environment asks for. None of this changes a result. */
export function batchOptions({
  env,
}: Io): Pick<BatchOptions, 'threads' | 'resultCache' | 'beforeManyLaunches'> {
  const { GPUPERF_THREADS: threads } = env;
  if (threads && !/^[1-9]\d{0,2}$/.test(threads))
    fail('usage', `GPUPERF_THREADS is ${quote(threads)}`, 'give a whole number from 1 to 999');
  const folder = cacheFolder(env);
  return {
    threads: threads ? Number(threads) : undefined,
    resultCache: BUILD && folder ? new DiskCache(join(folder, 'results'), BUILD) : undefined,
    beforeManyLaunches: BUILD ? optimizeLess : undefined,
  };
}
