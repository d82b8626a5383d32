import { formatLocation } from '../base/errors.js';
import type { Kernel } from './kernel.js';

/**
 * A recorded launch is one job for each state that it finds L2 in. Returns the indices of each launch's jobs, with
 * that of its usual state first. Any other job is a group of one.
 */
export function cacheStateGroups(jobs: readonly { kernel: Kernel; gpu: { id: string } }[]): number[][] {
  const isUsual = (i: number): boolean => !jobs[i].kernel.origin?.cacheLabel;
  const launchOf = ([i]: number[]): string => {
    const { memory, location } = jobs[i].kernel.origin ?? {};
    return `${jobs[i].gpu.id} ${location && formatLocation(location)} ${memory?.key}`;
  };
  const all = jobs.map((_, i) => [i]);
  const groups = all.filter(([i]) => isUsual(i));
  if (groups.length === all.length) return groups;
  const byLaunch = new Map(groups.map((group) => [launchOf(group), group]));
  for (const other of all.filter(([i]) => !isUsual(i))) {
    const group = byLaunch.get(launchOf(other));
    if (group) group.push(other[0]);
    else groups.push(other);
  }
  return groups;
}
