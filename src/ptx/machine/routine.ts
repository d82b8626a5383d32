import type { Operation, Procedure } from '../program/operation.js';
import type { Carriers } from './calls.js';
import type { Frame } from './frame.js';
import type { Slot, Step, Warp } from './warp.js';

/** A decoded procedure. */
export interface Routine {
  procedure: Procedure;
  stretches: Stretch[];
  parameters: Carriers;
  results: Carriers;
}

/** A decoded segment. */
export interface Stretch {
  operations: Operation[];
  /** Only the operations that matter have one. */
  steps: Step[];
  /** Those that another stretch may read. */
  writes: Slot[];
  /** The first of its counters. */
  counter: number;
  /** Moves the frame on. */
  leave: (warp: Warp, frame: Frame) => void;
}
