import { analyzeLlm, type LlmOptions } from '../../analysis/llm.js';
import { llmReport } from '../../report/terminal/llm.js';
import type { CommandSpec } from '../command.js';
import { gpuOption } from '../kernel-flags.js';
import type { OutputFlags } from '../terminal.js';

export const llmCommand: CommandSpec = {
  name: 'llm',
  summary: 'whether a language model fits, and how long decode and prefill take',
  examples: [
    'gpuperf llm examples/llm/dense-70b.json --gpu h100 --tp 2,4,8 --batch 32',
    'gpuperf llm examples/llm/dense-8b.json --gpu h100,h200,mi300x --batch 8 --context 4096',
  ],
  define: (command, terminal) =>
    command
      .argument('<configs...>', "a Hugging Face model's config.json, its folder, or - for standard input")
      .addOption(gpuOption())
      .option('--batch <counts>', 'sequences at once; a list compares them (default: 1)')
      .option('--context <tokens>', 'tokens in each sequence, such as 4096 or 32K; or a list (default: 2048)')
      .option('--dtype <type>', "the type of the weights, in place of the configuration's")
      .option('--kv-dtype <type>', "the type of the KV cache (default: the activations')")
      .option('--tp <gpus>', 'GPUs that share the model by tensor parallelism; or a list')
      .option('--link <link>', 'what joins them: nvlink, fabric or pcie (default: the fastest)')
      .option('--details', 'report each case in full, not as a row of a table')
      .option('--json', 'print JSON')
      .action((configs: string[], flags: LlmOptions & OutputFlags) => {
        const report = analyzeLlm(configs, {
          ...flags,
          stdin: terminal.io.stdin,
          progress: terminal.progress,
        });
        terminal.report(report, flags, ({ results }, view) => llmReport(results, view));
      }),
};
