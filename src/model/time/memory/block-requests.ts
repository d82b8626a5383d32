import type { BankRule, SectorRule } from '../../../gpu/gpu.js';
import type { Execution } from '../../../ptx/execution.js';
import type { WarpTrace } from '../../../ptx/trace.js';
import { bitCount } from '../../../warp/lanes.js';
import type { Access } from '../../../warp/simulation.js';
import { meanWeight, warpsOf } from '../warps.js';
import { Collisions } from './atomics.js';
import { type RequestShape, RequestShapes } from './request-shape.js';
import { ReuseDistances } from './reuse.js';

/** Counts by reuse distance, which is the bytes of the lines that the block touched between two uses. */
export type ByDistance = Map<number, number>;

/** What one block's requests show about an access. Only the ratios of its counts matter. */
export interface TracedAccess {
  requests: number;
  sectors: number;
  lines: number;
  wavefronts: number;
  partialLines: number;
  strips: number;
  /** The requests whose lanes have unknown addresses, and those among them that are known but for a common offset. */
  unknown: number;
  shifted: number;
  /** Of the others, those whose lanes would still differ if the unknown values were 0. */
  ordered: number;
  /** The sectors of stores that L1 merges into the store before. */
  merged: number;
  /** Of the sampled lines: all sectors, those that the block had touched before, and new ones that it writes a part of. */
  sampled: number;
  reused: ByDistance;
  opened: number;
  /** New sectors of lines that the block had begun, in requests that take a little of many rows. */
  resumed: number;
  /** The bytes from its lowest address to its highest. */
  lowest: number;
  highest: number;
  collisions?: Collisions;
}

export interface BlockRequests {
  accesses: Map<Access, TracedAccess>;
  /** By an instruction's `index`: its requests, by the distance of their coldest sector. A new sector's is Infinity. */
  coldest: Map<number, ByDistance>;
}

interface Rules {
  banks: BankRule;
  coalescing: SectorRule;
  sm: { warpSize: number };
}

/** Of a block with more touches, only a sample of the lines is followed, each through all its uses. */
const MOST_TOUCHES = 16_000;
/** Of stores to the same few lines, back to back, L1 sends only one on: the `plain_field_store_cycles` probe. */
const MERGED_LINES = { all: 4, none: 8 };

interface Request {
  index: number;
  access: TracedAccess;
  shape: RequestShape;
  firstLine: number;
  weight: number;
}

export function blockRequestsOf({ trace, executed }: Execution, rules: Rules): BlockRequests {
  const isBranch = new Uint8Array((executed.at(-1)?.instruction.index ?? 0) + 1);
  for (const { instruction } of executed)
    if (instruction.target !== undefined) isBranch[instruction.index] = 1;
  const reader = new Reader(rules, isBranch);
  const traced = [...new Set(warpsOf(trace.typical))];
  const warps = traced.map((warp) => reader.burstsOf(warp));
  const lineBytes = (rules.coalescing.line * trace.typical.warps.length) / traced.length;
  return { accesses: reader.accesses, coldest: measureReuse(warps, reader.touches, lineBytes) };
}

class Reader {
  readonly accesses = new Map<Access, TracedAccess>();
  touches = 0;
  private readonly shapes: RequestShapes[] = [];

  constructor(
    private readonly rules: Rules,
    private readonly isBranch: Uint8Array,
  ) {}

  /** A warp sends the requests between two branches in one burst, but a load waits for a store that may alias it. */
  burstsOf({ path, requests, repeats }: WarpTrace): Request[][] {
    const { rules } = this;
    const bursts: Request[][] = [];
    let lastStore: Request | undefined;
    for (let at = 0, step = 0; at < requests.access.length; at++) {
      let endsBurst = at === 0;
      for (; step < requests.step[at]; step++) endsBurst ||= this.isBranch[path[step]] === 1;
      if (endsBurst) bursts.push([]);
      const [source, pattern, address] = [requests.access[at], requests.pattern[at], requests.address[at]];
      if (pattern.mask === 0) continue;
      const access = this.tracedAccess(source);
      const weight = meanWeight(repeats, step, step + 1);
      access.requests += weight;
      if (requests.unknownLanes[at] !== 0) {
        access.unknown += weight;
        const spread = pattern.highest - pattern.lowest;
        if (requests.hasUniformOffset[at]) access.shifted += weight;
        else if (spread >= 7 * source.width) access.ordered += weight;
        else continue;
      }
      const { width } = source;
      const shape = (this.shapes[width] ??= new RequestShapes(rules, rules.sm.warpSize, width)).of(
        pattern,
        address,
      );
      access.sectors += weight * shape.sectors;
      access.lines += weight * shape.lines.length;
      access.wavefronts += weight * shape.wavefronts;
      access.strips += weight * shape.strips;
      access.partialLines += weight * shape.partialLines;
      access.lowest = Math.min(access.lowest, address + pattern.lowest);
      access.highest = Math.max(access.highest, address + pattern.highest);
      if (source.op === 'atomic')
        (access.collisions ??= new Collisions(rules.coalescing.sector)).add(pattern, address);
      if (source.space !== 'global' || requests.unknownLanes[at] !== 0) continue;

      const request = {
        index: path[step],
        access,
        shape,
        firstLine: Math.floor(address / rules.coalescing.line),
        weight,
      };
      if (source.op === 'store' && !endsBurst && lastStore)
        access.merged += weight * shape.sectors * mergedShare(lastStore, request);
      if (source.op === 'store') lastStore = request;
      else if (lastStore && lastStore.firstLine !== request.firstLine) {
        lastStore = undefined;
        if (!endsBurst) bursts.push([]);
      }
      bursts[bursts.length - 1].push(request);
      this.touches += shape.lines.length;
    }
    return bursts;
  }

