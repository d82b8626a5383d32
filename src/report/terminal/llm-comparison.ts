import type { LlmResult } from '../../analysis/llm.js';
import { maxBy } from '../../base/arithmetic.js';
import { formatBytes, formatCount, formatSeconds, formatShare } from '../../base/format.js';
import { unique } from '../../base/records.js';
import { LAYOUT_KEYS } from '../../workloads/llm/layout.js';
import type { LlmSections } from '../../workloads/llm/llm.js';
import { LAYOUT_COLUMNS } from './llm-words.js';
import { type Column, table } from './table.js';
import { boldLines, paragraphs, sentences, wrap } from './text.js';
import type { View } from './view.js';
import { formatRate, formatTimes, gpusIn, ifVarying } from './workload.js';

type Analyzed = LlmResult & LlmSections;

/** Software moves an uncalibrated GPU by this much. */
const UNSURE = 1.25;

const SETTINGS: Column<Analyzed>[] = [
  { title: 'Context', cell: ({ llm }) => formatCount(llm.context) },
  { title: 'Batch', cell: ({ llm }) => formatCount(llm.batch) },
  ...LAYOUT_COLUMNS,
];

const MEMORY: Column<Analyzed>[] = [
  { title: 'Needs', cell: ({ memory }) => formatBytes(memory.bytes) },
  {
    title: 'Of memory',
    cell: ({ memory: { bytes, capacity } }) => capacity !== undefined && formatShare(bytes / capacity),
  },
  {
    title: 'Fits',
    kind: 'text',
    cell: ({ memory: { fits, tpNeeded } }) =>
      fits !== undefined && (fits ? 'yes' : tpNeeded ? `at --tp ${tpNeeded}` : 'no'),
  },
  { title: 'Max batch', cell: ({ memory: { maxBatch } }) => maxBatch !== undefined && formatCount(maxBatch) },
  {
    title: 'Tokens/s there',
    cell: ({ decode: { tokensPerSecondAtMaxBatch: rate } }) => rate !== undefined && formatRate(rate),
  },
];

function stepColumns(phase: 'decode' | 'prefill'): Column<Analyzed>[] {
  return [
    { title: 'Estimate', cell: (result) => formatSeconds(result[phase].seconds) },
    { title: 'At least', cell: (result) => formatSeconds(result[phase].minSeconds) },
    {
      title: 'Tokens/s',
      cell: (result) =>
        `${result.memory.fits === false ? '*' : ''}${formatRate(result[phase].tokensPerSecond)}`,
    },
    { title: 'Bound', kind: 'text', cell: (result) => result[phase].bound },
  ];
}

export function llmComparison(results: Analyzed[], view: View): string[] {
  const model: Column<Analyzed> = { title: 'Model', kind: 'name', cell: ({ llm }) => llm.model.name };
  const gpu: Column<Analyzed> = { title: 'GPU', kind: 'text', cell: (result) => result.gpu };
  const subject = [model, ...SETTINGS, gpu].flatMap((column) => ifVarying(column, results));
  const crossover: Column<Analyzed> = {
    title: 'Crossover',
    cell: ({ decode: { crossover } }) =>
      crossover.batch === undefined ? 'never' : formatCount(crossover.batch),
  };
  const section = (title: string, columns: Column<Analyzed>[]): string[] => [
    view.style.bold(title),
    ...table([...subject, ...columns], results, view),
  ];
  const onlyGpusDiffer = subject.length === 1 && subject[0] === gpu;
  return paragraphs(
    [...boldLines(titleOf(results), view), ...wrap(onlyGpusDiffer ? verdict(results) : '')],
    section('Decode, one step', [...stepColumns('decode'), crossover]),
    section('Prefill', stepColumns('prefill')),
    section(`Memory${results.some(({ llm }) => llm.gpus > 1) ? ' on each GPU' : ''}`, MEMORY),
    [
      ...(results.some(({ memory }) => memory.fits === false)
        ? wrap('* It does not fit. The figures are as if it did.')
        : []),
      ...wrap(
        'The crossover is the batch from which decode is bound by compute. --details shows each operator.',
      ),
    ],
  );
}

function titleOf(results: Analyzed[]): string {
  const common = (textOf: (result: Analyzed) => string | false): string | false => {
    const texts = unique(results.map(textOf));
    return texts.length === 1 && texts[0];
  };
  const settings = [
    common(({ llm }) => llm.dtype),
    common(({ llm }) => `batch ${formatCount(llm.batch)}`),
    common(({ llm }) => `context ${formatCount(llm.context)}`),
    ...LAYOUT_KEYS.map((key) => common(({ llm }) => llm[key] > 1 && `--${key} ${llm[key]}`)),
  ].filter(Boolean);
  const models = unique(results.map(({ llm }) => llm.model.name));
  const where = results.some(({ llm }) => llm.gpus > 1)
    ? gpusIn(results).replace(/^(\d+) GPUs$/, '$1 systems')
    : gpusIn(results);
  return `${models.length > 1 ? `${models.length} models` : models[0]} on ${where}${settings.length > 0 ? `: ${settings.join(', ')}` : ''}`;
}

/** Bandwidth decides how fast a batch decodes, and memory size how large it may get. */
function verdict(results: Analyzed[]): string {
  const fitting = results.filter(({ memory }) => memory.fits !== false);
  if (fitting.length === 0) return 'It fits on none of them.';
  if (fitting.length === 1) return `It fits only on ${fitting[0].gpuName}.`;
  const [fastest, next] = fitting.toSorted((a, b) => a.decode.seconds - b.decode.seconds);
  const lead = next.decode.seconds / fastest.decode.seconds;
  const fullest = maxBy(fitting, ({ decode }) => decode.tokensPerSecondAtMaxBatch ?? 0);
  const most = fullest.decode.tokensPerSecondAtMaxBatch;
  const isUnsure = [fastest, next].some(({ llm }) => llm.unmeasured.includes('gpu')) && lead < UNSURE;
  return sentences(
    lead < 1.02
      ? `${fastest.gpuName} and ${next.gpuName} decode this batch fastest, about level.`
      : `${fastest.gpuName} decodes this batch fastest, ${formatTimes(lead)} as fast as ${next.gpuName}.`,
    isUnsure && 'Only a measurement can tell those two apart.',
    most && `With its memory full, ${fullest.gpuName} makes the most: about ${formatRate(most)} tokens/s.`,
  );
}
