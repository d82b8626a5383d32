/** Runs a CUDA program's host code on the stand-in runtime, and returns what it asked of the GPU. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, InputError } from '../base/errors.js';
import { quote } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import type { Progress } from '../base/progress.js';
import type { Gpu } from '../gpu/gpu.js';
import { causeOf } from '../io/cause.js';
import { type Command, type Outcome, runProcesses } from '../io/processes.js';
import { openForRandomAccess } from '../io/random-access.js';
import { withTemporaryFolder } from '../io/temporary.js';
import { decodeRecording } from '../recording/decode.js';
import { firstLine, frameHead } from '../recording/frames.js';
import type { Ending, Recording } from '../recording/recording.js';
import { Answers } from './answers.js';
import { buildPrograms, type Executable, isBuildInput } from './build.js';
import { cudaGpu } from './device-facts.js';
import { givenExecutable, requireProgramFile } from './executable.js';
import { cublasHeadersIn, STAND_IN, standInFolder } from './stand-in.js';
import { type Environment, findToolkit, type Toolkit } from './toolkit.js';

export interface CudaProgram {
  /** Sources with the objects and libraries that they link with, or one executable. */
  files: readonly string[];
  gpu: Gpu;
  /** For nvcc, `-D` among them. */
  flags?: readonly string[];
}

export interface RecordOptions {
  /** The program's own arguments. */
  args?: readonly string[];
  env: Environment;
  seconds?: number;
  maxLaunches?: number;
  /** Drops the program's output, which otherwise goes to standard error. Several can then run at a time. */
  quiet?: boolean;
  progress?: Progress;
  /** Told when a program starts that writes to the terminal itself, so that no progress can be drawn while it runs. */
  announce?: (message: string) => void;
}

export function recordCuda(program: CudaProgram, options: RecordOptions): Recording {
  const [recording] = recordCudaPrograms([program], options);
  if (recording instanceof InputError) throw recording;
  return recording;
}

/** Builds in parallel, with a cache. A program that does not build or start has the error in its place. */
export function recordCudaPrograms(
  programs: readonly CudaProgram[],
  options: RecordOptions,
): (Recording | InputError)[] {
  for (const program of programs) check(program);
  return withTemporaryFolder((scratch) => {
    const cublasHeaders = cublasHeadersIn(programs.flatMap(({ flags = [] }) => flags));
    const toolkit = { ...findToolkit(scratch, options.env, options.progress), cublasHeaders };
    const sources = programs.filter(({ files }) => isBuildInput(files[0]));
    const built = buildPrograms(
      sources.map((program) => ({ flags: [], ...program })),
      toolkit,
    );
    const runs = programs.map((program) => {
      const executable = built[sources.indexOf(program)] ?? givenExecutable(program.files[0], toolkit);
      return executable instanceof InputError
        ? executable
        : prepareRun(program, executable, toolkit, options);
    });
    const started = runs.filter((run): run is Run => !(run instanceof InputError));
    if (!options.quiet && started.length > 0) announceStart(programs[0].files[0], programs[0].gpu, options);
    const outcomes = runProcesses(
      started.map(({ command }) => command),
      options.progress,
      options.quiet ? undefined : 1,
    );
    return runs.map((run) => (run instanceof InputError ? run : run.finish(outcomes[started.indexOf(run)])));
  });
}

export function announceStart(file: string, gpu: Gpu | undefined, options: RecordOptions): void {
  options.progress?.('', 0, 0);
  options.announce?.(`Running ${file}${gpu ? ` for ${gpu.name}` : ''}`);
}

function check({ files, gpu, flags = [] }: CudaProgram): void {
  cudaGpu(gpu);
  for (const file of files) requireProgramFile(file);
  const extra = files.slice(1).find((file) => !isBuildInput(files[0]) || !isBuildInput(file));
  if (extra)
    fail(
      'usage',
      `${quote(extra)} is not one more source of the program`,
      "put the program's own arguments after --",
    );
  if (!isBuildInput(files[0]) && flags.length > 0)
    fail(
      'usage',
      `${quote(files[0])} is built already, so flags for nvcc do nothing`,
      'give its sources, or build it with those flags',
    );
}

interface Run {
  command: Command;
  finish: (outcome: Outcome) => Recording | InputError;
}

function prepareRun(
  { files: [name], gpu }: CudaProgram,
  { path, log }: Executable,
  toolkit: Toolkit,
  options: RecordOptions,
): Run {
  const {
    args = [],
    env,
    seconds = LIMITS.programSeconds,
    maxLaunches = LIMITS.programLaunches,
    quiet,
  } = options;
  const library = standInFolder(toolkit);
  const folder = mkdtempSync(join(toolkit.scratch, 'run-'));
  const file = join(folder, 'recording');
  const program = { type: 'program', name, gpu: gpu.id, toolchain: `nvcc ${toolkit.release}` };
  writeFileSync(file, Buffer.concat([firstLine(), frameHead(program)]));
  const answers = new Answers({ gpu: cudaGpu(gpu), toolkit, folder, maxLaunches, log });
  const before = (variable: string, value: string): Record<string, string> => ({
    [variable]: [value, env[variable]].filter(Boolean).join(':'),
  });
  const command: Command = {
    command: path,
    args,
    env: {
      GPUPERF_SESSION: folder,
      ...before('LD_PRELOAD', join(library, STAND_IN)),
      ...before('LD_LIBRARY_PATH', library),
      // AddressSanitizer otherwise insists on being loaded first.
      ...before('ASAN_OPTIONS', 'verify_asan_link_order=0:detect_leaks=0'),
    },
    seconds,
    output: quiet ? 'capture' : 'stderr',
    task: quiet ? `Running ${name}` : undefined,
    answer: (question) => answers.to(question),
  };
  const finish = (outcome: Outcome): Recording | InputError => {
    const [unloadable] = answers.unloadable;
    if (outcome.error || unloadable) {
      const message = outcome.error
        ? `cannot start the program: ${causeOf(outcome.error)}`
        : `the GPU cannot load the program: ${unloadable}`;
      const hint = unloadable
        ? `build it for ${gpu.arch}, or choose another --gpu`
        : 'check that it was built for this machine';
      return new InputError({ code: 'unsupported', message, hint, location: { file: name } });
    }
    const recording = decodeRecording(openForRandomAccess(file), {
      file: name,
      ending: endingOf(outcome, seconds),
    });
    rmSync(folder, { recursive: true });
    return recording;
  };
  return { command, finish };
}

export function endingOf({ timedOut, signal, status }: Outcome, seconds: number): Ending {
  if (timedOut) return { type: 'end', cause: 'timeout', detail: `${seconds} s` };
  return signal ? { type: 'end', cause: 'signal', detail: signal } : { type: 'end', cause: 'exit', status };
}
