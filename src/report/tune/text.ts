import { formatLocation } from '../../base/errors.js';
import { formatNumber, formatSeconds, formatShare, formatSize, plural } from '../../base/format.js';
import { groupBy, unique } from '../../base/records.js';
import { BOTTLENECKS } from '../../model/time/time.js';
import type { Config } from '../../recording/recording.js';
import { type Candidate, type Space, TOO_CLOSE } from '../../analysis/tuning/ranking.js';
import { shortId } from '../terminal/subject.js';
import { type Column, table } from '../terminal/table.js';
import { boldLines, indented, paragraphs, sentences, separated, widthOf, wrap } from '../terminal/text.js';
import type { View } from '../terminal/view.js';
import { shortLists } from './short-list.js';

const MOST_ROWS = 8;
const MOST_FAILURES = 3;
/** The FLOPs per byte from which a kernel is usually judged by its FLOP/s. */
const ARITHMETIC_FROM = 20;
const TITLES: Readonly<Record<string, string>> = {
  num_warps: 'warps',
  num_stages: 'stages',
  num_ctas: 'ctas',
};

export function tuneText(spaces: readonly Space[], view: View): string[] {
  return paragraphs(
    separated(spaces.map((space) => spaceLines(space, view))),
    wrap(legend(spaces, view)),
    separated(
      shortLists(spaces).map(({ title, lines }) => [...wrap(title).map(view.style.bold), ...indented(lines)]),
    ),
  );
}

export function settings(config: Config, names = Object.keys(config)): string {
  return names
    .filter((name) => name in config)
    .map((name) => `${name}=${config[name]}`)
    .join(' ');
}

export function varyingSettings({ candidates }: Space): string[] {
  return unique(candidates.flatMap(({ config }) => Object.keys(config))).filter(
    (setting) =>
      candidates.length === 1 || unique(candidates.map(({ config }) => config[setting])).length > 1,
  );
}

export function spaceHeadline(space: Space): string {
  const {
    name,
    key = {},
    location,
    gpuName,
    candidates: [best],
  } = space;
  const call =
    Object.keys(key).length > 0
      ? `(${settings(key).replaceAll(' ', ', ')})`
      : location
        ? ` at ${formatLocation(location)}`
        : '';
  const answer =
    best?.seconds !== undefined
      ? `${settings(best.config, varyingSettings(space))}, ${best.caveats?.includes('partial') ? 'at least' : 'about'} ${formatSeconds(best.seconds)}`
      : 'no candidate runs';
  return `${shortId(name)}${call} on ${gpuName}: ${answer}`;
}

function spaceLines(space: Space, view: View): string[] {
  const { candidates } = space;
  const varying = varyingSettings(space);
  const timed = candidates.filter(({ seconds }) => seconds !== undefined);
  const rows = view.details ? timed : timed.slice(0, MOST_ROWS);
  const rest = timed.length - rows.length;
  return [
    ...boldLines(spaceHeadline(space), view),
    ...wrap(reason(timed, varying)),
    ...rankingTable(rows, varying, view),
    ...(rest > 0
      ? [`  and ${rest} slower, up to ${formatSeconds(timed[timed.length - 1].seconds ?? 0)}`]
      : []),
    ...failureLines(candidates.slice(timed.length), varying, view),
  ];
}

function reason(timed: readonly Candidate[], varying: string[]): string {
  if (timed.length === 0) return '';
  const [best, close] = [timed[0], timed.filter(({ tooClose }) => tooClose).length - 1];
  const measured = timed
    .filter((each) => each.measured !== undefined)
    .sort((a, b) => Number(a.measured) - Number(b.measured));
  return sentences(
    Number(best.launches) > 1 && `That is for ${plural(Number(best.launches), 'launch', 'launches')}.`,
    best.bottleneck && `It is bound by ${BOTTLENECKS[best.bottleneck]}.`,
    timed.length > 1 && close === timed.length - 1 && timed.every(({ seconds }) => seconds === best.seconds)
      ? 'Every candidate has the same estimate.'
      : close > 0 && `${plural(close, 'other is', 'others are')} too close to call.`,
    best.measured !== undefined &&
      (measured[0] === best
        ? 'It was also the fastest on the GPU.'
        : `On the GPU, ${settings(measured[0].config, varying)} was ${formatShare(best.measured / Number(measured[0].measured) - 1)} faster.`),
  );
}

