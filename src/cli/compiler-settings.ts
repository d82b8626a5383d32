import { v8 } from '../platform/libraries.cjs';

/** Of the V8 in Node 24. A later one may have other flags, and would complain on standard error. */
const LATEST_KNOWN = 13;

/** For V8's optimizing compiler. */
export const LESS_OPTIMIZATION =
  parseInt(process.versions.v8) <= LATEST_KNOWN
    ? [
        '--max-inlined-bytecode-size-cumulative=300',
        '--no-turbo-inline-array-builtins',
        '--no-turbo-loop-peeling',
      ]
    : [];

/**
 * Many different kernels keep much code warm and little of it hot, and each thread optimizes all of it anew. That is a
 * third of the work, and these settings spare half of it. They slow one long launch down, and hold for the whole
 * process, so only the command line uses them, and only for such a batch.
 */
export function optimizeLess(): void {
  for (const flag of LESS_OPTIMIZATION) v8().setFlagsFromString(flag);
}
