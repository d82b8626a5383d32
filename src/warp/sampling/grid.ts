import { sum } from '../../base/arithmetic.js';
import { defined } from '../../base/records.js';
import { type Dim3, indexAt, volume } from '../../schema/dims.js';
import type { Sampling } from '../simulation.js';
import type { Part, Recorder } from './recorder.js';
import { axisLimits, pilotBlocks, sameCounts } from './sampler.js';
import { joined, refineSamples, StratumSample, type Survey, uncertaintyOf, workIn } from './strata.js';

/** How much of a grid may run. */
export interface Plan {
  /** About the most blocks. It is asked after three blocks, and again as the sample grows. */
  limit: () => number;
  /** About the most blocks to run along an axis without a sign that they differ. */
  spare?: () => number;
  /** Blocks count as differing only if they are in one stratum. */
  byStratum?: true;
  /** Draws blocks at random, and looks for no rule along the axes. */
  isRandom?: boolean;
  /** The plan to go on with: when two blocks differ, when their bytes follow no rule, and when their counts do not. */
  ifUneven?: Plan;
  ifScattered?: () => Plan | undefined;
  ifIrregular?: () => Plan;
}

export const EVERY_BLOCK: Plan = { limit: () => Infinity };

/** Blocks that a sample has put in the wrong stratum are corrected one by one, if they have at most this share of the work. */
const FEW_MISSED = 0.01;
/** More strata than a sample has blocks for are drawn from as one. */
const FEW_STRATA = 6;
const BLOCKS_PER_STRATUM = 16;
const MOST_BREAKS = 4;
const BAND_ROWS = 8;
/** The inside, the edges and the corners of a grid of two dimensions. */
const BOX_STRATA = 9;
/** In standard errors, where the survey is a sample itself. */
const SURVEY_ERRORS = 5;

/**
 * Runs the blocks of a grid, or enough of them, and adds them up. No block runs twice.
 *
 * Each block gives a `Part`, and a sample gives each part a weight. The first plan only checks that the corners and a
 * few inner blocks count alike. If they do not, the next follows each axis (`chooseIndices`), which is exact for a bounds
 * guard or a triangle. But it can pass between the blocks that work: of 512 x 512 with `if (abs(x - y) > 2) return`, only
 * 2554 do. A `Survey` has evaluated that guard alone for every block, and knows the two strata of 2554 and 259,590. Where
 * the weights do not add up to these, the last plan draws from each stratum at random, and states its uncertainty.
 */
export class GridRun {
  private readonly parts = new Map<number, Part>();
  private blocksRun = 0;
  private planned: number;
  private uncertainty = 0;
  /** The first of one counter for each stratum. */
  private strataCounter = 0;

  constructor(
    private readonly recorder: Recorder,
    private readonly grid: Dim3,
    private readonly runBlock: (block: Dim3) => void,
    private readonly progress?: (done: number, total: number) => void,
    private readonly survey?: Survey,
  ) {
    this.planned = volume(grid);
    if (survey) this.strataCounter = recorder.reserve(survey.strata.length);
  }

  /** Returns nothing if all blocks ran. */
  run(first: Plan): Sampling | undefined {
    for (let plan: Plan | undefined = first; plan;) {
      const takeBack = this.recorder.checkpoint();
      plan = plan.isRandom ? void this.sumAtRandom(plan) : this.sumAlongAxes(plan);
      if (plan) takeBack();
    }
    const [blocksRun, blocks] = [this.blocksRun, volume(this.grid)];
    const uncertainty = Math.ceil(1000 * this.uncertainty - 1e-6) / 1000 || undefined;
    return blocksRun < blocks || uncertainty ? defined({ blocksRun, blocks, uncertainty }) : undefined;
  }