/** Where the table is too wide, the settings share one column, and then the rate is left out. */
function rankingTable(rows: readonly Candidate[], varying: readonly string[], view: View): string[] {
  const { bottleneck, flopsPerSecond = 0, bytesPerSecond = 0 } = rows[0] ?? {};
  const byArithmetic = bottleneck !== 'dram' && flopsPerSecond > ARITHMETIC_FROM * bytesPerSecond;
  const titles = varying.map((name) => TITLES[name] ?? name);
  const apart = varying.map((name, i): Column<Candidate> => ({
    title: titles[i],
    cell: ({ config }) => config[name]?.toString(),
  }));
  const joined: Column<Candidate> = {
    title: 'Settings',
    kind: 'text',
    cell: ({ config }) => varying.map((name) => config[name] ?? '-').join(','),
  };
  const rate: Column<Candidate> = byArithmetic
    ? {
        title: 'TFLOP/s',
        cell: ({ flopsPerSecond }) => !!flopsPerSecond && formatNumber(flopsPerSecond / 1e12),
      }
    : { title: 'GB/s', cell: ({ bytesPerSecond }) => !!bytesPerSecond && formatNumber(bytesPerSecond / 1e9) };
  const figures: Column<Candidate>[] = [
    { title: 'Time', cell: ({ seconds = 0, tooClose }) => `${tooClose ? '≈' : ''}${formatSeconds(seconds)}` },
    { title: 'Measured', cell: ({ measured }) => measured !== undefined && formatSeconds(measured) },
    {
      title: 'Speed-up',
      cell: ({ speedup = 1 }) => `${speedup < 10 ? speedup.toFixed(2) : formatNumber(speedup)}x`,
    },
    rate,
    { title: 'Bound', kind: 'text', cell: ({ bottleneck }) => bottleneck },
    { title: 'Occ.', cell: ({ occupancy }) => occupancy !== undefined && `${Math.round(100 * occupancy)}%` },
    { title: 'Spill', cell: ({ spillBytes }) => !!spillBytes && formatSize(spillBytes) },
  ];
  const fits = (lines: string[]): boolean => lines.every((line) => widthOf(line) <= view.width);
  const wide = table([...apart, ...figures], rows, view);
  if (fits(wide)) return wide;
  const narrow = table([joined, ...figures], rows, view);
  const withoutRate = (): string[] =>
    table([joined, ...figures.filter(({ title }) => title !== rate.title)], rows, view);
  return [...(fits(narrow) ? narrow : withoutRate()), ...wrap(titles.join(', '), '  Settings: ')];
}

function failureLines(failed: readonly Candidate[], varying: string[], { details }: View): string[] {
  // Failures that differ only in their figures are told once.
  const kinds = details
    ? failed.map((each) => [each])
    : [...groupBy(failed, ({ failure }) => failure?.replace(/\d[\d,.]*( Ki| Mi| )?/g, '')).values()];
  const shown = details ? kinds : kinds.slice(0, MOST_FAILURES);
  const untold = kinds.slice(shown.length).flat().length;
  return [
    ...shown.flatMap(([{ config, failure }, ...alike]) =>
      wrap(
        sentences(
          `${settings(config, varying)} ${failure}.`,
          alike.length > 0 && `Likewise ${plural(alike.length, 'other')}.`,
        ),
        '  x ',
        '    ',
      ),
    ),
    ...(untold > 0 ? [`  x ${plural(untold, 'other fails', 'others fail')} in other ways.`] : []),
  ];
}

function legend(spaces: readonly Space[], { details }: View): string {
  const all = spaces.flatMap(({ candidates }) => candidates);
  const some = (caveat: NonNullable<Candidate['caveats']>[number]): boolean =>
    all.some(({ caveats }) => caveats?.includes(caveat));
  const uncalibrated = unique(
    spaces
      .filter(({ candidates }) => candidates[0].caveats?.includes('uncalibrated'))
      .map(({ gpuName }) => gpuName),
  );
  if (all.every(({ failure }) => failure)) return '';
  return sentences(
    'Times are estimates, and the speed-up is over the first candidate as written.',
    all.some(({ tooClose }) => tooClose) &&
      `≈ is within ${formatShare(TOO_CLOSE)} of the best: only a GPU can order those.`,
    uncalibrated.length > 0 && `They are uncalibrated for ${uncalibrated.join(', ')}.`,
    some('partial') && 'Some leave out a part of the work.',
    some('data-dependent') && 'Some depend on buffer contents that are unknown.',
    !details &&
      spaces.some(({ candidates }) => candidates.length > MOST_ROWS) &&
      '--details lists every candidate.',
  );
}
