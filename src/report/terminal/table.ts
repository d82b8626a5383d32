import { upTo } from '../abbreviation.js';
import { shortNames } from '../short-name.js';
import { sum } from '../../base/arithmetic.js';
import { PROSE_WIDTH, widthOf, wrap } from './text.js';
import type { View } from './view.js';

export interface Column<Row> {
  title: string;
  /** Nothing is shown as "-", and a column with nothing in it is left out. */
  cell: (row: Row) => string | false | undefined;
  /** Numbers are aligned right, and the rest left. A name is abbreviated until the table fits, and code is cut. */
  kind?: 'number' | 'text' | 'name' | 'code';
}

const GAP = '  ';
const NARROWEST_NAME = 20;

/** An indented table without borders. It is linear in its rows, of which a build log can have 100,000. */
export function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[], view: View): string[] {
  const filled = columns
    .map(({ title, kind = 'number', cell }) => ({ title, kind, cells: rows.map(cell) }))
    .filter(({ cells }) => cells.some(Boolean))
    .map(({ title, kind, cells }) => ({
      kind,
      cells: [title, ...cells.map((cell) => (cell === '' ? '' : cell || '-'))],
    }));
  const widest = (cells: string[]): number => cells.reduce((most, cell) => Math.max(most, widthOf(cell)), 0);
  const name = filled.find(({ kind }) => kind === 'name' || kind === 'code');
  const whole = name?.cells ?? [];
  const within = (width: number): string[] =>
    name?.kind === 'code' ? whole.map((cell) => upTo(cell, width)) : shortNames(whole, width);
  if (name) {
    const others = sum(filled, (column) => GAP.length + (column === name ? 0 : widest(column.cells)));
    name.cells = within(Math.max(NARROWEST_NAME, view.width - others));
  }
  const widths = filled.map(({ cells }) => widest(cells));
  if (view.width < PROSE_WIDTH && sum(widths, (width) => GAP.length + width) > view.width) {
    if (name) name.cells = within(view.width - GAP.length);
    return rows.flatMap((_, i) =>
      record(
        filled.map(({ cells }) => [cells[0], cells[i + 1]]),
        view,
      ),
    );
  }
  const line = (row: number): string =>
    filled
      .map(({ kind, cells }, i) => {
        const padding = ' '.repeat(widths[i] - widthOf(cells[row]));
        return GAP + (kind === 'number' ? padding + cells[row] : cells[row] + padding);
      })
      .join('')
      .trimEnd();
  return filled.length === 0
    ? []
    : [view.style.bold(line(0)), ...rows.map((_, i) => line(i + 1))].filter((text) => widthOf(text) > 0);
}

/** A row that a narrow terminal has no room for: its first cell, and under it the others with their titles. */
function record([[, first], ...others]: [title: string, cell: string][], { style }: View): string[] {
  const fields = others
    .filter(([, cell]) => /[^\s█-▏-]/.test(cell))
    .map(([title, cell]) => (title ? `${title}: ${cell.trim()}` : cell.trim()));
  return [GAP + style.bold(first), ...wrap(fields.join(', '), GAP + GAP)];
}

/** A bar for a share from 0 to 1, to an eighth of a column. Anything above 0 is visible. */
export function bar(share: number, width: number): string {
  const eighths = Math.max(share > 0 ? 1 : 0, Math.round(Math.min(share, 1) * width * 8));
  return ('█'.repeat(eighths >> 3) + ' ▏▎▍▌▋▊▉'[eighths & 7]).trimEnd().padEnd(width);
}
