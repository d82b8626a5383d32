import { readFileSync, rmSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { gpuperf, inFolder, refusal } from '../support/cli.js';
import {
  AWKWARD_LINE,
  AWKWARD_NAMES,
  AWKWARD_NAMES_SHOWN,
  manyKernels,
  STRIDED_STORE,
  stridedStore,
} from './html-inputs.js';
import { type Element, named, parseXml } from './svg-reader.js';

/** Apart from its doctype and its script, the page is well-formed XML. */
function page(line: string) {
  const { status, stderr } = gpuperf(`${line} --html out.html`);
  expect(status, stderr).toBe(0);
  const html = readFileSync('out.html', 'utf8');
  const root = parseXml(html.replace('<!doctype html>', '').replace(/<script>[^]*?<\/script>/, ''));
  return { html, root, words: wordsOf(root) };
}

function wordsOf(element: Element): string {
  return [element, ...element.inside].map(({ text }) => text).join(' ');
}

function tableOf(root: Element): Record<string, string>[] {
  const titles = named(root, 'button').map(({ text }) => text);
  return named(named(root, 'tbody')[0], 'tr').map((row) =>
    Object.fromEntries(named(row, 'td').map((cell, i) => [titles[i], wordsOf(cell).trim()])),
  );
}

it('tells bounds, estimates, measurements and unknowns apart', () => {
  inFolder({
    'k.yaml': `gpu: a100
kernels:
  - { name: bare, block: 256 }
  - { name: full, block: 256, grid: 8640, registers: 32, flops: 0, bytes: 2039 MB, measured: 3 ms }
  - { name: huge, block: 2048, registers: 32 }`,
  });
  const { root, words } = page('analyze k.yaml');
  expect(tableOf(root)).toMatchObject([
    {
      Kernel: 'full',
      Measured: '3 ms',
      Bound: '1 ms',
      Estimate: expect.stringMatching(/ms†$/),
      Occupancy: '100%',
    },
    {
      Kernel: 'bare',
      Measured: 'unknown',
      Bound: 'unknown',
      Estimate: 'unknown',
      Occupancy: '≤100%',
      Regs: 'unknown',
    },
    { Kernel: 'huge', Findings: '1 error', Occupancy: 'no launch' },
  ]);
  expect(words).toContain('Caveats: uncalibrated');
  expect(wordsOf(named(root, 'ol')[0])).toMatch(/Error:.*huge on A100/);
  expect(wordsOf(named(root, 'section')[1])).toMatch(/None in what could be analyzed.*Missing.*--registers/);
});

it('annotates the source by line, and shows it as text', () => {
  inFolder(stridedStore());
  const { root, words } = page(STRIDED_STORE);
  const [line, ...others] = named(root, 'div', 'costly');
  expect(others).toEqual([]);
  expect(named(line, 'code').map(({ text }) => text)).toEqual(['3', AWKWARD_LINE]);
  // 32 lanes of 4 bytes, each in a sector of its own
  expect(wordsOf(line)).toMatch(/12.5% coalesced.*32 sectors where 4 would do.*uncoalesced/);
  expect(words).toContain('    int i = threadIdx.x;');
  expect(words).not.toContain('far below');
});

it('still lists the accesses when the source is gone, or came from flags', () => {
  inFolder(stridedStore());
  rmSync('store.cu');
  expect(wordsOf(named(page(STRIDED_STORE).root, 'div', 'costly')[0])).toMatch(
    /3.*st\.global.*12.5% coalesced/,
  );
  const { root } = page(`analyze --gpu h100 --block 32 --shared 'float s[64]' --load 's[2 * threadIdx.x]'`);
  expect(wordsOf(named(root, 'div', 'costly')[0])).toMatch(/s\[2 \* threadIdx.x\].*2-way conflict/);
});

it('does not copy a file that PTX names unless it is source code', () => {
  inFolder(stridedStore('notes.txt'));
  expect(page(STRIDED_STORE).html).not.toContain('threadIdx.x;');
});

it('keeps names as text', () => {
  inFolder({ 'k.json': manyKernels(AWKWARD_NAMES.length, (i) => AWKWARD_NAMES[i]) });
  const { root, html } = page('analyze k.json');
  expect(
    tableOf(root)
      .map(({ Kernel }) => Kernel)
      .reverse(),
  ).toEqual(AWKWARD_NAMES_SHOWN);
  expect(html.match(/<script|<img/g)).toEqual(['<script']);
  expect(html.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

it('refers to nothing outside itself', () => {
  inFolder({ 'k.json': manyKernels(3) });
  const { html } = page('analyze k.json');
  expect(html).toContain('content="default-src &#39;none&#39;');
  expect(html).not.toMatch(/https?:|url\(|@import| src=|href="[^#]/);
});

it('has a section for every row, at a few kilobytes each', () => {
  inFolder({ 'few.json': manyKernels(30), 'many.json': manyKernels(130) });
  const { root, html } = page('analyze many.json');
  const packed = named(root, 'script').map(({ text }) => gunzipSync(Buffer.from(text, 'base64')).toString());
  const sections = [root, parseXml(`<all>${packed.join('')}</all>`)].flatMap((part) =>
    named(part, 'section'),
  );
  expect(
    sections.map((section) => [section.attributes.id, named(section, 'h2')[0].text.split(' ')[0]]),
  ).toEqual(Array.from({ length: 130 }, (_, i) => [`k${130 - i}`, `kernel_${129 - i}`]));
  expect((html.length - page('analyze few.json').html.length) / 100).toBeLessThan(4000);
});

it('refuses more results than a page holds', () => {
  const kernels = Array.from({ length: 10_001 }, (_, i) => ({ name: `k${i}` }));
  inFolder({ 'k.json': JSON.stringify({ gpu: 'sm_90', kernels }) });
  expect(refusal('analyze k.json --html out.html')).toMatch(/10,001 results.*10,000[^]*--kernel/);
});
