import { fileName } from '../../base/file-name.js';
import { capitalise, formatBytes, formatList, formatShare } from '../../base/format.js';
import { type LineShare, type LineSpills, type Stall, STALLS, type Time } from '../../model/time/time.js';
import { table } from './table.js';
import { wrap } from './text.js';
import type { View } from './view.js';

/** Of the warps' time. */
const SHOWN_FROM = 0.05;
const MOST_LINES = { plain: 4, details: 12 };

const place = ({ file, line }: LineShare['location']): string => `${fileName(file)}:${line}`;
const percent = (share: number): string => formatShare(Math.round(100 * share) / 100);

export function stallSentence(stalls: NonNullable<Time['stalls']>): string {
  const reasons = (Object.entries(stalls) as [Stall, number][])
    .filter(([, share]) => share >= SHOWN_FROM)
    .map(([stall, share]) => `${percent(share)} ${STALLS[stall]}`);
  return `Warps spend ${formatList(reasons)}.`;
}

/** Why warps wait, and the source lines that take their time. */
export function stallLines({ stalls, lines = [], spills = [] }: Time, view: View): string[] {
  if (!stalls) return [];
  // Without line information, a place is one instruction of the PTX, and few of those matter.
  const shown = lines
    .filter(({ share }) => share >= SHOWN_FROM)
    .slice(0, MOST_LINES[view.details ? 'details' : 'plain']);
  const places = table<LineShare>(
    [
      { title: 'Line', kind: 'text', cell: ({ location }) => place(location) },
      { title: 'Share', cell: ({ share }) => percent(share) },
      { title: 'Mostly', kind: 'text', cell: ({ stall }) => capitalise(stall) },
      { title: 'Source', kind: 'code', cell: ({ sourceText }) => sourceText?.trim() },
    ],
    shown,
    view,
  );
  return [
    '',
    ...wrap(stallSentence(stalls), '  '),
    ...(shown.length > 0 ? places : []),
    ...spillLines(spills, view),
  ];
}

function spillLines(spills: readonly LineSpills[], view: View): string[] {
  if (spills.length === 0) return [];
  const lines = table<LineSpills>(
    [
      { title: 'Spills at', kind: 'text', cell: ({ location }) => place(location) },
      { title: 'Moved', cell: ({ bytes }) => formatBytes(bytes) },
      { title: 'Source', kind: 'code', cell: ({ sourceText }) => sourceText?.trim() },
    ],
    spills.slice(0, MOST_LINES[view.details ? 'details' : 'plain']),
    view,
  );
  return ['', ...lines];
}
