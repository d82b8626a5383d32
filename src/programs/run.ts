/** `gpuperf run`: records a program, or reads a recording, and analyzes all of it. */
import { env as ownEnvironment } from 'node:process';
import type { BatchOptions } from '../analysis/batch.js';
import type { RunReport } from '../analysis/run-report.js';
import { analyzeProgram } from '../analysis/run.js';
import { estimateCandidates } from '../analysis/tuning/autotuned-spaces.js';
import { noGpu } from '../analysis/workload.js';
import { fail, type Warn } from '../base/errors.js';
import { formatList, quote } from '../base/format.js';
import {
  BOOLEAN,
  type Form,
  FUNCTION,
  LIST,
  OBJECT,
  requireForm,
  requireOptions,
  TEXT,
  TEXTS,
} from '../base/misuse.js';
import { builtinGpu, findGpus } from '../gpu/catalog.js';
import type { Gpu } from '../gpu/gpu.js';
import { identifyDevice } from '../inputs/device.js';
import { type LoadOptions, withProject } from '../inputs/options.js';
import { warnOfRecording } from '../inputs/recording-warnings.js';
import { replay } from '../inputs/replay.js';
import { kindOf, requireWritable, writeFileAtomically } from '../io/files.js';
import { openForRandomAccess } from '../io/random-access.js';
import { findSourceFile } from '../io/source-files.js';
import { Executor } from '../ptx/executor.js';
import { decodeRecording } from '../recording/decode.js';
import { encodeRecording } from '../recording/encode.js';
import { describeEnding, uncoveredCalls } from '../recording/ending.js';
import { isRecording } from '../recording/frames.js';
import type { Recording } from '../recording/recording.js';
import { RELINK_HINT, requireProgramFile } from './executable.js';
import { isPythonScript, recordPython } from './python.js';
import { recordCuda, type RecordOptions } from './record-cuda.js';
import { PRIVATE_CALL } from './stand-in.js';

export interface RunOptions
  extends
    Pick<LoadOptions, 'gpu' | 'nvccFlags' | 'allow' | 'project' | 'warn'>,
    Pick<BatchOptions, 'exact' | 'sweep' | 'threads' | 'resultCache'>,
    Partial<RecordOptions> {
  /** Macros for nvcc, as `-D` gives them. */
  define?: Readonly<Record<string, string | number>>;
  /** The interpreter of a `.py` script. */
  python?: string;
  /** The file to keep the recording in. */
  save?: string;
}

const POSITIVE: Form = ['a number above 0', (value) => typeof value === 'number' && value > 0];
const WHOLE: Form = [
  'a whole number from 1',
  (value) => Number.isSafeInteger(value) && (value as number) > 0,
];

export const PROGRAM_OPTIONS = {
  announce: FUNCTION,
  args: LIST,
  define: OBJECT,
  env: OBJECT,
  python: TEXT,
  seconds: POSITIVE,
  maxLaunches: WHOLE,
};

/** `program` is CUDA sources, an executable, a Python script or a recording. All but a recording are started. */
export function run(program: string | readonly string[], options: RunOptions = {}): RunReport {
  return runOnGpu(program, options).report;
}

export function runOnGpu(
  program: string | readonly string[],
  given: RunOptions,
): { report: RunReport; gpu: Gpu } {
  requireForm('the program', program, TEXTS);
  requireOptions(given, { ...PROGRAM_OPTIONS, save: TEXT, quiet: BOOLEAN });
  const options = withProject(given);
  const { project, save, exact, progress } = options;
  const files = [program].flat();
  const [
    file = fail('usage', 'no program is given', 'name a .cu or .py file, an executable or a recording'),
  ] = files;
  for (const each of files) project.named(each).require(each);
  if (save !== undefined) {
    project.refuseAsOutput(save, '--save');
    requireWritable(save);
  }
  const asked = options.gpu === undefined ? undefined : onlyGpu(findGpus(options.gpu, { project }));

  const recording = recordingOf(files, asked, options);
  refuseEmpty(recording, file);
  const gpu = gpuFor(recording, asked, options.warn);
  const [executor, reach] = [new Executor(), project.from(file)];
  const replayed = replay(recording, {
    file,
    sourceFile: (recorded) => findSourceFile(recorded, file, reach, options.warn),
    withCandidates: save !== undefined,
    ...{ executor, exact, progress },
  });
  if (options.warn) warnOfRecording(recording, replayed, file, options.warn);
  if (save !== undefined) {
    progress?.(`Saving ${save}`, 0, 1);
    writeFileAtomically(
      save,
      encodeRecording(recording, (contents) => replayed.needed.has(contents)),
    );
  }
  return { report: analyzeProgram(recording, replayed, gpu, { ...options, executor }), gpu };
}

