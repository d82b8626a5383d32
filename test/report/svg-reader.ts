import { readFileSync } from 'node:fs';
import { SaxesParser } from 'saxes';
import { expect } from 'vitest';
import { gpuperf } from '../support/cli.js';

export interface Element {
  name: string;
  attributes: Record<string, string>;
  text: string;
  /** At every depth. */
  inside: Element[];
}

/** The root of an XML text. It throws unless the text is well-formed. */
export function parseXml(xml: string): Element {
  const open: Element[] = [{ name: '', attributes: {}, text: '', inside: [] }];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name, attributes, text: '', inside: [] };
    for (const outer of open) outer.inside.push(element);
    open.push(element);
  });
  parser.on('text', (text) => (open[open.length - 1].text += text));
  parser.on('closetag', () => open.pop());
  parser.write(xml).close();
  return open[0].inside[0];
}

/** Runs a command with `--svg` in the working folder, and reads the picture back. */
export function drawn(line: string | string[]) {
  const args = typeof line === 'string' ? `${line} --svg out.svg` : [...line, '--svg', 'out.svg'];
  const { status, stderr } = gpuperf(args);
  expect(status, stderr).toBe(0);
  const xml = readFileSync('out.svg', 'utf8');
  expect(xml).not.toMatch(/NaN|Infinity|undefined/);
  const root = parseXml(xml);
  return { root, stderr, charts: named(root, 'svg'), words: textsOf(root).join(' ') };
}

export function named(parent: Element, name: string, ...classes: string[]): Element[] {
  return parent.inside.filter(
    (element) =>
      element.name === name && classes.every((each) => element.attributes.class?.split(' ').includes(each)),
  );
}

export function textsOf(parent: Element): string[] {
  return named(parent, 'text').map(({ text }) => text);
}

/** The corners of a path, or the centre of a marker, in pixels. */
export function pixelsOf({ attributes }: Element): number[][] {
  const pairs = (attributes.transform ?? attributes.d).matchAll(/(-?[\d.]+) (-?[\d.]+)/g);
  return [...pairs].map(([, x, y]) => [Number(x), Number(y)]);
}

/** Reads a path or a marker off the axes as a person does: from the grid lines and their labels. */
export function valuesOf(chart: Element, element: Element, log = false): number[][] {
  const grid = pixelsOf(named(chart, 'path', 'rule')[0]);
  const xs = named(chart, 'text', 'muted', 'middle').filter(
    ({ attributes }) => !attributes.class.includes('halo'),
  );
  const ys = named(chart, 'text', 'muted', 'end').filter(
    ({ attributes }) => !attributes.class.includes('halo'),
  );
  const reader = (labels: Element[], pixelOf: (i: number) => number) => (pixel: number) => {
    const last = labels.length - 1;
    const [low, high] = [labels[0], labels[last]].map(({ text }) => parseFloat(text.replaceAll(',', '')));
    const share = (pixel - pixelOf(0)) / (pixelOf(last) - pixelOf(0));
    return log ? low * (high / low) ** share : low + (high - low) * share;
  };
  const [x, y] = [reader(xs, (i) => grid[2 * i][0]), reader(ys, (i) => grid[2 * (xs.length + i)][1])];
  return pixelsOf(element).map(([across, up]) => [x(across), y(up)]);
}

/** Within 1%, which is about what a pixel allows. */
export function about(...values: number[]): unknown[] {
  return values.map((value) =>
    expect.toSatisfy((read) => Math.abs(read - value) <= 0.01 * Math.max(value, 0.1), `about ${value}`),
  );
}
