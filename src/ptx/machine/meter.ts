import type { Op } from '../../warp/simulation.js';
import type { Operation } from '../program/operation.js';
import type { Region } from './address-map.js';
import type { Pattern } from './patterns.js';
import type { Step, Warp } from './warp.js';

/** What an instruction asks of memory. */
export interface AccessShape {
  op: Op;
  /** Bytes per lane. */
  width: number;
  matrices?: 1 | 2 | 4;
  /** For `wmma`, the distance between the rows of its matrix. It is set when the instruction runs. */
  rowBytes?: number;
  /** Whether the PTX has it as written, and whether the machine code has it. Joining sets these apart. */
  counted: boolean;
  assembled: boolean;
}

export interface Request {
  mask: number;
  /** That of the first active lane. */
  address: number;
  pattern: Pattern;
  /** The lanes whose address depends on data, and whether they are all off by the same amount. */
  hidden: number;
  isRigid: boolean;
  /** The low bits that this amount has as 0. */
  grain: number;
}

export function laneAddress({ address, pattern }: Request, lane: number): number {
  return address + pattern.offsets[lane];
}

export type Probe = (warp: Warp, region: Region, request: Request) => void;

/** Told the lanes that reach a branch and those that take it, or nothing for them when data decides. */
export type BranchProbe = (lanes: number, taken: number | undefined) => void;

/** Whoever measures a run. Its methods are called once for each instruction, while that is decoded. */
export interface Meter {
  access: (operation: Operation, shape: AccessShape) => Probe;
  branch?: (operation: Operation) => BranchProbe;
  /** Runs after each instruction, even when no lane passes its guard. */
  after?: (operation: Operation) => Step;
}
