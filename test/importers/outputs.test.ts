import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { importSource, sourceOf } from '../../src/importers/index.js';
import { fixture, read } from './read.js';

const expected: Record<string, Record<string, unknown>[]> = JSON.parse(
  fixture('outputs/expected.json').toString(),
);

const eachLine = (change: (line: string) => string) => (text: string) =>
  text.split('\n').map(change).join('\n');

const SAVED: Record<string, (text: string) => string | Uint8Array> = {
  'as it is': (text) => text,
  'with CRLF and a BOM': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'as UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  gzipped: (text) => gzipSync(text),
  'without a last line end': (text) => text.trimEnd(),
  'with trailing spaces': eachLine((line) => `${line}  `),
};

const LOGGED: typeof SAVED = {
  'by MSBuild': eachLine((line) => `12>  ${line}`),
  'by CI': eachLine((line) => `2026-03-04T10:15:10.1234567Z ${line}`),
  'by Docker, in colour': eachLine((line) => `#9 12.34 \x1b[91m${line}\x1b[0m`),
  'in a reply': eachLine((line) => `> ${line}`),
  'with blank lines': (text) => text.replaceAll('\n', '\n\n'),
};

describe.each(Object.keys(expected))('%s', (file) => {
  const forms = Object.entries(file.endsWith('.json') ? SAVED : { ...SAVED, ...LOGGED });
  it.each(forms)('gives the expected kernels %s', (_, change) => {
    const { kernels } = read(change(fixture(`outputs/${file}`).toString()));
    const found = kernels.map((kernel, i) => {
      const all: any = { ...kernel, smemPlusDynamic: Number(kernel.smem) + Number(kernel.dynamicSmem) };
      return Object.fromEntries(Object.keys(expected[file][i] ?? {}).map((key) => [key, all[key] ?? null]));
    });
    expect(found).toEqual(expected[file]);
  });
});

describe('what is not compiler or profiler output', () => {
  const imported = (text: string) =>
    importSource(sourceOf('input', Buffer.from(text, 'latin1')), { warn() {} });

  it.each([
    "# ptxas info    : Compiling entry function 'k' for 'sm_90'\nname: k\nblock: 128\n",
    '{"kernels": [{"name": "ptxas info : Used 3 registers", "params": {"num_warps": 4}, "shared": []}]}',
    '{"name": "k", "params": {"num_warps": 4}, "shared": ["float a[4]"]}',
    'hello',
    '',
  ])('is left for the descriptor reader: %j', (text) => {
    expect(imported(text)).toBeUndefined();
  });

  it('says how to export a profiler report', () => {
    expect(() => imported('NVR\0\x01\x02')).toThrow(/Nsight Compute report.*--csv/);
  });

  it('names a truncated gzip file', () => {
    expect(() => read(gzipSync(fixture('profiles/torch-trace.json')).subarray(0, 500))).toThrow(/truncated/);
  });
});
