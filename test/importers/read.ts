import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ImportContext } from '../../src/importers/importer.js';
import { importSource, sourceOf } from '../../src/importers/index.js';
import type { Kernel } from '../../src/kernel/kernel.js';

export const FIXTURES = join(import.meta.dirname, '../fixtures/importers');

export function fixture(name: string): Buffer {
  return readFileSync(join(FIXTURES, name));
}

export interface Imported {
  kernels: Kernel[];
  warnings: string[];
  /** Those warnings that say that a part of the input is lost. */
  losses: string[];
}

export function read(
  content: string | Uint8Array,
  context: Partial<ImportContext> = {},
  file = 'input',
): Imported {
  const warnings: string[] = [];
  const losses: string[] = [];
  const warn: ImportContext['warn'] = (message, _, kind) => {
    warnings.push(message);
    if (kind) losses.push(message);
  };
  const source = sourceOf(file, typeof content === 'string' ? Buffer.from(content) : content);
  const kernels = importSource(source, { warn, ...context });
  if (!kernels) throw new Error('not recognised');
  return { kernels, warnings, losses };
}

export function readFixture(name: string, context: Partial<ImportContext> = {}): Imported {
  const sibling: ImportContext['sibling'] = (source, other) => {
    const path = join(dirname(source.file), other);
    return existsSync(path) ? sourceOf(path, readFileSync(path)) : undefined;
  };
  return read(fixture(name), { sibling, ...context }, join(FIXTURES, name));
}

/** Some figures of each kernel, by architecture and symbol. */
export function figures(kernels: Kernel[], ...fields: (keyof Kernel)[]): Record<string, unknown[]> {
  return Object.fromEntries(kernels.map((k) => [`${k.arch} ${k.symbol}`, fields.map((field) => k[field])]));
}
