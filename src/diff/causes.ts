import type { Result } from '../analysis/result.js';
import { sum } from '../base/arithmetic.js';
import {
  formatBytes,
  formatCount,
  formatDims,
  formatFlops,
  formatList,
  formatNumber,
  formatShare,
  formatSize,
} from '../base/format.js';
import { defined, unique } from '../base/records.js';
import { totalSmem } from '../kernel/kernel.js';
import type { Bottleneck } from '../model/time/time.js';
import { accessCauses } from './access-causes.js';
import { type Cause, differs, type Draft } from './cause.js';

/** Reads one figure of both versions, and says "from 4 to 32" if it is known for both and has changed. */
type Compare = <T>(
  figure: (result: Result) => T | undefined,
  format: (value: T) => string,
  exact?: 'exact',
) => string | undefined;

const PIPES: Bottleneck[] = ['fp64', 'fp32', 'fp16', 'tensor'];

/** What differs between two versions of a kernel, with what moves its time most first. */
export function causesOf(before: Result, after: Result): Cause[] {
  const compare: Compare = (figure, format, exact) => {
    const [old, now] = [figure(before), figure(after)];
    if (old === undefined || now === undefined || format(old) === format(now)) return undefined;
    return exact || differs(Number(old), Number(now)) ? `from ${format(old)} to ${format(now)}` : undefined;
  };
  const moved = ({ terms }: Draft): number => {
    if (terms === 'all') return Number.MAX_VALUE;
    const change = (term: Bottleneck): number =>
      (after.time?.terms[term] ?? 0) - (before.time?.terms[term] ?? 0);
    return Math.max(0, ...terms.map((term) => Math.abs(change(term))));
  };
  // Among equals the order stands, so a cause comes before its effects.
  return [
    ...launchCauses(before, after, compare),
    ...accessCauses(before, after),
    ...buildCauses(compare),
    ...workCauses(compare),
  ]
    .sort((a, b) => moved(b) - moved(a))
    .map(({ terms, ...cause }) => defined(cause));
}

function cause(
  kind: Cause['kind'],
  terms: Draft['terms'],
  subject: string,
  change: string | undefined,
): Draft[] {
  return change ? [{ kind, terms, message: `${subject} went ${change}` }] : [];
}

function launchCauses(before: Result, after: Result, compare: Compare): Draft[] {
  const [failed, fails] = [before, after].map(({ findings }) =>
    findings.find(({ rule }) => rule === 'launch-failure'),
  );
  const why = fails?.message.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, '');
  const message = fails ? `it can no longer launch: ${why}` : 'it can now launch';
  return [
    ...(!failed === !fails ? [] : [{ kind: 'launch-failure', terms: 'all', message } as const]),
    ...cause(
      'launches',
      'all',
      'its launches',
      compare(({ kernel }) => kernel.launches, formatCount, 'exact'),
    ),
  ];
}

function buildCauses(compare: Compare): Draft[] {
  const spilled = ({ kernel: { spillStores, spillLoads = 0 } }: Result): number | undefined =>
    spillStores === undefined ? undefined : spillStores + spillLoads;
  const spills: Draft['terms'] = ['l1', 'l2', 'dram', 'issue', 'latency'];
  const inBytes = cause('spills', spills, 'spills per thread', compare(spilled, formatSize, 'exact'));
  const shared = ({ kernel }: Result): number | undefined =>
    (kernel.smem ?? kernel.dynamicSmem) === undefined ? undefined : totalSmem(kernel);
  const resources = [
    ...cause(
      'resources',
      [],
      'registers',
      compare(({ kernel }) => kernel.registers, formatCount, 'exact'),
    ),
    ...cause('resources', [], 'shared memory', compare(shared, formatSize, 'exact')),
  ];
  const occupancy = compare(
    ({ occupancy }) => (occupancy?.failure ? undefined : occupancy?.ratio),
    formatShare,
    'exact',
  );
  const because = resources.length > 0 ? `, as ${formatList(resources.map(({ message }) => message))}` : '';
  const shapes = (['block', 'grid', 'cluster'] as const).flatMap((field) =>
    cause(
      'shape',
      [],
      `the ${field}`,
      compare(({ kernel }) => kernel[field], formatDims, 'exact'),
    ),
  );
  return [
    ...(inBytes.length > 0
      ? inBytes
      : cause(
          'spills',
          spills,
          'local memory per thread',
          compare(({ kernel }) => kernel.stack, formatSize, 'exact'),
        )),
    ...cause(
      'spills',
      spills,
      'spilled VGPRs',
      compare(({ kernel }) => kernel.vgprSpills, formatCount, 'exact'),
    ),
    ...(occupancy ? cause('occupancy', ['latency'], 'occupancy', occupancy + because) : resources),
    ...(shapes.length > 0
      ? [
          {
            kind: 'shape',
            terms: ['block-rate', 'tail'],
            message: formatList(shapes.map(({ message }) => message)),
          } as const,
        ]
      : []),
  ];
}

function workCauses(compare: Compare): Draft[] {
  const types = ({ kernel: { work, dtype, unit } }: Result): string | undefined => {
    const parts = work ?? (dtype && [{ dtype, unit, flops: 1 }]);
    const main = parts?.filter(({ flops }) => flops >= sum(parts, (part) => part.flops) / 10);
    return main?.length
      ? formatList(
          unique(
            main.map((part) => `${part.dtype}${part.unit === 'tensor' ? ' on tensor cores' : ''}`),
          ).sort(),
        )
      : undefined;
  };
  const inMillions = (count: number): string =>
    count < 1e6 ? formatCount(count) : `${formatNumber(count / 1e6)} million`;
  return [
    ...cause(
      'waves',
      ['tail'],
      'the use of the SMs',
      compare(({ waves }) => waves?.perSm.efficiency, formatShare),
    ),
    ...cause(
      'divergence',
      ['issue'],
      'active lanes',
      compare(({ divergence }) => divergence?.activeShare, formatShare),
    ),
    ...cause('arithmetic', PIPES, 'arithmetic', compare(types, String, 'exact')),
    ...cause(
      'arithmetic',
      PIPES,
      'the work',
      compare(({ roofline }) => roofline?.flops, formatFlops),
    ),
    ...cause(
      'traffic',
      ['dram'],
      'DRAM traffic',
      compare(({ time, kernel }) => time?.dramBytes ?? kernel.bytes, formatBytes),
    ),
    ...cause(
      'traffic',
      ['l2'],
      'L2 traffic',
      compare(({ time }) => time?.l2Bytes, formatBytes),
    ),
    ...cause(
      'traffic',
      ['l1'],
      'shared-memory wavefronts',
      compare(({ counts }) => counts?.sharedWavefronts, inMillions),
    ),
    ...cause(
      'traffic',
      ['atomics'],
      'atomic requests',
      compare(
        ({ accesses }) => accesses && sum(accesses, ({ op, requests }) => (op === 'atomic' ? requests : 0)),
        inMillions,
      ),
    ),
    ...cause(
      'instructions',
      ['issue', 'integer', 'special'],
      'warp instructions',
      compare(({ counts }) => counts?.warpInstructions, inMillions),
    ),
  ];
}
