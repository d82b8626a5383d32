import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { DARK, LIGHT } from '../../src/report/svg/style.js';
import { inFolder } from '../support/cli.js';
import { AWKWARD_NAMES, AWKWARD_NAMES_SHOWN, manyKernels } from './html-inputs.js';
import { expectMarksInsideCharts } from './svg-fuzz.js';
import { about, drawn, named, pixelsOf, textsOf, valuesOf } from './svg-reader.js';

const ROOT = resolve('.');

beforeEach(() => {
  inFolder({
    'many.json': manyKernels(26),
    'awkward.json': manyKernels(AWKWARD_NAMES.length, (i) => AWKWARD_NAMES[i]),
  });
});

describe('the roofline', () => {
  // An A100 SXM 80 GB has 19.5 TFLOP/s in FP32 and 2.04 TB/s.
  const KERNEL = 'roofline --gpu a100 --flops 4e9 --bytes 2GB';

  it('puts the roofs, the bound and the measurement where the axes say', () => {
    const [chart] = drawn(`${KERNEL} --measured 4ms`).charts;
    const read = (...classes: string[]) =>
      named(chart, 'path', ...classes).map((path) => valuesOf(chart, path, true));
    expect(read('hollow')[0]).toEqual([about(2, 2 * 2.04)]);
    expect(read('solid')[0]).toEqual([about(2, 1)]);
    const [slope, flat] = read('curve');
    expect([slope[1], flat[0]]).toEqual([about(19.5 / 2.04, 19.5), about(19.5 / 2.04, 19.5)]);
    expect([slope[0][1] / slope[0][0]]).toEqual(about(2.04));
    expect(textsOf(chart)).toEqual(
      expect.arrayContaining(['DRAM 2.04 TB/s', '19.5 TFLOP/s', 'fp32 vector', 'bound', 'measured']),
    );
  });

  it('adds the roofs of L2 and shared memory, and the points by their traffic', () => {
    const { charts, words } = drawn(
      'roofline --gpu h100 --flops 8e9 --bytes 1GB --l2-bytes 2GB --shared-bytes 16GB',
    );
    // 132 SMs x 128 B x 1.98 GHz
    expect(words).toMatch(/L2 [\d.]+ TB\/s.*shared 33.5 TB\/s/);
    const intensities = named(charts[0], 'path', 'hollow').map(
      (path) => valuesOf(charts[0], path, true)[0][0],
    );
    expect(intensities.slice(0, 3)).toEqual(about(8, 4, 0.5));
  });

  it('tells GPUs apart by shape and dash, and gives each its own chart when there are many', () => {
    const { charts, words } = drawn(KERNEL.replace('a100', 'a100,h100,h200,mi300x'));
    expect(charts).toHaveLength(1);
    expect(new Set(named(charts[0], 'path', 'hollow').map(({ attributes }) => attributes.d)).size).toBe(4);
    for (const series of [0, 1, 2, 3])
      expect(named(charts[0], 'path', `s${series}`, `dash${series}`)).not.toEqual([]);
    for (const roof of ['H200 SXM: DRAM 4.8 TB/s', 'MI300X: DRAM 5.3 TB/s', 'MI300X: fp32 vector'])
      expect(words).toContain(roof);
    expect(drawn(KERNEL.replace('a100', 'a100,h100,h200,mi300x,t4')).charts).toHaveLength(5);
  });

  it('names every peak with --all-peaks', () => {
    const texts = textsOf(drawn(`${KERNEL} --all-peaks`).root);
    expect(texts).toEqual(
      expect.arrayContaining(['fp64 vector', 'tf32 tensor', '312 TFLOP/s', 'sparse int8 tensor']),
    );
  });

  it('draws every one of many kernels, and says how many have no label', () => {
    writeFileSync('crowd.json', manyKernels(80));
    const { charts, words } = drawn('roofline crowd.json');
    expect(new Set(named(charts[0], 'title').map(({ text }) => text.split(' ')[0])).size).toBe(80);
    // At most 40 get one.
    expect(words).toMatch(/Named only on hover, for lack of room: [4-7]\d points/);
  });

  it('says so when a kernel has no place on log axes', () => {
    const { charts, words } = drawn('roofline --gpu a100 --flops 0 --bytes 2GB');
    expect(words).toContain('Not drawn, for lack of FLOPs or of traffic: 1 kernel.');
    expect(named(charts[0], 'path', 'hollow')).toEqual([]);
  });

  it('shows a what-if before and after', () => {
    expect(drawn(`${KERNEL} --to-dtype fp16`).words).toMatch(/before: kernel.*after: kernel/);
  });

  it('is the picture in the manual', () => {
    drawn(['roofline', `${ROOT}/examples/measured.yaml`]);
    const published = readFileSync(`${ROOT}/docs/images/roofline.svg`, 'utf8');
    expect(readFileSync('out.svg', 'utf8'), 'run the command in docs/pictures.md').toBe(published);
  });
});

