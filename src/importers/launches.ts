import { type Device, type Kernel, launchCount, measuredTotal, type Work } from '../kernel/kernel.js';
import { sum } from '../base/arithmetic.js';
import { fail } from '../base/errors.js';
import { formatCount, formatDims } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import { groupBy } from '../base/records.js';

export interface ProfiledGpu {
  arch?: string;
  device: Device;
}

/** Counts launches as they are read, so that a profile takes memory only for each shape. */
export class LaunchTally {
  readonly entries: { launch: Kernel; device: string; count: number; timed: number; seconds: number }[] = [];
  private readonly indices = new Map<string, number>();

  /** `device` is whatever the profile calls the GPU by. Returns the index of the launch's entry. */
  add(launch: Kernel, device: string, seconds: number): number {
    const key = `${device}|${shapeOf(launch)}`;
    let index = this.indices.get(key);
    if (index === undefined) {
      if (this.entries.length >= LIMITS.launchShapes)
        fail(
          'limit',
          `the profile has more than ${formatCount(LIMITS.launchShapes)} shapes of launch`,
          'profile fewer steps',
        );
      // A name that was cut from a piece of the file would keep all of that piece in memory.
      index =
        this.entries.push({ ...structuredClone({ launch, device }), count: 0, timed: 0, seconds: 0 }) - 1;
      this.indices.set(structuredClone(key), index);
    }
    const entry = this.entries[index];
    entry.count++;
    if (seconds > 0 && seconds < Infinity) {
      entry.timed++;
      entry.seconds += seconds;
    }
    return index;
  }

  kernels(gpuOf: (device: string) => ProfiledGpu | undefined): Kernel[] {
    return this.entries.map(({ launch, device, count, timed, seconds }) => ({
      ...launch,
      arch: gpuOf(device)?.arch,
      measured: timed > 0 ? seconds / timed : undefined,
      launches: count,
      origin: { ...launch.origin, device: gpuOf(device)?.device },
    }));
  }
}

/**
 * One kernel for each shape of launch in a profile, with the mean of what was measured, and the costliest in
 * total first. A record that already stands for several launches has their number in `launches`.
 */
export function groupLaunches(records: Kernel[]): Kernel[] {
  const groups = [...groupBy(records, shapeOf).values()].map(merged);
  return groups.sort((a, b) => measuredTotal(b) - measuredTotal(a));
}

function shapeOf({ name, arch, grid, block, cluster, registers, smem, dynamicSmem, origin }: Kernel): string {
  return [arch, origin?.device?.name, grid, block, cluster, registers, smem, dynamicSmem, name].join('|');
}

function merged(records: Kernel[]): Kernel {
  const [first] = records;
  const work = meanWork(records.filter((record) => record.work));
  const shape = Object.entries({ grid: first.grid, block: first.block, cluster: first.cluster });
  return {
    ...first,
    variant:
      shape.flatMap(([key, dims]) => (dims ? `${key}=${formatDims(dims)}` : [])).join(',') || undefined,
    ...(work.length > 1 ? { work } : { work: undefined, ...work.at(0) }),
    bytes: rounded(mean(records, ({ bytes }) => bytes)),
    l2Bytes: rounded(mean(records, ({ l2Bytes }) => l2Bytes)),
    measured: significant(mean(records, ({ measured }) => measured)),
    launches: sum(records, launchCount),
    origin: { ...first.origin, kind: 'profile' },
  };
}

function meanWork(records: Kernel[]): Work[] {
  const weighted = records.flatMap((record) =>
    (record.work ?? []).map((work) => ({ ...work, flops: work.flops * launchCount(record) })),
  );
  const kinds = [...groupBy(weighted, ({ flops, ...kind }) => JSON.stringify(kind)).values()];
  const launches = sum(records, launchCount);
  const work = kinds.map((same) => ({
    ...same[0],
    flops: Math.round(sum(same, ({ flops }) => flops) / launches),
  }));
  const done = work.filter(({ flops }) => flops > 0);
  return done.length > 0 ? done : work.slice(0, 1);
}

/** Over the launches for which the figure is known. */
function mean(records: Kernel[], figure: (record: Kernel) => number | undefined): number | undefined {
  const known = records.filter((record) => figure(record) !== undefined);
  if (known.length === 0) return undefined;
  return sum(known, (record) => (figure(record) ?? 0) * launchCount(record)) / sum(known, launchCount);
}

function rounded(value: number | undefined): number | undefined {
  return value && Math.round(value);
}

/** Without the noise that converting units leaves in the last digits. */
function significant(value: number | undefined): number | undefined {
  return value && Number(value.toPrecision(9));
}
