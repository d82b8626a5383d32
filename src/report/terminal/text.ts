import { stringWidth } from '../../base/libraries.cjs';
import type { View } from './view.js';

export const PROSE_WIDTH = 80;

let proseWidth = PROSE_WIDTH;

/** Renders for a terminal of `columns`. On a narrow one, sentences wrap sooner, and what is still too long is folded. */
export function fittedTo(columns: number, render: () => string[]): string[] {
  if (columns >= PROSE_WIDTH) return render();
  proseWidth = columns;
  try {
    return render().flatMap((line) => (widthOf(line) <= columns ? line : folded(line, columns)));
  } finally {
    proseWidth = PROSE_WIDTH;
  }
}

/** Breaks a line at its spaces, and a word only where it is longer than the line. Colours are dropped. */
function folded(line: string, columns: number): string[] {
  const [, indent, text] = /^( *)(.*)$/.exec(line.replace(COLOURS, '')) ?? [];
  const first = indent.slice(0, columns >> 2);
  const pieces = new RegExp(`\\S{${columns - first.length - 2}}(?=\\S)`, 'gu');
  return wrap(text.replace(pieces, '$& '), first, `${first}  `).map((part) => part.trimEnd());
}

/** Beyond Latin and the signs that reports use, a character may take two columns or none. */
const IRREGULAR = /[^ -~\u00a0-\u02ff…◄▲≥█-▏]/;

// eslint-disable-next-line no-control-regex
const COLOURS = /\x1b\[[\d;]*m/g;

/** The columns that a line takes, without its colours. */
export function widthOf(text: string): number {
  const plain = text.includes('\x1b') ? text.replace(COLOURS, '') : text;
  return IRREGULAR.test(plain) ? stringWidth()(plain) : plain.length;
}

/** A space, though not one between a number and its unit, or between a flag and its number. */
const BREAK = / (?!(?:[KMG]iB|[kMGTP]?B|[kMGTP]?FLOP|[nµm]?s)\b)(?<!--[a-z-]+ (?=\d))/;

/** Breaks at spaces. Later lines start with `hanging`. */
export function wrap(text: string, first = '', hanging = ' '.repeat(widthOf(first))): string[] {
  const lines: string[] = [];
  let line: string | undefined;
  for (const word of text.split(BREAK)) {
    if (line !== undefined && widthOf(line) + 1 + widthOf(word) <= proseWidth) line += ` ${word}`;
    else {
      if (line !== undefined) lines.push(line);
      line = (lines.length === 0 ? first : hanging) + word;
    }
  }
  return text === '' || line === undefined ? [] : [...lines, line];
}

export function boldLines(text: string, { style }: View): string[] {
  return wrap(text, '', '  ').map((line) => style.bold(line));
}

export function labelled(label: string, text: string, { style }: View): string[] {
  return wrap(text, `${style.bold(`${label}:`)} `, '  ');
}

type Absent = false | undefined | 0 | '';

/** The sentences that apply, as one text. */
export function sentences(...parts: (string | Absent)[]): string {
  return parts.filter(Boolean).join(' ');
}

/** The blocks that have lines, with an empty line between them. */
export function paragraphs(...blocks: (readonly string[] | Absent)[]): string[] {
  return separated(blocks.map((block) => block || []));
}

export function separated(blocks: readonly (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, i) => (i > 0 ? ['', ...block] : block));
}

export function indented(lines: readonly string[], columns = 2): string[] {
  return lines.map((line) => line && ' '.repeat(columns) + line);
}
