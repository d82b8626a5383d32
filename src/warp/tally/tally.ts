import { caveatsOf } from '../../base/caveats.js';
import { fail } from '../../base/errors.js';
import { defined } from '../../base/records.js';
import { BankCounter, isMatrixOp, MATRIX_ROWS } from '../banks.js';
import { type BulkRequest, piecesIn } from './bulk.js';
import { DistinctRequests, type RecordedRequest } from './distinct-requests.js';
import { FaultFinder } from './faults.js';
import { activeCount, bitCount, emptyLanes, type LanePattern, type Lanes, MAX_LANES } from '../lanes.js';
import { patternOf } from './pattern.js';
import { PatternMemo, runsFrom } from './pattern-memo.js';
import type { Ledger } from './ledger.js';
import type { Region } from '../regions/region.js';
import { SectorCounter } from '../sectors.js';
import type { Access, Cost } from '../simulation.js';
import type { Site } from './site.js';
import { TouchedBytes } from '../regions/touched.js';
import { WorstWarp } from './worst-warp.js';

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

/** Regions that a block may list. Without data, even a long list mostly moves with the block as a whole. */
const MOST_UNRELATED = { withData: 24, without: 1024 };

/** A stride in bytes that puts every lane in the same bank, and in a sector of its own. */
const FAR_APART = 4096;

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
  private readonly base: number;
  /** The lanes that supply an address. */
  private readonly rowMask: number;
  private readonly scratch = emptyLanes();
  private readonly worst: WorstWarp;
  private readonly memos = new Map<LanePattern, PatternMemo>();
  private lastMemo?: PatternMemo;
  private lastRecorded?: RecordedRequest;
  /** The cost and the ideal at worst and at best, for the last lanes with unknown addresses. */
  private unknown = { mask: 0, maskHigh: 0, figures: [0, 0, 0, 0] };

  constructor(
    readonly ledger: Ledger,
    readonly site: Site,
  ) {
    const { rules, warpSize } = ledger;
    this.reads = site.op !== 'store' && site.op !== 'stmatrix';
    this.writes = site.op !== 'load' && site.op !== 'ldmatrix';
    this.stream = `${site.op} ${site.array}`;
    this.first = ledger.reserve(8);
    this.base = site.base ?? 0;
    this.worst = new WorstWarp(ledger, this.base);
    this.faults = new FaultFinder(ledger, site);
    this.rowMask = isMatrixOp(site.op) ? (-1 >>> (32 - MATRIX_ROWS * (site.matrices ?? 4))) | 0 : -1;
    if (site.space === 'shared') {
      this.counter = new BankCounter(rules.banks ?? noRule('banks'), warpSize, site);
      if (!site.countOnly) this.recorded = new DistinctRequests(warpSize, this.base);
    } else {
      this.counter = new SectorCounter(rules.coalescing ?? noRule('coalescing'), warpSize, site.width);
      if (site.space === 'global')
        this.touched = new TouchedBytes(
          ledger.sector,
          ledger.hasData ? MOST_UNRELATED.withData : MOST_UNRELATED.without,
        );
    }
  }

  add(request: Lanes, warp: number): void {
    const lanes = this.rowMask === -1 ? request : this.copyOf(request);
    if ((lanes.mask | lanes.maskHigh) === 0) return;
    this.addPlaced(lanes, warp);
    this.faults.check(lanes, warp);
  }

  /** The same as `add` of the pattern's offsets from `address`, and much faster when the pattern comes again. Returns the cost. */
  addAt(pattern: LanePattern, address: number, warp: number, isSure = true): number {
    const memo = this.lastMemo?.pattern === pattern ? this.lastMemo : this.memoOf(pattern);
    const place = address & (memo.costs.length - 1);
    const cost = memo.costs[place];
    if (cost === 0 || !this.faults.allows(pattern, address)) return this.learn(memo, address, warp, isSure);
    if (memo.runs) {
      this.ledger.counts[this.first + LINES] += memo.lines[place];
      this.touched?.add(memo.runs, address);
      if (pattern.mask & 1) this.worst.noteStart(warp, address);
    } else if (this.recorded?.complete) {
      const request = memo.requests.get((address - this.base) | 0);
      if (!request) return this.learn(memo, address, warp, isSure);
      request.times++;
    }
    this.addRequest(cost, memo.ideal);
    return cost;
  }

  /** The same as `addOptional` where no lane is sure to take part, or else where all do or none. */
  addOptionalAt(pattern: LanePattern, address: number, warp: number, isWarpUniform: boolean): void {
    const { counts } = this.ledger;
    const idealBefore = counts[this.first + IDEAL];
    const worst = this.addAt(pattern, address, warp, false);
    if (worst === 0) return;
    if (isWarpUniform) return this.addBest(0, 0);
    const figures = this.boundsFor(pattern.mask, 0);
    this.addBest(worst - figures[2], counts[this.first + IDEAL] - idealBefore - figures[3]);
  }

  /** The addresses are known, but data decides which of the lanes take part. At best they are `fewest`, or one. */
  addOptional(request: Lanes, warp: number, fewest = 0): void {
    const lanes = this.copyOf(request);
    if (activeCount(lanes) === 0) return;
    const worst = this.addPlaced(lanes, warp);
    const { ideal } = this.counter;
    if ((lanes.mask & ~fewest) === 0 && lanes.maskHigh === 0) return this.addBest(0, 0);
    this.addBest(worst - this.costOf(reducedTo(lanes, fewest)), ideal - this.counter.ideal);
  }

  /**
   * The addresses are known but for one term that all the lanes share, a multiple of the width and of `alignment`.
   * With `fewest`, data may also leave out the other lanes.
   */
  addShifted(request: Lanes, warp: number, alignment = 1, fewest = -1): void {
    const lanes = this.copyOf(request);
    if (activeCount(lanes) === 0) return;
    const { width } = this.site;
    const { counter, ledger } = this;

    this.worst.note(lanes, warp, this.costOf(lanes), counter.ideal);
    ledger.counts[this.first + UNKNOWN_BYTES] +=
      counter instanceof SectorCounter ? counter.bytes : activeCount(lanes) * width;
    const step = Math.max(width, alignment);
    const [least, worst] = this.costsWhenShifted(lanes, step);
    const { ideal } = counter;
    this.addRequest(worst, ideal);
    const best = lanes.mask & ~fewest ? this.costsWhenShifted(reducedTo(lanes, fewest), step)[0] : least;
    this.addBest(worst - best, ideal - counter.ideal);
  }

  /** The addresses depend on data. At best the lanes agree, and at worst no two share anything. */
  addUnknown({ mask, maskHigh }: Pick<Lanes, 'mask' | 'maskHigh'>): void {
    const active = bitCount(mask & this.rowMask) + bitCount(maskHigh);
    if (active === 0) return;
    const figures = this.boundsFor(mask, maskHigh);
    this.addRequest(figures[0], figures[1]);
    this.addBest(figures[0] - figures[2], figures[1] - figures[3]);
    this.ledger.counts[this.first + UNKNOWN_BYTES] += active * this.site.width;
  }

  /** A bulk copy is one request, however many rows it has. */
  addBulk({ rows, isPlaced, isSure, lane }: BulkRequest, warp: number): void {
    const { counts, sector, rules, warpSize } = this.ledger;
    let [sectors, bytes] = [0, 0];
    for (const each of rows) {
      sectors += piecesIn(each, sector);
      bytes += each.count * each.bytes;
      if (!isPlaced) continue;
      counts[this.first + LINES] += piecesIn(each, rules.coalescing?.line ?? sector);
      this.touched?.addRows(each);
      if (isSure) this.faults.checkRows(each, warp * warpSize + lane);
    }
    this.addRequest(sectors, Math.ceil(bytes / sector));
    if (!isPlaced) counts[this.first + UNKNOWN_BYTES] += bytes;
    if (!isPlaced || !isSure) this.addBest(0, 0);
  }

  beginPass(): void {
    this.touched?.beginPass();
    this.recorded?.beginPass();
  }

  /** What is not in the ledger's counts is repeated here, at addresses that move by `stride`. */
  endPass(stride: number, times: number): void {
    this.touched?.endPass(stride, times);
    this.recorded?.endPass(times);
  }

  takeRegions(): Region[] {
    return this.touched?.take() ?? [];
  }

  ideal(): number {
    return this.total(IDEAL);
  }

  unknownBytes(): number {
    return this.total(UNKNOWN_BYTES);
  }

  dependsOnData(): boolean {
    return this.total(UNCERTAIN) > 0;
  }

  access(): Access {
    const { base, arrayBytes, elementBytes, structBytes, rowBytes, countOnly, ...named } = this.site;
    const { ledger, counter } = this;
    const { request: worst, starts } = this.worst;
    const cost = this.asCost(this.total(COST), this.total(IDEAL));
    const best = this.asCost(
      this.total(COST) - this.total(BEST_SAVES),
      this.total(IDEAL) - this.total(BEST_IDEAL_SAVES),
    );
    const lines = counter instanceof SectorCounter ? this.total(LINES) : undefined;
    const basis = counter instanceof BankCounter ? counter.basis : ledger.rules.coalescing?.basis;
    return defined({
      ...named,
      requests: this.total(REQUESTS),
      ...(this.dependsOnData() ? { best, worst: cost } : { ...cost, lines }),
      sectorIsLine: (lines !== undefined && ledger.sector === ledger.rules.coalescing?.line) || undefined,
      pattern: worst && patternOf(worst, starts, this.site, ledger.sector),
      worstWarp: worst,
      fault: this.faults.fault,
      caveats: caveatsOf(
        ledger.sampled && 'sampled',
        this.dependsOnData() && 'data-dependent',
        basis === 'assumed' && 'assumed-rule',
      ),
    });
  }

  private boundsFor(mask: number, maskHigh: number): number[] {
    if (mask === this.unknown.mask && maskHigh === this.unknown.maskHigh) return this.unknown.figures;
    const lanes = this.scratch;
    lanes.mask = mask & this.rowMask;
    lanes.maskHigh = maskHigh;
    const { arrayBytes = Infinity } = this.site;
    const figures = [FAR_APART, 0].flatMap((stride) => {
      const cost = this.costOf(spreadBy(lanes, stride));
      const most = this.counter.mostWithin(arrayBytes);
      return [Math.min(cost, most), Math.min(this.counter.ideal, most)];
    });
    this.unknown = { mask, maskHigh, figures };
    return figures;
  }

  private addPlaced(lanes: Lanes, warp: number): number {
    const { counter } = this;
    const cost = this.costOf(lanes);
    this.addRequest(cost, counter.ideal);
    if (counter instanceof SectorCounter) {
      this.ledger.counts[this.first + LINES] += counter.lines;
      this.touched?.add(counter, 0);
    } else this.lastRecorded = this.recorded?.add(lanes, cost - counter.ideal);
    this.worst.note(lanes, warp, cost, counter.ideal);
    return cost;
  }

  /** The least and the most that a request costs, when it is moved by any multiple of `step`. */
  private costsWhenShifted(lanes: Lanes, step: number): [number, number] {
    const { rules, sector, warpSize } = this.ledger;
    const span = this.counter instanceof BankCounter ? (rules.banks?.width ?? 0) : sector;
    let least = this.costOf(lanes);
    let most = least;
    for (let shift = step; shift < span; shift += step) {
      for (let lane = 0; lane < warpSize; lane++) lanes.addresses[lane] += step;
      const cost = this.costOf(lanes);
      least = Math.min(least, cost);
      most = Math.max(most, cost);
    }
    return [least, most];
  }

  private costOf(lanes: Lanes): number {
    const { counter } = this;
    return counter instanceof BankCounter ? counter.wavefronts(lanes) : counter.sectors(lanes);
  }

  private addRequest(cost: number, ideal: number): void {
    const { counts } = this.ledger;
    counts[this.first + REQUESTS]++;
    counts[this.first + COST] += cost;
    counts[this.first + IDEAL] += ideal;
  }

  private addBest(saves: number, idealSaves: number): void {
    const { counts } = this.ledger;
    counts[this.first + UNCERTAIN]++;
    counts[this.first + BEST_SAVES] += saves;
    counts[this.first + BEST_IDEAL_SAVES] += idealSaves;
  }

  private memoOf(pattern: LanePattern): PatternMemo {
    const { banks, coalescing } = this.ledger.rules;
    const period = (this.site.space === 'shared' ? banks?.width : coalescing?.line) ?? 1;
    const memo = this.memos.get(pattern) ?? new PatternMemo(pattern, this.site.width, period);
    if (memo.ideal === 0) this.memos.set(pattern, memo);
    return (this.lastMemo = memo);
  }

  private learn(memo: PatternMemo, address: number, warp: number, isSure: boolean): number {
    const { scratch, counter } = this;
    const { mask, offsets } = memo.pattern;
    for (let lane = 0; lane < offsets.length; lane++) scratch.addresses[lane] = address + offsets[lane];
    scratch.mask = mask & this.rowMask;
    scratch.maskHigh = 0;
    if (scratch.mask === 0) return 0;
    const cost = this.addPlaced(scratch, warp);
    if (isSure) this.faults.check(scratch, warp);
    if (!memo.aligned || address % this.site.width !== 0) return cost;
    const place = address & (memo.costs.length - 1);
    memo.costs[place] = cost;
    memo.ideal = counter.ideal;
    if (counter instanceof SectorCounter) {
      memo.lines[place] = counter.lines;
      memo.runs ??= runsFrom(counter, address);
    } else if (this.lastRecorded) memo.requests.set((address - this.base) | 0, this.lastRecorded);
    return cost;
  }

  private copyOf({ addresses, mask, maskHigh }: Lanes): Lanes {
    const { scratch } = this;
    for (let lane = 0; lane < this.ledger.warpSize; lane++) scratch.addresses[lane] = addresses[lane];
    scratch.mask = mask & this.rowMask;
    scratch.maskHigh = maskHigh;
    return scratch;
  }

  private total(counter: number): number {
    return Math.round(this.ledger.counts[this.first + counter]);
  }

  private asCost(cost: number, ideal: number): Cost {
    return this.site.space === 'shared'
      ? { wavefronts: cost, idealWavefronts: ideal }
      : { sectors: cost, idealSectors: ideal };
  }
}

/** Without any of the lanes in `mask`, they all agree, which costs what one lane does. */
function reducedTo(lanes: Lanes, mask: number): Lanes {
  if ((lanes.mask & mask) === 0) return spreadBy(lanes, 0);
  lanes.mask &= mask;
  return lanes;
}

function spreadBy(lanes: Lanes, stride: number): Lanes {
  for (let lane = 0; lane < MAX_LANES; lane++) lanes.addresses[lane] = lane * stride;
  return lanes;
}

function noRule(field: string): never {
  fail('missing', `the GPU's spec has no "${field}" rule`, 'add one, or extend a built-in GPU');
}
