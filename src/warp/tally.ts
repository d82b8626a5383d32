import { caveatsOf } from '../language/caveats.js';
import { fail } from '../language/errors.js';
import { defined } from '../language/records.js';
import { BankCounter, isMatrixOp, MATRIX_ROWS } from './banks.js';
import { DistinctRequests } from './distinct-requests.js';
import { FaultFinder } from './faults.js';
import { activeCount, emptyLanes, isActive, type Lanes, MAX_LANES, toAddressList } from './lanes.js';
import { patternOf } from './pattern.js';
import type { Recorder } from './recorder.js';
import type { Region } from './region.js';
import { SectorCounter } from './sectors.js';
import type { Access, Cost, WarpRequest } from './simulation.js';
import { TouchedBytes } from './touched.js';

/** One access in the source, to one array. */
export interface Site extends Pick<
  Access,
  'space' | 'op' | 'label' | 'array' | 'location' | 'sourceText' | 'width' | 'matrices'
> {
  /** The address of the array's first byte. */
  base?: number;
  arrayBytes?: number;
  /** The unit of the pattern's stride, where it is not the width. */
  elementBytes?: number;
  /** The size of the array's elements, when the access is to one of their fields. */
  structBytes?: number;
}

const REQUESTS = 0;
/** The worst case, where data decides. */
const COST = 1;
const IDEAL = 2;
const LINES = 3;
/** Requests whose cost depends on data, and how much less they cost at best. */
const UNCERTAIN = 4;
const BEST_SAVES = 5;
const BEST_IDEAL_SAVES = 6;
/** What lanes want from addresses that are unknown. */
const UNKNOWN_BYTES = 7;

/** A stride in bytes that puts every lane in the same bank, and in a sector of its own. */
const FAR_APART = 4096;
const MOST_FIELDS = 128;

/** Adds up the requests of one access. */
export class Tally {
  readonly reads: boolean;
  readonly writes: boolean;
  /** The same for tallies that move the same array in the same direction. */
  readonly stream: string;
  readonly faults: FaultFinder;
  readonly counter: BankCounter | SectorCounter;
  /** Shared requests, kept for the layout search. */
  readonly recorded?: DistinctRequests;

  private readonly touched?: TouchedBytes;
  private readonly first: number;
  /** The lanes that supply an address. */
  private readonly rowMask: number;
  private readonly scratch = emptyLanes();
  private worst?: WarpRequest;
  private worstRank = -1;
  /** Where the worst warp's other requests start, which shows the fields of a structure. */
  private starts: number[] = [];

  constructor(
    readonly recorder: Recorder,
    readonly site: Site,
  ) {
    const { rules, warpSize } = recorder;
    this.reads = site.op !== 'store' && site.op !== 'stmatrix';
    this.writes = site.op !== 'load' && site.op !== 'ldmatrix';
    this.stream = `${site.op} ${site.array}`;
    this.first = recorder.reserve(8);
    this.faults = new FaultFinder(recorder, site);
    this.rowMask = isMatrixOp(site.op) ? (-1 >>> (32 - MATRIX_ROWS * (site.matrices ?? 4))) | 0 : -1;
    if (site.space === 'shared') {
      this.counter = new BankCounter(rules.banks ?? noRule('banks'), warpSize, site);
      this.recorded = new DistinctRequests(warpSize, site.base ?? 0);
    } else {
      this.counter = new SectorCounter(rules.coalescing ?? noRule('coalescing'), warpSize, site.width);
      if (site.space === 'global') this.touched = new TouchedBytes(recorder.sector);
    }
  }

  add(request: Lanes, warp: number): void {
    const lanes = this.rowMask === -1 ? request : this.copyOf(request);
    if ((lanes.mask | lanes.maskHigh) === 0) return;
    this.addPlaced(lanes, warp);
    this.faults.check(lanes, warp);
  }

  /** The addresses are known, but data decides which of the lanes take part. At best it is one. */
  addDoubtful(request: Lanes, warp: number): void {
    const lanes = this.copyOf(request);
    if (activeCount(lanes) === 0) return;
    const worst = this.addPlaced(lanes, warp);
    const { ideal } = this.counter;
    this.addBest(worst - this.costOf(spreadBy(lanes, 0)), ideal - this.counter.ideal);
  }

  /** The addresses are known but for one term, a multiple of the width, that all the lanes share. */
  addShifted(request: Lanes, warp: number): void {
    const lanes = this.copyOf(request);
    if (activeCount(lanes) === 0) return;
    const { width } = this.site;
    const { counter, recorder } = this;
    const span = counter instanceof BankCounter ? (recorder.rules.banks?.width ?? 0) : recorder.sector;
    if (counter instanceof BankCounter && width >= span) return void this.addPlaced(lanes, warp);

    let best = this.costOf(lanes);
    let worst = best;
    this.noteIfWorst(lanes, warp, worst);
    for (let shift = width; shift < span; shift += width) {
      for (let lane = 0; lane < recorder.warpSize; lane++) lanes.addresses[lane] += width;
      const cost = this.costOf(lanes);
      best = Math.min(best, cost);
      worst = Math.max(worst, cost);
    }
    this.addRequest(worst, counter.ideal);
    this.addBest(worst - best, 0);
    recorder.counts[this.first + UNKNOWN_BYTES] +=
      counter instanceof SectorCounter ? counter.bytes : activeCount(lanes) * width;
  }

