import type { Result } from '../../analysis/result.js';
import { capitalise, formatBytes, formatNumber, formatSeconds, formatShare } from '../../base/format.js';
import { type Bottleneck, BOTTLENECKS, hasRange, isUnexplained, type Time } from '../../model/time/time.js';
import type { SectionView } from './section.js';
import { stallLines } from './stalls.js';
import { bar, table } from './table.js';
import { sentences, wrap } from './text.js';
import type { View } from './view.js';

/** Of the estimate. */
const SHOWN_FROM = 0.1;
const ADDED: readonly Bottleneck[] = ['tail', 'launch'];
const WIDE_RANGE = 3;
const BAR_WIDTH = 24;

export const timeView: SectionView = {
  title: 'Time',
  answer: ({ time, counts }) =>
    time &&
    (counts && atLeast(time)
      ? `at least ${atLeast(time)}, since only a part of the work could be counted`
      : wideRange(time)
        ? `${wideRange(time)}, depending on buffer contents`
        : `about ${formatSeconds(time.seconds)}, ${time.atRoof ? 'at the roof, ' : ''}bound by ${BOTTLENECKS[time.bottleneck]}`),
  reason: (result) =>
    result.time
      ? sentences(comparison(result, result.time), trust(result, result.time), nextStep(result, result.time))
      : '',
  details,
  columns: [
    {
      title: 'Estimate',
      cell: ({ time, occupancy, counts }) =>
        occupancy?.failure
          ? 'no launch'
          : time &&
            (counts && atLeast(time) ? `≥${atLeast(time)}` : wideRange(time) || formatSeconds(time.seconds)),
    },
    {
      title: 'Bound by',
      kind: 'text',
      cell: ({ time }) => time && `${time.bottleneck}${time.atRoof ? ' (roof)' : ''}`,
    },
  ],
};

/** The low end of an estimate that has no upper one. */
function atLeast({ seconds, best = seconds, caveats }: Time): string | false {
  return caveats?.includes('partial') === true && formatSeconds(best);
}

/** Where unknown data decides this much, a single figure would mislead. */
function wideRange({ best = NaN, worst = NaN }: Time): string | false {
  return worst >= WIDE_RANGE * best && `${formatSeconds(best)} to ${formatSeconds(worst)}`;
}

function comparison({ roofline, kernel }: Result, time: Time): string {
  const { seconds } = time;
  const { measured } = kernel;
  const bound = roofline?.minSeconds
    ? `; the roofline's bound, from a cold cache, is ${formatSeconds(roofline.minSeconds)}`
    : '';
  return sentences(
    `This is an estimate${bound}.`,
    measured &&
      `The measured ${formatSeconds(measured)} is ${formatNumber(measured / seconds)} times the estimate${isUnexplained(time, kernel) ? ', so something else limits it' : ''}.`,
    wideRange(time)
      ? `The terms below are for ${formatSeconds(seconds)}. Give the buffers' contents to narrow it down.`
      : hasRange(time) &&
          !atLeast(time) &&
          `Depending on the data, it takes ${formatSeconds(time.best)} to ${formatSeconds(time.worst)}.`,
  );
}

function trust({ gpuName }: Result, { caveats = [] }: Time): string {
  return sentences(
    caveats.includes('partial') && 'It leaves out a part of the work, so expect more.',
    caveats.includes('uncalibrated') &&
      `It is uncalibrated: it rests on figures that were not measured on ${gpuName}.`,
  );
}

function nextStep({ roofline, counts, kernel }: Result, time: Time): string | false {
  if (time.atRoof)
    return `Only ${roofline?.bound === 'memory' ? 'fewer bytes (a narrower type, or fusion) make' : 'less or narrower arithmetic makes'} it much faster.`;
  return isUnexplained(time, kernel) && !counts && 'Its PTX would show what.';
}

function details({ time }: Result, view: View): string[] {
  if (!time) return [];
  const { seconds, bottleneck, dramBytes, l2Bytes } = time;
  const terms = (Object.entries(time.terms) as [Bottleneck, number][])
    .filter(([id, part]) => view.details || id === bottleneck || part >= seconds * SHOWN_FROM)
    .sort(([a], [b]) => ADDED.indexOf(a) - ADDED.indexOf(b));
  const traffic: Partial<Record<Bottleneck, number>> = { dram: dramBytes, l2: l2Bytes };
  const label = (id: Bottleneck): string =>
    `${ADDED.includes(id) ? `+ ${BOTTLENECKS[id]}` : capitalise(BOTTLENECKS[id])}${traffic[id] ? ` (${formatBytes(traffic[id])})` : ''}`;
  const lines = table<[Bottleneck, number]>(
    [
      { title: 'If it ran alone', kind: 'text', cell: ([id]) => label(id) },
      { title: 'Time', cell: ([, part]) => formatSeconds(part) },
      { title: 'Share', cell: ([, part]) => formatShare(Math.round((100 * part) / seconds) / 100) },
      { title: '', kind: 'text', cell: ([, part]) => bar(part / seconds, BAR_WIDTH) },
    ],
    terms,
    view,
  );
  return [
    ...lines,
    ...wrap(time.assumptions.join(' '), '  Assumptions: ', '    '),
    ...stallLines(time, view),
  ];
}
