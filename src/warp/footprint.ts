import { roundUp, sum } from '../language/arithmetic.js';
import { caveatsOf } from '../language/caveats.js';
import { defined, groupBy } from '../language/records.js';
import type { Recorder } from './recorder.js';
import { sizeOf } from './region-size.js';
import type { Footprint } from './simulation.js';

/**
 * The distinct sectors that a launch reads and writes, or nothing if it has no global access. Lanes whose
 * addresses are unknown count with the bytes that they want.
 */
export function footprintOf(recorders: readonly Recorder[]): Footprint | undefined {
  const sites = recorders.flatMap((recorder) => recorder.regions());
  if (sites.length === 0) return undefined;
  const { sector, rules } = sites[0].tally.recorder;

  const [read, written] = (['reads', 'writes'] as const).map((direction) => {
    const moved = sites.filter(({ tally }) => tally[direction]);
    const arrays = [...groupBy(moved, ({ tally }) => tally.site.array).values()];
    const sizes = arrays.map((array) =>
      sizeOf(
        array.flatMap(({ regions }) => regions),
        sector,
      ),
    );
    const unknown = roundUp(
      sum(moved, ({ tally }) => tally.unknownBytes()),
      sector,
    );
    return {
      bytes: unknown + sum(sizes, ({ extent }) => extent[0]),
      burstBytes: unknown + sum(sizes, ({ extent }) => extent[1]),
      unknown,
      exact: sizes.every(({ exact }) => exact),
    };
  });

  const sampled = !read.exact || !written.exact || sites.some(({ tally }) => tally.recorder.sampled);
  const perBlock = recorders.map((recorder) => recorder.blockBytes());
  return defined({
    readBytes: read.bytes,
    writtenBytes: written.bytes,
    readBurstBytes: read.burstBytes,
    writtenBurstBytes: written.burstBytes,
    blockReadBytes: Math.max(read.bytes, read.unknown + Math.round(sum(perBlock, (bytes) => bytes.read))),
    blockWrittenBytes: Math.max(
      written.bytes,
      written.unknown + Math.round(sum(perBlock, (bytes) => bytes.written)),
    ),
    caveats: caveatsOf(
      sampled && 'sampled',
      sites.some(({ tally }) => tally.dependsOnData()) && 'data-dependent',
      rules.coalescing?.basis === 'assumed' && 'assumed-rule',
    ),
  });
}
