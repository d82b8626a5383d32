import type { Gpu, LinkName } from '../../gpu/gpu.js';
import { sum } from '../../language/arithmetic.js';
import { bytesPerElement, type Dtype, DTYPE_BITS } from '../../language/dtype.js';
import { fail } from '../../language/errors.js';
import { formatList, quote } from '../../language/format.js';
import { defined } from '../../language/records.js';
import { findPeak } from '../../model/peak.js';
import { cachedElements, canShard, type LanguageModel, parametersOf, shardOf } from './model.js';

export interface LlmOptions {
  /** Sequences, and the tokens in each. */
  batch?: number;
  context?: number;
  /** The type of the weights, in place of the configuration's. */
  dtype?: Dtype;
  kvDtype?: Dtype;
  /** The GPUs that share the model by tensor parallelism, and what joins them. */
  tp?: number;
  link?: LinkName;
}

/** How a model is run, with nothing left open. */
export interface Deployment {
  batch: number;
  context: number;
  /** How the matrices of the layers are stored, and the type that they are multiplied in. */
  dtype: Dtype;
  computeDtype: Dtype;
  /** Only the experts' matrices are of `dtype`. */
  expertsOnly?: boolean;
  /** Also the type of the embeddings, the output head and attention's arithmetic. */
  activationDtype: Dtype;
  kvDtype: Dtype;
  tp: number;
  link?: LinkName;
}

/** Bytes on each GPU. */
export interface MemoryUse {
  weightBytes: number;
  kvBytes: number;
  bytes: number;
  /** These need the GPU's memory size. */
  capacity?: number;
  fits?: boolean;
  /** The most sequences of this context that fit. */
  maxBatch?: number;
  /** Where it does not fit: the fewest GPUs, up to 64, that it would fit on. */
  tpNeeded?: number;
}

const DEFAULT_CONTEXT = 2048;
const USUAL_GPU_COUNTS = [1, 2, 4, 8, 16, 32, 64];

export function deploy(gpu: Gpu, model: LanguageModel, options: LlmOptions): Deployment {
  const { batch = 1, context = DEFAULT_CONTEXT, tp = 1 } = options;
  if (!canShard(model, tp)) {
    const possible = USUAL_GPU_COUNTS.filter((gpus) => canShard(model, gpus)).map(String);
    const message = `${model.heads} heads and ${model.kvHeads} KV heads do not divide over ${tp} GPUs`;
    fail('bad-value', message, `use --tp ${formatList(possible, 'or')}`);
  }
  const types = typesOf(gpu, model, options.dtype);
  const kvDtype = options.kvDtype ?? types.activationDtype;
  return defined({
    batch,
    context,
    ...types,
    kvDtype,
    tp,
    link: tp > 1 ? linkOf(gpu, options.link) : undefined,
  });
}

function typesOf(
  gpu: Gpu,
  { dtype: stated = 'bf16', quantization, experts }: LanguageModel,
  asked?: Dtype,
): Pick<Deployment, 'dtype' | 'computeDtype' | 'activationDtype' | 'expertsOnly'> {
  if (!asked && quantization && !quantization.dtype) {
    const message = `this kind of ${quote(quantization.method)} quantization is not understood`;
    fail('unsupported', message, 'give the type of the weights, such as --dtype int4');
  }
  const hasTensorCores = (dtype: Dtype): boolean => findPeak(gpu, { dtype, unit: 'tensor' }) !== undefined;
  const half =
    stated !== 'fp16' && (hasTensorCores('bf16') || !findPeak(gpu, { dtype: 'fp16' })) ? 'bf16' : 'fp16';
  const dtype = asked ?? quantization?.dtype ?? (stated === 'bf16' ? half : stated);
  if (DTYPE_BITS[dtype] >= 16) return { dtype, computeDtype: dtype, activationDtype: dtype };

  const { weightsOnly, expertsOnly } =
    !asked && quantization ? quantization : { weightsOnly: dtype.startsWith('int'), expertsOnly: false };
  return {
    dtype,
    computeDtype: !weightsOnly && hasTensorCores(dtype) ? dtype : half,
    expertsOnly: (expertsOnly && experts !== undefined) || undefined,
    activationDtype: half,
  };
}

function linkOf({ name, links = {} }: Gpu, asked?: LinkName): LinkName {
  const known = (['nvlink', 'fabric', 'pcie'] as const).filter((link) => links[link]);
  const link = asked ? known.find((each) => each === asked) : known[0];
  const hint = known.length > 0 ? `it has ${formatList(known)}` : 'add "links" to its spec';
  return link ?? fail('unsupported', `${name} has no ${asked ? `${asked} ` : ''}link to another GPU`, hint);
}

export function memoryUse(gpu: Gpu, model: LanguageModel, deployment: Deployment): MemoryUse {
  const { batch, context, dtype, activationDtype, kvDtype, expertsOnly, tp } = deployment;
  const on = (gpus: number): { weightBytes: number; perSequence: number; bytes: number } => {
    const shard = shardOf(model, gpus);
    const { embeddings, small, dense, experts } = parametersOf(shard);
    const weightBytes = sum<[number, Dtype]>(
      [
        [embeddings + small, activationDtype],
        [dense, expertsOnly ? activationDtype : dtype],
        [experts, dtype],
      ],
      ([count, type]) => count * bytesPerElement(type),
    );
    const perSequence = cachedElements(shard, context) * bytesPerElement(kvDtype);
    return { weightBytes, perSequence, bytes: weightBytes + batch * perSequence };
  };
  const { weightBytes, perSequence, bytes } = on(tp);
  const use = { weightBytes, kvBytes: batch * perSequence, bytes };
  const capacity = gpu.memory?.size;
  if (capacity === undefined) return use;
  const fits = bytes <= capacity;
  const wouldFit = (gpus: number): boolean =>
    gpus > tp && canShard(model, gpus) && on(gpus).bytes <= capacity;
  return defined({
    ...use,
    capacity,
    fits,
    maxBatch: Math.max(0, Math.floor((capacity - weightBytes) / perSequence)),
    tpNeeded: fits ? undefined : USUAL_GPU_COUNTS.find(wouldFit),
  });
}
