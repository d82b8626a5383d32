import { kebabCase } from '../language/format.js';
import { defined } from '../language/records.js';
import { optionalFields, type Schema, validate } from '../language/schema.js';
import { simpleFields, structuredFields } from './kernel-schema.js';
import type { Kernel } from './kernel.js';

/** Descriptor fields as a user writes them: `{ block: '32x8', smem: '4 KiB' }`. */
export type WrittenFields = { [K in keyof Omit<Kernel, 'origin' | 'params'>]?: unknown };

let schema: Schema<Partial<Kernel>> | undefined;

/** Evaluates fields that were given as flags. Problems name the flag. */
export function readFlags(fields: WrittenFields, params: Kernel['params']): Partial<Kernel> {
  schema ??= optionalFields({ ...simpleFields(), ...structuredFields() });
  const nameOf = (path: readonly (string | number)[]): string => {
    const nested = path[0] === 'budget' ? 1 : path[0] === 'accesses' ? 2 : 0;
    return `--${kebabCase(String(path[nested] ?? path[0]))}`;
  };
  return validate(schema, defined(fields), { params, nameOf });
}

/** `kernel` with `fields` on top. Budgets and locals are joined one by one; any other field is replaced. */
export function overridden<T extends Partial<Kernel>>(kernel: T, fields: Partial<Kernel>): T {
  const joined = (key: 'budget' | 'exempt' | 'let' | 'params' | 'origin'): object | undefined =>
    (kernel[key] ?? fields[key]) && { ...kernel[key], ...fields[key] };
  return defined({
    ...kernel,
    smemIsStatic: fields.smem === undefined ? kernel.smemIsStatic : undefined,
    work: fields.flops === undefined ? kernel.work : undefined,
    flops: fields.work === undefined ? kernel.flops : undefined,
    ...defined(fields),
    budget: joined('budget'),
    exempt: joined('exempt'),
    let: joined('let'),
    params: joined('params'),
    origin: joined('origin'),
  });
}
