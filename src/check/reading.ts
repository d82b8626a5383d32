import type { Field, Result, Section } from '../analysis/result.js';
import type { Location } from '../base/errors.js';
import { capitalise, formatList, kebabCase, quote } from '../base/format.js';

/** One figure of one result. */
export interface Reading {
  /** Worst first. The access figures have one for each access in the source, and the others just one. */
  samples: Sample[];
  /** Why the figure is unknown, or may be worse than its samples. */
  doubt?: Doubt;
}

export interface Sample {
  value: number;
  /** Where `value` is only the worst case, the best one. */
  best?: number;
  /** An access's operation and array, which outlast edits to its index and its line: "load tile". */
  site?: string;
  /** The access in words. */
  label?: string;
  location?: Location;
}

export interface Doubt {
  cause: string;
  fix: string;
  /** The figure is a lower bound, which a baseline can still guard. */
  budgetOnly?: true;
}

export const PARTIAL: Doubt = {
  cause: 'a part of the kernel could not be analysed',
  fix: '"gpuperf analyze" names that part. Exempt the kernel if it has to stay.',
};

export function known(value: number | undefined): Reading | undefined {
  return value === undefined ? undefined : { samples: [{ value }] };
}

export function withDoubt(reading: Reading, doubt: Doubt | undefined): Reading {
  return { ...reading, doubt: reading.doubt ?? doubt };
}

export function doubted(cause: string, fix: string): Reading {
  return { samples: [], doubt: { cause, fix } };
}

export function lacking(fields: readonly Field[]): Reading {
  if (fields.includes('accesses')) {
    return doubted(
      'the kernel has no accesses and no PTX',
      'List its accesses in a descriptor, or give its PTX with grid, block and args.',
    );
  }
  const flags = formatList(fields.map((field) => `--${kebabCase(field)}`));
  return doubted(
    `the input does not give ${formatList(fields.map(quote))}`,
    `Give ${flags}, or the same in a descriptor or gpuperf.yaml.${fields.includes('grid') && fields.includes('args') ? ' For a program, check the recording that gpuperf run --save makes.' : ''}`,
  );
}

/** Says why a section is absent: the GPU rules it out, or some of the `needed` fields are missing. */
export function unknown(result: Result, section: Section, needed: readonly Field[]): Reading {
  const skipped = result.skipped?.find((each) => each.section === section);
  const fields = needed.filter((field) => result.missing.includes(field));
  if (skipped && fields.includes('args')) {
    const { cause, fix } = lacking(fields).doubt as Doubt;
    return doubted(cause, `${fix} ${capitalise(skipped.hint ?? skipped.reason)}.`);
  }
  if (skipped) return doubted(skipped.reason, skipped.hint ?? 'Exempt the kernel.');
  return fields.length > 0
    ? lacking(fields)
    : doubted('the input does not allow it', '"gpuperf analyze" shows what is known.');
}
