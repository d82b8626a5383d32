import type { Location } from '../base/errors.js';
import type { ProgramFinding } from '../findings/program/steps.js';
import type { Ending } from '../recording/recording.js';
import type { Dim3 } from '../schema/dims.js';
import type { Gemm } from '../workloads/gemm/gemm.js';
import type { Report, Result } from './result.js';

/** What `run` returns, and prints with `--json`. `step` is a place in the one order of all that the program did. */
export interface RunReport extends Report<RunResult> {
  program: Program;
  /** Kernel launches and a library's matrix products, in order. */
  launches: ProgramLaunch[];
  transfers: ProgramTransfer[];
  waits: ProgramWait[];
  /** GPU work whose code was not recorded, the longest or else the most frequent first. */
  notAnalyzed: { name: string; count: number; measured?: number }[];
  total: Total;
  /** The advice across launches. That on one launch is in its result. */
  findings: ProgramFinding[];
}

export interface RunResult extends Result {
  /** The id of the result that it differs from only in what L2 holds. */
  repeats?: string;
  /** It also stands for launches that are only like it. */
  sampled?: true;
  /** The error that the program got in place of a launch. */
  refused?: string;
  /** The framework's operators that the kernel fuses. */
  operators?: string[];
  /** For a library's product, which the GEMM model prices. */
  gemm?: Gemm;
}

export interface Program {
  name: string;
  gpu: string;
  gpuName: string;
  toolchain?: string;
  /** The real GPU, where it ran on one. Otherwise kernels computed nothing. */
  ranOn?: string;
  ending: Omit<Ending, 'type'>;
  /** All its launches are likely to be there. */
  complete: boolean;
  /** The first read of what kernels should have written. From there on, a real run may differ. */
  uncomputedRead?: {
    step: number;
    launchesBefore: number;
    bytes: number;
    direct?: boolean;
    location?: Location;
  };
  /** Calls that returned an error because the recorder does not cover them. */
  unsupported: string[];
}

interface Step {
  step: number;
  /** The default stream where left out. */
  stream?: number;
  graph?: number;
  measured?: number;
}

export interface ProgramLaunch extends Step {
  id: string;
  seconds?: number;
  /** Where its result is a sample, whose own may differ. */
  grid?: Dim3;
  block?: Dim3;
}

export interface ProgramTransfer extends Step {
  kind: 'upload' | 'download' | 'copy' | 'fill';
  bytes: number;
  pinned?: boolean;
  /** At the peak of the link or of the memory. Pageable memory is slower. */
  minSeconds?: number;
}

/** `stream`, or else the host, waits for the stream `on`, or else for all, to finish what came before the step `until`. */
export interface ProgramWait {
  step: number;
  stream?: number;
  on?: number;
  until: number;
}

export interface Total {
  /** The sum of the launches' estimates, without gaps, overlap or transfers. */
  seconds: number;
  /** Where buffer contents that are unknown decide a part of it. */
  best?: number;
  worst?: number;
  launches: number;
  /** The launches that have no estimate, and that `seconds` leaves out. */
  withoutEstimate?: number;
  /** The launches whose estimate counts only a part of their work. With any, not even `worst` is an upper bound. */
  partial?: number;
  measured?: number;
  transferMinSeconds?: number;
}
