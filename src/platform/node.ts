import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createContext, runInContext } from 'node:vm';
import { Lazy } from '../base/lazy.js';
import { BUILD } from '../base/version.js';
import { crypto, zlib } from './libraries.cjs';
import { savedSpecs, specTexts } from './node-specs.js';
import { nodeThreads } from './node-threads.js';
import type { Platform } from './platform.js';

const INFLATE = { gzip: 'gunzipSync', zlib: 'inflateSync', raw: 'inflateRawSync' } as const;
const DEFLATE = { gzip: 'gzipSync', zlib: 'deflateSync', raw: 'deflateRawSync' } as const;

/** Making one takes milliseconds. */
const context = new Lazy(createContext);

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const platform: Platform = {
  specTexts,
  savedSpecs,
  demanglerModule: () =>
    readFileSync(createRequire(import.meta.url).resolve('gecko-profiler-demangle/index_bg.wasm')),
  runWithin: (timeout, work) => runInContext('work()', Object.assign(context.value, { work }), { timeout }),
  // Output that fits one chunk is not copied again, and the pages of a chunk that stay unused cost nothing.
  inflate: (format, bytes, most) =>
    zlib()[INFLATE[format]](bytes, {
      maxOutputLength: Math.max(most, 1),
      chunkSize: 64 + Math.min(most, 1024 * bytes.length, 2 ** 28),
    }),
  deflate: (format, bytes, level = 6) => zlib()[DEFLATE[format]](bytes, { level }),
  sha256: (data) => crypto().createHash('sha256').update(data).digest(),
  base64: (bytes) => bufferOf(bytes).toString('base64'),
  indexOfBytes: (haystack, needle, from) => bufferOf(haystack).indexOf(needle, from),
  threads: BUILD ? nodeThreads(new URL('../worker/index.cjs', import.meta.url)) : undefined,
};
