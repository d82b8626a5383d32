import type { Dim3 } from '../schema/dims.js';
import type { LanePattern } from '../warp/lanes.js';
import type { Access } from '../warp/simulation.js';
import type { SyncEvent } from './sync-event.js';

/** The order in which things happened in a launch, which its totals do not show. */
export interface Trace {
  /** A block of about average length. */
  typical: BlockTrace;
  /** The first blocks that ran. */
  blocks: SampledBlock[];
  /** For each global access, whether its first address stays the same from block to block along x, y and z. */
  sameAlong: Map<Access, [x: boolean, y: boolean, z: boolean]>;
}

export interface SampledBlock {
  index: Dim3;
  warpInstructions: number;
}

export interface BlockTrace extends SampledBlock {
  warps: WarpTrace[];
  /** The block was too long, so all its warps' traces stop at one moment before its end. */
  isCut: boolean;
  /** The other blocks of its cluster, where they ran together. Phases are numbered across all of them. */
  peers: BlockTrace[];
}

export interface WarpTrace {
  /** The `index` of each instruction that it issues, whether or not a lane passes the guard. A step is a place in it. */
  path: Int32Array;
  requests: Requests;
  /** Its first loads from shared memory. */
  sharedLoads: Requests;
  events: SyncEvent[];
  repeats: Repeat[];
}

/** A warp's global requests, and its atomics in any space, in order and as ptxas issues them. One entry each. */
export interface Requests {
  step: number[];
  access: Access[];
  /** That of the first active lane. Global addresses compare across blocks. */
  address: number[];
  /** The active lanes, and their offsets from `address`. Equal patterns are mostly one object. */
  pattern: LanePattern[];
  /** The lanes whose address is unknown. They hold what they would if the unknown values were 0. */
  unknownLanes: number[];
  /** Whether those lanes are all off by the same amount, so that the pattern still holds. */
  hasUniformOffset: boolean[];
}

/**
 * Passes of a steady loop that were not run: the steps from `from` up to `to` happen `times` more times right after
 * themselves, at addresses that move on by a fixed stride. Warps that wait for each other repeat together, under one `id`.
 */
export interface Repeat {
  id: number;
  from: number;
  to: number;
  times: number;
}
