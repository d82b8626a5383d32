import { maxBy } from '../../language/arithmetic.js';
import { formatFlopRate, formatNumber } from '../../language/format.js';
import { groupBy, unique } from '../../language/records.js';
import { subjectOf } from '../terminal/subject.js';
import type { Point } from './geometry.js';
import type { Content } from './markup.js';
import { type Fill, line, marker } from './marks.js';
import type { Plot } from './plot.js';
import { LEVEL_NAMES, type Placed } from './roofs.js';
import { shortNamesOf } from './subjects.js';

export const KINDS: Readonly<Record<Fill, string>> = {
  hollow: 'bound',
  cross: 'estimate',
  solid: 'measured',
};

/** The rates of one kernel at one intensity, from the least to the most certain. */
export interface Stack {
  result: Placed;
  /** The faster memory whose traffic gives the intensity. */
  level?: string;
  intensity: number;
  rates: [Fill, number][];
}

const MOST_STACKS = 20;
const MOST_LABELS = 40;
const NAME_WIDTH = 36;

/** A kernel without FLOPs or without bytes has no place on log axes. */
export function stacksOf(result: Placed, withLevels: boolean): Stack[] {
  const { roofline, time } = result;
  const { flops, achieved, levels = [] } = roofline;
  return [roofline, ...(withLevels ? levels : [])].flatMap((bound) => {
    if (!bound.intensity) return [];
    const level = 'level' in bound ? LEVEL_NAMES[bound.level] : undefined;
    const rates: Stack['rates'] = [['hollow', bound.attainableFlops]];
    if (time && !(level && achieved)) rates.push(['cross', flops / time.seconds]);
    if (achieved) rates.push(['solid', achieved.flopsPerSecond]);
    return [{ result, level, intensity: bound.intensity, rates }];
  });
}

export function isCrowded(stacks: readonly Stack[]): boolean {
  return stacks.length > MOST_STACKS;
}

/** Draws the stacks of each series. Their labels come later, when all that they must avoid is known. */
export function markers(plot: Plot, series: readonly Stack[][]): Content {
  const crowded = isCrowded(series.flat());
  return series.map((stacks, i) =>
    stacks.map((stack) => {
      const points = stack.rates.map(([, rate]) => plot.at(stack.intensity, rate));
      for (const point of points) plot.labels.avoidMarker(point);
      return [
        points.length > 1 && line(points, `guide s${i}`),
        stack.rates.map(([fill], j) =>
          marker(points[j], i, fill, tooltip(stack, stack.rates[j]), crowded || stack.level ? 28 : 60),
        ),
      ];
    }),
  );
}

/** Labels the longest kernels first. A kernel on several GPUs is named once, and those on one spot share a label. */
export function pointLabels(
  plot: Plot,
  series: readonly Stack[][],
  named: boolean,
): { body: Content; unlabelled: number } {
  const pointOf = (stack: Stack): Point => plot.at(stack.intensity, rateOf(stack));
  const kernels = groupBy(series.flat(), ({ result, level, intensity }) =>
    JSON.stringify([named ? result.id : result.gpu, level, Math.round(plot.x(intensity))]),
  );
  const highest = [...kernels.values()].map((stacks) => maxBy(stacks, rateOf));
  const spots = groupBy(
    highest.sort((a, b) => secondsOf(b) - secondsOf(a)),
    (stack) =>
      pointOf(stack)
        .map((pixels) => Math.round(pixels / 3))
        .join(),
  );
  const names = named
    ? shortNamesOf(
        highest.map(({ result }) => result),
        NAME_WIDTH,
      )
    : undefined;
  let unlabelled = 0;
  const body = [...spots.values()].map((stacks, rank) => {
    const own = stacks.some(({ level }) => !level) ? stacks.filter(({ level }) => !level) : stacks;
    const label = joined(unique(own.map((stack) => labelOf(stack, names?.get(stack.result.id)))));
    const drawn = rank < MOST_LABELS && plot.labels.near(pointOf(stacks[0]), label, own[0].level && 'muted');
    if (!drawn) unlabelled += stacks.length;
    return drawn;
  });
  return { body, unlabelled };
}

function rateOf({ rates }: Stack): number {
  return rates[rates.length - 1][1];
}

function secondsOf({ result: { roofline, time } }: Stack): number {
  return roofline.achieved?.seconds ?? time?.seconds ?? roofline.minSeconds;
}

function labelOf(stack: Stack, name: string | undefined): string {
  const { level, intensity } = stack;
  if (name !== undefined) return `${name}${level ? ` (${level})` : ''}`;
  const [fill] = stack.rates[stack.rates.length - 1];
  return level ?? `${KINDS[fill]}: ${formatFlopRate(rateOf(stack))} at ${formatNumber(intensity)} FLOP/B`;
}

function joined(names: string[]): string {
  const all = names.join(', ');
  return names.length === 1 || all.length <= NAME_WIDTH ? all : `${names[0]} and ${names.length - 1} more`;
}

function tooltip({ result, level, intensity }: Stack, [fill, rate]: Stack['rates'][number]): string {
  return `${subjectOf(result)}, ${KINDS[fill]}: ${formatFlopRate(rate)} at ${formatNumber(intensity)} FLOP/B of ${level ?? 'DRAM'} traffic`;
}
