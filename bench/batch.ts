/** Many launches at once, as `run` and `tune` make them. */
import { join } from 'node:path';
import { withDescriptor } from '../scripts/accuracy/timed-sets.js';
import { withTemporaryFolder } from '../src/io/temporary.js';
import { costOf, type Figure } from './measure.js';

/** Its blocks follow no rule, which shows only after a long search for one. */
const SLOWEST = 'swin/23';

export function figures(): Figure[] {
  const { seconds } = withDescriptor('inductor', (launches) =>
    costOf(['analyze', launches, '--kernel', SLOWEST, '--gpu', 'h100', '--json']),
  );
  return [
    ...autotuned(),
    { name: `the slowest Inductor launch, ${SLOWEST}`, value: seconds, unit: 's', atMost: 2 },
  ];
}

function autotuned(): Figure[] {
  return withDescriptor('autotuned', (launches) =>
    withTemporaryFolder((folder) => {
      const args = ['analyze', launches, '--gpu', 'h100', '--json'];
      const first = costOf(args, join(folder, 'cache'));
      return [
        { name: '352 Triton launches', value: first.seconds, unit: 's' },
        { name: '  their memory', value: first.megabytes, unit: 'MB', atMost: 500 },
        { name: '  again, from the cache', value: costOf(args, join(folder, 'cache')).seconds, unit: 's' },
      ];
    }),
  );
}
