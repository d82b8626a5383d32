import { quote } from '../language/format.js';
import type { ImportContext, Source } from './importer.js';
import { lineCounter, logText } from './lines.js';

/** An error of nvcc, clang, GCC, MSVC, make or Ninja. */
const ERROR =
  /(?:\(\d+(?:,\d+)?\)|:\d+(?::\d+)?) ?: (?:fatal |catastrophic )?error\b|\b\d+ errors? (?:detected in|generated)|\b(?:nvcc|ptxas|nvlink) +(?:fatal|error) *:|: \*\*\* \[|ninja: build stopped/;

/** The kernels that a failed build did not reach are missing from its log. */
export function warnOfFailedBuild(source: Source, { warn }: ImportContext): void {
  const text = logText(source);
  const at = text.search(ERROR);
  if (at < 0) return;
  const start = text.lastIndexOf('\n', at) + 1;
  const [line] = text.slice(start, at + 200).split('\n');
  const location = { file: source.file, line: lineCounter(text)(at) };
  warn(`the build failed, so kernels may be missing: ${quote(line.trim())}`, location, 'incomplete');
}
