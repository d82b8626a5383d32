import { unique } from '../base/records.js';
import type { Ending, Recording } from './recording.js';

/** Without a GPU, python/gpuperf runs it eagerly, and records it as a call that is not covered. */
export const TORCH_COMPILE = 'torch.compile';

/** The names that the stand-in runtime gives its limits. */
const LIMIT_NAMES: Readonly<Record<string, string>> = {
  launches: 'the limit on launches (--max-launches)',
  records: 'the limit on calls',
  data: 'the limit on copied data',
};

/** How a program ended, if not well: lower case, with no full stop. */
export function describeEnding({ cause, status, detail = '' }: Ending): string | undefined {
  switch (cause) {
    case 'exit':
      return status ? `the program exited with status ${status}` : undefined;
    case 'signal':
      return `the program ${/^SIG(?:KILL|TERM|HUP|INT)$/.test(detail) ? 'was killed' : 'crashed'} (${detail})`;
    case 'exception':
      return `the program raised ${detail}`;
    case 'timeout':
      return `the program was stopped at its time limit of ${detail} (--timeout)`;
    case 'limit':
      return `the program was stopped at ${Object.hasOwn(LIMIT_NAMES, detail) ? LIMIT_NAMES[detail] : detail}`;
    case 'truncated':
      return 'the recording stops before the end of the program';
  }
}

/** The calls that the recorder does not play, each once. */
export function uncoveredCalls({ events }: Recording): string[] {
  return unique(events.flatMap((event) => (event.type === 'unsupported' ? event.call : [])));
}

/**
 * Whether all of a program's launches are likely to be there. One that checks its results must find them wrong, so
 * an exit with an error counts as an end, if a read of such results explains it.
 */
export function isComplete({ ending, events }: Recording): boolean {
  if (ending.cause !== 'exit') return false;
  if (!ending.status) return true;
  const hasRead = events.some((event) => event.type === 'read' && event.uncomputed);
  return hasRead && !events.some(({ type }) => type === 'unsupported');
}
