import type { LlmResult } from '../../analysis/llm.js';
import { minBy } from '../../base/arithmetic.js';
import { formatBytes, formatCount, formatSeconds, formatShare, plural } from '../../base/format.js';
import type { LlmSections } from '../../workloads/llm/llm.js';
import { USABLE_MEMORY } from '../../workloads/llm/ranking.js';
import { LAYOUT_COLUMNS, layoutFlags, weights, whereItRuns } from './llm-words.js';
import { type Column, table } from './table.js';
import { boldLines, paragraphs, sentences, wrap } from './text.js';
import type { View } from './view.js';
import { formatRate } from './workload.js';

type Analyzed = LlmResult & LlmSections;

const SHOWN = 10;

const COLUMNS: Column<Analyzed>[] = [
  ...LAYOUT_COLUMNS,
  { title: 'Batch', cell: ({ llm }) => formatCount(llm.batch) },
  { title: 'Tokens/s/GPU', cell: ({ decode }) => formatRate(decode.tokensPerSecondPerGpu) },
  { title: 'Latency', cell: ({ decode }) => formatSeconds(decode.seconds) },
  { title: 'At batch 1', cell: ({ decode }) => formatSeconds(decode.secondsAtBatchOne) },
  { title: 'Weights', cell: ({ memory }) => formatBytes(memory.weightBytes) },
  { title: 'Cache', cell: ({ memory }) => formatBytes(memory.kvBytes) },
];

/** One table for each model, GPU and setting whose layouts were ranked. */
export function llmLayouts(results: Analyzed[], view: View): string[] {
  const rankings: Analyzed[][] = [];
  for (const result of results) {
    if (result.rank === 1) rankings.push([]);
    rankings[rankings.length - 1].push(result);
  }
  const legend = `The batch is that of one data-parallel rank: unless --batch or --max-latency says less, the most that fits in ${formatShare(USABLE_MEMORY)} of the memory. Latency is for one token, and bytes are on one GPU. For a row's operators, give its flags and --batch, without --gpus.`;
  return paragraphs(...rankings.map((each) => ranking(each, view)), wrap(legend));
}

function ranking(results: Analyzed[], view: View): string[] {
  const [best] = results;
  const { model, kvDtype, context } = best.llm;
  const quickest = minBy(results, ({ decode }) => decode.secondsAtBatchOne);
  const shown = results.filter((each, i) => i < SHOWN || each === quickest);
  const rate = `about ${formatRate(best.decode.tokensPerSecondPerGpu)} tokens/s per GPU`;
  return paragraphs(
    [
      ...boldLines(`${model.name} on ${whereItRuns(best)}: ${rate}, with ${layoutFlags(best.llm)}`, view),
      ...wrap(
        sentences(
          `${weights(best.llm)}, with ${plural(context, 'token')} a sequence cached in ${kvDtype}.`,
          `${plural(results.length, 'layout fits', 'layouts fit')}${shown.length < results.length ? ', and --json has all' : ''}.`,
          `The best takes ${formatSeconds(best.decode.seconds)} for a token, and makes ${formatRate(best.decode.tokensPerSecond)} a second in all.`,
          `The least latency is ${formatSeconds(quickest.decode.secondsAtBatchOne)}, with ${layoutFlags(quickest.llm)} at a batch of 1.`,
        ),
      ),
    ],
    table(COLUMNS, shown, view),
  );
}
