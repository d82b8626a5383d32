/** Runs the user's nvcc. */
import { platform } from 'node:os';
import { resolve } from 'node:path';
import { fail, InputError, type Problem } from '../base/errors.js';
import { quote } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import { unique } from '../base/records.js';
import { causeOf } from './cause.js';
import { type Command, type Outcome, runProcess } from './processes.js';
import { realPath } from './real-path.js';

const MOST_ERRORS = 10;
const DIAGNOSTIC = /^(\S.*?)(?:\((\d+)\)|:(\d+)(?::\d+)?): (?:fatal |catastrophic )?error\b[^:]*: (.+)$/;
/** Quoted source lines are indented, and are left out. */
const ERROR_LINE = /^(?=\S).*?\b(?:(?:error|fatal)\b.*:|undefined reference)/;
/** nvcc hands paths to its own tools through a shell, in double quotes, both as given and with links followed. */
const SHELL_SYNTAX = platform() === 'win32' ? /[$`"%\p{Cc}]/u : /[$`"\\\p{Cc}]/u;

/** The absolute path of a source file, if it is safe to give to nvcc. */
export function compilablePath(file: string): string {
  const path = resolve(file);
  if (SHELL_SYNTAX.test(path) || SHELL_SYNTAX.test(realPath(path))) {
    const message = 'nvcc cannot compile a path with $, `, \\ or " in it';
    fail('unsupported', message, 'rename the file or its folder, or those that it links to', { file });
  }
  return path;
}

/** The architectures that nvcc compiles for, such as `sm_90`. */
export function availableArchs(file: string): string[] {
  return nvccOutput(runProcess(nvccCommand(['--list-gpu-code'], file)), file).match(/sm_\d+/g) ?? [];
}

export function nvccCommand(args: readonly string[], file: string): Command {
  return { command: 'nvcc', args, seconds: LIMITS.compileSeconds, task: `Compiling ${file}` };
}

/** A failure is reported as one of `file`. `mayQuote` says whether the diagnostics in a file may be shown. */
export function nvccOutput(
  { error, timedOut, status, output }: Outcome,
  file: string,
  mayQuote: (path: string) => boolean = () => true,
): string {
  const instead = 'compile it yourself with "nvcc -ptx -lineinfo", and give the PTX';
  if (error?.code === 'ENOENT')
    fail('missing', 'a .cu file needs nvcc, which is not on the PATH', instead, { file });
  if (timedOut) fail('limit', `nvcc took more than ${LIMITS.compileSeconds / 60} minutes`, instead, { file });
  if (error) fail('unreadable', `cannot run nvcc: ${causeOf(error)}`, instead, { file });
  if (status !== 0) throw new InputError(problemsIn(output, file, mayQuote));
  return output;
}

function problemsIn(output: string, file: string, mayQuote: (path: string) => boolean): Problem[] {
  const all = output.split(/\r?\n/);
  const errors = all.filter((line) => ERROR_LINE.test(line));
  const reported =
    errors.length > 0 ? errors : [all.findLast((line) => /^\S/.test(line)) ?? 'it failed without a message'];
  return unique(reported)
    .slice(0, MOST_ERRORS)
    .map((line, i, shown) => {
      const [, path, inBrackets, afterColon, message] = DIAGNOSTIC.exec(line) ?? [];
      const location = path
        ? { file: asGiven(path, file), line: Number(inBrackets ?? afterColon) }
        : { file };
      if (path && !mayQuote(path)) {
        const hint = 'to see the message, add --allow with its folder';
        return { code: 'syntax', message: 'nvcc: an error outside the project', hint, location };
      }
      const hint =
        i === shown.length - 1
          ? `pass the flags of your build, as in --nvcc-flags=${quote('-Iinclude -arch=sm_90a')}`
          : undefined;
      return { code: 'syntax', message: `nvcc: ${message ?? line}`, hint, location };
    });
}

/** A path that nvcc reports, as the user wrote it if it is that of `file`. */
export function asGiven(path: string, file: string): string {
  return path === resolve(file) ? file : path;
}
