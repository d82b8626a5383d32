import { bandwidthView } from '../../report/terminal/bandwidth.js';
import type { CommandSpec } from '../command.js';
import { inputOptions, type KernelFlags, LAUNCH_FIELDS, withKernelFlags } from '../kernel-flags.js';
import { DETAILS_FLAG, printSection, runAnalysis } from '../kernel-report.js';

export const bandwidthCommand: CommandSpec = {
  name: 'bandwidth',
  summary: 'what bandwidth a launch can draw, and what moving its data over a link costs',
  examples: ['gpuperf bandwidth --gpu h100 --block 256 --registers 32 --bytes-in-flight 4 --bytes 2GB'],
  define: (command, terminal) =>
    withKernelFlags(command, [
      ...LAUNCH_FIELDS,
      'blocksPerSm',
      'bytes',
      'bytesInFlight',
      'transferBytes',
      'measured',
    ])
      .option(...DETAILS_FLAG)
      .action((inputs: string[], flags: KernelFlags) => {
        // A GPU's own figures are an answer, even with no kernel.
        const name = flags.name ?? (inputs.length === 0 ? 'kernel' : undefined);
        const analysis = runAnalysis(inputs, {
          ...inputOptions(flags, terminal, { name }),
          sections: ['bandwidth'],
        });
        printSection(analysis, bandwidthView, flags, terminal);
      }),
};
