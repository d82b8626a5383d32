import { dirname, isAbsolute, join } from 'node:path';
import type { ImportContext } from '../importers/importer.js';
import { importSource, sourceOf } from '../importers/index.js';
import { type Entry, readDescriptor } from '../kernel/descriptor.js';
import type { Kernel } from '../kernel/kernel.js';
import { withoutParameters, matchesKernel } from '../kernel/name.js';
import { overridden, readFlags } from '../kernel/overrides.js';
import { readParam } from '../kernel/params.js';
import { fail, locating } from '../language/errors.js';
import { readFile } from '../language/files.js';
import { quote } from '../language/format.js';
import type { Params } from '../language/quantity.js';
import { defined } from '../language/records.js';
import { didYouMean } from '../language/suggest.js';
import type { LoadOptions } from './options.js';

/** The kernels of the inputs, selected and with the flags applied. */
export function loadKernels(inputs: readonly string[], options: LoadOptions): Kernel[] {
  const set: Record<string, number> = {};
  for (const [name, value] of Object.entries(options.set ?? {})) set[name] = readParam(name, value, set);
  const context: ImportContext = {
    warn: options.warn ?? (() => {}),
    progress: options.progress,
    sibling: ({ file }, name) => sourceOf(join(dirname(file), name), readFile(join(dirname(file), name))),
  };
  if (inputs.length === 0 && Object.keys(defined(options.fields ?? {})).length === 0) {
    fail(
      'usage',
      'no kernel is given',
      'name a file, "-" for standard input, or describe one with flags such as --block',
    );
  }
  const read =
    inputs.length > 0
      ? inputs.flatMap((input) => kernelsIn(input, set, context, options))
      : [{ name: 'kernel' }];
  const params = Object.keys(set).length > 0 ? set : undefined;
  const flags = new Map<Params | undefined, Partial<Kernel>>();
  return selected(options.amend?.(read) ?? read, [options.kernel ?? []].flat()).map((kernel) => {
    const scope = kernel.params ?? params;
    if (!flags.has(scope)) flags.set(scope, { ...readFlags(options.fields ?? {}, scope), params: scope });
    return overridden(kernel, flags.get(scope) ?? {});
  });
}

function kernelsIn(input: string, set: Params, context: ImportContext, { stdin }: LoadOptions): Kernel[] {
  const source = input === '-' && stdin ? sourceOf('<stdin>', stdin()) : sourceOf(input, readFile(input));
  const imported = new Map<string, Kernel[]>();
  const importFile = (path: string): Kernel[] => {
    const file = isAbsolute(path) ? path : join(dirname(source.file), path);
    if (!imported.has(file)) imported.set(file, importSource(sourceOf(file, readFile(file)), context) ?? []);
    return imported.get(file) ?? [];
  };
  return (
    importSource(source, context) ??
    readDescriptor(source.text(), source.file, set).flatMap((entry) => resolved(entry, importFile))
  );
}

function resolved({ from, entry, ...fields }: Entry, importFile: (path: string) => Kernel[]): Kernel[] {
  if (!from) return [{ name: 'kernel', ...fields }];
  return locating(fields.origin?.locate?.(['from']), () =>
    selected(from.flatMap(importFile), [entry ?? fields.name ?? '*']).map((kernel) =>
      overridden(kernel, fields),
    ),
  );
}

function selected(kernels: Kernel[], patterns: string[]): Kernel[] {
  for (const pattern of patterns.filter((each) => !kernels.some((kernel) => matchesKernel(each, kernel)))) {
    fail(
      'unknown-name',
      `no kernel matches ${quote(pattern)}`,
      didYouMean(
        pattern,
        kernels.map(({ name }) => withoutParameters(name)),
      ),
    );
  }
  return kernels.filter(
    (kernel) => patterns.length === 0 || patterns.some((pattern) => matchesKernel(pattern, kernel)),
  );
}