  /** Returns the next plan, if this one proves too small. The rest of its sum is then a matter of form. */
  private sumAlongAxes(plan: Plan): Plan | undefined {
    const { limit, spare, byStratum, ifUneven, ifScattered, ifIrregular } = plan;
    const { recorder, grid, survey } = this;
    if (byStratum && !(survey && survey.strata.length <= BOX_STRATA)) return ifUneven;
    const first = this.partOf(0, true);
    let next: Plan | undefined;
    const firstOfStratum = new Map<number | undefined, Part>();
    const partOf = (block: number, isKept: boolean): Part => {
      if (next) return first;
      const part = this.partOf(block, isKept);
      if (!ifUneven) return part;
      const stratum = byStratum ? survey?.stratumOf(block) : 0;
      const other = firstOfStratum.get(stratum) ?? part;
      firstOfStratum.set(stratum, other);
      if (!sameCounts(part.counts, other.counts)) next = ifUneven;
      return part;
    };
    // The first block is often the cheapest, so the limit is asked only after two others.
    for (const block of pilotBlocks(grid)) partOf(this.numberOf(block), true);
    if (next) return next;

    const planned = (this.planned = Math.min(volume(grid), limit()));
    const isSample = planned < volume(grid);
    const limits = axisLimits(grid, isSample ? planned : Infinity);
    const countsStrata = isSample && (byStratum ?? !ifUneven) && survey;
    const onIrregular = (): void => void (next ??= ifIrregular?.());
    let visits = 0;
    const over = (axis: number, most: number, body: (index: number) => void, breaks?: number[]): void => {
      const before = visits;
      recorder.over(grid[axis], most, body, {
        onIrregular,
        isAbandoned: () => next !== undefined,
        spare: spare && (() => spare() / (visits - before)),
        breaks,
      });
    };
    over(2, limits[2], (z) =>
      over(1, limits[1], (y) => {
        const left = (2 * limit()) / planned;
        over(
          0,
          left < 1 ? Math.floor(limits[0] * left) : limits[0],
          (x) => {
            const block = this.numberOf([x, y, z]);
            visits++;
            recorder.add(partOf(block, (ifUneven ?? ifIrregular) !== undefined));
            const stratum = countsStrata && !next ? survey.stratumOf(block) : -1;
            if (stratum >= 0) recorder.counts[this.strataCounter + stratum]++;
          },
          countsStrata ? breaksIn(survey, this.numberOf([0, y, z]), grid[0]) : undefined,
        );
      }),
    );
    if (next || !isSample) return next;
    if (ifUneven && !byStratum) {
      const seen = new Set([...this.parts.keys()].map((block) => survey?.stratumOf(block)));
      survey?.strata.forEach(({ at }, stratum) => seen.has(stratum) || partOf(at(0), true));
      return next ?? (recorder.isVague ? ifScattered?.() : undefined);
    }
    if (survey && !this.correctBy(survey)) return ifIrregular?.();
    return recorder.isVague ? ifScattered?.() : undefined;
  }

  /** Puts right the weights of the strata, unless much of the work is in the wrong one. */
  private correctBy({ strata, scale }: Survey): boolean {
    const { recorder } = this;
    const missed = strata.flatMap((stratum, i) => {
      const blocks = stratum.blocks - recorder.counts[this.strataCounter + i];
      const isWrong =
        Math.abs(blocks) > SURVEY_ERRORS * Math.sqrt((scale - 1) * (stratum.blocks + scale)) + 1e-6;
      return isWrong ? { blocks, part: this.partOf(stratum.at(stratum.blocks >> 1), true) } : [];
    });
    const misplaced = sum(missed, ({ blocks, part }) => Math.abs(blocks) * workIn(part));
    if (misplaced > FEW_MISSED * workIn(recorder)) return false;
    for (const { blocks, part } of missed) recorder.add(blocks > 0 ? part : { ...part, touched: [] }, blocks);
    recorder.counts.forEach((count, i, counts) => (counts[i] = Math.max(0, count)));
    return true;
  }

  private sumAtRandom({ limit }: Plan): void {
    const found = this.survey?.strata ?? [
      { blocks: volume(this.grid), at: (place: number) => inBands(place, this.grid) },
    ];
    this.planned = Math.min(volume(this.grid), limit());
    const strata =
      found.length > Math.max(FEW_STRATA, this.planned / BLOCKS_PER_STRATUM) ? [joined(found)] : found;
    const samples = strata.map((stratum) => new StratumSample(stratum, (block) => this.partOf(block, true)));
    refineSamples(samples, limit);
    // The ends add nothing to the counts, but show how far the bytes reach, and whether they overrun.
    const ends = samples.flatMap(({ isWhole, stratum: { blocks, at } }) =>
      isWhole ? [] : [0, blocks - 1].map((place) => ({ part: this.partOf(at(place), true), weight: 0 })),
    );
    this.recorder.addSample([...samples.flatMap(({ drawn }) => drawn), ...ends]);
    this.uncertainty = uncertaintyOf(samples, this.survey?.scale);
  }

  private numberOf([x, y, z]: Dim3): number {
    return x + this.grid[0] * (y + this.grid[1] * z);
  }

  private partOf(number: number, isKept: boolean): Part {
    const known = this.parts.get(number);
    if (known) return known;
    const block = indexAt(number, this.grid);
    const part = this.recorder.blockPart(block, () => this.runBlock(block));
    if (isKept) this.parts.set(number, part);
    if (++this.blocksRun > 1) this.progress?.(this.blocksRun, Math.max(this.blocksRun, this.planned));
    return part;
  }
}

/** Where the stratum changes along a row of blocks, if that is seldom. It spares searching for those places. */
function breaksIn({ stratumOf, scale }: Survey, first: number, length: number): number[] {
  const breaks: number[] = [];
  for (let x = 1; x < length && scale === 1 && breaks.length <= MOST_BREAKS; x++)
    if (stratumOf(first + x) !== stratumOf(first + x - 1)) breaks.push(x);
  return breaks.length > MOST_BREAKS ? [] : breaks;
}

/** Counts the blocks of some rows at a time, column by column, so that neighbours in the count are near in x and y. */
function inBands(place: number, [width, height, depth]: Dim3): number {
  const firstRow = Math.floor(place / (BAND_ROWS * width)) * BAND_ROWS;
  const rows = Math.min(BAND_ROWS, height * depth - firstRow);
  const within = place - firstRow * width;
  return (firstRow + (within % rows)) * width + Math.floor(within / rows);
}
