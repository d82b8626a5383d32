import { sentences } from '../terminal/text.js';
import { type Content, Markup, tag } from './markup.js';
import { chartElement, FULL_WIDTH, type Picture } from './picture.js';
import { chartStyle, FONT_SIZE, TITLE_SIZE } from './style.js';
import { text, wrapped } from './text.js';

const MARGIN = 20;
const GAP = 14;

/** A standalone SVG file with the pictures one below the other. There must be at least one. */
export function svgDocument(pictures: readonly Picture[], footnote?: string): string {
  const inner = Math.max(FULL_WIDTH, ...pictures.flatMap(({ charts }) => charts.map(({ width }) => width)));
  const body: Content[] = [];
  let y = 0;

  const paragraph = (words: string, size: number, classes: string): void => {
    // Bold letters are about a tenth wider.
    for (const row of wrapped(words, inner, classes === 'title' ? size * 1.1 : size))
      body.push(text(MARGIN, (y += size + 5), row, { class: classes }));
  };
  for (const picture of pictures) {
    y += GAP;
    paragraph(picture.title, TITLE_SIZE, 'title');
    paragraph(wordsOf(picture), FONT_SIZE, 'muted');
    let [x, top] = [Infinity, y];
    for (const chart of picture.charts) {
      if (x + chart.width > inner) [x, top] = [0, y + GAP];
      body.push(chartElement(chart, { x: MARGIN + x, y: top }));
      x += chart.width;
      y = Math.max(y, top + chart.height);
    }
    y += GAP;
  }

  if (footnote) {
    paragraph(footnote, FONT_SIZE, 'strong');
    y += GAP;
  }

  const [width, height] = [inner + 2 * MARGIN, y];
  const root = tag(
    'svg',
    { xmlns: 'http://www.w3.org/2000/svg', width, height, viewBox: `0 0 ${width} ${height}`, role: 'img' },
    tag('title', {}, pictures[0].title, pictures.length > 1 && `, and ${pictures.length - 1} more`),
    tag('desc', {}, pictures.map((picture) => `${picture.title}. ${wordsOf(picture)}`).join(' ')),
    tag('style', {}, new Markup(chartStyle())),
    tag('rect', { class: 'paper', width, height }),
    body,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.source}\n`;
}

function wordsOf({ summary, caption }: Picture): string {
  return sentences(summary, caption);
}
