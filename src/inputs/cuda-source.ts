import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Gpu } from '../gpu/gpu.js';
import type { ImportContext } from '../importers/importer.js';
import { importSource, sourceOf } from '../importers/index.js';
import type { Kernel } from '../kernel/kernel.js';
import { fail, InputError } from '../base/errors.js';
import { readFile } from '../io/files.js';
import { asGiven, availableArchs, compilablePath, nvccCommand, nvccOutput } from '../io/nvcc.js';
import { runProcess } from '../io/processes.js';
import { outOfReach, type Reach } from '../io/project.js';
import { isWithin, realPath } from '../io/real-path.js';
import { isSourceFile } from '../io/source-files.js';
import { withTemporaryFolder } from '../io/temporary.js';
import { defined, unique } from '../base/records.js';
import { archFor, namesArchitecture } from './architecture.js';
import { always, mergeFiles } from './merge.js';
import { withSpillSites } from './spill-sites.js';

/** The preprocessor's mark of entering a file. */
const ENTERED = /^# 1 ("(?:[^"\\\n]|\\.)*") 1\b/gm;
/** Headers of libraries need not be named like source code: `<vector>`, `<Eigen/Dense>`. */
const HEADER_FOLDER = /[\\/](?:include|Eigen)[\\/]/;

export interface Compilation {
  gpus: Gpu[] | undefined;
  nvccFlags?: string[];
  /** What the file may name. */
  reach: Reach;
}

/** The kernels of a `.cu` file, with their PTX and with the figures that ptxas reports. */
export function compileCuda(
  file: string,
  { gpus, nvccFlags = [], reach }: Compilation,
  context: ImportContext,
): Kernel[] {
  const path = compilablePath(file);
  const targets = namesArchitecture(nvccFlags) ? [] : targetFlags(file, gpus);
  return withTemporaryFolder((folder) => {
    const outputs = ['--keep', '--keep-dir', folder, '-o', join(folder, 'kernels.fatbin')];
    const args = ['-fatbin', '-lineinfo', '-Xptxas', '-v', ...targets, ...nvccFlags, ...outputs, path];
    const outcome = runProcess({ ...nvccCommand(args, file), env: { TMPDIR: folder } }, context.progress);
    const kept = (extension: string): Buffer[] =>
      readdirSync(folder)
        .filter((name) => name.endsWith(extension))
        .map((name) => readFile(join(folder, name)));
    requireIncluded(kept('.ii'), file, reach);
    const searched = [folder, ...includeFolders(nvccFlags)];
    const mayQuote = (named: string): boolean =>
      reach.holds(named) || searched.some((each) => isWithin(realPath(each), realPath(named)));
    const log = nvccOutput(outcome, file, mayQuote);
    const modules = kept('.ptx').filter((module) => module.includes('.entry'));
    if (modules.length === 0)
      fail('missing', 'the file defines no kernel', 'a template needs an instantiation or a launch', {
        file,
      });

    const read = (bytes: Uint8Array): Kernel[] => importSource(sourceOf(file, bytes), context) ?? [];
    const cubins = readdirSync(folder).filter((name) => name.endsWith('.cubin'));
    const logged = read(Buffer.from(log));
    const builds = cubins.length === 1 ? withSpillSites(logged, join(folder, cubins[0])) : logged;
    return modules.map(read).flatMap((kernels) => {
      const own = builds.filter(({ arch }) => modules.length === 1 || arch === kernels[0].arch);
      return mergeFiles([kernels, own], always).map((kernel) => placed(kernel, file));
    });
  });
}

/** The folders of the user's `-I` flags, but for those behind a link, which a checkout could change. */
function includeFolders(flags: readonly string[]): string[] {
  return flags
    .flatMap((flag, i) => {
      const folders = /^(?:-I|-isystem|--(?:system-include|include-path))=?(.*)/.exec(flag)?.[1];
      return (folders === '' ? flags.at(i + 1) : folders)?.split(',') ?? [];
    })
    .filter((each) => realPath(each) === resolve(each));
}

/** `#include` reads any file, and macros can carry its text into a name or a message. Only headers may lie outside. */
function requireIncluded(preprocessed: Buffer[], file: string, reach: Reach): void {
  const marks = preprocessed.flatMap((text) =>
    Array.from(text.toString().matchAll(ENTERED), ([, path]) => path),
  );
  for (const path of unique(marks).map((mark) => mark.slice(1, -1).replace(/\\(.)/g, '$1'))) {
    if (reach.holds(path)) reach.require(path);
    else if (!isSourceFile(path) && !HEADER_FOLDER.test(realPath(path))) {
      const { message, ...problem } = outOfReach(path);
      throw new InputError({ ...problem, message: `the included file ${message}`, location: { file } });
    }
  }
}

function targetFlags(file: string, gpus: Gpu[] | undefined): string[] {
  const available = availableArchs(file);
  if (gpus === undefined || available.length === 0)
    fail(
      'missing',
      'no architecture is given to compile for',
      'add --gpu h100, or --nvcc-flags=-arch=sm_90',
      { file },
    );
  const archs = unique(gpus.map((each) => archFor(each, available)));
  return archs.flatMap((arch) => ['-gencode', `arch=${arch.replace('sm', 'compute')},code=${arch}`]);
}

/** The lines of the PTX and of the log mean nothing in the source. */
function placed(kernel: Kernel, file: string): Kernel {
  const source = kernel.source && { ...kernel.source, file: asGiven(kernel.source.file, file) };
  return defined({ ...kernel, source, origin: { ...kernel.origin, location: source ?? { file } } });
}
