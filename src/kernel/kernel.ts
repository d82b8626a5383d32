import type { Dim3 } from '../schema/dims.js';
import type { Dtype, Unit } from '../base/dtype.js';
import type { Location } from '../base/errors.js';
import type { PtxSource } from '../ptx/parse/syntax.js';
import type { Budget, Exemptions } from './budget.js';
import type { BufferDescriptor } from './buffer-schema.js';
import type { DeviceMemory } from './memory.js';

export type { PtxSource };

/** Arithmetic of one type on one unit. */
export interface Work {
  flops: number;
  dtype: Dtype;
  unit?: Unit;
  sparse?: boolean;
  /** The accumulator of a tensor product. GeForce cards run `fp32`, the default, at half rate. */
  accumulate?: 'fp32' | 'fp16';
}

/** An index expression, or one warp's byte addresses with `null` for an idle lane. */
export type AccessTarget = string | (number | null)[];

/** One entry of a descriptor's `accesses`. It has exactly one of the first four fields. */
export interface AccessDescriptor {
  load?: AccessTarget;
  store?: AccessTarget;
  ldmatrix?: AccessTarget;
  stmatrix?: AccessTarget;
  space?: 'shared' | 'global';
  /** Bytes per lane, where they differ from the element's size. */
  width?: number;
  matrices?: 1 | 2 | 4;
  trans?: boolean;
  /** Loop variables, outermost first, each with the expressions for its start, end (exclusive) and step. */
  for?: Record<string, string[]>;
  if?: string;
}

/** `ptr`, a number (as text where a double would round it), or the fields of a structure passed by value. */
export type Argument = string | number | Argument[];

/** What the compiler made. It is the same for every launch. Here and below, a field that is left out is unknown. */
export interface CompiledKernel {
  /** Demangled. */
  name: string;
  /** As its file spells it. */
  symbol?: string;
  /** The architecture that it was compiled for: `sm_90a`, `gfx942`. */
  arch?: string;
  /** What tells it from kernels with the same name: a Triton configuration, a launch shape. Never a hash or a budgeted figure. */
  variant?: string;
  /** Where the kernel is defined. */
  source?: Location;
  /** The most threads per block that `__launch_bounds__` allows. */
  maxThreads?: number;

  /** Per thread. On AMD, the VGPRs without the AGPRs. */
  registers?: number;
  agprs?: number;
  sgprs?: number;
  /** Static shared memory per block, without the part that the driver reserves. */
  smem?: number;
  /** A compiler reported `smem`, so a size above the static limit cannot be taken for dynamic memory. */
  smemIsStatic?: boolean;
  barriers?: number;
  tmemColumns?: number;
  /** Bytes per thread. */
  stack?: number;
  spillStores?: number;
  spillLoads?: number;
  /** AMD counts spills in registers. */
  vgprSpills?: number;
  sgprSpills?: number;

  /** Not part of the descriptor, and left out of every output. */
  origin?: Origin;
}

/** What the host chooses when it starts a kernel. */
export interface Launch {
  block?: Dim3;
  grid?: Dim3;
  cluster?: Dim3;
  dynamicSmem?: number;
  /** A percentage, as CUDA takes it. */
  carveout?: number;
  args?: Argument[];
  /** What `ptr:NAME` among the arguments points to. */
  buffers?: Record<string, BufferDescriptor>;
  cache?: 'warm' | 'cold';
}

/** Figures that the user or a profiler states. Each wins over what gpuperf would derive. */
export interface Overrides extends Partial<Work> {
  /** The resident blocks, where they are known some other way. `waves` then needs no registers. */
  blocksPerSm?: number;
  /** Arithmetic of several types, in place of `flops`. */
  work?: Work[];
  /** Traffic of the whole launch: to and from device memory, L2, and shared memory. */
  bytes?: number;
  l2Bytes?: number;
  sharedBytes?: number;
  /** Bytes that cross a link (PCIe, NVLink) for this launch, one way. */
  transferBytes?: number;
  /** Per thread. */
  bytesInFlight?: number;
  /** The device-memory tensors that it reads and writes, with their bytes. Fusion goes by their names. */
  reads?: Record<string, number>;
  writes?: Record<string, number>;
}

/** What a profiler saw. */
export interface Measurement {
  /** Seconds per launch. */
  measured?: number;
  /** How many launches of this shape a profile holds. */
  launches?: number;
}

/** A kernel's memory accesses, written down in place of its code. */
export interface IndexExpressions {
  params?: Record<string, number>;
  /** Array declarations, as in CUDA. */
  shared?: string[];
  global?: string[];
  /** The kernel's locals, in order, as index expressions. */
  let?: Record<string, string>;
  accesses?: AccessDescriptor[];
}

/** The flat form that descriptors, importers and the JSON share, in base units. */
export interface Kernel extends CompiledKernel, Launch, Overrides, Measurement, IndexExpressions {
  /** The GPUs to analyze it on. */
  gpu?: string[];
  budget?: Budget;
  exempt?: Exemptions;
}

/** What a profiler recorded about the GPU. */
export interface Device {
  name?: string;
  smCount?: number;
  memoryBytes?: number;
}

/** A source line's spill code, in bytes per thread. */
export interface SpillSite {
  location: Location;
  stores: number;
  loads: number;
}

/** Where a kernel was read from, and what came with it. */
export interface Origin {
  /** What described it. `ptx` is code that ptxas has not assembled yet, and `build` is what a compiler reported. */
  kind?: 'descriptor' | 'ptx' | 'build' | 'profile' | 'recording';
  /** Its entry in a descriptor, or its line in a log. */
  location?: Location;
  /** The place of one of its fields in a descriptor: `locate(['accesses', 2, 'if'])`. */
  locate?: (path: readonly (string | number)[]) => Location | undefined;
  device?: Device;
  /** From the disassembly of its cubin. They are reported, and never change an estimate. */
  spillSites?: SpillSite[];
  ptx?: PtxSource;
  /** Set for a kernel of a binary: the targets of the PTX beside its machine code. */
  embeddedPtx?: string[];
  /** The kernel's own share, where functions that it calls add to these figures. */
  withoutCallees?: Pick<CompiledKernel, 'stack' | 'spillStores' | 'spillLoads'>;
  memory?: DeviceMemory;
  /** Set for a recorded launch that differs from a more frequent one only in what L2 holds. It ends its id. */
  cacheLabel?: string;
  /** Why the runtime did not start a recorded launch. */
  refusal?: { error: string; reason: string; fix?: string };
  /** A function that spills or has a frame, where the log cannot tell whether the kernel calls it. */
  mayCall?: Pick<CompiledKernel, 'name' | 'stack' | 'spillStores'>;
}

/** Static plus dynamic shared memory per block. A part that is left out is taken to be none. */
export function totalSmem({ smem = 0, dynamicSmem = 0 }: Partial<Kernel>): number {
  return smem + dynamicSmem;
}

/** The launches that a kernel's record stands for. */
export function launchCount({ launches = 1 }: Partial<Kernel>): number {
  return launches;
}

/** The measured seconds over all of them. One that was not measured adds nothing. */
export function measuredTotal(kernel: Partial<Kernel>): number {
  return (kernel.measured ?? 0) * launchCount(kernel);
}
