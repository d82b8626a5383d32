import type { CommandSpec } from '../command.js';
import { analyzeCommand } from './analyze.js';
import { bandwidthCommand } from './bandwidth.js';
import { gpusCommand } from './gpus.js';
import { occupancyCommand } from './occupancy.js';
import { rooflineCommand } from './roofline.js';
import { wavesCommand } from './waves.js';

/** In the order that help lists them. */
export const COMMANDS: readonly CommandSpec[] = [
  analyzeCommand,
  occupancyCommand,
  wavesCommand,
  rooflineCommand,
  bandwidthCommand,
  gpusCommand,
];
