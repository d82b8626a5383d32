import { analyzeCollective, type CollectiveOptions } from '../../analysis/collective.js';
import { collectiveReport } from '../../report/terminal/collective.js';
import type { CommandSpec } from '../command.js';
import { systemOption } from '../kernel-flags.js';
import type { OutputFlags } from '../terminal.js';

export const collectiveCommand: CommandSpec = {
  name: 'collective',
  summary: 'how long an all-reduce or another collective takes on a node or a rack',
  examples: [
    'gpuperf collective all-reduce --gpu h100 --gpus 8 --bytes 1MiB,1GiB',
    'gpuperf collective all-to-all --gpu b200,gb200-nvl72 --gpus 8,64 --bytes 64MiB',
  ],
  define: (command, terminal) =>
    command
      .argument('<operation>', 'all-reduce, all-gather, reduce-scatter, all-to-all or send')
      .addOption(systemOption())
      .option('--gpus <counts>', 'GPUs that take part; or a list (default: the whole system)')
      .option('--bytes <sizes>', "the larger of one GPU's input and output; or a list")
      .option('--library <name>', "nccl, or custom for an inference server's own kernels (default: nccl)")
      .option('--link <link>', 'what joins the GPUs: nvlink, fabric or pcie (default: the fastest)')
      .option('--json', 'print JSON')
      .action((operation: string, flags: CollectiveOptions & OutputFlags) => {
        const report = analyzeCollective(operation, flags);
        terminal.report(report, flags, ({ results }, view) => collectiveReport(results, view));
      }),
};