describe('the occupancy curves', () => {
  it("show the kernel's point on each, and the steps around it", () => {
    // 65,536 registers hold 4 blocks of 256 threads at 64 each, and 5 at 48: 32 and 40 of 64 warps.
    const { charts } = drawn('occupancy --gpu a100 --block 256 --registers 64 --smem 20KiB');
    const points = charts.map((chart) => valuesOf(chart, named(chart, 'path', 'solid')[0])[0]);
    expect(points).toEqual([about(256, 50), about(64, 50), about(20, 50)]);
    const steps = valuesOf(charts[1], named(charts[1], 'path', 'curve')[0]);
    expect(steps).toEqual(
      expect.arrayContaining([about(48, 62.5), about(48, 50), about(64, 50), about(64, 37.5)]),
    );
  });

  it('put a kernel that cannot launch at zero, with the reason', () => {
    const { words, charts } = drawn(
      'occupancy --gpu 4090 --block 256 --registers 64 --smem 110KiB --sweep smem',
    );
    expect(charts).toHaveLength(1);
    expect(words).toMatch(/cannot launch.*99 KiB.*110 KiB: no launch/);
  });

  it('mark the recommended block, and an upper bound as one', () => {
    expect(drawn('occupancy --gpu a100 --registers 32').words).toContain('use 256 threads: 100%');
    expect(drawn('occupancy --gpu a100 --block 256').words).toContain('registers are unknown');
  });
});

it('draws both steps of the wave staircase', () => {
  // 108 SMs hold 432 blocks. 500 blocks are 2 waves of those, and 5 rounds of one per SM, each a quarter of a wave.
  const [chart] = drawn('waves --gpu a100 --grid 500 --blocks-per-sm 4').charts;
  const read = (...classes: string[]) => valuesOf(chart, named(chart, 'path', ...classes)[0]);
  expect([...read('solid', 's0'), ...read('solid', 's1')]).toEqual([about(500, 2), about(500, 1.25)]);
  expect(read('curve', 's0')).toEqual(expect.arrayContaining([about(432, 1), about(432, 2), about(864, 2)]));
  expect(read('curve', 's1')).toEqual(
    expect.arrayContaining([about(432, 1.25), about(540, 1.25), about(540, 1.5)]),
  );
});

it('names the cause of each step of the GEMM staircase', () => {
  // 9 rows of tiles fill the 108 SMs with every 12 columns, which is 1536 of N.
  const { charts } = drawn(
    'gemm 2304x1536x4096 --gpu a100 --dtype fp16 --tile 256x128 --sweep n=1024:3584:128',
  );
  const steps = textsOf(charts[0]).flatMap((text) => /^(\d+): \+\d+% wave$/.exec(text)?.[1] ?? []);
  expect(steps.sort()).toEqual(['1664', '3200']);
  expect(drawn('gemm 512x512x512 --gpu h100').words).toContain('time over N');
});

