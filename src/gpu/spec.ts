import { type Document, readDocument } from '../schema/document.js';
import { fail, InputError, locating, type Problem } from '../base/errors.js';
import { quote } from '../base/format.js';
import { fileStem } from '../base/file-name.js';
import { type Schema, validate } from '../schema/schema.js';
import { extend, valueAt } from './extend.js';
import type { Gpu } from './gpu.js';
import { type Spec, specSchema } from './spec-schema.js';

/** The fields that each section must have, once the spec is joined with the one that it extends. */
const REQUIRED: Readonly<Record<string, string[]>> = {
  memory: ['bandwidth'],
  sm: ['warpSize', 'maxWarps', 'maxBlocks', 'maxThreadsPerBlock', 'schedulers', 'registers', 'shared'],
  'sm.registers': ['perSm', 'perBlock', 'perThread', 'unit', 'allocatedPer', 'warpUnit'],
  'sm.registers.accumulation': ['perThread', 'alignment'],
  'sm.registers.scalar': ['perScheduler', 'perWarp', 'unit', 'reserved'],
  'sm.shared': ['perSm', 'perBlock', 'reserved', 'unit'],
  'sm.cluster': ['portable'],
  'sm.tensorMemory': ['columns', 'unit'],
  banks: ['count', 'width', 'basis', 'pairedLoads', 'matrixOps', 'phases'],
  coalescing: ['sector', 'line', 'basis'],
};

let schema: Schema<Spec> | undefined;

/** Reads one spec file. `findBase` looks up what it extends. */
export function readSpec(text: string, file: string, findBase: (name: string) => Gpu): Gpu {
  const document = readDocument(text, file);
  if (document.value === null) fail('missing', 'the spec is empty', 'start with "extends: h100"', { file });
  const spec = validate((schema ??= specSchema()), document.value, document);
  const baseName = spec.extends;
  const base = baseName
    ? locating(document.place(['extends']).location, () => findBase(baseName))
    : undefined;
  const gpu = extend(base, { ...spec, id: spec.id ?? fileStem(file) });
  const problems = [...omissions(gpu, document), ...contradictions(gpu, document)];
  if (problems.length > 0) throw new InputError(problems);
  return gpu;
}

function omissions(gpu: Gpu, document: Document): Problem[] {
  if (!gpu.sm && !(gpu.peaks && gpu.memory)) {
    const hint = 'give "peaks" and "memory.bandwidth", or "extends" with a built-in GPU';
    return [{ code: 'missing', message: 'the spec describes no hardware', hint, ...document.place([]) }];
  }
  return Object.entries(REQUIRED).flatMap(([section, fields]) =>
    fields
      .filter((field) => valueAt(gpu, section) && valueAt(gpu, `${section}.${field}`) === undefined)
      .map((field) => ({
        code: 'missing' as const,
        message: `${section}.${field} is missing`,
        hint: 'add it, or extend a built-in GPU that has it',
        ...document.place(section.split('.'), 'key'),
      })),
  );
}

function contradictions(gpu: Gpu, document: Document): Problem[] {
  const problems: Problem[] = [];
  const report = (path: string, message: string, hint: string): void =>
    void problems.push({ code: 'bad-value', message, hint, ...document.place(path.split('.')) });
  const shared = gpu.sm?.shared;
  if (
    shared?.carveouts?.some((step, i, steps) => step <= steps[i - 1]) ||
    (shared?.carveouts && shared.carveouts.at(-1) !== shared.perSm)
  ) {
    report(
      'sm.shared',
      'sm.shared.carveouts must rise to sm.shared.perSm',
      'list the sizes in ascending order',
    );
  }
  if (shared && (shared.perBlockOptIn ?? shared.perBlock) + shared.reserved > shared.perSm) {
    report('sm.shared', 'a block may have more shared memory than the SM', 'lower perBlock or perBlockOptIn');
  }
  for (const path of gpu.unconfirmed.filter((field) => valueAt(gpu, field) === undefined)) {
    report(
      'unconfirmed',
      `the spec has no field ${quote(path)}`,
      'name fields by their path, such as links.pcie',
    );
  }
  return problems;
}
