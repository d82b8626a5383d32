import { analyzeLlm, type LlmOptions } from '../../analysis/llm-files.js';
import { llmReport } from '../../report/terminal/llm.js';
import type { CommandSpec } from '../command.js';
import { systemOption } from '../kernel-flags.js';
import type { OutputFlags } from '../terminal.js';

export const llmCommand: CommandSpec = {
  name: 'llm',
  summary: 'whether a language model fits, and how long decode and prefill take',
  examples: [
    'gpuperf llm examples/llm/dense-70b.json --gpu h100 --tp 2,4,8 --batch 32',
    'gpuperf llm examples/llm/dense-8b.json --gpu h100,h200,mi300x --batch 8 --context 4096',
    'gpuperf llm examples/llm/latent-670b.json --gpu h200 --gpus 16 --max-latency 50ms',
    'gpuperf llm examples/llm/latent-670b.json --gpu gb200-nvl72 --dp 32 --ep 32 --batch 64',
  ],
  define: (command, terminal) =>
    command
      .argument('<configs...>', "a Hugging Face model's config.json, its folder, or - for standard input")
      .addOption(systemOption())
      .option('--batch <counts>', 'sequences on one data-parallel rank; or a list (default: 1)')
      .option('--context <tokens>', 'tokens in each sequence, such as 4096 or 32K; or a list (default: 2048)')
      .option('--dtype <type>', "the type of the weights, in place of the configuration's")
      .option(
        '--kv-dtype <type>',
        "the type of the KV cache (default: the checkpoint's, else the activations')",
      )
      .option('--tp <gpus>', 'GPUs that share the model by tensor parallelism; or a list')
      .option('--pp <stages>', 'stages of the pipeline; or a list')
      .option('--dp <ranks>', 'data-parallel ranks, each with its own batch; or a list')
      .option('--ep <gpus>', 'GPUs of --dp x --tp that the experts are spread over; or a list')
      .option(
        '--gpus <count>',
        'rank the layouts that fit on this many GPUs, such as 16 for two nodes; or a list',
      )
      .option('--max-latency <time>', 'the longest that a ranked layout may take for a token, such as 30ms')
      .option('--link <link>', 'what joins the GPUs: nvlink, fabric or pcie (default: the fastest)')
      .option('--details', 'report each case in full, not as a row of a table')
      .option('--json', 'print JSON')
      .action((configs: string[], flags: LlmOptions & OutputFlags) => {
        const report = analyzeLlm(configs, {
          ...flags,
          stdin: terminal.io.stdin,
          warn: terminal.warn,
          progress: terminal.progress,
        });
        terminal.report(report, flags, ({ results }, view) => llmReport(results, view));
      }),
};