  private tracedAccess(source: Access): TracedAccess {
    let access = this.accesses.get(source);
    if (access) return access;
    access = {
      requests: 0,
      sectors: 0,
      lines: 0,
      wavefronts: 0,
      partialLines: 0,
      strips: 0,
      unknown: 0,
      shifted: 0,
      ordered: 0,
      merged: 0,
      sampled: 0,
      reused: new Map(),
      opened: 0,
      resumed: 0,
      lowest: Infinity,
      highest: 0,
      collisions: undefined,
    };
    this.accesses.set(source, access);
    return access;
  }
}

function mergedShare(before: Request, { shape, firstLine }: Request): number {
  const lines = shape.lines.length;
  const isSame =
    before.firstLine === firstLine && before.shape.lines.length === lines && shape.partialLines === lines;
  const { all, none } = MERGED_LINES;
  return isSame ? Math.min(1, Math.max(0, (none - lines) / (none - all))) : 0;
}

/** Distances are kept to an eighth of a doubling. */
function binned(lines: number): number {
  return lines === Infinity ? lines : Math.round(2 ** (Math.round(8 * Math.log2(lines + 1)) / 8));
}

function count(counts: ByDistance, distance: number, more: number): void {
  counts.set(distance, (counts.get(distance) ?? 0) + more);
}

/** The lines of the passes that the executor skipped. They count from the end of their loop on, and not within it. */
class SkippedLines {
  /** For each loop that a warp is in, outermost first: how often its steps happen, and the lines that it has brought in. */
  private readonly loops = [{ weight: 1, lines: 0 }];

  /** Returns the lines of the loops that the warp has left by a request of this weight. */
  reach(weight: number): number {
    const { loops } = this;
    let skipped = 0;
    for (let inner; (inner = loops[loops.length - 1]).weight > weight;) {
      loops.pop();
      const outer = loops[loops.length - 1];
      const lines = (inner.lines * inner.weight) / outer.weight;
      skipped += lines - inner.lines;
      outer.lines += lines;
    }
    if (weight > loops[loops.length - 1].weight) loops.push({ weight, lines: 0 });
    return skipped;
  }

  add(lines: number): void {
    this.loops[this.loops.length - 1].lines += lines;
  }
}

/** Replays the warps' bursts in turn, and fills in each access's reuse. */
function measureReuse(warps: Request[][][], touches: number, lineBytes: number): Map<number, ByDistance> {
  const stack = new ReuseDistances(2 * touches);
  const oneIn = Math.ceil(touches / MOST_TOUCHES);
  const byInstruction = new Map<number, ByDistance>();
  const replay = ({ index, access, shape, firstLine, weight }: Request, skipped: SkippedLines): void => {
    const passed = skipped.reach(weight);
    if (passed > 0) stack.skip(passed);
    let coldest = -1;
    for (let at = 0; at < shape.lines.length; at++) {
      const line = firstLine + shape.lines[at];
      if (oneIn > 1 && (Math.imul(line ^ (line >>> 11), 0x9e3779b1) >>> 8) % oneIn !== 0) continue;
      const distance = binned(stack.touch(line, shape.masks[at], oneIn)) * lineBytes;
      const [sectors, fresh] = [bitCount(shape.masks[at]), bitCount(stack.newSectors)];
      if (stack.isFirstSinceSkip) skipped.add(oneIn);
      if (distance < Infinity && shape.strips > 2) access.resumed += weight * fresh;
      access.sampled += weight * sectors;
      access.opened += weight * Math.min(fresh, shape.openedSectors / shape.lines.length);
      const stale = bitCount(stack.staleSectors);
      const absence = stale > 0 ? binned(stack.absence) * lineBytes : distance;
      if (stale > 0) count(access.reused, absence, weight * stale);
      if (sectors > fresh + stale) count(access.reused, distance, weight * (sectors - fresh - stale));
      coldest = Math.max(coldest, fresh > 0 ? Infinity : absence);
    }
    if (coldest < 0) return;
    let counts = byInstruction.get(index);
    if (!counts) byInstruction.set(index, (counts = new Map()));
    count(counts, coldest, weight);
  };
  const skipped = warps.map(() => new SkippedLines());
  const rounds = Math.max(0, ...warps.map((bursts) => bursts.length));
  for (let round = 0; round < rounds; round++)
    for (const [warp, bursts] of warps.entries())
      for (const request of bursts[round] ?? []) replay(request, skipped[warp]);
  return byInstruction;
}