describe('the lane maps', () => {
  /** For each lane, the label of the cell at which its line ends. */
  function targets(line: string): string[] {
    const [chart] = drawn(line).charts;
    const ends = named(chart, 'path')
      .filter((path) => pixelsOf(path).length > 2)
      .flatMap(pixelsOf);
    const labelAt = ([x, y]: number[]) =>
      named(chart, 'text').find(
        ({ attributes }) => Math.abs(+attributes.x - x) < 1 && Math.abs(+attributes.y - y) < 15,
      )?.text;
    const found = [];
    for (let i = 0; i < ends.length; i += 2) found[Number(labelAt(ends[i]))] = labelAt(ends[i + 1]);
    return found;
  }
  const eachLane = (label: (lane: number) => string) => Array.from({ length: 32 }, (_, lane) => label(lane));

  it('lead each lane to its bank', () => {
    const banks = targets(
      `banks --gpu h100 --block 32 --shared 'float s[256]' --load 's[6 * threadIdx.x + 1]'`,
    );
    expect(banks).toEqual(eachLane((lane) => String((6 * lane + 1) % 32)));
  });

  it('lead each lane to its sector', () => {
    const sectors = targets(`coalesce --gpu h100 --block 32 --global 'float* g' --load 'g[threadIdx.x + 3]'`);
    expect(sectors).toEqual(eachLane((lane) => `+${Math.floor((lane + 3) / 8)}`));
  });

  it('do not call a broadcast or contiguous vectors wasteful', () => {
    expect(drawn(`coalesce --gpu h100 --block 32 --global 'float* g' --load 'g[0]'`).words).not.toContain(
      'waste:',
    );
    const { words } = drawn(`banks --gpu h100 --block 32 --shared 'float4 s[32]' --load 's[threadIdx.x]'`);
    expect(words).toContain('The 8 lanes with a frame are served together.');
    expect(words).not.toContain('conflict: a bank');
  });
});

describe('analyze', () => {
  it('draws what the input allows', () => {
    expect(drawn('analyze --gpu h100 --block 256 --registers 64').charts).toHaveLength(3);
    const { words } = drawn([
      'analyze',
      `${ROOT}/examples/transpose.yaml`,
      '--kernel',
      '*tiled',
      '--measured',
      '334us',
    ]);
    expect(words).toMatch(
      /Bound \(roofline\) 160 µs Estimate .* Measured 334 µs .*\(limit\).*Occupancy.*Blocks in the grid.*32-way conflict/,
    );
  });

  it('draws one overview of many kernels', () => {
    const { words, root } = drawn('analyze many.json');
    expect(named(root, 'text', 'title')).toHaveLength(2);
    expect(named(root, 'rect').filter(({ attributes }) => attributes.height === '12')).toHaveLength(24);
    expect(words).toMatch(/ 2 more are left out. --details draws each kernel in full/);
  });

  it('says in the file and on the terminal when pictures are left out', () => {
    const { words, stderr, root } = drawn('analyze many.json --details');
    expect(named(root, 'text', 'title')).toHaveLength(64);
    for (const text of [words, stderr]) expect(text).toContain('only the first 64 pictures');
  });

  it('keeps names as text', () => {
    const { root } = drawn('analyze awkward.json --details');
    expect(new Set(root.inside.map(({ name }) => name))).toEqual(
      new Set(['title', 'desc', 'style', 'rect', 'text', 'svg', 'path']),
    );
    for (const name of AWKWARD_NAMES_SHOWN)
      expect(named(root, 'desc')[0].text).toContain(`${name} on H100 SXM`);
  });

  it('keeps every mark inside its chart, whatever the figures', () => expectMarksInsideCharts(15));
});

it.each([LIGHT, DARK])(
  'has text with a contrast of at least 4.5 on $paper',
  ({ paper, ink, muted, series }) => {
    const luminance = (colour: string) =>
      [0.2126, 0.7152, 0.0722].reduce((total, weight, i) => {
        const share = parseInt(colour.slice(1 + 2 * i, 3 + 2 * i), 16) / 255;
        return total + weight * (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
      }, 0.05);
    for (const colour of [ink, muted, ...series]) {
      const ratio = luminance(colour) / luminance(paper);
      expect(Math.max(ratio, 1 / ratio), colour).toBeGreaterThanOrEqual(4.5);
    }
  },
);
