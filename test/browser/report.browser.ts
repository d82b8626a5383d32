import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { beforeEach, describe, expect, it } from 'vitest';
import {
  AWKWARD_LINE,
  AWKWARD_NAMES,
  AWKWARD_NAMES_SHOWN,
  manyKernels,
  STRIDED_STORE,
  stridedStore,
} from '../report/html-inputs.js';
import { inFolder } from '../support/cli.js';
import { clashingLabels, opened } from './chromium.js';

const FILES = {
  ...stridedStore(),
  'transpose.yaml': readFileSync('examples/transpose.yaml'),
  'measured.yaml': readFileSync('examples/measured.yaml'),
  'trace.json': readFileSync('examples/inputs/trace.json'),
  'thousand.json': manyKernels(1000),
  // The awkward names are the shortest kernels, so their sections are among the compressed ones.
  'awkward.json': manyKernels(40, (i) => AWKWARD_NAMES[i] ?? `kernel_${i}`),
  'some.yaml': `gpu: h100
kernels:
  - { name: k10, block: 256, registers: 32, measured: 900 us }
  - { name: k2, block: 256, registers: 128, measured: 2 ms }
  - { name: k3, block: 256 }
  - { name: k1, block: 2048, registers: 64, measured: 30 us }`,
};

beforeEach(() => void inFolder(FILES));

const names = (page: Page) => page.locator('#list tbody tr:visible a').allTextContents();
const headings = (page: Page) => page.locator('section:visible h2').allTextContents();

describe('the page', () => {
  it('sorts by value from the keyboard, with the unknown last', async () => {
    const page = await opened('analyze some.yaml', 'a.html');
    await page.getByRole('button', { name: 'Measured' }).press('Enter');
    expect(await names(page)).toEqual(['k2', 'k10', 'k1', 'k3']);
    await page.keyboard.press('Space');
    expect(await names(page)).toEqual(['k1', 'k10', 'k2', 'k3']);
    expect(await page.locator('[aria-sort=ascending]').allTextContents()).toEqual(['Measured']);
    await page.getByRole('button', { name: 'Kernel' }).click();
    expect(await names(page)).toEqual(['k1', 'k2', 'k3', 'k10']);
  });

  it('filters by name and by rule', async () => {
    const page = await opened('analyze some.yaml', 'a.html');
    await page.getByRole('searchbox').fill('K1');
    expect(await names(page)).toEqual(['k10', 'k1']);
    await page.getByRole('searchbox').fill('k1 launch-failure');
    expect(await names(page)).toEqual(['k1']);
    expect(await page.getByRole('status').textContent()).toBe('1 of 4 rows');
  });

  it('opens any of 1,000 kernels, by link and by address, and leads back to its row', async () => {
    const page = await opened('analyze thousand.json', 'a.html');
    expect(await headings(page)).toEqual([expect.stringMatching(/^kernel_999 /)]);
    await page.locator('#list').getByText('kernel_7', { exact: true }).press('Enter');
    await expect.poll(() => headings(page)).toEqual([expect.stringMatching(/^kernel_7 /)]);
    expect(await page.locator('section:visible svg:visible').count()).toBe(6);
    await page.locator('section:visible').getByText('back to the table').press('Enter');
    await expect.poll(() => page.locator(':focus').textContent()).toBe('kernel_7');
    await page.keyboard.press('Enter');
    await expect.poll(() => page.locator(':focus').getAttribute('id')).toBe('k8');

    await page.goto(page.url().replace(/#.*/, '#k501'));
    await page.reload();
    await expect.poll(() => headings(page)).toEqual([expect.stringMatching(/^kernel_500 /)]);
  });

  it('shows names and source as text', async () => {
    const page = await opened('analyze awkward.json', 'a.html');
    for (const name of AWKWARD_NAMES_SHOWN) {
      await page.locator('#list').getByText(name, { exact: true }).click();
      await expect.poll(() => headings(page)).toEqual([expect.stringContaining(name)]);
    }
    const source = await opened(STRIDED_STORE, 'b.html');
    expect(await source.locator('.costly code').allTextContents()).toEqual(['3', AWKWARD_LINE]);
    for (const each of [page, source])
      expect(await each.evaluate(() => ['ran' in window, document.images.length])).toEqual([false, 0]);
  });

  it('reads without JavaScript', async () => {
    const page = await opened('analyze transpose.yaml', 'a.html', { javaScriptEnabled: false });
    expect(await headings(page)).toHaveLength(3);
  });

  it.each(['transpose.yaml', 'trace.json', 'measured.yaml'])(
    'fits a phone and a desktop: %s',
    async (input) => {
      const page = await opened(`analyze ${input}`, 'a.html');
      await page.evaluate(() => {
        for (const section of document.querySelectorAll('section')) section.hidden = false;
        document.querySelector('details')?.setAttribute('open', '');
      });
      for (const width of [360, 1400]) {
        await page.setViewportSize({ width, height: 800 });
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      }
      expect(await clashingLabels(page)).toEqual([]);
    },
  );
});

it.each([
  ['light', 'rgb(255, 255, 255)', 'rgb(27, 31, 36)'],
  ['dark', 'rgb(17, 21, 27)', 'rgb(230, 234, 240)'],
] as const)('follows the %s setting', async (colorScheme, paper, ink) => {
  const style = (page: Page, selector: string, property: string) =>
    page
      .locator(selector)
      .first()
      .evaluate((element, name) => getComputedStyle(element).getPropertyValue(name), property);
  const page = await opened('analyze measured.yaml', 'a.html', { colorScheme });
  expect([
    await style(page, 'body', 'background-color'),
    await style(page, 'text:not([class])', 'fill'),
  ]).toEqual([paper, ink]);
  const picture = await opened('roofline measured.yaml', 'a.svg', { colorScheme });
  expect([await style(picture, 'rect', 'fill'), await style(picture, '.title', 'fill')]).toEqual([
    paper,
    ink,
  ]);
});

it('notices labels that collide', async () => {
  const page = await opened('roofline measured.yaml', 'a.svg');
  await page.getByText('gemv', { exact: true }).evaluate((label) => label.after(label.cloneNode(true)));
  expect(await clashingLabels(page)).toEqual(['"gemv" overlaps "gemv"']);
});

it.each([
  'roofline measured.yaml',
  'roofline measured.yaml --gpu a100,h100,h200,mi300x',
  'roofline measured.yaml --gpu all',
  'roofline thousand.json',
  'roofline --gpu rtx-5090 --flops 2e11 --bytes 12GB --all-peaks',
  'roofline --gpu h100,h200 --flops 2e11 --bytes 12GB --l2-bytes 13GB --shared-bytes 14GB --measured 6ms',
  'roofline --gpu all --flops 1 --bytes 1TB',
  'occupancy --gpu all --block 256 --registers 64 --smem 60KiB',
  'waves --gpu a100,h100 --grid 2000000000x65535 --blocks-per-sm 32',
  'gemm 2304x1536x4096 --gpu a100,h100 --dtype fp16 --sweep n=1024:4096:12',
  'gemm 2304x1536x4096 --gpu a100,h100 --dtype fp16 --sweep m=1:8192:64',
  'coalesce transpose.yaml --gpu h100,mi300x',
  'banks transpose.yaml --gpu h100,mi300x,mi355x,tesla-c1060',
  'analyze awkward.json',
  'analyze trace.json',
])('no labels collide: %s', async (command) => {
  const page = await opened(command, 'a.svg');
  expect(await page.locator('text').count()).toBeGreaterThan(10);
  expect(await clashingLabels(page)).toEqual([]);
});
