import type { Result } from '../../analysis/result.js';
import type { Column } from './table.js';
import type { View } from './view.js';

/** How one part of a result is told. */
export interface SectionView {
  /** What stands before the answer in a report of several sections. */
  title: string;
  /** The answer in a few words, or nothing if the result lacks this section. */
  answer: (result: Result) => string | undefined;
  /** The reason and the next step, in sentences. */
  reason: (result: Result) => string;
  /** Tables and pictures. */
  details?: (result: Result, view: View) => string[];
  /** Its columns in a table of many results. */
  columns: Column<Result>[];
  /** The order of that table, largest first. Without it, or on a tie, the order is the input's. */
  rank?: (result: Result) => number;
  /** The answer for all of them, in a few words. */
  conclusion?: (results: readonly Result[]) => string | undefined;
  /** What that table's columns mean, where their titles are not enough. */
  legend?: (results: readonly Result[]) => string;
}
