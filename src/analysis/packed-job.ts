/** Jobs as plain data that holds all that their results depend on: what a thread is sent, and what a cache key digests. */
import { sum } from '../base/arithmetic.js';
import { onceEach } from '../base/lazy.js';
import type { Job } from '../inputs/jobs.js';
import type { PtxSource } from '../kernel/kernel.js';
import type { ByteSource } from '../kernel/memory.js';
import { hexDigest } from '../platform/digest.js';
import { moduleOf } from '../ptx/parse/module.js';
import type { JobOptions } from './job.js';
import { SECTIONS } from './result.js';

type SourceFile = ReturnType<NonNullable<PtxSource['sourceFile']>>;

interface PackedModule {
  file: string;
  text: string;
  /** By the paths that the module records. */
  sources: [recorded: string, found: SourceFile][];
}

interface PackedBytes {
  id: string;
  bytes?: Uint8Array;
}

export interface PackedBatch {
  /** By their places in the whole batch. Each has a `PackedModule` for its PTX, and `PackedBytes` for its contents. */
  jobs: Map<number, Job>;
  options: JobOptions;
}

/** Each thread gets its own copy of the buffers' contents. */
const MOST_BYTES_SENT = 32 * 2 ** 20;

export class JobPacker {
  private readonly options: JobOptions;
  private readonly digestOfModule = onceEach((ptx: PtxSource) => digest(packedModule(ptx)));
  private readonly digestOfBytes = onceEach(({ read }: ByteSource) => read && hexDigest(read()));
  private readonly digestOfGpu = onceEach(digest);

  constructor({ sections = SECTIONS, sweep, allPeaks, space, exact, fields }: JobOptions) {
    this.options = { sections, sweep, allPeaks, space, exact, fields: { registers: fields?.registers } };
  }

  keyOf(job: Job): string | undefined {
    if (!this.packs(job)) return undefined;
    const digested = replaced(job, this.digestOfModule, this.digestOfBytes);
    return digest([{ ...digested, gpu: this.digestOfGpu(job.gpu) }, this.options]);
  }

  pack(jobs: ReadonlyMap<number, Job>): PackedBatch {
    let room = MOST_BYTES_SENT;
    const counted = new Set<ByteSource>();
    const fits = ({ kernel }: Job): boolean => {
      const extents = kernel.origin?.memory?.buffers.flatMap(({ contents }) => contents) ?? [];
      const needed = sum(extents, ({ source, length }) => (counted.has(source) ? 0 : length));
      if (needed > room) return false;
      room -= needed;
      for (const { source } of extents) counted.add(source);
      return true;
    };
    const module = onceEach(packedModule);
    const bytes = onceEach(({ id, read }: ByteSource): PackedBytes => ({
      id,
      bytes: read && new Uint8Array(read()),
    }));
    const packed = [...jobs].filter(([, job]) => this.packs(job) && fits(job));
    return {
      jobs: new Map(packed.map(([index, job]) => [index, replaced(job, module, bytes)])),
      options: this.options,
    };
  }

  /** Only a launch of PTX takes long enough to be worth packing. */
  executes({ kernel: { grid, block, accesses, origin } }: Job): boolean {
    const isAsked = this.options.sections?.some((section) => section !== 'occupancy' && section !== 'waves');
    return Boolean(isAsked && grid && block && !accesses && origin?.ptx);
  }

  private packs(job: Job): boolean {
    const none = (): undefined => undefined;
    return this.executes(job) && isPlain({ ...replaced(job, none, none), gpu: 0 });
  }
}

export function unpacked(jobs: PackedBatch['jobs']): Map<number, Job> {
  const module = onceEach(({ file, text, sources }: PackedModule): PtxSource => ({
    file,
    read: () => text,
    sourceFile: (path) => sources.find(([recorded, found]) => recorded === path || found?.path === path)?.[1],
  }));
  const source = onceEach(({ id, bytes }: PackedBytes): ByteSource => ({ id, read: bytes && (() => bytes) }));
  return new Map(Array.from(jobs, ([index, job]) => [index, replaced(job, module, source)]));
}

/**
 * The job with other values in the place of its two parts that are read lazily. `locate` serves only errors, and a
 * job that fails elsewhere runs again where it has it.
 */
function replaced(job: Job, module: (ptx: never) => unknown, bytes: (source: never) => unknown): Job {
  const { locate, ptx, memory, ...rest } = job.kernel.origin ?? {};
  const buffers = memory?.buffers.map((buffer) => ({
    ...buffer,
    contents: buffer.contents.map((extent) => ({ ...extent, source: bytes(extent.source as never) })),
  }));
  const origin = { ...rest, ptx: module(ptx as never), memory: memory && { ...memory, buffers } };
  return { ...job, kernel: { ...job.kernel, origin } } as Job;
}

/** Whether `digest` sees all of it. */
function isPlain(value: unknown): boolean {
  if (typeof value !== 'object' || value === null)
    return typeof value !== 'function' && typeof value !== 'bigint';
  if (value instanceof Uint8Array) return true;
  return (
    (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) &&
    Object.values(value).every(isPlain)
  );
}

function packedModule(ptx: PtxSource): PackedModule {
  const recorded = [...new Set(moduleOf(ptx).sources.values())];
  return {
    file: ptx.file,
    text: ptx.read(),
    sources: recorded.map((path) => [path, ptx.sourceFile?.(path)]),
  };
}

function digest(value: unknown): string {
  const exactly = (_: string, item: unknown): unknown =>
    typeof item === 'number' && !Number.isFinite(item) ? String(item) : item;
  return hexDigest(JSON.stringify(value, exactly));
}
