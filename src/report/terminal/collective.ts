import type { CollectiveResult, CollectiveSections } from '../../analysis/collective.js';
import { formatBandwidth, formatBytes, formatCount, formatSeconds, formatSize } from '../../base/format.js';
import { groupBy, unique } from '../../base/records.js';
import { domainName, LINK_TITLES, topology } from './systems.js';
import { type Column, table } from './table.js';
import { boldLines, labelled, paragraphs, sentences, wrap } from './text.js';
import type { View } from './view.js';
import { formatTimes, ifVarying, workloadGaps } from './workload.js';

type Analyzed = CollectiveResult & CollectiveSections;

export function collectiveReport(results: readonly CollectiveResult[], view: View): string[] {
  const analyzed = results.filter((result): result is Analyzed => result.time !== undefined);
  const bySystem = [...groupBy(analyzed, ({ system }) => system.id).values()];
  const assumptions = { gpus: 'the GPUs of one system' };
  return paragraphs(
    boldLines(title(analyzed), view),
    table(columns(analyzed), analyzed, view),
    ...bySystem.slice(0, 4).map((group) => wrap(sentences(topology(group[0].system), step(group)))),
    [...labelled('Uncalibrated', uncalibrated(analyzed), view), ...workloadGaps(results, assumptions, view)],
  );
}

/** In the units that it was most likely typed in. */
function formatMessage(bytes: number): string {
  return bytes % 1000 === 0 ? formatBytes(bytes) : formatSize(bytes);
}

function title(results: Analyzed[]): string {
  const [{ collective, time, gpuName, gpu, system }] = results;
  const count =
    unique(results.map((each) => each.collective.gpus)).length === 1 && formatCount(collective.gpus);
  const kinds = unique(results.map((each) => each.gpu)).length;
  const ofSystem = gpu === system.id ? 'GPUs of' : 'x';
  const where = kinds > 1 ? `${kinds} systems` : count ? `${count} ${ofSystem} ${gpuName}` : gpuName;
  const seconds = results.map((each) => each.time.seconds);
  const answer =
    results.length === 1
      ? `${formatSeconds(time.seconds)}, bound by ${time.bound}`
      : `${formatSeconds(Math.min(...seconds))} to ${formatSeconds(Math.max(...seconds))}`;
  return `${collective.operation} on ${where}: about ${answer}`;
}

function columns(results: Analyzed[]): Column<Analyzed>[] {
  return [
    ...ifVarying<Analyzed>({ title: 'On', kind: 'name', cell: ({ gpu }) => gpu }, results),
    { title: 'GPUs', cell: ({ collective }) => formatCount(collective.gpus) },
    { title: 'Bytes', cell: ({ collective }) => formatMessage(collective.bytes) },
    { title: 'Estimate', cell: ({ time }) => formatSeconds(time.seconds) },
    { title: 'At least', cell: ({ time }) => formatSeconds(time.minSeconds) },
    { title: 'Bus rate', cell: ({ time }) => formatBandwidth(time.busBandwidth) },
    {
      title: 'Bound by',
      kind: 'text',
      cell: ({ time }) => (time.bound === 'latency' ? 'latency' : LINK_TITLES[time.link]),
    },
  ];
}

/** What leaving the domain costs at the smallest and the largest size. */
function step(results: Analyzed[]): string {
  const sorted = results.toSorted((a, b) => a.collective.bytes - b.collective.bytes);
  const [first, last] = [sorted[0], sorted[sorted.length - 1]];
  const { inside, outside } = first.step;
  if (inside.gpus === 1) return '';
  const costs = (first.collective.bytes === last.collective.bytes ? [first] : [first, last]).map(
    ({ collective, step }) =>
      `${formatSeconds(step.outside.seconds)} for ${formatMessage(collective.bytes)} (${formatTimes(step.outside.seconds / step.inside.seconds)})`,
  );
  return `Past ${formatCount(inside.gpus)} GPUs a job leaves ${domainName(first.system)}: ${formatCount(outside.gpus)} take ${costs.join(' and ')}.`;
}

function uncalibrated(results: Analyzed[]): string {
  const doubtful = results.filter(({ time }) => time.caveats);
  if (doubtful.length === 0) return '';
  if (doubtful[0].collective.operation !== 'all-reduce')
    return 'the figures come from all-reduces. No other collective was measured.';
  const texts = doubtful.map(({ system: { name, domain } }) =>
    domain.fittedUpTo
      ? `${name} was measured on up to ${domain.fittedUpTo} GPUs.`
      : `${name} was not measured.`,
  );
  return unique(texts).length > 4 ? 'most of these systems were not measured.' : sentences(...unique(texts));
}
