import { fail } from '../base/errors.js';
import { formatList } from '../base/format.js';
import type { ImportContext, Source } from '../importers/importer.js';
import type { Kernel } from '../kernel/kernel.js';
import { decodeRecording } from '../recording/decode.js';
import { describeEnding, isComplete, uncoveredCalls } from '../recording/ending.js';
import type { LoadOptions } from './options.js';
import { kernelNames, warnOfRecording } from './recording-warnings.js';
import { replay, type ReplayOptions } from './replay.js';

/** The distinct launches of a recording, as the input of a kernel command. */
export function recordedKernels(
  { file, bytes }: Source,
  { warn, progress }: ImportContext,
  sourceFile: ReplayOptions['sourceFile'],
  { exact, onRecording }: LoadOptions,
): Kernel[] {
  const recording = decodeRecording(bytes, { file });
  const replayed = replay(recording, { file, sourceFile, exact, progress });
  const { kernels, sampled } = replayed;
  const ending = describeEnding(recording.ending);
  onRecording?.(recording);
  if (kernels.length === 0 && !onRecording)
    fail(
      'missing',
      `this recording holds no launches${ending ? `: ${ending}` : ''}`,
      `see "gpuperf run" on it`,
      { file },
    );
  if (ending)
    warn(
      `${ending}, so later launches may be missing`,
      { file },
      isComplete(recording) ? undefined : 'incomplete',
    );
  const uncovered = uncoveredCalls(recording);
  if (uncovered.length > 0)
    warn(
      `the program called ${formatList(uncovered)}, which gpuperf does not cover, so launches may be missing`,
      { file },
    );
  if (sampled.size > 0) {
    const which = kernelNames(sampled);
    warn(`only a sample of the many distinct launches of ${which} is analyzed; --exact takes all`, { file });
  }
  warnOfRecording(recording, replayed, file, warn);
  return kernels;
}
