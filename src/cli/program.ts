import { Command, CommanderError } from 'commander';
import { InputError, Interrupted } from '../base/errors.js';
import { printable } from '../base/text.js';
import { VERSION } from '../base/version.js';
import { COMMANDS } from './commands/index.js';
import type { Io } from './io.js';
import { columnsOf, Terminal } from './terminal.js';

const BAD_INPUT = 2;
/** What a shell reports for a program that Ctrl-C ended. */
const INTERRUPTED = 130;

/** Runs one command line, and returns its exit status. */
export function run(args: readonly string[], io: Io): number {
  const terminal = new Terminal(io);
  try {
    programFor(args, terminal).parse(args, { from: 'user' });
    return terminal.status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
    if (error instanceof Interrupted) {
      terminal.refuse([{ code: 'usage', message: 'interrupted' }]);
      return INTERRUPTED;
    }
    if (error instanceof InputError) terminal.refuse(error.problems);
    else if (io.env.GPUPERF_DEBUG) throw error;
    else {
      const hint = 'this is a fault in gpuperf: please report it, with the output under GPUPERF_DEBUG=1';
      terminal.refuse([{ code: 'unsupported', message: `internal error: ${String(error)}`, hint }]);
    }
    return BAD_INPUT;
  } finally {
    terminal.warnings.flush();
    terminal.progress('', 0, 0);
  }
}

function programFor(args: readonly string[], terminal: Terminal): Command {
  const { stdout, stderr } = terminal.io;
  const program = new Command('gpuperf')
    .description('Analyzes the performance of GPU kernels, without a GPU.')
    .version(VERSION)
    .exitOverride()
    .hook('preAction', (_, command) => {
      terminal.allow(command.opts().allow);
      terminal.progress('Working', 0, 1);
    })
    .showHelpAfterError('  --help lists the commands and their flags')
    .configureOutput({
      writeOut: (text) => terminal.writeText(stdout, () => linesOf(text)),
      writeErr: (text) => terminal.writeText(stderr, () => linesOf(text)),
      outputError: (text, write) => write(text.split('\n').map(printable).join('\n')),
      getOutHelpWidth: () => Math.min(100, columnsOf(stdout)),
    })
    .addHelpText('after', exampleText(COMMANDS[0].examples.slice(-1)));
  // Help, and the message for an unknown command, list them all.
  const named = COMMANDS.filter(({ name }) => name === args[0]);
  for (const { name, summary, examples, define } of named.length > 0 ? named : COMMANDS) {
    const command = program.command(name).description(summary).addHelpText('after', exampleText(examples));
    if (args.includes(name)) define(command, terminal);
  }
  return program;
}

function linesOf(text: string): string[] {
  return text.replace(/\n$/, '').split('\n');
}

function exampleText(examples: string[]): string {
  return `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${examples.map((line) => `  ${line}`).join('\n')}`;
}
