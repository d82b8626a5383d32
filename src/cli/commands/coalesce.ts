import { coalesceView } from '../../report/terminal/coalesce.js';
import type { CommandSpec } from '../command.js';
import { defineMemoryCommand } from '../memory-command.js';

export const coalesceCommand: CommandSpec = {
  name: 'coalesce',
  summary: 'what each global-memory access costs, and what would coalesce it',
  examples: [
    "gpuperf coalesce --gpu h100 --block 256 --global 'float* in' --load 'in[2 * threadIdx.x]'",
    'gpuperf coalesce examples/transpose.yaml --kernel transpose_naive',
  ],
  define: defineMemoryCommand('global', coalesceView),
};
