import { dirname } from 'node:path';
import { collecting, fail, InputError, type Problem } from '../base/errors.js';
import { resolvedPath } from '../io/files.js';
import { Project } from '../io/project.js';
import { quote } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import { asDocument, type Form, requireForm, TEXT } from '../base/misuse.js';
import { isRecord, unique } from '../base/records.js';
import { builtinGpuCalled, builtinGpus } from './builtin.js';
import type { Gpu } from './gpu.js';
import { suggestedGpu } from './names.js';
import { readSpec } from './spec.js';
import { builtinSystem } from './systems/builtin.js';

export function isProduct(gpu: Gpu): boolean {
  return gpu.id !== gpu.arch;
}

/** Where spec files are looked up. Without `namedBy`, the file that names them, they are the user's. */
interface Lookup {
  project?: Project;
  namedBy?: string;
}

/** A product, an alias, an architecture, a spec file, a list of them, `all`, or a spec as `findGpu` returns it. */
export type GpuSelectors = string | Gpu | readonly (string | Gpu)[];

const SELECTORS: Form = [
  'a name, a spec, or a list of them',
  (value) => [value].flat().every((each) => typeof each === 'string' || isRecord(each)),
];

export function findGpus(selectors: GpuSelectors, lookup: Lookup = {}): Gpu[] {
  return selectGpus(selectors, (name) => findExtended(name, dirname(lookup.namedBy ?? '.'), lookup, 0));
}

/** `findOne` looks up a name, or the path of a spec file. */
export function selectGpus(selectors: GpuSelectors, findOne: (name: string) => Gpu): Gpu[] {
  requireForm('the GPU', selectors, SELECTORS);
  const problems: Problem[] = [];
  const resolve = (each: string | Gpu): Gpu | Gpu[] => {
    if (typeof each !== 'string') return checked(each);
    return /^all$/i.test(each) ? builtinGpus().filter(isProduct) : findOne(each);
  };
  const listed = [selectors]
    .flat()
    .flatMap((each): (string | Gpu)[] => (typeof each === 'string' ? namesIn(each) : [each]));
  const found = unique(listed).flatMap((each) => collecting(problems, () => resolve(each)) ?? []);
  if (problems.length > 0) throw new InputError(problems);
  return withDistinctIds(unique(found));
}

/** A caller's own spec must pass as a spec file would. */
function checked(gpu: Gpu): Gpu {
  if (builtinGpus().includes(gpu)) return gpu;
  return readSpec(asDocument({ ...gpu, id: gpu.id ?? 'gpu' }, 'the GPU'), '<gpu>', namedGpu);
}

/** The built-in GPU of this name, or that of the system of this name. One must exist. */
export function namedGpu(name: string): Gpu {
  return builtinGpu(name) ?? builtinSystem(name)?.gpu ?? unknownGpu(name);
}

export function namesIn(selectors: string | readonly string[]): string[] {
  return [selectors].flat().flatMap((selector) => selector.split(',').map((name) => name.trim()));
}

/** One GPU, by name or by the path of a spec file that is relative to `folder`. */
export function findGpu(name: string, folder = '.'): Gpu {
  requireForm('the name of the GPU', name, TEXT);
  requireForm('the folder', folder, TEXT);
  return findExtended(name, folder, {}, 0);
}

function findExtended(name: string, folder: string, lookup: Lookup, depth: number): Gpu {
  if (!isSpecPath(name)) return namedGpu(name);
  requireShortChain(depth);
  const file = resolvedPath(name, folder);
  const { project = new Project(), namedBy } = lookup;
  return project.spec(file, namedBy, (text) =>
    readSpec(text, file, (base) => findExtended(base, dirname(file), { project, namedBy: file }, depth + 1)),
  );
}

/** `depth` files extend the one that is about to be read. */
export function requireShortChain(depth: number): void {
  if (depth < LIMITS.extendsDepth) return;
  const message = `more than ${LIMITS.extendsDepth} specs extend one another`;
  fail('limit', message, 'look for a spec that extends itself');
}

export function isSpecPath(name: string): boolean {
  return /[/\\]|\.(ya?ml|json)$/i.test(name);
}

/** The built-in GPU of this id, name or alias. Letter case, separators and brand names do not matter. */
export function builtinGpu(name: string): Gpu | undefined {
  return builtinGpuCalled(architectureOf(name) ?? name);
}

/** The id of the architecture that a compiler's target or a compute capability stands for. */
export function architectureOf(target: string): string | undefined {
  const nvidia = /^(?:sm|compute|cc)[_ -]?(\d{1,2})\.?(\d)[af]?$|^(\d{1,2})\.(\d)[af]?$/i.exec(target.trim());
  if (nvidia) return `sm_${nvidia[1] ?? nvidia[3]}${nvidia[2] ?? nvidia[4]}`;
  return /^gfx[\da-f]+/i.exec(target.trim())?.[0].toLowerCase();
}

function unknownGpu(name: string): never {
  const match = suggestedGpu(name, builtinGpus());
  const guess = match ? `did you mean ${quote(match.id)}? ` : '';
  return fail(
    'unknown-name',
    `unknown GPU ${quote(name)}`,
    `${guess}"gpuperf gpus" lists the built-in ones, and a spec file adds another`,
  );
}

function withDistinctIds(gpus: Gpu[]): Gpu[] {
  const twin = gpus.find((gpu, i) => gpus.findIndex(({ id }) => id === gpu.id) < i);
  if (twin)
    fail('bad-value', `two of the GPUs have the id ${quote(twin.id)}`, 'give your spec an "id" of its own');
  return gpus;
}
