import { MAX_LANES } from '../lanes.js';
import {
  type Axis,
  compacted,
  joinRuns,
  type Region,
  regionsOfJoined,
  repeated,
  sketched,
  spanOf,
} from './region.js';
import { sizeOf } from './region-size.js';
import type { Runs } from '../sectors.js';
import type { Rows } from '../tally/bulk.js';

const MOST_SHAPES = 8;
/** The runs that are kept before they are made into regions. */
const MOST_RUNS = 2 ** 18;
const MOST_COPIES = 4096;

/** Collects the bytes that one instruction's requests touch, until they are taken as regions. */
export class TouchedBytes {
  private readonly plain: RunList;
  /** Evenly spaced runs are kept as the first of them, in a list for their spacing. */
  private spaced: RunList[] = [];
  private isEmpty = true;
  private repeats: Region[] = [];
  /** Also gets what is added, while a pass of a loop is watched. */
  private pass?: TouchedBytes;

  /** More regions than `mostUnrelated` in one part, of less than three runs on average, are taken to follow no rule. */
  constructor(
    private readonly gap: number,
    private readonly mostUnrelated: number,
  ) {
    this.plain = new RunList(gap, [], mostUnrelated);
  }

  add(request: Runs, shift: number): void {
    const { runs, runStarts, runEnds, runStride } = request;
    this.isEmpty = false;
    this.pass?.add(request, shift);
    const list = runStride > 0 ? this.listFor(runStride, runs) : undefined;
    if (list) list.add(0, runStarts[0] + shift, runEnds[0] + shift);
    else for (let i = 0; i < runs; i++) this.plain.add(i, runStarts[i] + shift, runEnds[i] + shift);
  }

  addRows(rows: Rows): void {
    const { address, bytes, count, stride } = rows;
    this.pass?.addRows(rows);
    this.isEmpty = false;
    const list = count > 1 && stride > bytes ? this.listFor(stride, count) : undefined;
    if (list) list.add(0, address, address + bytes);
    else
      for (let i = 0; i < count; i++) this.plain.add(0, address + i * stride, address + i * stride + bytes);
  }

  beginPass(): void {
    this.pass = new TouchedBytes(this.gap, this.mostUnrelated);
  }

  /** Adds the pass `times` more times, each `stride` bytes further. With NaN, all that is known is where it lay. */
  endPass(stride: number, times: number): void {
    const { pass, gap } = this;
    this.pass = undefined;
    if (!pass || pass.isEmpty || times === 0 || stride === 0) return;
    if (Number.isNaN(stride)) {
      const regions = pass.take();
      const [[start, end], [sectors, bursts]] = [spanOf(regions), sizeOf(regions, gap).extent];
      this.repeats.push({ start, length: end - start, axes: [], atMost: [times * sectors, times * bursts] });
      return;
    }
    for (const list of [pass.plain, ...pass.spaced]) {
      const own = list.axes.length === 0 ? this.plain : this.listFor(list.axes[0].stride, list.axes[0].count);
      if (own?.addCopiesOf(list, stride, times)) continue;
      for (const region of list.take()) this.repeats.push(repeated(region, stride, times + 1, gap));
    }
  }

  take(): Region[] {
    if (this.isEmpty) return [];
    this.isEmpty = true;
    let regions = this.plain.take();
    if (this.repeats.length > 0) regions = regions.concat(this.repeats.splice(0));
    for (const list of this.spaced) regions = regions.concat(list.take());
    if (this.spaced.length === MOST_SHAPES) this.spaced = [];
    return compacted(regions, this.gap);
  }

  private listFor(stride: number, count: number): RunList | undefined {
    const { spaced } = this;
    for (const list of spaced)
      if (list.axes[0].stride === stride && list.axes[0].count === count) return list;
    return spaced.length < MOST_SHAPES
      ? spaced[spaced.push(new RunList(this.gap, [{ stride, count }], this.mostUnrelated)) - 1]
      : undefined;
  }
}

class RunList {
  /** The nth run of a request mostly continues the nth run of the one before, so those stay open. */
  private readonly openStarts = new Float64Array(MAX_LANES);
  private readonly openEnds = new Float64Array(MAX_LANES);
  private open = 0;
  private starts = new Float64Array(2 * MAX_LANES);
  private ends = new Float64Array(2 * MAX_LANES);
  private closed = 0;
  private regions: Region[] = [];

  constructor(
    private readonly gap: number,
    readonly axes: readonly Axis[],
    private readonly mostUnrelated: number,
  ) {}

  add(nth: number, start: number, end: number): void {
    const { openStarts, openEnds, gap } = this;
    if (nth >= this.open) this.open = nth + 1;
    else if (start - openEnds[nth] < gap && openStarts[nth] - end < gap) {
      start = Math.min(start, openStarts[nth]);
      end = Math.max(end, openEnds[nth]);
    } else this.close(nth);
    openStarts[nth] = start;
    openEnds[nth] = end;
  }

  /** Run by run, which leaves the same regions as if they had been requested. Returns false if they are too many. */
  addCopiesOf(pass: RunList, stride: number, times: number): boolean {
    for (let i = 0; i < pass.open; i++) pass.close(i);
    pass.open = 0;
    const { starts, ends } = pass;
    const runs = (pass.closed = joinRuns(starts, ends, this.gap, pass.closed));
    const touchesNext = (i: number): boolean => Math.abs(stride) - (ends[i] - starts[i]) < this.gap;
    let copies = 0;
    for (let i = 0; i < runs; i++) copies += touchesNext(i) ? 1 : times;
    if (copies > MOST_COPIES || pass.regions.length > 0) return false;
    const reach = stride * times;
    for (let i = 0; i < runs; i++) {
      if (touchesNext(i)) this.add(0, starts[i] + Math.min(0, reach), ends[i] + Math.max(0, reach));
      else for (let k = 1; k <= times; k++) this.add(0, starts[i] + k * stride, ends[i] + k * stride);
    }
    return true;
  }

  take(): Region[] {
    for (let i = 0; i < this.open; i++) this.close(i);
    this.open = 0;
    this.flush();
    const { regions } = this;
    this.regions = [];
    return regions;
  }

  private flush(): void {
    const { starts, ends, closed, gap } = this;
    if (closed === 0) return;
    this.closed = 0;
    const runs = joinRuns(starts, ends, gap, closed);
    const found = regionsOfJoined(starts, ends, runs, gap, this.axes);
    const regions = this.regions.length > 0 ? this.regions.concat(found) : found;
    this.regions =
      found.length > this.mostUnrelated && 3 * found.length > runs ? sketched(regions, gap) : regions;
  }

  private close(run: number): void {
    if (this.closed === this.starts.length) this.makeRoom();
    this.starts[this.closed] = this.openStarts[run];
    this.ends[this.closed++] = this.openEnds[run];
  }

  private makeRoom(): void {
    this.closed = joinRuns(this.starts, this.ends, this.gap);
    if (4 * this.closed <= this.starts.length) return;
    if (this.starts.length >= MOST_RUNS) return this.flush();
    this.starts = grown(this.starts, 4 * this.starts.length);
    this.ends = grown(this.ends, this.starts.length);
  }
}

export function grown(values: Float64Array, length: number): Float64Array<ArrayBuffer> {
  const longer = new Float64Array(length);
  longer.set(values);
  return longer;
}
