import { banksView } from '../../report/terminal/banks.js';
import type { CommandSpec } from '../command.js';
import { defineMemoryCommand } from '../memory-command.js';

export const banksCommand: CommandSpec = {
  name: 'banks',
  summary: 'what each shared-memory access costs, and which layout fixes it',
  examples: [
    "gpuperf banks --gpu h100 --block 32x8 --shared 'float tile[32][32]' --load 'tile[threadIdx.x][threadIdx.y]'",
    'gpuperf banks examples/transpose.yaml --kernel transpose_tiled',
  ],
  define: defineMemoryCommand('shared', banksView),
};
