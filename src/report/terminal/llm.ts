import type { LlmResult } from '../../analysis/llm.js';
import { DTYPE_BITS } from '../../base/dtype.js';
import {
  formatBytes,
  formatCount,
  formatFlops,
  formatList,
  formatNumber,
  formatSeconds,
  plural,
} from '../../base/format.js';
import { unique } from '../../base/records.js';
import type { Llm, LlmSections, Unmeasured } from '../../workloads/llm/llm.js';
import type { Cost, Step } from '../../workloads/llm/step.js';
import { llmComparison } from './llm-comparison.js';
import { llmLayouts } from './llm-layouts.js';
import { layoutFlags, weights, whereItRuns } from './llm-words.js';
import { table } from './table.js';
import { boldLines, labelled, paragraphs, sentences, separated, wrap } from './text.js';
import type { View } from './view.js';
import { formatRate, uncalibratedNote, workloadGaps } from './workload.js';

type Analyzed = LlmResult & LlmSections;

const FITTED: Partial<Record<Unmeasured, string>> = {
  'data-type': 'narrow types',
  experts: 'experts',
  'layer-kinds': 'these kinds of layer',
  'tensor-parallel': 'tensor parallelism',
};
const UNMEASURED: Partial<Record<Unmeasured, string>> = { pipeline: 'pipelines', network: 'the network' };

export function llmReport(results: readonly LlmResult[], view: View): string[] {
  const analyzed = results.filter((result): result is Analyzed => result.llm !== undefined);
  const having = (reason: Unmeasured): Analyzed[] =>
    analyzed.filter(({ llm }) => llm.unmeasured.includes(reason));
  const note = (label: string, reasons: typeof FITTED, text: (list: string) => string): string[] => {
    const named = Object.entries(reasons).filter(([reason]) => having(reason as Unmeasured).length > 0);
    return named.length > 0 ? labelled(label, text(formatList(named.map(([, words]) => words))), view) : [];
  };
  const isRanked = analyzed[0].rank !== undefined;
  const { batch, context } = analyzed[0].llm;
  const assumptions = {
    batch: `a batch of ${batch}`,
    context: `a context of ${plural(context, 'token')}`,
    dtype: '16-bit weights',
  };
  return paragraphs(
    view.details || (analyzed.length === 1 && !isRanked)
      ? separated(analyzed.map((result) => full(result, view)))
      : (isRanked ? llmLayouts : llmComparison)(analyzed, view),
    [
      ...labelled('Uncalibrated', uncalibratedNote(having('gpu'), 'transformers were'), view),
      ...note(
        'Fitted',
        FITTED,
        (list) => `the estimates for ${list} follow public runs of servers, and only for decode.`,
      ),
      ...note('Unmeasured', UNMEASURED, (list) => `no run backs the estimates for ${list}.`),
      ...tooLong(analyzed).flatMap((text) => labelled('Too long', text, view)),
      ...workloadGaps(results, assumptions, view),
    ],
  );
}

function tooLong(results: Analyzed[]): string[] {
  const texts = results.flatMap(({ llm: { model, context }, assumed }) =>
    model.maxContext && context > model.maxContext && !assumed.includes('context')
      ? `${model.name} is made for ${plural(model.maxContext, 'token')} (max_position_embeddings). The figures are as if it took more.`
      : [],
  );
  return unique(texts);
}

function full(result: Analyzed, view: View): string[] {
  const { llm, memory, decode, prefill } = result;
  const subject = `${llm.model.name} on ${whereItRuns(result)}`;
  const speed = `decodes about ${formatRate(decode.tokensPerSecond)} tokens/s, bound by ${decode.bound}`;
  return paragraphs(
    [
      ...boldLines(`${subject}: ${memory.fits === false ? 'does not fit' : speed}`, view),
      ...wrap(sentences(description(llm), spread(result), fit(result))),
    ],
    [...labelled('Decode', timing(decode), view), ...operatorTable(decode, view)],
    wrap(crossover(result)),
    [...labelled('Prefill', timing(prefill), view), ...operatorTable(prefill, view)],
  );
}

function description(llm: Llm): string {
  const { model, batch, context, dtype, computeDtype, kvDtype, dp } = llm;
  return sentences(
    `${weights(llm)}${computeDtype === dtype ? '' : ` (multiplied in ${computeDtype})`},`,
    `with ${plural(batch, 'sequence')} of ${plural(context, 'token')} cached in ${kvDtype}${dp > 1 ? ` on each of ${dp} ranks` : ''}.`,
    model.textOnly && 'Only the language model is counted.',
  );
}