function onlyGpu(gpus: Gpu[]): Gpu {
  if (gpus.length > 1)
    fail(
      'usage',
      'a program chooses its launches for one GPU, and several are given',
      'run it once for each',
    );
  return gpus[0];
}

function recordingOf(files: string[], gpu: Gpu | undefined, options: RunOptions): Recording {
  const [file] = files;
  const { nvccFlags = [], define = {}, python, env = ownEnvironment } = options;
  const flags = [...nvccFlags, ...Object.entries(define).map(([name, value]) => `-D${name}=${value}`)];
  requireProgramFile(file);
  const isSaved = isSavedRecording(file);
  if (!isSaved && !isPythonScript(file)) {
    return recordCuda({ files, gpu: gpu ?? noGpu(), flags }, { ...options, env });
  }
  if (files.length > 1)
    fail('usage', `${quote(files[1])} follows the program`, "put the program's own arguments after --");
  if (flags.length > 0)
    fail('usage', `${quote(file)} is not compiled, so flags for nvcc do nothing`, 'leave them out');
  if (!isSaved) {
    const estimate =
      gpu && ((soFar: Recording, space: number) => estimateCandidates(soFar, space, gpu, options));
    return recordPython({ file, gpu, python, estimate }, { ...options, env });
  }
  if (options.args?.length)
    fail('usage', 'a recording takes no arguments', 'give them to the program, and record it again');
  return decodeRecording(openForRandomAccess(file), { file });
}

export function isSavedRecording(file: string): boolean {
  if (kindOf(file) !== 'file') return false;
  const contents = openForRandomAccess(file);
  return isRecording(contents.read(0, Math.min(contents.size, 32))) || file.endsWith('.gpuperf');
}

function refuseEmpty(recording: Recording, file: string): void {
  const { events, ending } = recording;
  if (
    events.some(({ type }) => type === 'launch' || type === 'refusal' || type === 'gemm' || type === 'opaque')
  )
    return;
  const calls = uncoveredCalls(recording);
  if (calls.includes(PRIVATE_CALL)) {
    const message =
      "the program uses a CUDA runtime that is linked in statically, or one of CUDA's libraries that is not covered";
    fail('unsupported', message, RELINK_HINT, { file });
  }
  const how = describeEnding(ending);
  const message = how ? `${how} before any launch` : 'the program launched no kernel';
  const hint =
    calls.length > 0
      ? `it called ${formatList(calls)}, which gpuperf does not cover`
      : 'see its output above, and give its arguments after --';
  fail('missing', message, hint, { file });
}

export function gpuFor(
  { program: { gpu: id, device } }: Recording,
  asked: Gpu | undefined,
  warn?: Warn,
): Gpu {
  const identified = device && identifyDevice(device, undefined);
  const own = identified?.gpu ?? (id === undefined ? undefined : builtinGpu(id));
  if (!asked && identified?.doubt) warn?.(`${identified.doubt}; --gpu chooses another`);
  if (asked && own && asked.id !== own.id)
    warn?.(
      `the program was built for ${own.name} and chose its launches there; on ${asked.name} both may differ`,
    );
  return (
    asked ??
    own ??
    fail(
      'missing',
      `gpuperf has no spec of the recording's GPU, ${quote(device?.name ?? id ?? '')}`,
      'name it, or its spec file, with --gpu',
    )
  );
}
