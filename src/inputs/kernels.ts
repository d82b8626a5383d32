import { onceEach } from '../base/lazy.js';
import type { Gpu } from '../gpu/gpu.js';
import type { ImportContext } from '../importers/importer.js';
import type { Kernel } from '../kernel/kernel.js';
import { overridden, readFlags } from '../kernel/overrides.js';
import { readSet } from '../kernel/params.js';
import { collecting, fail, InputError, type Problem } from '../base/errors.js';
import { asDocument } from '../base/misuse.js';
import { quote } from '../base/format.js';
import type { Params } from '../schema/quantity.js';
import { defined, unique } from '../base/records.js';
import { didYouMean } from '../base/suggest.js';
import { archFor } from './architecture.js';
import { diskHost, type Host, type KernelReader } from './host.js';
import { ifComplementary, mergeFiles } from './merge.js';
import type { Input, LoadOptions } from './options.js';
import { selected } from './selection.js';

/** The kernels of the inputs, selected and with the flags applied. */
export function loadKernels(inputs: readonly Input[], options: LoadOptions): Kernel[] {
  const { kernels, unselected } = readKernels(inputs, options, diskHost(options));
  return kernels.filter((kernel) => !unselected.has(kernel));
}

/** The same, among the kernels of the same name that were not selected. An id depends on those too. */
export function readKernels(
  inputs: readonly Input[],
  options: LoadOptions,
  host: Host,
): { kernels: Kernel[]; unselected: Set<Kernel> } {
  const { fields = {}, amend } = options;
  const set = readSet(options.set);
  if (inputs.length === 0 && Object.keys(defined(fields)).length === 0) {
    fail(
      'usage',
      'no kernel is given',
      'name a file, "-" for standard input, or describe one with flags such as --block',
    );
  }

  const reader = host.reader(
    set,
    options.gpu === undefined ? undefined : archChooser(host.gpus(options.gpu)),
  );
  const read = inputs.length > 0 ? readAll(unique(inputs), reader) : [{ name: 'kernel' }];
  const flagText = asDocument([fields, Object.values(options.set ?? {})], 'a field');
  refuseUnusedParams(set, [...reader.descriptors, flagText, options.otherText ?? ''], read);

  const params = Object.keys(set).length > 0 ? set : undefined;
  const flagsIn = onceEach((scope: Params | undefined) => ({ ...readFlags(fields, scope), params: scope }));
  const withFlags = (kernel: Kernel): Kernel => overridden(kernel, flagsIn(kernel.params ?? params));
  const all = amend?.(read) ?? read;
  const chosen = new Set(selected(all, [options.kernel ?? []].flat()));
  const names = new Set(chosen.size < all.length ? Array.from(chosen, ({ name }) => name) : []);
  const kept = all.filter((kernel) => chosen.has(kernel) || names.has(kernel.name));
  const kernels = kept.map(withFlags);
  return { kernels, unselected: new Set(kernels.filter((_, i) => !chosen.has(kept[i]))) };
}

function readAll(inputs: Input[], reader: KernelReader): Kernel[] {
  const problems: Problem[] = [];
  const read = inputs.map((input) => collecting(problems, () => reader.read(input)) ?? []);
  if (problems.length > 0) throw new InputError(problems);
  return mergeFiles(read, ifComplementary);
}

/** With the GPUs known beforehand, the builds for others need not even be decompressed. */
function archChooser(gpus: Gpu[]): ImportContext['chooseArchs'] {
  const known = new Map<string, string[]>();
  return (available) => {
    const key = available.join();
    const chosen = known.get(key) ?? unique(gpus.map((each) => archFor(each, available)));
    known.set(key, chosen);
    return chosen;
  };
}

function refuseUnusedParams(set: Params, texts: string[], kernels: Kernel[]): void {
  const names = Object.keys(set);
  const words = new Set(names.length > 0 ? texts.flatMap((text) => text.match(/\w+/g) ?? []) : []);
  const unused = names.find((name) => !words.has(name));
  if (unused === undefined) return;
  const known = unique(kernels.flatMap(({ params = {} }) => Object.keys(params))).filter((name) =>
    words.has(name),
  );
  fail('unknown-name', `nothing uses the param ${quote(unused)}`, didYouMean(unused, known));
}
