import { type Command, Option } from 'commander';
import type { InputOptions, LoadOptions } from '../inputs/options.js';
import { SIMPLE_FIELDS, type SimpleField } from '../kernel/kernel-schema.js';
import type { Kernel } from '../kernel/kernel.js';
import type { BatchOptions } from '../analysis/batch.js';
import { fail } from '../base/errors.js';
import { kebabCase, quote } from '../base/format.js';
import { batchOptions } from './batch-options.js';
import { shellWords } from './shell-words.js';
import type { OutputFlags, Terminal } from './terminal.js';

export type KernelFlags = OutputFlags & {
  [F in SimpleField]?: Kernel[F] extends boolean | undefined ? boolean : string;
} & {
  gpu?: string[];
  kernel?: string[];
  set?: string[];
  nvccFlags?: string[];
  exact?: boolean;
};

export const LAUNCH_FIELDS: SimpleField[] = ['block', 'grid', 'registers', 'smem', 'dynamicSmem'];
export const WORK_FIELDS: SimpleField[] = ['flops', 'bytes', 'dtype', 'unit', 'measured'];

const SWITCHES: SimpleField[] = ['sparse', 'smemIsStatic'];

/** For a flag that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function gpuOption(help = 'a product, an architecture, a spec file, a list, or all'): Option {
  return new Option('--gpu <gpus>', help).argParser(repeated);
}

/** `--gpu`, for a command that also takes systems. */
export function systemOption(): Option {
  return gpuOption('a GPU, a system, a spec file of either, or a list');
}

/** Gives a command its inputs, and a flag for every simple field. Help lists the fields that are `shown`. */
export function withKernelFlags(command: Command, shown: readonly SimpleField[]): Command {
  command
    .argument(
      '[inputs...]',
      'descriptors, compiler or profiler output, folders, globs, or - for standard input',
    )
    .addOption(gpuOption())
    .option('--kernel <pattern>', 'keep the kernels of this name; * and ? match any characters', repeated)
    .option('--set <name=value>', 'give a param a value', repeated)
    .option('--nvcc-flags <flags>', 'flags for compiling a .cu input', repeated)
    .option('--allow <folder>', 'let files of the project name and quote those in this folder', repeated)
    .addOption(new Option('--exact', 'simulate every block, not a sample').hideHelp(!shown.includes('args')))
    .option('--json', 'print JSON');
  for (const field of Object.keys(SIMPLE_FIELDS) as SimpleField[]) {
    const flag = `--${kebabCase(field)}${SWITCHES.includes(field) ? '' : ' <value>'}`;
    const option = new Option(flag, SIMPLE_FIELDS[field][0]).hideHelp(!shown.includes(field));
    command.addOption(
      option.helpGroup('Kernel (every simple field of a descriptor is a flag, and wins over a file):'),
    );
  }
  return command;
}

/** What the flags of `withKernelFlags` ask for. `more` adds fields that a command has flags of its own for. */
export function inputOptions(
  flags: KernelFlags,
  terminal: Terminal,
  more: InputOptions['fields'] = {},
): LoadOptions & BatchOptions {
  const simple = Object.keys(SIMPLE_FIELDS).map((field) => [field, flags[field as SimpleField]]);
  return {
    gpu: flags.gpu,
    kernel: flags.kernel,
    set: Object.fromEntries(flags.set?.map(assignment) ?? []),
    fields: { ...Object.fromEntries(simple), ...more },
    nvccFlags: flags.nvccFlags?.flatMap(shellWords),
    exact: flags.exact,
    ...batchOptions(terminal.io),
    project: terminal.project,
    stdin: terminal.io.stdin,
    warn: terminal.warn,
    progress: terminal.progress,
  };
}

/** Splits `n=4096`. */
export function assignment(text: string): [name: string, value: string] {
  const [, name, value] =
    /^\s*([^=]+?)\s*=(.*)$/s.exec(text) ??
    fail('usage', `${quote(text)} has no "="`, 'write name=value, such as n=4096');
  return [name, value];
}
