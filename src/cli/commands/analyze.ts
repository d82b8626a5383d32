import { defined } from '../../base/records.js';
import type { LoadOptions } from '../../inputs/options.js';
import { kindOf } from '../../io/files.js';
import { runOnGpu } from '../../programs/run.js';
import { SWEEP_AXES } from '../../model/occupancy-sweep.js';
import { analysisDrawing } from '../../report/svg/drawings.js';
import { analysisReport } from '../../report/terminal/analysis.js';
import { type AccessFlags, accessFields, withAccessFlags } from '../access-flags.js';
import type { CommandSpec } from '../command.js';
import {
  inputOptions,
  type KernelFlags,
  LAUNCH_FIELDS,
  withKernelFlags,
  WORK_FIELDS,
} from '../kernel-flags.js';
import { type Analysis, DETAILS_FLAG, runAnalysis } from '../kernel-report.js';
import { HTML_FLAG, writeHtml } from '../page.js';
import { checkTargets, type PictureFlags, svgFlag, withoutSweeps, writeSvg } from '../pictures.js';

export const analyzeCommand: CommandSpec = {
  name: 'analyze',
  summary: 'everything that the input allows, then what to fix first',
  examples: ['gpuperf analyze examples/transpose.yaml'],
  define: (command, terminal) =>
    withAccessFlags(withKernelFlags(command, [...LAUNCH_FIELDS, ...WORK_FIELDS, 'args', 'cache']), {
      hidden: true,
    })
      .option(...DETAILS_FLAG)
      .option(...svgFlag('the pictures that the input allows'))
      .option(...HTML_FLAG)
      .action((inputs: string[], flags: KernelFlags & AccessFlags & PictureFlags) => {
        const sweep = flags.svg || flags.html ? SWEEP_AXES : undefined;
        const options = { ...inputOptions(flags, terminal, accessFields(flags)), sweep };
        const analysis = runAnalysis(inputs, options, (results) => checkTargets(flags, results, terminal));
        writeSvg(analysisDrawing, analysis, flags, terminal);
        writeHtml((flags.html && wholeProgram(inputs, options, analysis)) || analysis, flags, terminal);
        const { report, gpus } = sweep ? withoutSweeps(analysis) : analysis;
        terminal.report(report, flags, ({ results }, view) => analysisReport(results, view), gpus);
      }),
};

/** The page of one recording, with nothing selected or changed, is that of `run`, which has its timeline. */
function wholeProgram(inputs: string[], options: LoadOptions, { gpus }: Analysis): Analysis | undefined {
  const isWhole = !options.kernel && Object.keys(defined(options.fields ?? {})).length === 0;
  if (!isWhole || inputs.length !== 1 || gpus.length !== 1) return undefined;
  const [file] = inputs;
  if (!file.endsWith('.gpuperf') || kindOf(file) !== 'file') return undefined;
  return { report: runOnGpu(file, { ...options, nvccFlags: undefined }).report, gpus };
}
