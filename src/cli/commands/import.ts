import { importKernels } from '../../inputs/import.js';
import { descriptorLines } from '../../report/descriptor.js';
import { jsonLines } from '../../report/json.js';
import type { CommandSpec } from '../command.js';
import { inputOptions, type KernelFlags, withKernelFlags } from '../kernel-flags.js';

export const importCommand: CommandSpec = {
  name: 'import',
  summary: 'turn compiler or profiler output into a descriptor',
  examples: [
    'gpuperf import examples/inputs/build.log --gpu h100 --block 256',
    'gpuperf import examples/inputs/trace.json --json',
  ],
  define: (command, terminal) =>
    withKernelFlags(command, ['block', 'grid', 'dynamicSmem']).action(
      (inputs: string[], flags: KernelFlags) => {
        const descriptor = importKernels(inputs, inputOptions(flags, terminal));
        terminal.print(flags.json ? jsonLines(descriptor) : descriptorLines(descriptor));
      },
    ),
};
