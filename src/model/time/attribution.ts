import { maxBy, sum, zeros } from '../../base/arithmetic.js';
import type { Location } from '../../base/errors.js';
import { fileName } from '../../base/file-name.js';
import { defined, groupBy } from '../../base/records.js';
import type { SpillSite } from '../../kernel/kernel.js';
import type { Execution } from '../../ptx/execution.js';
import { type Cycles, STALL, type StallLog } from './schedule/stalls.js';
import { type LineShare, type LineSpills, type Stall, STALLS, type Time } from './time.js';

/** Smaller shares are left out. */
const LEAST_SHARE = 0.002;

interface Line {
  location: Location;
  cycles: Cycles;
}

/** Why warps wait, and each source line's share of their time. */
export function attributionOf(log: StallLog, { executed }: Execution): Pick<Time, 'stalls' | 'lines'> {
  const stalls = Object.keys(STALLS) as Stall[];
  const all = zeros(stalls.length);
  const [byLocation, byLine] = [new Map<Location, Line>(), new Map<string, Line>()];
  log.finish().forEach((cycles, { location }) => {
    let line = byLocation.get(location);
    if (!line) {
      const key = `${location.line} ${location.file}`;
      line = byLine.get(key) ?? { location, cycles: zeros(stalls.length) };
      byLine.set(key, line);
      byLocation.set(location, line);
    }
    for (let stall = 0; stall < all.length; stall++) {
      all[stall] += cycles[stall];
      line.cycles[stall] += cycles[stall];
    }
  });
  const total = sum(all, (cycles) => cycles);
  if (total === 0) return {};
  const texts = new Map<Location, string | undefined>();
  for (const { instruction } of executed) texts.set(instruction.location, instruction.sourceText);
  const lines = Array.from(byLine.values(), ({ location, cycles }) =>
    defined<LineShare>({
      location: defined({ file: location.file, line: location.line }),
      sourceText: texts.get(location),
      share: sum(cycles, (each) => each) / total,
      stall: maxBy(stalls, (stall) => cycles[STALL[stall]]),
    }),
  );
  const shares = stalls.map((stall) => [stall, all[STALL[stall]] / total] as const);
  return {
    stalls: Object.fromEntries(shares.filter(([, share]) => share > 0).sort((a, b) => b[1] - a[1])),
    lines: lines.filter(({ share }) => share >= LEAST_SHARE).sort((a, b) => b.share - a.share),
  };
}

/** Each line's spill code runs as often as its busiest instruction. A line that indexes a local array is left out. */
export function spillsByLine(
  sites: readonly SpillSite[],
  { executed }: Execution,
  warpSize: number,
): LineSpills[] {
  const keyOf = ({ file, line }: SpillSite['location']): string => `${line} ${fileName(file)}`;
  const byLine = groupBy(executed, ({ instruction }) => keyOf(instruction.location));
  return sites
    .flatMap(({ location, stores, loads }) => {
      const ran = byLine.get(keyOf(location));
      if (!ran || ran.some(({ accesses }) => accesses.some(({ space }) => space === 'local'))) return [];
      const { instruction, warps } = maxBy(ran, (each) => each.warps);
      const bytes = Math.round((stores + loads) * warps * warpSize);
      return defined({
        location: { file: instruction.location.file, line: location.line },
        sourceText: instruction.sourceText,
        stores,
        loads,
        bytes,
      });
    })
    .sort((a, b) => b.bytes - a.bytes);
}
