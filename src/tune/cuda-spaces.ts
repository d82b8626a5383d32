import { productResults } from '../analysis/library-products.js';
import { sum } from '../base/arithmetic.js';
import { fail, InputError } from '../base/errors.js';
import { quote } from '../base/format.js';
import type { Gpu } from '../gpu/gpu.js';
import type { LoadOptions, WithProject } from '../inputs/options.js';
import { replay } from '../inputs/replay.js';
import { launchCount } from '../kernel/kernel.js';
import { matchesKernel } from '../kernel/name.js';
import { type RecordOptions, recordCudaPrograms } from '../programs/record-cuda.js';
import { describeEnding, isComplete, uncoveredCalls } from '../recording/ending.js';
import type { Recording } from '../recording/recording.js';
import { axesOf, type Axis, configOf, productOf, shellWord } from './product.js';
import type { UnrankedSpace, Variant } from '../analysis/tuning/space.js';

/** The axis of register limits. It has the name of nvcc's flag. */
export const REGISTER_LIMIT = 'maxrregcount';

type Options = WithProject<LoadOptions> & RecordOptions & { exact?: boolean };

/** One space for each GPU. A candidate is the whole program, built and run with one value for each macro. */
export function cudaSpaces(
  files: readonly string[],
  given: readonly Axis[],
  gpus: readonly Gpu[],
  options: Options,
): UnrankedSpace[] {
  const hasLists = (axes: readonly Axis[]): boolean => axes.some(([, values]) => values.length > 1);
  const isMacro = ([name]: Axis): boolean => name !== REGISTER_LIMIT;
  const commented = hasLists(given.filter(isMacro)) ? [] : axesInComments(files, options);
  const axes = [...new Map([...commented, ...given])];
  if (!hasLists(axes))
    fail(
      'usage',
      'there is nothing to choose between',
      'give a macro several values, as in -D BX=8,32,128, or give --max-registers 32,64',
    );
  const combinations = productOf(axes, gpus.length);
  const programs = gpus.flatMap((gpu) =>
    combinations.map((combination) => ({
      files,
      gpu,
      flags: [...(options.nvccFlags ?? []), ...flagsOf(combination)],
    })),
  );
  const recordings = recordCudaPrograms(programs, { ...options, quiet: true });
  if (recordings.every((each) => each instanceof InputError)) throw recordings[0];
  return gpus.map((gpu, nth) => ({
    name: files[0],
    gpu,
    variants: combinations.map((combination, i): Variant => {
      const config = configOf(combination, axes);
      const recording = recordings[nth * combinations.length + i];
      const work =
        recording instanceof InputError
          ? { jobs: [], failure: `cannot build: ${recording.problems[0].message}` }
          : workOf(recording, gpu, options);
      return { config, code: flagsOf(config).map(shellWord).join(' '), ...work };
    }),
  }));
}

function flagsOf(combination: Readonly<Record<string, string | number>>): string[] {
  return Object.entries(combination).map(([name, value]) =>
    name === REGISTER_LIMIT ? `-${name}=${value}` : `-D${name}${value === '' ? '' : `=${value}`}`,
  );
}

/** `// tune: BX=8,32,128 BY=1,4` */
function axesInComments(files: readonly string[], { project }: Options): Axis[] {
  return files
    .filter((file) => file.endsWith('.cu'))
    .flatMap((file) => {
      const lines =
        project
          .named(file)
          .read(file)
          .toString()
          .match(/(?<=^[ \t]*\/\/ ?tune:).*/gm) ?? [];
      const lists = lines
        .flatMap((line) => line.trim().split(/\s+/))
        .map((word) => {
          const [, name, values] =
            /^(\w+)=(.+)$/.exec(word) ??
            fail('syntax', `${quote(word)} in the "// tune:" line is no list`, 'write NAME=8,32,128', {
              file,
            });
          return [name, values];
        });
      return axesOf(Object.fromEntries(lists));
    });
}

function workOf(
  recording: Recording,
  gpu: Gpu,
  options: Options,
): Pick<Variant, 'jobs' | 'failure' | 'otherSeconds'> {
  const { program, events, ending } = recording;
  const patterns = [options.kernel ?? []].flat();
  const { kernels } = replay(recording, { file: program.name, exact: options.exact });
  const refusal = kernels.find(({ origin }) => origin?.refusal)?.origin?.refusal;
  if (refusal) return { jobs: [], failure: `cannot launch: ${refusal.reason}` };
  // A run that stopped early did less work, and would look fast.
  const [call] = uncoveredCalls(recording);
  if (!isComplete(recording))
    return {
      jobs: [],
      failure: `did not finish: ${describeEnding(ending)}${call ? `, after ${call}, which is not covered` : ''}`,
    };
  const kept = kernels.filter(
    (kernel) => patterns.length === 0 || patterns.some((pattern) => matchesKernel(pattern, kernel)),
  );
  if (kept.length === 0 && patterns.length > 0)
    return { jobs: [], failure: 'launches no kernel that matches --kernel' };
  const products = productResults(patterns.length > 0 ? [] : events, gpu).values();
  return {
    jobs: kept.map((kernel) => ({ id: kernel.name, kernel, gpu })),
    otherSeconds: sum(products, ({ kernel, time }) => launchCount(kernel) * (time?.seconds ?? 0)),
  };
}