  /** The addresses depend on data. At best the lanes agree, and at worst no two share anything. */
  addUnknown(request: Lanes): void {
    const lanes = this.copyOf(request);
    const active = activeCount(lanes);
    if (active === 0) return;
    const worst = this.costOf(spreadBy(lanes, FAR_APART));
    const { ideal } = this.counter;
    this.addRequest(worst, ideal);
    this.addBest(worst - this.costOf(spreadBy(lanes, 0)), ideal - this.counter.ideal);
    this.recorder.counts[this.first + UNKNOWN_BYTES] += active * this.site.width;
  }

  takeRegions(): Region[] {
    return this.touched?.take() ?? [];
  }

  unknownBytes(): number {
    return this.total(UNKNOWN_BYTES);
  }

  dependsOnData(): boolean {
    return this.total(UNCERTAIN) > 0;
  }

  access(): Access {
    const { base, arrayBytes, elementBytes, structBytes, ...named } = this.site;
    const { worst, recorder, counter } = this;
    const cost = this.asCost(this.total(COST), this.total(IDEAL));
    const best = this.asCost(
      this.total(COST) - this.total(BEST_SAVES),
      this.total(IDEAL) - this.total(BEST_IDEAL_SAVES),
    );
    const lines = counter instanceof SectorCounter ? this.total(LINES) : undefined;
    const basis = counter instanceof BankCounter ? counter.basis : recorder.rules.coalescing?.basis;
    return defined({
      ...named,
      requests: this.total(REQUESTS),
      ...(this.dependsOnData() ? { best, worst: cost } : { ...cost, lines }),
      sectorIsLine: (lines !== undefined && recorder.sector === recorder.rules.coalescing?.line) || undefined,
      pattern: worst && patternOf(worst, this.starts, this.site, recorder.sector),
      worstWarp: worst,
      fault: this.faults.fault,
      caveats: caveatsOf(
        recorder.sampled && 'sampled',
        this.dependsOnData() && 'data-dependent',
        basis === 'assumed' && 'assumed-rule',
      ),
    });
  }

  private addPlaced(lanes: Lanes, warp: number): number {
    const { counter } = this;
    const cost = this.costOf(lanes);
    this.addRequest(cost, counter.ideal);
    if (counter instanceof SectorCounter) {
      this.recorder.counts[this.first + LINES] += counter.lines;
      this.touched?.add(counter);
    } else this.recorded?.add(lanes, cost - counter.ideal);
    this.noteIfWorst(lanes, warp, cost);
    return cost;
  }

  private costOf(lanes: Lanes): number {
    const { counter } = this;
    return counter instanceof BankCounter ? counter.wavefronts(lanes) : counter.sectors(lanes);
  }

  private addRequest(cost: number, ideal: number): void {
    const { counts } = this.recorder;
    counts[this.first + REQUESTS]++;
    counts[this.first + COST] += cost;
    counts[this.first + IDEAL] += ideal;
  }

  private addBest(saves: number, idealSaves: number): void {
    const { counts } = this.recorder;
    counts[this.first + UNCERTAIN]++;
    counts[this.first + BEST_SAVES] += saves;
    counts[this.first + BEST_IDEAL_SAVES] += idealSaves;
  }

  private noteIfWorst(lanes: Lanes, warp: number, cost: number): void {
    const { block, warpSize } = this.recorder;
    const { ideal } = this.counter;
    const { base = 0 } = this.site;
    const rank = (cost - ideal) * 2 * MAX_LANES + activeCount(lanes);
    if (rank > this.worstRank) {
      if (this.worst?.block !== block || this.worst.warp !== warp) this.starts = [];
      this.worst = { block, warp, addresses: toAddressList(lanes, warpSize, base), cost, ideal };
      this.worstRank = rank;
    }
    const again = this.worst?.block === block && this.worst.warp === warp;
    if (again && this.starts.length < MOST_FIELDS && isActive(lanes, 0))
      this.starts.push(lanes.addresses[0] - base);
  }

  private copyOf({ addresses, mask, maskHigh }: Lanes): Lanes {
    const { scratch } = this;
    for (let lane = 0; lane < this.recorder.warpSize; lane++) scratch.addresses[lane] = addresses[lane];
    scratch.mask = mask & this.rowMask;
    scratch.maskHigh = maskHigh;
    return scratch;
  }

  private total(counter: number): number {
    return Math.round(this.recorder.counts[this.first + counter]);
  }

  private asCost(cost: number, ideal: number): Cost {
    return this.recorded
      ? { wavefronts: cost, idealWavefronts: ideal }
      : { sectors: cost, idealSectors: ideal };
  }
}

function spreadBy(lanes: Lanes, stride: number): Lanes {
  for (let lane = 0; lane < MAX_LANES; lane++) lanes.addresses[lane] = lane * stride;
  return lanes;
}

function noRule(field: string): never {
  fail('missing', `the GPU's spec has no "${field}" rule`, 'add one, or extend a built-in GPU');
}
