/** Compiles CUDA programs and links them with the stand-in runtime, several at a time. */
import { mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fail, InputError } from '../base/errors.js';
import { groupBy } from '../base/records.js';
import type { Gpu } from '../gpu/gpu.js';
import { archFor, fitOf, namesArchitecture } from '../inputs/architecture.js';
import { compilablePath, nvccOutput } from '../io/nvcc.js';
import { type Outcome, runProcesses } from '../io/processes.js';
import { type CompiledObject, ObjectCache } from './object-cache.js';
import { standInFolder } from './stand-in.js';
import { nvccIn, type Toolkit } from './toolkit.js';

const SOURCE = /\.(?:cu|c|cc|cpp|cxx)$/;
const LINKED = /\.(?:o|a|so)$/;

export interface BuildRequest {
  /** Sources, and objects and libraries to link with them. */
  files: readonly string[];
  gpu: Gpu;
  flags: readonly string[];
}

export interface Executable {
  path: string;
  /** What ptxas printed, which alone has the spills. */
  log?: string;
}

interface Unit {
  file: string;
  args: string[];
  object?: CompiledObject | InputError;
}

export function isSource(file: string): boolean {
  return SOURCE.test(file);
}

export function isBuildInput(file: string): boolean {
  return isSource(file) || LINKED.test(file);
}

/** For each request its executable, which lasts as long as the toolkit's scratch folder, or why there is none. */
export function buildPrograms(
  requests: readonly BuildRequest[],
  toolkit: Toolkit,
): (Executable | InputError)[] {
  const folder = mkdtempSync(join(toolkit.scratch, 'build-'));
  const plans = requests.map(({ files, gpu, flags }, index) => {
    const all = flagsFor(gpu, flags, toolkit);
    const units = files
      .filter(isSource)
      .map((file): Unit => ({ file, args: [...all, '-c', compilablePath(file)] }));
    return {
      files,
      flags: all,
      units,
      path: join(mkdtempSync(join(folder, `${index}-`)), basename(files[0]).replace(/\.\w+$/, '')),
    };
  });
  compile(
    plans.flatMap(({ units }) => units),
    folder,
    toolkit,
  );

  const errorOf = (units: Unit[]): InputError | undefined =>
    units.map(({ object }) => object).find((object) => object instanceof InputError);
  const objectsOf = (units: Unit[]): CompiledObject[] => units.map(({ object }) => object as CompiledObject);
  const compiled = plans.filter(({ units }) => !errorOf(units));
  const library = compiled.length > 0 ? standInFolder(toolkit) : '';
  const links = compiled.map(({ files, flags, units, path }) => {
    const inputs = [
      ...objectsOf(units).map((object) => object.path),
      ...files.filter((file) => LINKED.test(file)).map(compilablePath),
    ];
    return nvccIn(
      toolkit.scratch,
      [`-L${library}`, ...inputs, ...flags, '-cudart=shared', '-o', path],
      `Linking ${files[0]}`,
    );
  });
  const outcomes = runProcesses(links, toolkit.progress);
  return plans.map((plan) => {
    const { files, units, path } = plan;
    const failure = errorOf(units) ?? failureOf(outcomes[compiled.indexOf(plan)], files[0]);
    return (
      failure ?? {
        path,
        log: objectsOf(units)
          .map(({ log }) => log)
          .join('\n'),
      }
    );
  });
}

function compile(units: Unit[], folder: string, toolkit: Toolkit): void {
  const cache = new ObjectCache(toolkit);
  for (const unit of units) unit.object = cache.find(unit.args);
  const wanted = [
    ...groupBy(
      units.filter(({ object }) => !object),
      ({ args }) => args.join('\0'),
    ).values(),
  ];
  if (wanted.length === 0) return;
  const [objectAt, ruleAt] = ['o', 'd'].map((extension) => (i: number) => join(folder, `${i}.${extension}`));
  const commands = wanted.map(([{ file, args }], i) =>
    nvccIn(toolkit.scratch, [...args, '-MD', '-MF', ruleAt(i), '-o', objectAt(i)], `Compiling ${file}`),
  );
  runProcesses(commands, toolkit.progress).forEach((outcome, i) => {
    const [{ file, args }] = wanted[i];
    const object = { path: objectAt(i), log: outcome.output };
    const failure = failureOf(outcome, file);
    if (!failure) cache.keep(args, object, ruleAt(i));
    for (const unit of wanted[i]) unit.object = failure ?? object;
  });
  cache.removeUnused();
}

function failureOf(outcome: Outcome, file: string): InputError | undefined {
  try {
    return void nvccOutput(outcome, file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const last = error.problems.length - 1;
    const hint = /undefined reference/.test(error.message)
      ? 'name all of its sources, and give its libraries as in --nvcc-flags=-lcublas'
      : undefined;
    return new InputError(error.problems.map((each, i) => (i === last && hint ? { ...each, hint } : each)));
  }
}

/** The user's flags, with what the analysis needs: line numbers, spills, and PTX beside the machine code. */
function flagsFor(gpu: Gpu, given: readonly string[], { archs, release }: Toolkit): string[] {
  const arch = archFor(gpu, archs);
  if (fitOf(arch, gpu) === 'newer')
    fail(
      'unsupported',
      `nvcc ${release} does not compile for ${gpu.name} (${gpu.arch})`,
      'use an older toolkit, or another GPU',
    );
  const flags = given.map((flag) => flag.replace(/^(-arch=|--gpu-architecture=)?native$/, `$1${arch}`));
  const has = (pattern: RegExp): boolean => flags.some((flag) => pattern.test(flag));
  const virtual = flags.flatMap((flag) => /\barch=(compute_\w+),/.exec(flag)?.[1] ?? []);
  return [
    ...(namesArchitecture(flags) ? [] : [`-arch=${arch}`]),
    ...(has(/^(?:-O\d|--optimize)/) ? [] : ['-O2']),
    ...(has(/^(?:-G|--device-debug)$/) ? [] : ['-lineinfo']),
    ...virtual.map((target) => `-gencode=arch=${target},code=${target}`),
    '-Xptxas=-v',
    ...flags,
  ];
}
