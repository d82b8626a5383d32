import { basename, dirname, join, resolve } from 'node:path';
import { collecting, fail, type Problem, type Warn } from '../base/errors.js';
import { quote } from '../base/format.js';
import { FUNCTION, requireForm, requireOptions, TEXTS } from '../base/misuse.js';
import { unique } from '../base/records.js';
import { decodeText } from '../base/text.js';
import { findHardware } from '../gpu/systems/catalog.js';
import { kindOf, readFile } from '../io/files.js';
import { type ConfigText, modelName, readModelConfig, SIDECARS } from '../workloads/llm/config/config.js';
import type { LanguageModel } from '../workloads/llm/model.js';
import { analyzeModels, type LlmResult, type ModelOptions } from './llm.js';
import type { Report } from './result.js';
import { noGpu } from './workload.js';

export interface LlmOptions extends ModelOptions {
  /** GPUs, each in its usual system, or systems. */
  gpu?: string | string[];
  /** Reads the configuration `-`. */
  stdin?: () => Uint8Array;
  warn?: Warn;
}

/** `deepseek-ai/DeepSeek-V3` */
const HUB_ID = /^\w[\w-]*\/(?!.*\.json$)[\w.-]+$/;

/** Analyzes Hugging Face models, each given as its `config.json` or the folder that holds it. */
export function analyzeLlm(configs: string | readonly string[], options: LlmOptions): Report<LlmResult> {
  requireForm('the configurations', configs, TEXTS);
  requireOptions(options, { stdin: FUNCTION, warn: FUNCTION, progress: FUNCTION });
  const problems: Problem[] = [];
  const read = unique([configs].flat()).flatMap(
    (file) => collecting(problems, () => ({ file, model: readModel(file, options) })) ?? [],
  );
  const models = read.map(({ file, model }) => {
    for (const field of model.quantization?.passedOver ?? [])
      options.warn?.(`the quantization's ${field} was passed over, so the size may be off`, { file });
    const isShared = read.some((other) => other.model !== model && other.model.name === model.name);
    return isShared ? { ...model, name: file } : model;
  });
  return analyzeModels(
    models,
    collecting(problems, () => findHardware(options.gpu ?? noGpu())) ?? [],
    options,
    problems,
  );
}

function readModel(path: string, { stdin }: LlmOptions): LanguageModel {
  if (path === '-' && stdin) return readModelConfig(decodeText(stdin(), '<stdin>'), '<stdin>');
  if (HUB_ID.test(path) && !kindOf(dirname(path)))
    fail(
      'unreadable',
      `cannot read ${quote(path)}: there is no such file or folder`,
      `gpuperf downloads nothing: fetch the model's config.json, as with "hf download ${path} config.json", and give its path`,
    );
  const file = kindOf(path) === 'folder' ? join(path, 'config.json') : path;
  const textOf = (each: string): ConfigText => ({ file: each, text: decodeText(readFile(each), each) });
  if (basename(file) !== 'config.json') return readModelConfig(textOf(file).text, file);
  const sidecar = SIDECARS.map((name) => join(dirname(file), name)).find((each) => kindOf(each) === 'file');
  const model = readModelConfig(textOf(file).text, file, sidecar === undefined ? undefined : textOf(sidecar));
  return { ...model, name: modelName(resolve(file)) };
}
