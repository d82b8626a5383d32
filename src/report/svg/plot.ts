import { scaleLinear, scaleLog } from 'd3-scale';
import type { Box, Point } from './geometry.js';
import { Labels } from './labels.js';
import type { Content } from './markup.js';
import { type Key, legend, line, lines } from './marks.js';
import type { Chart } from './picture.js';
import { LINE_HEIGHT, text, textWidth } from './text.js';

export interface Axis {
  title: string;
  domain: [number, number];

  log?: boolean;
  /** Round numbers by default. */
  ticks?: number[];
  /** Leaves out the ticks that are fractions. */
  whole?: boolean;
  format: (value: number) => string;
}

interface PlotSize {
  width: number;
  /** Of the area between the axes. */
  height: number;
  /** Room for labels to the right of that area. */
  gutter?: number;
}

const TOP = 26;

/** Two axes, and the area between them. */
export class Plot {
  readonly area: Box;
  readonly labels: Labels;
  readonly x: (value: number) => number;
  readonly y: (value: number) => number;

  constructor(
    private readonly size: PlotSize,
    private readonly across: Axis,
    private readonly up: Axis,
  ) {
    const left = 8 + Math.max(...ticksOf(up).map((tick) => textWidth(up.format(tick))));
    this.area = { left, top: TOP, right: size.width - (size.gutter ?? 16), bottom: TOP + size.height };
    this.labels = new Labels(this.area);
    this.x = (across.log ? scaleLog : scaleLinear)(across.domain, [left, this.area.right]);
    this.y = (up.log ? scaleLog : scaleLinear)(up.domain, [this.area.bottom, TOP]);
  }

  at(x: number, y: number): Point {
    return [this.x(x), this.y(y)];
  }

  /** A line that labels keep clear of. */
  curve(points: readonly Point[], classes: string): Content {
    this.labels.avoidLine(points);
    return line(points, classes);
  }

  /** A staircase from `start`, in which each value holds up to and including its x. */
  stairs(start: number, steps: readonly (readonly [x: number, y: number])[], classes: string): Content {
    const points = steps.flatMap(([x, y], i) => [this.at(steps[i - 1]?.[0] ?? start, y), this.at(x, y)]);
    return points.length > 0 && this.curve(points, classes);
  }

  /** Each list of keys starts a row of the legend. */
  chart(label: string, content: Content, ...keys: (readonly Key[])[]): Chart {
    const { width } = this.size;
    let height = this.area.bottom + 42;
    const legends = keys.map((own) => {
      const { body, bottom } = legend(own, height, width);
      height = bottom;
      return body;
    });
    return { label, width, height, body: [this.axes(), content, legends] };
  }

  private axes(): Content {
    const { across, up, x, y, size } = this;
    const { left, top, right, bottom } = this.area;
    const widest = Math.max(...ticksOf(across).map((tick) => textWidth(across.format(tick))));
    const [xs, ys] = [thinned(ticksOf(across), x, widest + 8), thinned(ticksOf(up), y, LINE_HEIGHT + 3)];
    const grid = [
      ...xs.map((tick): Point[] => [
        [x(tick), top],
        [x(tick), bottom],
      ]),
      ...ys.map((tick): Point[] => [
        [left, y(tick)],
        [right, y(tick)],
      ]),
    ];
    const [middle, end] = ['middle', 'end'].map((side) => ({ class: `muted ${side}` }));
    const inside = (centre: number, half: number): number =>
      Math.max(half, Math.min(centre, size.width - half));
    return [
      lines(grid, 'rule'),
      line(
        [
          [left, top],
          [left, bottom],
          [right, bottom],
        ],
        'muted',
      ),
      xs.map((tick) => {
        const label = across.format(tick);
        return text(inside(x(tick), textWidth(label) / 2), bottom + 18, label, middle);
      }),
      ys.map((tick) => text(left - 6, y(tick) + 4, up.format(tick), end)),
      text((left + right) / 2, bottom + 35, across.title, { class: 'middle' }),
      text(0, 12, up.title),
    ];
  }
}

/** From zero to a round number that is at least `most`. */
export function fromZero(most: number): [number, number] {
  return [0, scaleLinear([0, most], []).nice(5).domain()[1]];
}

function ticksOf({ domain, log, ticks, whole }: Axis): number[] {
  if (ticks) return ticks;
  if (!log)
    return scaleLinear(domain, [])
      .ticks(6)
      .filter((tick) => !whole || Number.isInteger(tick));
  const [first, last] = [Math.ceil(Math.log10(domain[0])), Math.floor(Math.log10(domain[1]))];
  return Array.from({ length: last - first + 1 }, (_, i) => 10 ** (first + i));
}

/** Every nth of evenly spaced ticks, so that their labels have room. */
function thinned(ticks: number[], scale: (value: number) => number, room: number): number[] {
  const every = Math.ceil(room / Math.abs(scale(ticks[1] ?? ticks[0]) - scale(ticks[0])));
  return ticks.filter((_, i) => i % every === 0);
}
