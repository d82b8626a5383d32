import * as z from 'zod/mini';
import { UNITS } from '../base/dtype.js';
import type { Location } from '../base/errors.js';
import {
  boolean,
  choice,
  count,
  dims,
  dtype,
  positive,
  quantity,
  size,
  text,
  texts,
} from '../schema/fields.js';
import { isRecord } from '../base/records.js';
import { described, leaf, namedValues, type Schema } from '../schema/schema.js';
import { DIMENSIONS } from '../schema/units.js';
import { readNumber, readText } from '../schema/values.js';
import { accessSchema } from './access-schema.js';
import { argumentsSchema } from './arguments.js';
import { budgetSchema, exemptionsSchema } from './budget-schema.js';
import { bufferSchema } from './buffer-schema.js';
import type { Kernel, Work } from './kernel.js';

type Fields<K extends keyof Kernel> = { [F in K]: Schema<NonNullable<Kernel[F]>> };

type StructuredField =
  | 'gpu'
  | 'source'
  | 'work'
  | 'buffers'
  | 'reads'
  | 'writes'
  | 'shared'
  | 'global'
  | 'let'
  | 'accesses'
  | 'budget'
  | 'exempt';

/** The fields that hold one value. Each is also a flag. */
export type SimpleField = Exclude<keyof Kernel, StructuredField | 'params' | 'origin'>;

/** Far more than any GPU allows. A figure between the GPU's limit and this one is a launch that fails. */
const MOST_REGISTERS = 4096;

const traffic = (): Schema<number> => quantity(DIMENSIONS.bytes);
const registers = (): Schema<number> => count(0, MOST_REGISTERS);

/** A schema is built only when it is needed, since all of them take milliseconds. */
export const SIMPLE_FIELDS: { [F in SimpleField]: [description: string, schema: () => Fields<F>[F]] } = {
  name: ["the kernel's name", () => text()],
  symbol: ['its mangled name', () => text()],
  arch: ['the architecture that it was compiled for', () => text()],
  variant: ['what tells it from kernels with the same name', () => text()],
  block: ['threads per block: 256 or 32x8', () => dims(2 ** 16)],
  grid: ['blocks in the launch: 4096 or 256x256', () => dims(2 ** 40)],
  cluster: ['blocks per cluster', () => dims(2 ** 16)],
  maxThreads: ['the most threads that __launch_bounds__ allows', () => count(1, 2 ** 16)],
  blocksPerSm: ['resident blocks per SM, in place of the computed ones', () => count(1, 1024)],
  registers: ['registers per thread; on AMD, the VGPRs', registers],
  agprs: ["AMD's accumulation registers per thread", registers],
  sgprs: ["AMD's scalar registers per wave", registers],
  smem: ['static shared memory per block: 4KiB', () => size()],
  smemIsStatic: ['never take smem above the static limit for dynamic', () => boolean()],
  dynamicSmem: ['dynamic shared memory per block', () => size()],
  barriers: ['named barriers per block', () => count(0, 1024)],
  carveout: [
    'the preferred share of the shared memory: 50%',
    () => quantity(DIMENSIONS.percentage, { min: -1, max: 100, whole: true }),
  ],
  tmemColumns: ['columns of tensor memory per block', () => count(0, 2 ** 16)],
  stack: ['the stack frame per thread', () => size()],
  spillStores: ['bytes of spill stores', () => size()],
  spillLoads: ['bytes of spill loads', () => size()],
  vgprSpills: ["AMD's spilled vector registers", () => count()],
  sgprSpills: ["AMD's spilled scalar registers", () => count()],
  flops: ['operations in the launch: 2e9', () => quantity(DIMENSIONS.flops)],
  dtype: ['their data type, from fp64 to fp4', () => dtype()],
  unit: ['the unit that runs them: vector or tensor', () => choice(UNITS, { matrix: 'tensor' })],
  sparse: ['use the peak for 2:4 sparsity', () => boolean()],
  accumulate: ['the accumulator of tensor products: fp32 or fp16', () => choice(['fp32', 'fp16'])],
  bytes: ['device-memory traffic of the launch: 12GB', traffic],
  l2Bytes: ['its traffic to and from L2', traffic],
  sharedBytes: ['its traffic to and from shared memory', traffic],
  transferBytes: ['bytes that cross a link for it, one way', traffic],
  bytesInFlight: [
    'bytes that each thread has in flight',
    () => quantity(DIMENSIONS.size, { positive: true, max: 2 ** 20 }),
  ],
  cache: ['warm, as in a benchmark loop, or cold', () => choice(['warm', 'cold'])],
  measured: ['the measured time of a launch: 334us', () => positive(DIMENSIONS.seconds)],
  launches: ['how often it is launched', () => count(1)],
  args: ['its arguments, for executing PTX: ptr,ptr,8192', () => argumentsSchema()],
};

export function simpleFields<K extends SimpleField>(names = Object.keys(SIMPLE_FIELDS) as K[]): Fields<K> {
  const fields = names.map((name) => [name, described(SIMPLE_FIELDS[name][0], SIMPLE_FIELDS[name][1]())]);
  return Object.fromEntries(fields) as Fields<K>;
}

function workSchema(): Schema<Work> {
  const { flops, dtype, unit, sparse, accumulate } = simpleFields([
    'flops',
    'dtype',
    'unit',
    'sparse',
    'accumulate',
  ]);
  return z.strictObject({
    flops,
    dtype,
    unit: z.optional(unit),
    sparse: z.optional(sparse),
    accumulate: z.optional(accumulate),
  });
}

/** `file:line`, or the same as a map. */
function locationSchema(): Schema<Location> {
  return leaf({ type: ['string', 'object'] }, (value) => {
    const [, ...parts] = isRecord(value)
      ? [value, value.file ?? null, value.line, value.column]
      : (/^(.+?)(?::(\d+))?(?::(\d+))?$/s.exec(readText(value)) ?? []);
    const [line, column] = parts
      .slice(1)
      .map((part) =>
        part === undefined ? undefined : readNumber(part, DIMENSIONS.count, {}, { whole: true }),
      );
    return { file: readText(parts[0]), ...(line && { line }), ...(column && { column }) };
  });
}

export function structuredFields(): Fields<StructuredField> {
  const tensors = namedValues(quantity(DIMENSIONS.bytes));
  return {
    gpu: described('the GPUs to analyze it on', texts()),
    source: described('where it is defined: file:line', locationSchema()),
    work: described('arithmetic of several types, in place of flops', z.array(workSchema())),
    buffers: described('the buffers that args name as ptr:NAME', namedValues(bufferSchema())),
    reads: described('the tensors that it reads, with their bytes', tensors),
    writes: described('the tensors that it writes, with their bytes', tensors),
    shared: described('shared arrays, declared as in CUDA', texts()),
    global: described('global arrays, declared as in CUDA', texts()),
    let: described('its locals, in order, as index expressions', namedValues(text())),
    accesses: described('its loads and stores', z.array(accessSchema())),
    budget: described('the limits that check holds it to', budgetSchema()),
    exempt: described('the budgets that it may break, each with the reason', exemptionsSchema()),
  };
}
