import type { Work } from '../../kernel/kernel.js';
import type { BulkRequest } from '../../warp/tally/bulk.js';
import type { Access, Op } from '../../warp/simulation.js';
import type { Operation } from '../program/operation.js';
import type { Block } from './block.js';
import type { Allocation } from './launch-memory.js';
import type { AddressPattern } from './patterns.js';
import type { Period } from './period.js';

/** What an instruction asks of memory. */
export interface AccessShape {
  op: Op;
  /** Bytes per lane. */
  width: number;
  matrices?: 1 | 2 | 4;
  unit?: Access['unit'];
  /** For `wmma`, the distance between the rows of its matrix. It is set when the instruction runs. */
  rowBytes?: number;
  /** Whether the PTX has it as written, and whether the SASS has it. Vectorization sets these apart. */
  inPtx: boolean;
  inSass: boolean;
}

export interface Request {
  mask: number;
  /** That of the first active lane. */
  address: number;
  pattern: AddressPattern;
  /** The lanes whose address depends on data, and whether they are all off by the same amount. */
  unknownLanes: number;
  hasUniformOffset: boolean;
  /** The low bits that this amount has as 0. */
  knownZeros: number;
  /** For shared memory, the block that has it, where that is not the warp's own. */
  remote?: Block;
}

export function laneAddress({ address, pattern }: Request, lane: number): number {
  return address + pattern.offsets[lane];
}

export function holdsAll({ from, to }: Allocation, { address, pattern }: Request): boolean {
  return address + pattern.lowest >= from && address + pattern.highest < to;
}

/** One way in which an instruction uses memory. Sites are numbered from 0 when the code is decoded. */
export interface AccessSite {
  id: number;
  operation: Operation;
  shape: AccessShape;
}

/** The warp that makes a request. */
export interface Issuer {
  index: number;
  block: Block;
  mayExecute: number;
  isWarpUniform: boolean;
}

/** What a request takes whose lanes lie in a new way, as those of a gather do, in the time of warp instructions. */
export const UNREPEATED_REQUEST = 100;

/** Whoever measures a launch. */
export interface Meter {
  /** The requests so far whose lanes lay as no earlier one's did. */
  readonly unrepeated: number;
  /** What is measured between the two counts `times` more times. */
  beginPeriod: (period: Period) => void;
  endPeriod: (times: number) => void;
  access: (site: AccessSite, warp: Issuer, allocation: Allocation, request: Request) => void;
  /**
   * The short way for a request that is sure to be made, at known addresses. It takes only one to the allocation of the
   * site's last, and returns whether it did.
   */
  accessAgain: (site: AccessSite, warp: Issuer, request: Request) => boolean;
  bulk: (site: AccessSite, warp: Issuer, allocation: Allocation, request: BulkRequest) => void;
  /** Arithmetic whose amount is known only when its instruction runs. */
  product: (operation: Operation, work: Work) => void;
  /** From here on, global addresses may rest on a guess. */
  noteGuess: () => void;
  /** The allocation that a site's last request went to. */
  lastAllocation: (site: AccessSite) => Allocation | undefined;
  /** Told the lanes that reach a branch and those that take it, or nothing for them when data decides. */
  branch: (operation: Operation, lanes: number, taken: number | undefined) => void;
}
