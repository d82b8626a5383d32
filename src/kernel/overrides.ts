import { kebabCase } from '../base/format.js';
import { Lazy } from '../base/lazy.js';
import { defined } from '../base/records.js';
import { optionalFields, type Schema, validate } from '../schema/schema.js';
import { SIMPLE_FIELDS, type SimpleField, simpleFields, structuredFields } from './kernel-schema.js';
import type { Kernel } from './kernel.js';

/** Descriptor fields as a user writes them: `{ block: '32x8', smem: '4 KiB' }`. */
export type WrittenFields = {
  [K in keyof Omit<Kernel, 'origin' | 'params'>]?: Written<NonNullable<Kernel[K]>>;
};

/** Any value may be given as its text, and a list of one as that one. */
type Written<T> =
  | string
  | (T extends readonly (infer Item)[]
      ? number extends T['length']
        ? | (Item extends unknown[] ? never : Written<Item>)
          | readonly (Item extends unknown[] ? unknown : Written<Item>)[]
        : number | readonly (number | string)[]
      : T extends object
        ? { readonly [K in keyof T]?: Written<NonNullable<T[K]>> | null }
        : T | number)
  | null;

const allFields = new Lazy(() => optionalFields({ ...simpleFields(), ...structuredFields() }));

/** Evaluates fields that were given as flags. Problems name the flag. */
export function readFlags(fields: WrittenFields, params: Kernel['params']): Partial<Kernel> {
  const given = defined(fields);
  // Most commands give a few simple fields, and the schemas of the others take milliseconds to build.
  const simple = (Object.keys(SIMPLE_FIELDS) as SimpleField[]).filter((name) => name in given);
  const schema: Schema<Partial<Kernel>> =
    simple.length === Object.keys(given).length ? optionalFields(simpleFields(simple)) : allFields.value;
  const nameOf = (path: readonly (string | number)[]): string => {
    const nested = path[0] === 'budget' ? 1 : path[0] === 'accesses' ? 2 : 0;
    return `--${kebabCase(String(path[nested] ?? path[0]))}`;
  };
  return validate(schema, given, { params, nameOf });
}

const JOINED = ['budget', 'exempt', 'let', 'params', 'origin'] as const;

/** `kernel` with `fields` on top. Budgets and locals are joined one by one; any other field is replaced. */
export function overridden<T extends Partial<Kernel>>(kernel: T, fields: Partial<Kernel>): T {
  // Spreading would give each of 100,000 kernels a hidden class of its own.
  const result: T = Object.assign({}, kernel, defined(fields));
  for (const key of JOINED) {
    if (kernel[key] && fields[key]) result[key] = Object.assign({}, kernel[key], fields[key]) as never;
  }
  if (fields.smem !== undefined && fields.smemIsStatic === undefined) delete result.smemIsStatic;
  if (fields.flops !== undefined && !fields.work) delete result.work;
  if (fields.work && fields.flops === undefined) delete result.flops;
  return result;
}
