import type { Dim3 } from '../schema/dims.js';
import type { Dtype } from '../base/dtype.js';
import type { Calibration } from './calibration.js';
import type { SpecEvidence } from './evidence.js';
import type { GemmLibrary } from './gemm-library.js';
import type { Timing } from './timing.js';

/** A product, an architecture alone, or an accelerator known only by its peaks. All in base units. */
export interface Gpu {
  id: string;
  name: string;
  vendor?: string;
  aliases: string[];
  /** The compiler's target: `sm_90`, `gfx942`. An architecture's own spec has it as its `id` too. */
  arch?: string;
  /** The architecture's generation: Hopper, CDNA 3. */
  family?: string;

  /** What one multiprocessor holds. An accelerator that does not run blocks of threads has none. */
  sm?: Sm;
  banks?: BankRule;
  coalescing?: SectorRule;
  /** Results per clock per SM. A multiply-add is one result. */
  rates?: Partial<Record<'fp64' | 'fp32' | 'fp16' | 'int32' | 'sfu', number>>;

  smCount?: number;
  /** The SMs of each group (a GPC) that a cluster must fit inside. */
  gpcs?: number[];
  /** The boost clock, and the lower one that the tensor peaks are published at. */
  clock?: number;
  tensorClock?: number;
  /** The clock that the power limit leaves it during dense arithmetic, where that is lower still. */
  sustainedClock?: number;
  memory?: Memory;
  peaks?: Peaks;
  /** Bytes per second, one way. */
  links?: Partial<Record<LinkName, number>>;
  /** Watts. */
  tdp?: number;

  timing?: Partial<Timing>;
  calibration?: Partial<Calibration>;
  gemm?: Partial<GemmLibrary>;
  evidence?: SpecEvidence;

  /** Fields without a dependable source, as paths (`links.pcie`). Whatever uses one says so. */
  unconfirmed: string[];
  sources: string[];
}

export const LINK_NAMES = ['pcie', 'nvlink', 'c2c', 'fabric'] as const;
export type LinkName = (typeof LINK_NAMES)[number];

export interface Memory {
  /** What a program can use where the driver's figure is known, else the vendor's label. */
  size?: number;
  type?: string;
  /** Bits, and bits per second per pin. */
  busWidth?: number;
  dataRate?: number;
  /** The published peak, or else bus width times data rate. */
  bandwidth: number;
  l2?: number;
}

type PeakTable = Partial<Record<Dtype, number>>;

/** Operations per second. A multiply-add is two. */
export interface Peaks {
  vector?: PeakTable;
  /** Dense, accumulating in FP32. */
  tensor?: PeakTable;
  /** Dense, where accumulating in FP16 is faster. */
  fp16Accumulate?: PeakTable;
  /** By how much 2:4 sparsity multiplies a tensor peak. */
  sparsity?: PeakTable;
}

export interface Sm {
  warpSize: number;
  maxWarps: number;
  maxBlocks: number;
  /** Where blocks of several warps have fewer slots than that: on AMD each takes one of the barriers. */
  maxMultiWarpBlocks?: number;
  maxThreadsPerBlock: number;
  maxBlockDims?: Dim3;
  maxGridDims?: Dim3;
  /** Grid times block along one axis. AMD's dispatch counts work-items, in 32 bits. */
  maxGridThreads?: number;
  /** Sub-partitions, or AMD's SIMDs. Each has its own share of the registers. */
  schedulers: number;
  registers: RegisterFile;
  shared: SharedMemory;
  /** Named barriers, where they can run out. */
  barriers?: number;
  /** Blocks per cluster, without and with the opt-in. */
  cluster?: { portable: number; optIn?: number };
  tensorMemory?: { columns: number; unit: number };
}

export interface RegisterFile {
  perSm: number;
  perBlock: number;
  perThread: number;
  /** Registers are granted in multiples of this, to each warp or to each block. */
  unit: number;
  allocatedPer: 'warp' | 'block';
  /** A block must also fit with its warps rounded up to a multiple of this. */
  warpUnit: number;
  /** A block must also fit an SM with this many schedulers, as on the other chips of its generation. */
  portableSchedulers?: number;
  /** AMD's AGPRs, which follow the aligned VGPRs in the same file, or have a `separate` one of the same size. */
  accumulation?: { perThread: number; alignment: number; separate?: boolean };
  /** AMD's SGPRs. */
  scalar?: { perScheduler: number; perWarp: number; unit: number; reserved: number };
}

export interface SharedMemory {
  perSm: number;
  /** The most for one block without the opt-in, and the most static memory. */
  perBlock: number;
  perBlockOptIn?: number;
  /** What the driver keeps for itself, per block. */
  reserved: number;
  unit: number;
  /** The sizes that the SM's shared memory can be set to, ascending. */
  carveouts?: number[];
  /** The array that shared memory and L1 divide between them. */
  withL1?: number;
}

/** How far a rule can be trusted. Figures from an `assumed` rule carry the caveat `assumed-rule`. */
export type Basis = 'measured' | 'documented' | 'assumed';

export interface BankRule {
  count: number;
  /** Bytes. */
  width: number;
  basis: Basis;
  /** Wide loads whose lanes pair up on the same addresses are served in phases of twice the size. */
  pairedLoads: boolean;
  /** Whether `ldmatrix` and `stmatrix` exist. */
  matrixOps: ('ldmatrix' | 'stmatrix')[];
  /** The first entry that is wide enough, and for this operation, applies. */
  phases: PhaseRule[];
}

export interface PhaseRule {
  op?: 'load' | 'store';
  /** The most bytes per lane. */
  width: number;
  /** Lanes that are served together: runs of this many, or these groups. */
  lanes: number | number[][];
  /** Where they differ from the whole rule's. */
  count?: number;
  basis?: Basis;
}

export interface SectorRule {
  /** The bytes that a request moves at least. On AMD it is the whole line. */
  sector: number;
  line: number;
  basis: Basis;
}

/** Whether a field, or a section that it is in, has no dependable source. */
export function isUnconfirmed(
  { unconfirmed = [] }: Partial<Pick<Gpu, 'unconfirmed'>>,
  path: string,
): boolean {
  return unconfirmed.some((named) => path === named || path.startsWith(`${named}.`));
}