function spread({ llm, decode }: Analyzed): string {
  if (llm.gpus === 1) return '';
  return `With ${layoutFlags(llm)} a token takes ${formatSeconds(decode.seconds)}, and each GPU makes ${formatRate(decode.tokensPerSecondPerGpu)} a second.`;
}

function fit({ llm: { gpus, dtype, kvDtype, model }, memory, decode }: Analyzed): string {
  const { weightBytes, kvBytes, bytes, capacity, fits, maxBatch, tpNeeded } = memory;
  const use = `${formatBytes(weightBytes)} of weights and ${formatBytes(kvBytes)} of ${model.kinds.some((each) => 'stateSize' in each) ? 'cache and state' : 'KV cache'}`;
  const where = gpus > 1 ? ' on each GPU' : '';
  if (capacity === undefined)
    return `${use} take ${formatBytes(bytes)}${where}. The spec gives no memory size to hold that against.`;
  const taken = `${formatBytes(bytes)} of ${formatBytes(capacity)}${where}`;
  const most = maxBatch && `a batch of ${formatCount(maxBatch)}`;
  if (fits)
    return `It fits: ${use} take ${taken}. There is room for ${most}, at about ${formatRate(decode.tokensPerSecondAtMaxBatch ?? NaN)} tokens/s.`;
  const narrower = maxBatch
    ? DTYPE_BITS[kvDtype] > 8 && '--kv-dtype fp8'
    : DTYPE_BITS[dtype] > 4 && 'a narrower --dtype';
  const remedies = [most, tpNeeded && `--tp ${tpNeeded}`, narrower].filter(
    (each) => typeof each === 'string',
  );
  return `${use} would take ${taken}. Try ${formatList(remedies, 'or') || 'a shorter context'}${tpNeeded && tpNeeded > 2 ? `; --gpus ${tpNeeded} ranks other layouts` : ''}. The times below are as if it fitted.`;
}

function timing({ seconds, minSeconds, tokensPerSecond, maxTokensPerSecond }: Step): string {
  const time = `about ${formatSeconds(seconds)} (at least ${formatSeconds(minSeconds)})`;
  return `${time}, ${formatRate(tokensPerSecond)} tokens/s (at most ${formatRate(maxTokensPerSecond)})`;
}

type Row = Partial<Omit<Cost, 'bound'>> & { name: string; seconds: number; bound?: string };

function operatorTable(step: Step, view: View): string[] {
  const { operators, links, pipelineSeconds } = step;
  const title = pipelineSeconds !== undefined ? 'One micro-batch' : links ? 'On each GPU' : 'Operator';
  return table<Row>(
    [
      { title, kind: 'text', cell: ({ name }) => name },
      { title: 'FLOPs', cell: ({ flops }) => flops !== undefined && formatFlops(flops) },
      { title: 'Traffic', cell: ({ bytes }) => bytes !== undefined && formatBytes(bytes) },
      { title: 'FLOP/B', cell: ({ intensity }) => intensity !== undefined && formatNumber(intensity) },
      { title: 'Bound', kind: 'text', cell: ({ bound }) => bound },
      { title: 'At least', cell: ({ minSeconds }) => minSeconds !== undefined && formatSeconds(minSeconds) },
      { title: 'Estimate', cell: ({ seconds }) => formatSeconds(seconds) },
    ],
    [
      ...operators,
      ...(links?.collectives ?? []).map((each) => ({ ...each, name: each.operation, bound: each.link })),
      ...(pipelineSeconds ? [{ name: 'other batches', seconds: pipelineSeconds }] : []),
      { ...step, name: 'all' },
    ],
    view,
  );
}

function crossover({ memory: { maxBatch }, decode }: Analyzed): string {
  const { batch, weightsBatch, limitIntensity = NaN } = decode.crossover;
  if (batch !== undefined) {
    const tooMany = maxBatch !== undefined && batch > maxBatch;
    return `Decode is bound by compute from a batch of ${formatCount(batch)}${tooMany ? ', which is more than fits' : ''}.`;
  }
  return sentences(
    `At this context decode never stops being bound by memory: each sequence brings its own KV cache, so no batch gets past ${formatNumber(limitIntensity)} FLOP/B, and the ridge is at ${formatNumber(decode.ridge)}.`,
    weightsBatch &&
      `The products with the weights alone are bound by compute from a batch of ${formatCount(weightsBatch)}.`,
  );
}
