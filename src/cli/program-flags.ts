import type { Command } from 'commander';
import { fail } from '../base/errors.js';
import { formatCount, quote } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import type { RunOptions } from '../programs/run.js';
import { count, positive } from '../schema/fields.js';
import { validate } from '../schema/schema.js';
import { DIMENSIONS } from '../schema/units.js';
import type { Terminal } from './terminal.js';

/** The flags of the commands that start a user's program. */
export interface ProgramFlags {
  python?: string;
  timeout?: string;
  maxLaunches?: string;
}

export function withProgramFlags(command: Command): Command {
  return command
    .showHelpAfterError("  put the program's own arguments after --; --help lists gpuperf's flags")
    .option('--python <path>', 'the interpreter of a .py script')
    .option('--timeout <time>', `stop the program after this long (${LIMITS.programSeconds} s)`)
    .option(
      '--max-launches <count>',
      `stop it after this many launches (${formatCount(LIMITS.programLaunches)})`,
    );
}

/** Splits a command's operands at `--`, which the parser drops. */
export function splitOperands(command: Command): { files: string[]; args: string[] } {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const args = rawArgs.includes('--') ? rawArgs.slice(rawArgs.indexOf('--') + 1) : [];
  return { files: command.args.slice(0, command.args.length - args.length), args };
}

export function programOptions(
  { python, timeout, maxLaunches }: ProgramFlags,
  { io, announce }: Terminal,
): Pick<RunOptions, 'python' | 'seconds' | 'maxLaunches' | 'env' | 'announce'> {
  const withUnit = timeout?.replace(/^[\d.]+$/, '$& s');
  return {
    python,
    env: io.env,
    announce,
    seconds:
      withUnit === undefined
        ? undefined
        : validate(positive(DIMENSIONS.seconds), withUnit, { nameOf: () => '--timeout' }),
    maxLaunches:
      maxLaunches === undefined
        ? undefined
        : validate(count(1), maxLaunches, { nameOf: () => '--max-launches' }),
  };
}

/** `NAME=VALUE`, or `NAME`, which is 1. */
export function macro(text: string): [name: string, value: string] {
  const [, name, value = '1'] =
    /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ??
    fail('usage', `-D ${quote(text)} does not start with a name`, 'write -D NAME=VALUE');
  return [name, value];
}
