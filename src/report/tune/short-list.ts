import type { Space } from '../../analysis/tuning/ranking.js';
import { formatList } from '../../base/format.js';
import { groupBy, unique } from '../../base/records.js';
import { shortId } from '../terminal/subject.js';
import { wrap } from '../terminal/text.js';

/** For each call. docs/tune.md says how near the best of these comes to the best of all. */
const KEPT = 3;

/** For each tuned function, the best few of each of its calls and GPUs. */
export function shortLists(spaces: readonly Space[]): { title: string; lines: string[] }[] {
  return Array.from(groupBy(spaces, ({ name }) => name)).flatMap(([name, own]) => {
    const codes = bestOf(own);
    if (codes.length === 0) return [];
    return codes[0].startsWith('triton.Config')
      ? { title: `Keep these configs for ${shortId(name)}:`, lines: configLines(codes, own) }
      : { title: `Try these for ${shortId(name)}, in this order:`, lines: codes };
  });
}

/** The items of a Python list. Comments say which GPUs want each, and those that most want come first. */
function configLines(codes: string[], spaces: readonly Space[]): string[] {
  const byGpu = [...groupBy(spaces, ({ gpuName }) => gpuName)];
  const configs = codes
    .map((code) => ({
      line: `${code},`,
      gpus: byGpu.flatMap(([gpuName, own]) => (bestOf(own).includes(code) ? gpuName : [])),
    }))
    .sort((a, b) => b.gpus.length - a.gpus.length);
  return [...groupBy(configs, ({ gpus }) => formatList(gpus))].flatMap(([gpus, own]) => [
    ...(byGpu.length > 1 ? wrap(`For ${gpus}`, '  # ', '  # ').map((line) => line.trimStart()) : []),
    ...own.map(({ line }) => line),
  ]);
}

/** First every winner, then every second. */
function bestOf(spaces: readonly Space[]): string[] {
  const places = Array.from({ length: KEPT }, (_, place) =>
    spaces.flatMap(({ candidates }) => candidates[place] ?? []),
  );
  return unique(places.flat().flatMap(({ code, failure }) => (failure ? [] : code)));
}
