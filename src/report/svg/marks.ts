import { symbol, symbolCircle, symbolDiamond, symbolSquare, symbolTimes, symbolTriangle } from 'd3-shape';
import type { Point } from './geometry.js';
import { type Content, type Markup, rounded, tag } from './markup.js';
import { text, textWidth } from './text.js';

/** How a marker is drawn: in the shape of its series, filled or not, or as a cross. */
export type Fill = 'solid' | 'hollow' | 'cross';

const SHAPES = [symbolCircle, symbolSquare, symbolTriangle, symbolDiamond];
export const SERIES = SHAPES.length;

export function line(points: readonly Point[], classes: string): Markup {
  return lines([points], classes);
}

export function lines(all: readonly (readonly Point[])[], classes: string): Markup {
  const d = all.map((points) => `M${points.map(([x, y]) => `${rounded(x)} ${rounded(y)}`).join('L')}`);
  return tag('path', { class: classes, d: d.join('') });
}

/** The classes of a series' curve: its colour and its dash. */
export function curveStyle(series: number): string {
  return `curve s${series} dash${series}`;
}

export function marker([x, y]: Point, series: number, fill: Fill, tooltip?: string, area = 60): Markup {
  // A cross is larger, so that it shows from under a dot.
  const outline = fill === 'cross' ? symbol(symbolTimes, 1.6 * area) : symbol(SHAPES[series], area);
  const transform = `translate(${rounded(x)} ${rounded(y)})`;
  const attributes = { class: `s${series} ${fill}`, transform, d: outline.digits(1)() ?? '' };
  return tag('path', attributes, tooltip && tag('title', {}, tooltip));
}

/** One entry of a legend. Its sample is drawn around a point. */
export interface Key {
  label: string;
  sample: (centre: Point) => Content;
}

export function curveKey(label: string, classes: string): Key {
  return {
    label,
    sample: ([x, y]) =>
      line(
        [
          [x - 13, y],
          [x + 13, y],
        ],
        classes,
      ),
  };
}

export function markerKey(label: string, series: number, fill: Fill): Key {
  return { label, sample: ([x, y]) => marker([x + 8, y], series, fill) };
}

const KEY_HEIGHT = 18;
const SAMPLE_WIDTH = 32;

/** Keys in as many rows as they need, below `top`. */
export function legend(keys: readonly Key[], top: number, width: number): { body: Content; bottom: number } {
  let [x, bottom] = [Infinity, top];
  const body = keys.map(({ label, sample }) => {
    const needed = SAMPLE_WIDTH + textWidth(label);
    if (x + needed > width) [x, bottom] = [0, bottom + KEY_HEIGHT];
    const drawn = [sample([x + 14, bottom - 9]), text(x + SAMPLE_WIDTH, bottom - 5, label)];
    x += needed + 12;
    return drawn;
  });
  return { body, bottom };
}
