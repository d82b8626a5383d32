import { env as ownEnvironment } from 'node:process';
import type { BatchOptions } from '../analysis/batch.js';
import { REPORT_VERSION } from '../analysis/result.js';
import { autotunedSpaces } from '../analysis/tuning/autotuned-spaces.js';
import { rank, type Space } from '../analysis/tuning/ranking.js';
import type { UnrankedSpace } from '../analysis/tuning/space.js';
import { noGpu } from '../analysis/workload.js';
import { fail } from '../base/errors.js';
import { quote } from '../base/format.js';
import { OBJECT, requireOptions } from '../base/misuse.js';
import { defined } from '../base/records.js';
import { findGpus } from '../gpu/catalog.js';
import type { Gpu } from '../gpu/gpu.js';
import { type Input, type InputOptions, type WithProject, withProject } from '../inputs/options.js';
import { openForRandomAccess } from '../io/random-access.js';
import { isSource } from '../programs/build.js';
import { isPythonScript, recordPython } from '../programs/python.js';
import { gpuFor, PROGRAM_OPTIONS, type RunOptions, isSavedRecording } from '../programs/run.js';
import { decodeRecording } from '../recording/decode.js';
import { cudaSpaces, REGISTER_LIMIT } from './cuda-spaces.js';
import { descriptorSpaces } from './descriptor-spaces.js';
import { axesOf, type Lists } from './product.js';

export interface TuneOptions
  extends
    Omit<InputOptions, 'set'>,
    Pick<BatchOptions, 'exact' | 'threads' | 'resultCache'>,
    Pick<RunOptions, 'announce' | 'args' | 'python' | 'env' | 'seconds' | 'maxLaunches'> {
  /** For a descriptor: the values of its params. */
  set?: Lists;
  /** For a CUDA program: the values of its macros, and limits on its registers. */
  define?: Lists;
  maxRegisters?: Lists[string];
}

export interface TuneReport {
  version: typeof REPORT_VERSION;
  spaces: Space[];
}

type Kind = 'script' | 'recording' | 'sources' | 'descriptor';

const KINDS: Readonly<Record<Kind, { noun: string; takes: string[]; hint: string }>> = {
  script: {
    noun: 'a script',
    takes: ['arguments'],
    hint: 'its candidates are the configs of its @triton.autotune',
  },
  recording: { noun: 'a recording', takes: [], hint: 'give the program itself' },
  sources: {
    noun: 'a CUDA program',
    takes: ['-D', '--max-registers', '--nvcc-flags', 'arguments'],
    hint: 'give it lists with -D',
  },
  descriptor: {
    noun: 'an input that is not started',
    takes: ['--set', '--nvcc-flags', 'kernel flags'],
    hint: 'give a descriptor lists with --set, or give the sources of the program',
  },
};

/** Ranks versions of a kernel by their estimated time. A Python script or CUDA sources are started. */
export function tune(inputs: Input | readonly Input[], given: TuneOptions = {}): TuneReport {
  requireOptions(given, { ...PROGRAM_OPTIONS, set: OBJECT });
  const { set, ...rest } = given;
  const options = withProject(rest);
  return { version: REPORT_VERSION, spaces: rank(spacesOf([inputs].flat(), set, options), options) };
}

function spacesOf(
  inputs: readonly Input[],
  set: Lists | undefined,
  options: WithProject<Omit<TuneOptions, 'set'>>,
): UnrankedSpace[] {
  const { project, python, env = ownEnvironment } = options;
  const files = inputs.filter((input) => typeof input === 'string');
  const [file = ''] = files;
  const kind = kindOf(file);
  refuseOtherFlags(kind, { ...options, set });
  if (kind === 'descriptor') return descriptorSpaces(inputs, axesOf(set), options);

  for (const each of files) project.named(each).require(each);
  if (kind !== 'sources' && inputs.length > 1)
    fail('usage', `more inputs follow ${quote(file)}`, "give one, and put a script's own arguments after --");
  const asked = options.gpu === undefined ? undefined : findGpus(options.gpu, { project });
  if (kind === 'recording') {
    const saved = decodeRecording(openForRandomAccess(file), { file });
    const gpus = (asked ?? [undefined]).map((gpu) => gpuFor(saved, gpu, options.warn));
    return inProgramOrder(gpus.map((gpu) => autotunedSpaces(saved, gpu, options)));
  }
  const gpus = asked ?? noGpu();
  if (kind === 'sources') {
    const lists = { ...options.define, ...defined({ [REGISTER_LIMIT]: options.maxRegisters }) } as Lists;
    return cudaSpaces(files, axesOf(lists), gpus, { ...options, env });
  }
  const spacesOn = (gpu: Gpu): UnrankedSpace[] =>
    autotunedSpaces(recordPython({ file, gpu, python, standIn: true }, { ...options, env }), gpu, options);
  return inProgramOrder(gpus.map(spacesOn));
}

function kindOf(file: string): Kind {
  if (isSavedRecording(file)) return 'recording';
  if (isPythonScript(file)) return 'script';
  return isSource(file) ? 'sources' : 'descriptor';
}

function refuseOtherFlags(
  kind: Kind,
  { set = {}, define = {}, maxRegisters, nvccFlags = [], fields = {}, args = [] }: TuneOptions,
): void {
  const used = {
    '--set': Object.keys(set).length,
    '-D': Object.keys(define).length,
    '--max-registers': maxRegisters !== undefined,
    '--nvcc-flags': nvccFlags.length,
    'kernel flags': Object.keys(defined(fields)).length,
    arguments: args.length,
  };
  const { noun, takes, hint } = KINDS[kind];
  const other = Object.entries(used).find(([name, isUsed]) => isUsed && !takes.includes(name));
  if (other) fail('usage', `${noun} takes no ${other[0]}`, hint);
}

/** The first call on each GPU, then the second. A script may make more calls on one GPU than on another. */
function inProgramOrder(byGpu: readonly UnrankedSpace[][]): UnrankedSpace[] {
  const calls = Math.max(...byGpu.map(({ length }) => length));
  return Array.from({ length: calls }, (_, call) => byGpu.flatMap((spaces) => spaces[call] ?? [])).flat();
}
