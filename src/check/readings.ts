import type { Field, Result, Section } from '../analysis/result.js';
import { maxBy } from '../language/arithmetic.js';
import type { Location } from '../language/errors.js';
import { formatList, kebabCase, quote } from '../language/format.js';
import { groupBy } from '../language/records.js';
import type { Access, Cost } from '../warp/simulation.js';
import type { FigureName } from './figures.js';

/** One figure of one result. */
export interface Reading {
  /** Worst first. The access figures have one for each place in the source that is not ideal. */
  samples: Sample[];
  /** Why the figure is unknown, or may be worse than its samples. */
  doubt?: Doubt;
}

export interface Sample {
  value: number;
  /** Where `value` is only the worst case, the best one. */
  best?: number;
  label?: string;
  location?: Location;
}

export interface Doubt {
  cause: string;
  fix: string;
}

const BYTES_PER_REGISTER = 4;

export const READERS: Readonly<Record<FigureName, (result: Result) => Reading>> = {
  registers: ({ kernel }) => known(kernel.registers) ?? lacking(['registers']),
  smem: ({ kernel }) => ({ samples: [{ value: (kernel.smem ?? 0) + (kernel.dynamicSmem ?? 0) }] }),
  spillBytes,
  stackBytes: ({ kernel }) => known(kernel.stack) ?? lacking(['stack']),
  blocksPerSm: (result) =>
    known(result.occupancy?.blocksPerSm) ?? unknown(result, 'occupancy', ['block', 'registers']),
  occupancy: (result) =>
    known(result.occupancy?.ratio) ?? unknown(result, 'occupancy', ['block', 'registers']),
  bestOccupancy: (result) => known(result.recommended?.ratio) ?? unknown(result, 'occupancy', ['registers']),
  waveEfficiency: (result) => known(result.waves?.perSm.efficiency) ?? unknown(result, 'waves', ['grid']),
  bankConflict: (result) =>
    accessReading(result, 'shared', (cost) => (cost.wavefronts ?? NaN) / (cost.idealWavefronts ?? NaN)),
  coalescing: (result) =>
    accessReading(result, 'global', (cost) => (cost.idealSectors ?? NaN) / (cost.sectors ?? NaN)),
  seconds: (result) => {
    if (!result.time) return unknown(result, 'time', ['block', 'grid', 'args', 'flops', 'bytes']);
    const { seconds, best, worst = seconds, caveats } = result.time;
    return { samples: [{ value: worst, best }], doubt: caveats?.includes('partial') ? PARTIAL : undefined };
  },
};

const PARTIAL: Doubt = {
  cause: 'a part of the kernel could not be analysed',
  fix: '"gpuperf analyze" names that part. Exempt the kernel if it has to stay.',
};

function known(value: number | undefined): Reading | undefined {
  return value === undefined ? undefined : { samples: [{ value }] };
}

function doubted(cause: string, fix: string): Reading {
  return { samples: [], doubt: { cause, fix } };
}

function lacking(fields: readonly Field[]): Reading {
  if (fields.includes('accesses')) {
    return doubted(
      'the kernel has no accesses and no PTX',
      'List its accesses in a descriptor, or give its PTX with grid, block and args.',
    );
  }
  const flags = formatList(fields.map((field) => `--${kebabCase(field)}`));
  return doubted(
    `the input does not give ${formatList(fields.map(quote))}`,
    `Give ${flags}, or the same in a descriptor or gpuperf.yaml.`,
  );
}

function unknown(result: Result, section: Section, needed: readonly Field[]): Reading {
  const skipped = result.skipped?.find((each) => each.section === section);
  if (skipped) return doubted(skipped.reason, skipped.hint ?? 'Exempt the kernel.');
  const fields = needed.filter((field) => result.missing.includes(field));
  return fields.length > 0
    ? lacking(fields)
    : doubted('the input does not allow it', '"gpuperf analyze" shows what is known.');
}

/** AMD's compilers count spilled registers, each of which takes 4 bytes per thread. */
function spillBytes({ kernel: { spillStores, spillLoads, vgprSpills } }: Result): Reading {
  if (spillStores !== undefined && spillLoads !== undefined)
    return { samples: [{ value: spillStores + spillLoads }] };
  if (vgprSpills !== undefined) return { samples: [{ value: vgprSpills * BYTES_PER_REGISTER }] };
  const fix =
    'Give the log of ptxas -v, or both spillStores and spillLoads. For a binary, use maxStackBytes: spills live on the stack.';
  return { ...doubted('the input does not tell all the spills', fix), ...known(spillStores ?? spillLoads) };
}

function accessReading(result: Result, space: 'shared' | 'global', ratioOf: (cost: Cost) => number): Reading {
  const { accesses, counts, kernel } = result;
  if (!accesses) return unknown(result, 'accesses', ['accesses', 'block', 'grid', 'args']);
  if (kernel.accesses && accesses.length < kernel.accesses.length)
    return unknown(result, 'accesses', ['block']);
  const own = accesses.filter((access) => access.space === space);
  const expected = space === 'global' || kernel.smem || kernel.dynamicSmem || kernel.shared?.length;
  if (own.length === 0 && !counts && expected) {
    return doubted(
      `the descriptor lists no ${space} access`,
      `List the kernel's ${space} accesses, or give its PTX.`,
    );
  }
  const waste = ({ value }: Sample): number => Math.abs(Math.log(value));
  const samples = [
    ...groupBy(
      own.filter((access) => access.requests > 0),
      (access) => (counts ? `${access.op} ${access.location?.file}:${access.location?.line}` : access),
    ).values(),
  ]
    .map((site) =>
      maxBy(
        site.map((access) => sampleOf(access, ratioOf)),
        waste,
      ),
    )
    .filter((sample) => waste(sample) > 0)
    .sort((a, b) => waste(b) - waste(a));
  const partial =
    [counts, ...own].some((part) => part?.caveats?.includes('partial')) ||
    own.some((access) => access.requests > 0 && Number.isNaN(ratioOf(access.worst ?? access)));
  return { samples: samples.length > 0 ? samples : [{ value: 1 }], doubt: partial ? PARTIAL : undefined };
}

function sampleOf(access: Access, ratioOf: (cost: Cost) => number): Sample {
  const { label, location, best, worst = access } = access;
  return {
    value: ratioOf(worst),
    best: best && ratioOf(best),
    label: `${access.op} is: ${access.sourceText?.trim() ?? label}`,
    location,
  };
}
