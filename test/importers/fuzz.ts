import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { importSource, sourceOf } from '../../src/importers/index.js';
import { InputError } from '../../src/base/errors.js';
import { fixture, FIXTURES } from './read.js';

export const SAMPLES = [
  ...readdirSync(`${FIXTURES}/outputs`).map((file) => `outputs/${file}`),
  ...['lz4.fatbin', 'ptx-only.fatbin', 'old.cubin', 'kernels.o', 'librdc.a', 'kernels.ptx'].map(
    (f) => `binaries/${f}`,
  ),
  'amd/saxpy.s',
  'profiles/roofline-raw.csv',
  '../kernels/triton/add-n64M/add.json',
];

const INSERTS = [
  '\xff\xff\xff\xff',
  '\0\0\0\0',
  '\xff\xff\xff\x7f',
  '9'.repeat(40),
  '-',
  '"',
  '\n',
  ',',
  '{',
  '}',
  '\x1b',
];

/** Headers and section tables lie at the ends of a file, so those get more than their share. */
const damages = fc.array(
  fc.record({
    kind: fc.constantFrom('byte', 'byte', 'overwrite', 'overwrite', 'insert', 'delete', 'cut'),
    at: fc.oneof(fc.noBias(fc.nat(1 << 20)), fc.nat(200), fc.integer({ min: -3000, max: -1 })),
    value: fc.noBias(fc.nat(255)),
  }),
  { minLength: 1, maxLength: 4 },
);

function damaged(text: string, { kind, at, value }: { kind: string; at: number; value: number }): string {
  const start = at < 0 ? Math.max(0, text.length + at) : at % (text.length + 1);
  const added = kind === 'byte' ? String.fromCharCode(value) : INSERTS[value % INSERTS.length];
  if (kind === 'cut') return text.slice(0, start);
  if (kind === 'delete') return text.slice(0, start) + text.slice(start + value);
  return text.slice(0, start) + added + text.slice(start + (kind === 'insert' ? 0 : added.length));
}

/** The seed is fixed, so more runs begin with the same damages. */
export function importDamaged(sample: string, numRuns: number): void {
  const original = fixture(sample).toString('latin1');
  const isSound = (_: string, value: unknown) => {
    if (typeof value === 'number' && !(value >= 0 && value < Infinity))
      throw new Error(`a figure is ${value}`);
    return value;
  };
  const property = fc.property(damages, (list) => {
    try {
      const source = sourceOf('input', Buffer.from(list.reduce(damaged, original), 'latin1'));
      const kernels = importSource(source, { warn() {} });
      expect(kernels).not.toEqual([]);
      JSON.stringify(kernels, isSound);
      kernels?.[0].origin?.ptx?.read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  });
  fc.assert(property, { seed: 2024, numRuns });
}
