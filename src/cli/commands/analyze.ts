import { analysisReport } from '../../report/terminal/analysis.js';
import type { CommandSpec } from '../command.js';
import {
  inputOptions,
  type KernelFlags,
  LAUNCH_FIELDS,
  withKernelFlags,
  WORK_FIELDS,
} from '../kernel-flags.js';
import { DETAILS_FLAG, runAnalysis } from '../kernel-report.js';

export const analyzeCommand: CommandSpec = {
  name: 'analyze',
  summary: 'everything that the input allows, then what to fix first',
  examples: ['gpuperf analyze examples/transpose.yaml'],
  define: (command, terminal) =>
    withKernelFlags(command, [...LAUNCH_FIELDS, ...WORK_FIELDS, 'args', 'cache'])
      .option(...DETAILS_FLAG)
      .action((inputs: string[], flags: KernelFlags) => {
        const { report, gpus } = runAnalysis(inputs, inputOptions(flags, terminal));
        terminal.report(report, flags, ({ results }, view) => analysisReport(results, view), gpus);
      }),
};
