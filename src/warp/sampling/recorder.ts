import { groupBy } from '../../base/records.js';
import type { Dim3 } from '../../schema/dims.js';
import { sectorBytes } from '../regions/region-size.js';
import { compacted, type Region } from '../regions/region.js';
import { extrapolated, sweep } from '../regions/sweep.js';
import { type BranchSite, BranchTally } from '../tally/branch-tally.js';
import { Ledger } from '../tally/ledger.js';
import type { Site } from '../tally/site.js';
import { Tally } from '../tally/tally.js';
import { chooseIndices, type Search } from './sampler.js';

/** What a block, or any other part of the launch, adds: its counters, and the bytes that each global tally touched. */
export interface Part {
  counts: Float64Array;
  touched: Region[][];
}

/** What a launch has touched of one global array, in one direction. */
export interface Stream {
  array?: string;
  direction: 'reads' | 'writes';
  tallies: Tally[];
  regions: Region[];
  /** The distinct sectors of each block, in bytes, summed over the blocks. */
  blockBytes: number;
  blocks: number;
}

const PARTS_PER_SLAB = 16;

/** Records parts of a launch one by one, and adds them up with the weights that a sample gives them. */
export class Recorder extends Ledger {
  private readonly blockCounter = this.reserve(1);
  private readonly globals: Tally[] = [];
  /** For each array and direction: its places in `globals`, and its counter of `blockBytes`. */
  private readonly members = new Map<
    string,
    { direction: Stream['direction']; sites: number[]; counter: number }
  >();
  private touched: Region[][] = [];
  private axesSampled = 0;
  private slab = new Float64Array(0);
  private slabUsed = 0;

  tally(site: Site): Tally {
    const tally = new Tally(this, site);
    if (site.space !== 'global') return tally;
    this.globals.push(tally);
    for (const direction of (['reads', 'writes'] as const).filter((direction) => tally[direction])) {
      const key = `${direction} ${site.array}`;
      const stream = this.members.get(key) ?? { direction, sites: [], counter: this.reserve(1) };
      stream.sites.push(this.globals.length - 1);
      this.members.set(key, stream);
    }
    return tally;
  }

  branch(site: BranchSite): BranchTally {
    return new BranchTally(this, site);
  }

  /** Records one block, or the blocks of a cluster, without adding it. */
  blockPart(block: Dim3, run: () => void): Part {
    this.block = block;
    const part = this.apart(run);
    part.counts[this.blockCounter]++;
    this.countBlockBytes(part);
    return part;
  }

  /** Returns a function that takes back whatever is added from now on. */
  checkpoint(): () => void {
    const { sampled, axesSampled } = this;
    const [counts, touched] = [this.counts.slice(), this.touched.map((regions) => regions.slice())];
    return () => {
      Object.assign(this, { sampled, axesSampled, counts, touched });
      this.fitCounts();
    };
  }

  /** Records `body` for each index from 0 to `extent` - 1, running about `limit` at most. Returns how many ran. */
  over(extent: number, limit: number, body: (index: number) => void, search?: Search): number {
    if (extent <= Math.max(4, limit)) {
      for (let index = 0; index < extent; index++) body(index);
      return extent;
    }
    const parts = new Map<number, Part>();
    const partAt = (index: number): Part => {
      const part = parts.get(index) ?? this.apart(() => body(index));
      parts.set(index, part);
      return part;
    };
    const { weights, period } = chooseIndices(
      extent,
      limit,
      (index) => partAt(index).counts,
      this.axesSampled++,
      search,
    );
    if (search?.isAbandoned?.()) return parts.size;
    for (const [index, weight] of weights) this.add({ counts: partAt(index).counts, touched: [] }, weight);
    this.sampled ||= parts.size < extent;

    const indices = [...parts.keys()].sort((a, b) => a - b);
    for (const sites of this.sitesByStream()) {
      const steps = indices.map((index) => ({
        index,
        weight: weights.get(index) ?? 0,
        touched: sites.map((site) => partAt(index).touched[site] ?? []),
      }));
      sweep(steps, period, this.sector).forEach((regions, i) => this.touch(sites[i], regions));
    }
    return parts.size;
  }

  /** Adds blocks that were drawn at random, each with the number that it stands for. */
  addSample(sample: readonly { part: Part; weight: number }[]): void {
    if (sample.every(({ weight }) => weight === 1)) return sample.forEach(({ part }) => this.add(part));
    this.sampled = true;
    for (const { part, weight } of sample) this.add({ counts: part.counts, touched: [] }, weight);
    for (const sites of this.sitesByStream()) {
      const steps = sample.map(({ part, weight }, index) => ({
        index,
        weight,
        touched: sites.map((site) => part.touched[site] ?? []),
      }));
      const region = extrapolated(steps, this.sector);
      if (region) this.touch(sites[0], [region]);
    }
  }

  /** Whether it has only an estimate of some bytes that were touched. */
  get isVague(): boolean {
    return this.touched.some((regions) => regions.some(({ atMost }) => atMost));
  }

  /** Records `body` as if it ran `times` times alike. */
  repeat(times: number, body: () => void): void {
    if (times === 1) body();
    else if (times > 1) this.add(this.apart(body), times);
  }

  streams(): Stream[] {
    this.collect();
    return [...this.members.values()].map(({ direction, sites, counter }) => ({
      array: this.globals[sites[0]].site.array,
      direction,
      tallies: sites.map((site) => this.globals[site]),
      regions: sites.flatMap((site) => this.touched[site] ?? []),
      blockBytes: Math.round(this.counts[counter]),
      blocks: Math.max(1, Math.round(this.counts[this.blockCounter])),
    }));
  }

  private sitesByStream(): Iterable<number[]> {
    return groupBy(this.globals.keys(), (site) => this.globals[site].stream).values();
  }

  private apart(body: () => void): Part {
    this.collect();
    const { counts, touched } = this;
    this.counts = this.newCounts(counts.length);
    this.touched = [];
    body();
    this.collect();
    const part: Part = { counts: this.counts, touched: [] };
    for (const regions of this.touched) part.touched.push(regions ? compacted(regions, this.sector) : []);
    this.counts = counts;
    this.touched = touched;
    this.fitCounts();
    return part;
  }

  /** Allocating a buffer costs far more than a view of it. */
  private newCounts(length: number): Float64Array {
    if (this.slabUsed + length > this.slab.length)
      [this.slab, this.slabUsed] = [new Float64Array(PARTS_PER_SLAB * length), 0];
    return this.slab.subarray(this.slabUsed, (this.slabUsed += length));
  }

  add({ counts, touched }: Part, weight = 1): void {
    const used = Math.min(counts.length, this.reserved);
    for (let i = 0; i < used; i++) this.counts[i] += weight * counts[i];
    touched.forEach((regions, site) => this.touch(site, regions));
  }

  private collect(): void {
    this.globals.forEach((tally, site) => this.touch(site, tally.takeRegions()));
  }

  private touch(site: number, regions: Region[]): void {
    if (regions.length === 0) return;
    const all = (this.touched[site] ??= []);
    const before = all.length;
    for (const region of regions) all.push(region);
    const doubled = Math.clz32(all.length) < Math.clz32(before);
    if (doubled && all.length >= 1024) this.touched[site] = compacted(all, this.sector);
  }

  private countBlockBytes({ counts, touched }: Part): void {
    for (const { sites, counter } of this.members.values()) {
      const regions = sites.flatMap((site) => touched[site] ?? []);
      if (regions.length > 0) counts[counter] += sectorBytes(regions, this.sector);
    }
  }
}
