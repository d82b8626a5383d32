import { type Attributes, type Content, type Markup, tag } from './markup.js';

/** A drawing of a fixed size in pixels. */
export interface Chart {
  /** What it shows, for a reader who cannot see it. */
  label: string;
  width: number;
  height: number;
  body: Content;
}

/** Charts that answer one question. An SVG file and the HTML page each lay out the words in their own way. */
export interface Picture {
  title: string;
  /** What the report on the same result says in words, for a picture that stands alone. */
  summary?: string;
  /** How to read the charts. */
  caption?: string;
  charts: Chart[];
}

/** The width of a file's charts. Narrow ones stand two or three in a row. */
export const FULL_WIDTH = 840;

export function chartElement({ label, width, height, body }: Chart, attributes: Attributes): Markup {
  const viewBox = `0 0 ${width} ${height}`;
  return tag('svg', { ...attributes, width, height, viewBox, role: 'img', 'aria-label': label }, body);
}
