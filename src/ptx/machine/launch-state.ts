import type { Dim3 } from '../../schema/dims.js';
import type { Deadlock, Place } from '../instruction.js';
import type { Counters } from './counters.js';
import type { LaunchMemory } from './launch-memory.js';
import type { Meter } from './meter.js';
import type { Patterns } from './patterns.js';
import type { TraceLog } from './trace-log.js';

/** What the warps of one launch share. Decoded code holds none of it, so it serves every launch of its kernel. */
export interface LaunchState {
  grid: Dim3;
  memory: LaunchMemory;
  /** Of requests, and of the lanes of registers. */
  patterns: Patterns;
  registerPatterns: Patterns;
  meter: Meter;
  /** Of the running cluster. */
  counters: Counters;
  log: TraceLog;
  /** Loops that only data can end. */
  openLoops: Set<Place>;
  /** Some passes of a long loop stand for others that may differ. */
  isExtrapolated: boolean;
  /** The first that was found. */
  deadlock?: Deadlock;
}
