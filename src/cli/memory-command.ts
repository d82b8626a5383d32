import type { MemorySpace } from '../analysis/accesses.js';
import type { SectionView } from '../report/terminal/section.js';
import { type AccessFlags, accessFields, withAccessFlags } from './access-flags.js';
import type { CommandSpec } from './command.js';
import { inputOptions, type KernelFlags, LAUNCH_FIELDS, withKernelFlags } from './kernel-flags.js';
import { DETAILS_FLAG, printSection, runAnalysis } from './kernel-report.js';

/** `banks` and `coalesce` are one command, about one memory each. */
export function defineMemoryCommand(space: MemorySpace, view: SectionView): CommandSpec['define'] {
  return (command, terminal) =>
    withAccessFlags(withKernelFlags(command, [...LAUNCH_FIELDS, 'args']))
      .option(...DETAILS_FLAG)
      .action((inputs: string[], flags: KernelFlags & AccessFlags) => {
        const options = inputOptions(flags, terminal, accessFields(flags, space));
        printSection(
          runAnalysis(inputs, { ...options, sections: ['accesses'], space }),
          view,
          flags,
          terminal,
        );
      });
}
