import { fail } from '../../base/errors.js';
import { defined, groupBy } from '../../base/records.js';
import type { Gpu } from '../../gpu/gpu.js';
import type { LoadOptions } from '../../inputs/options.js';
import { replay } from '../../inputs/replay.js';
import { matchesKernel } from '../../kernel/name.js';
import { describeEnding, isComplete } from '../../recording/ending.js';
import type { Recording } from '../../recording/recording.js';
import { rank } from './ranking.js';
import type { UnrankedSpace } from './space.js';

/** The calls of `@triton.autotune` in a recording, in order. */
export function autotunedSpaces(recording: Recording, gpu: Gpu, options: LoadOptions): UnrankedSpace[] {
  const file = recording.program.name;
  const all = spacesIn(recording, gpu, options);
  const patterns = [options.kernel ?? []].flat();
  const spaces = all.filter(
    (space) => patterns.length === 0 || patterns.some((pattern) => matchesKernel(pattern, space)),
  );
  const ending = describeEnding(recording.ending);
  if (all.length === 0) {
    const hint = ending
      ? 'mend that first'
      : 'give a kernel @triton.autotune with several configs, and call it; "gpuperf run" analyzes plain launches';
    fail('missing', `there is no autotuned call${ending ? `: ${ending}` : ''}`, hint, { file });
  }
  if (spaces.length === 0)
    fail(
      'unknown-name',
      'no autotuned kernel matches --kernel',
      `use ${[...groupBy(all, ({ name }) => name).keys()].join(', ')}`,
      { file },
    );
  if (ending)
    options.warn?.(
      `${ending}, so later calls may be missing`,
      { file },
      isComplete(recording) ? undefined : 'incomplete',
    );
  return spaces;
}

/** The seconds of each candidate of one call, as they were recorded, for a script that waits to go on with the best. */
export function estimateCandidates(
  recording: Recording,
  space: number,
  gpu: Gpu,
  options: LoadOptions,
): (number | undefined)[] {
  const events = recording.events.filter((event) => event.type !== 'candidate' || event.space === space);
  const [{ candidates }] = rank(spacesIn({ ...recording, events }, gpu, options), options);
  const seconds = candidates.toSorted((a, b) => a.index - b.index).map((candidate) => candidate.seconds);
  return seconds.some(Boolean) ? seconds : [];
}

function spacesIn(recording: Recording, gpu: Gpu, { progress }: LoadOptions): UnrankedSpace[] {
  const calls = groupBy(
    recording.events.filter((event) => event.type === 'candidate'),
    ({ space }) => space,
  );
  if (calls.size === 0) return [];
  const { candidates } = replay(recording, { file: recording.program.name, withCandidates: true, progress });
  return Array.from(calls.values(), (events) => {
    const [{ name, key, location }] = events;
    const variants = events.map((event) => {
      const { config, code = JSON.stringify(config), failure, measured } = event;
      const kernel = candidates.get(event);
      return { config, code, failure, measured, jobs: kernel ? [{ id: name, kernel, gpu }] : [] };
    });
    return defined({ name, gpu, key, location, isOneProblem: true, variants });
  });
}
