import { collecting, fail, InputError, type Problem } from '../base/errors.js';
import { kebabCase } from '../base/format.js';
import { groupBy, unique } from '../base/records.js';
import { type Job, loadJobs } from '../inputs/jobs.js';
import type { Input, LoadOptions } from '../inputs/options.js';
import { SIMPLE_FIELDS } from '../kernel/kernel-schema.js';
import { type Axis, configOf, productOf, refuseTooMany, shellWord } from './product.js';
import type { UnrankedSpace } from '../analysis/tuning/space.js';

/** One space for each GPU. A candidate is all the kernels of the inputs, with one value for each param. */
export function descriptorSpaces(
  inputs: readonly Input[],
  axes: readonly Axis[],
  options: LoadOptions,
): UnrankedSpace[] {
  if (axes.every(([, values]) => values.length === 1))
    fail(
      'usage',
      'there is nothing to choose between',
      'give a param several values, such as --set block=64,128,256',
    );
  const combinations = productOf(axes);
  const fields = fieldsAmong(combinations[0], inputs, options);
  if (fields.includes('block'))
    options.warn?.(
      '"block" is no param here, so every candidate keeps the same grid; write the grid in terms of a param to let it follow',
    );
  const problems: Problem[] = [];
  const loaded = combinations.map((combination, done) => {
    options.progress?.('Reading candidates', done, combinations.length);
    const own: Problem[] = [];
    const jobs = collecting(own, () => load(inputs, combination, fields, options));
    problems.push(...own.slice(0, 1));
    if (jobs) refuseTooMany(axes, unique(jobs.map(({ gpu }) => gpu.id)).length);
    return {
      config: configOf(combination, axes),
      jobs: jobs ?? [],
      failure: own[0] && `is refused: ${own[0].message}`,
    };
  });
  if (problems.length === loaded.length) throw new InputError(problems[0]);
  const all = loaded.flatMap(({ jobs }) => jobs);
  return Array.from(
    groupBy(all, ({ gpu }) => gpu.id),
    ([id, own]) => ({
      name: nameOf(own, inputs),
      gpu: own[0].gpu,
      variants: loaded.map(({ config, jobs, failure }) => ({
        config,
        code: Object.entries(config)
          .map(([name, value]) =>
            fields.includes(name)
              ? `--${kebabCase(name)} ${shellWord(String(value))}`
              : `--set ${shellWord(`${name}=${value}`)}`,
          )
          .join(' '),
        jobs: jobs.filter(({ gpu }) => gpu.id === id),
        failure,
      })),
    }),
  );
}

function load(
  inputs: readonly Input[],
  combination: Record<string, string>,
  fields: readonly string[],
  options: LoadOptions,
): Job[] {
  const only = (asField: boolean): Record<string, string> =>
    Object.fromEntries(Object.entries(combination).filter(([name]) => fields.includes(name) === asField));
  return loadJobs(inputs, { ...options, set: only(false), fields: { ...options.fields, ...only(true) } });
}

/** A name such as `registers` or `block` sets that field, unless the inputs use a param of that name. */
function fieldsAmong(
  combination: Record<string, string>,
  inputs: readonly Input[],
  options: LoadOptions,
): string[] {
  const names = Object.keys(combination).filter((name) => Object.hasOwn(SIMPLE_FIELDS, name));
  if (names.length === 0) return [];
  const set = Object.fromEntries(Object.entries(combination).filter(([name]) => !names.includes(name)));
  const without = collecting([], () => loadJobs(inputs, { ...options, set, warn: undefined }));
  return names.filter((name) => without?.every(({ kernel }) => kernel.params?.[name] === undefined));
}

function nameOf(jobs: readonly Job[], inputs: readonly Input[]): string {
  const names = unique(jobs.map(({ kernel }) => kernel.name));
  return names.length > 1 && typeof inputs[0] === 'string' ? inputs[0] : names[0];
}
