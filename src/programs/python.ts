/** Runs a Python script under python/gpuperf, and returns its Triton launches. */
import { platform } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fail } from '../base/errors.js';
import { quote } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import type { Gpu } from '../gpu/gpu.js';
import { causeOf } from '../io/cause.js';
import { kindOf } from '../io/files.js';
import { type Outcome, runProcess } from '../io/processes.js';
import { openForRandomAccess } from '../io/random-access.js';
import { withTemporaryFolder } from '../io/temporary.js';
import { decodeRecording } from '../recording/decode.js';
import type { Ending, Recording } from '../recording/recording.js';
import { cudaGpu, deviceFacts } from './device-facts.js';
import { requireProgramFile } from './executable.js';
import { announceStart, endingOf, type RecordOptions } from './record-cuda.js';

export interface PythonScript {
  file: string;
  /** Where it is not this machine's own, a stand-in plays it. */
  gpu?: Gpu;
  /** The interpreter. By default `GPUPERF_PYTHON`, or else the one on the PATH. */
  python?: string;
  /** Uses the stand-in even on the GPU that was asked for. */
  standIn?: boolean;
  /** With no GPU, an autotuner takes the least of these seconds, or without them its first configuration that runs. */
  estimate?: (soFar: Recording, space: number) => (number | undefined)[];
}

/** What python/gpuperf/parent.py asks. */
type Question =
  | { rank: number }
  | { progress: [task: string, done: number, total: number] }
  | { problem: string; hint?: string };

const UNFINISHED: Ending = { type: 'end', cause: 'truncated' };

export function isPythonScript(file: string): boolean {
  return file.endsWith('.py');
}

export function recordPython(script: PythonScript, options: RecordOptions): Recording {
  const { file, gpu, standIn, estimate } = script;
  const { args = [], seconds = LIMITS.programSeconds, maxLaunches = LIMITS.programLaunches } = options;
  if (platform() !== 'linux')
    fail(
      'unsupported',
      'Triton runs only on Linux and WSL',
      'record the script there with --save; the recording can be analyzed anywhere',
    );
  requireProgramFile(file);
  const request = { gpu: gpu && factsOf(gpu), standIn, mostCandidates: LIMITS.candidates };
  return withTemporaryFolder((folder) => {
    const saved = join(folder, 'recording');
    const read = (ending: Ending): Recording => decodeRecording(openForRandomAccess(saved), { file, ending });
    const answer = (line: string): string => {
      const question = JSON.parse(line) as Question;
      if ('problem' in question) fail('missing', question.problem, question.hint);
      if ('progress' in question) options.progress?.(...question.progress);
      const estimates = 'rank' in question && estimate?.(read(UNFINISHED), question.rank);
      if ('rank' in question) options.progress?.('', 0, 0);
      return JSON.stringify(estimates || null);
    };
    const module = fileURLToPath(new URL('../../python/gpuperf', import.meta.url));
    const flags = [
      '--save',
      saved,
      '--max-launches',
      String(maxLaunches),
      '--request',
      JSON.stringify(request),
    ];
    const run = (command: string): Outcome =>
      runProcess({
        command,
        args: [module, ...flags, file.startsWith('-') ? `./${file}` : file, ...args],
        env: { PYTHONUNBUFFERED: '1' },
        seconds,
        output: 'stderr',
        answer,
      });
    const named = script.python ?? options.env.GPUPERF_PYTHON;
    announceStart(file, gpu, options);
    let outcome = run(named || 'python3');
    if (!named && outcome.error?.code === 'ENOENT') outcome = run('python');
    const hint = 'give --python the interpreter that has Triton and PyTorch';
    if (outcome.error)
      fail('missing', `cannot start ${named ? quote(named) : 'Python'}: ${causeOf(outcome.error)}`, hint);
    if (!kindOf(saved)) {
      const { cause, detail, status } = endingOf(outcome, seconds);
      if (cause === 'timeout')
        fail('limit', `the time limit of ${detail} passed before the script started`, 'raise --timeout');
      const how = cause === 'exit' ? `ended with status ${status}` : `was stopped (${detail})`;
      fail('unsupported', `${quote(named || 'python3')} ${how} before the script started`, hint);
    }
    options.progress?.('Reading the recording', 0, 1);
    return read(endingOf(outcome, seconds));
  });
}

/** The fields of `Gpu` in python/gpuperf/stand_in/cuda.py. */
function factsOf(gpu: Gpu): Record<string, number | string> {
  const facts = deviceFacts(cudaGpu(gpu));
  return {
    id: gpu.id,
    name: facts.name,
    capability: 10 * Number(facts.major) + Number(facts.minor),
    sm_count: facts.smCount,
    memory_bytes: facts.memory,
    l2_bytes: facts.l2,
    kilohertz: facts.kilohertz,
    memory_kilohertz: facts.memoryKilohertz,
    bus_width: facts.busWidth,
    registers: facts.registersPerSm,
    threads_per_sm: facts.maxThreadsPerSm,
    shared_per_sm: facts.smemPerSm,
    shared_per_block: facts.smemPerBlockOptIn,
  };
}
