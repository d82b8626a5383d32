import type { CheckReport } from '../../check/verdict.js';
import { sentences } from '../terminal/text.js';
import { placeIn } from './place.js';
import { baselineStep, conclusion, failures, fullExplanation, listings } from './summary.js';

const MOST_LISTED = 20;

/** A workflow command. The runner decodes only these escapes, and more of them in properties than in the text. */
function command(
  name: string,
  properties: Record<string, string | number | undefined>,
  text: string,
): string {
  const known = Object.entries(properties).filter(([, value]) => value !== undefined);
  const written = known.map(
    ([key, value]) => `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${name} ${written.join(',')}::${text.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

/** An annotation for each failure, and a notice for each list. */
export function checkGithub(report: CheckReport, root: string): string[] {
  const errors = failures(report).map((failure) => {
    const place = placeIn(root, failure.verdict.location);
    const properties = {
      file: place?.file,
      line: place?.line,
      col: place?.column,
      title: `gpuperf ${failure.verdict.rule}`,
    };
    return command('error', properties, fullExplanation(failure));
  });
  const notices = listings(report).map(({ title, items }) => {
    const lines = items
      .slice(0, MOST_LISTED)
      .map(({ id, gpu, text }) => sentences(`${id} on ${gpu}${text && ':'}`, text));
    const rest = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
    return command('notice', { title: `gpuperf ${title.toLowerCase()}` }, [...lines, ...rest].join('\n'));
  });
  return [...errors, ...notices, sentences(conclusion(report), baselineStep(report))];
}
