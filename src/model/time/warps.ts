import { sum } from '../../base/arithmetic.js';
import { unique } from '../../base/records.js';
import type { BlockTrace, Repeat, WarpTrace } from '../../ptx/trace.js';

/** How often the steps from `start` up to `end` of a warp's path happen, when the executor skipped passes of their loops. */
export function meanWeight(repeats: readonly Repeat[], start: number, end: number): number {
  let weight = 1;
  for (const { from, to, times } of repeats)
    weight *= 1 + (times * Math.max(0, Math.min(to, end) - Math.max(from, start))) / (end - start);
  return weight;
}

/** A warp's steps, with the skipped passes. */
export function stepsOf({ path, repeats }: WarpTrace): number {
  const cuts = unique([0, path.length, ...repeats.flatMap(({ from, to }) => [from, to])]).sort(
    (a, b) => a - b,
  );
  return sum(cuts.slice(1).entries(), ([at, end]) => (end - cuts[at]) * meanWeight(repeats, cuts[at], end));
}

/** Whether two warps issue the same instructions, as often. */
export function takeOnePath(a: WarpTrace, b: WarpTrace): boolean {
  if (a === b) return true;
  if (a.path.length !== b.path.length || a.repeats.length !== b.repeats.length) return false;
  for (let step = 0; step < a.path.length; step++) if (a.path[step] !== b.path[step]) return false;
  return a.repeats.every(({ from, to, times }, at) => {
    const other = b.repeats[at];
    return from === other.from && to === other.to && times === other.times;
  });
}

/** A block's warps. When a trace was cut before some had their turn, those that ran stand in for them. */
export function warpsOf({ warps, isCut }: BlockTrace): WarpTrace[] {
  if (!isCut) return warps;
  const longest = Math.max(...warps.map(({ path }) => path.length));
  const ran = warps.filter(({ path }) => path.length > longest / 2);
  const lastWait = ({ events }: WarpTrace): number => events.at(-1)?.step ?? 0;
  // Warps that still meet at barriers when the trace ends have all had their turns.
  if (ran.some((warp) => lastWait(warp) > warp.path.length / 2)) return warps;
  return warps.map((warp, at) => (ran.includes(warp) ? warp : ran[at % ran.length]));
}
