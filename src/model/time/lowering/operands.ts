import type { Work } from '../../../kernel/kernel.js';
import type { SyncEvent } from '../../../ptx/sync-event.js';
import type { WarpTrace } from '../../../ptx/trace.js';
import { meanWeight } from '../warps.js';

/** What an instruction moves or computes on average for each issue, where only its operands' values tell. */
export interface Sizes {
  /** Through the banks of the SM's own shared memory, and from or to another SM's. */
  sharedBytes: number;
  remoteBytes: number;
  /** Of a bulk copy: the blocks that receive it. */
  multicast: number;
  /** Of a `tcgen05.mma`, for the whole SM. */
  work?: Work;
}

/** By an instruction's `index`. */
export function sizesOf(warps: readonly WarpTrace[]): Map<number, Sizes> {
  const totals = new Map<number, Sizes>();
  for (const { path, events, repeats } of warps)
    for (const event of events) {
      if (sizeOf(event) === undefined) continue;
      const index = path[event.step];
      const sizes = totals.get(index) ?? { sharedBytes: 0, remoteBytes: 0, multicast: 1 };
      totals.set(index, sizes);
      add(sizes, event, meanWeight(repeats, event.step, event.step + 1));
    }
  if (totals.size === 0) return totals;

  const issues = new Float64Array(Math.max(...totals.keys()) + 1).fill(NaN);
  for (const index of totals.keys()) issues[index] = 0;
  for (const { path, repeats } of warps)
    for (let step = 0; step < path.length; step++)
      if (path[step] < issues.length && issues[path[step]] >= 0)
        issues[path[step]] += meanWeight(repeats, step, step + 1);
  for (const [index, sizes] of totals) {
    const count = issues[index];
    for (const field of ['sharedBytes', 'remoteBytes'] as const) sizes[field] /= count;
    if (sizes.work) sizes.work.flops /= count;
  }
  return totals;
}

/** The bytes by which one issue of such an instruction compares with another. */
export function sizeOf(event: SyncEvent): number | undefined {
  if (event.kind === 'copy') return event.sharedBytes || event.bytes;
  return event.kind === 'mma' ? event.work.flops : event.kind === 'remote' ? event.bytes : undefined;
}

/** Each block of a cluster sends its part of a multicast, and receives the parts of the others too. */
function add(sizes: Sizes, event: SyncEvent, weight: number): void {
  if (event.kind === 'remote') sizes.remoteBytes += weight * event.bytes;
  else if (event.kind === 'mma') {
    sizes.sharedBytes += weight * event.sharedBytes;
    sizes.work = { ...event.work, flops: (sizes.work?.flops ?? 0) + weight * event.work.flops };
  } else if (event.kind === 'copy' && event.direction === 'shared')
    sizes.remoteBytes += weight * event.sharedBytes;
  else if (event.kind === 'copy') {
    sizes.multicast = Math.max(1, event.multicast);
    sizes.sharedBytes += weight * event.sharedBytes * sizes.multicast;
  }
}
