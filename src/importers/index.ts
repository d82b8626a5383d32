import type { Kernel } from '../kernel/kernel.js';
import { fail, locating } from '../language/errors.js';
import { defined, groupBy, unique } from '../language/records.js';
import { demangleAll } from './demangle.js';
import type { ImportContext, Importer, Source } from './importer.js';
import { ptxasLog } from './ptxas.js';

export { sourceOf } from './importer.js';

/** The most static shared memory that CUDA allows a kernel. */
const STATIC_LIMIT = 48 * 1024;

/** These look for their lines anywhere in a text. */
const LOGS: readonly Importer[] = [ptxasLog];

/** The kernels in a compiler's or a profiler's output, or nothing if `source` is neither. */
export function importSource(source: Source, context: ImportContext): Kernel[] | undefined {
  const { file } = source;
  return locating({ file }, () => {
    const importer = isDescriptor(source) ? undefined : LOGS.find((format) => format.recognises(source));
    if (!importer) return undefined;
    const kernels = importer.read(source, context);
    if (kernels.length === 0) fail('missing', `this ${importer.format} holds no kernels`, importer.whenEmpty);
    return finished(ofChosenArchs(kernels, context), source, context);
  });
}

/** A descriptor may quote a log in a comment or a name. */
function isDescriptor(source: Source): boolean {
  const text = source.text();
  const start = /^[ \t]*[^\s#].{0,200}/m.exec(text)?.[0].trim() ?? '';
  if (/^\{(?:$|\s*["\w])/.test(start)) return /\b(?:kernels|name|from|registers)"?\s*:/.test(text);
  return (
    /^(?:---|%YAML|["']?\w+["']?\s*:(?:\s|$))/.test(start) &&
    /^["']?(?:kernels|name|from|block|registers)["']? *:/m.test(text)
  );
}

/** Chooses for each kernel, since the files of one build need not have the same targets. */
function ofChosenArchs(kernels: Kernel[], { chooseArchs }: ImportContext): Kernel[] {
  if (!chooseArchs) return kernels;
  const unwanted = new Set<Kernel>();
  for (const builds of groupBy(kernels, (kernel) => kernel.name).values()) {
    const available = unique(builds.flatMap((kernel) => kernel.arch ?? []));
    if (available.length < 2) continue;
    const chosen = chooseArchs(available);
    for (const kernel of builds) if (kernel.arch && !chosen.includes(kernel.arch)) unwanted.add(kernel);
  }
  return kernels.filter((kernel) => !unwanted.has(kernel));
}

/** Demangles the kernels, and keeps one of those that several files of a build compiled alike. */
function finished(kernels: Kernel[], { file }: Source, { progress }: ImportContext): Kernel[] {
  const distinct = withoutRepeats(kernels);
  const symbols = distinct.map((kernel) => kernel.name);
  const names = demangleAll(symbols, (done) => progress?.('Demangling names', done, symbols.length));
  return distinct.map(({ name: symbol, ...kernel }, i) =>
    defined({
      name: names[i],
      symbol,
      ...kernel,
      smemIsStatic: (kernel.smem ?? 0) > STATIC_LIMIT || undefined,
      origin: { location: { file }, ...kernel.origin },
    }),
  );
}

function withoutRepeats(kernels: Kernel[]): Kernel[] {
  const kept = new Set<Kernel>();
  for (const namesakes of groupBy(kernels, (kernel) => kernel.name).values()) {
    const alike =
      namesakes.length === 1
        ? [namesakes]
        : groupBy(namesakes, ({ name, origin, ...figures }) => JSON.stringify(figures)).values();
    for (const [first] of alike) kept.add(first);
  }
  return kernels.filter((kernel) => kept.has(kernel));
}
