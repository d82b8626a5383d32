import { readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { diff } from '../../src/index.js';
import { gpuperf, inFolder, refusal } from '../support/cli.js';
import { fileOf, gather, program } from '../support/recordings.js';

const EXAMPLE = 'diff examples/diff/before.yaml examples/diff/after.yaml';
const on = { gpu: 'h100' };
const profiled = (name: string, measured: string, more = {}) => ({ name, block: 256, measured, ...more });
const compare = (before: object[], after: object[], options = {}) =>
  diff({ kernels: before }, { kernels: after }, { ...on, ...options });
const messages = (report: ReturnType<typeof diff>) => report.kernels[0].causes.map(({ message }) => message);

describe('causes', () => {
  // 32 floats in a row are 128 B, or 4 sectors. In a column, each has a sector of its own.
  it('leads with the store that went from 4 to 32 sectors', () => {
    const { kernels, totals } = JSON.parse(gpuperf(`${EXAMPLE} --json`).stdout);
    expect(kernels).toMatchObject([{ id: 'scale', status: 'slower', basis: 'estimate' }]);
    expect(kernels[0].causes[0]).toMatchObject({ kind: 'access', location: { line: 16 } });
    expect(kernels[0].causes[0].message).toMatch(/store .* went from 4 to 32 sectors a request$/);
    expect(totals[0].ratio).toBeCloseTo(kernels[0].after.seconds / kernels[0].before.seconds);
  });

  // An H100 takes 334 and 191 µs. A column of float[32][32] lies in one bank.
  it('follows a renamed kernel through its PTX, and names the line of the conflict', () => {
    const launch = (name: string) => ({
      kernels: [
        {
          from: 'test/fixtures/kernels/kernels.ptx',
          name,
          block: '32x8',
          grid: '256x256',
          registers: 28,
          args: 'ptr,ptr,8192',
        },
      ],
    });
    const ptx = { 'test/fixtures/kernels/kernels.ptx': readFileSync('test/fixtures/kernels/kernels.ptx') };
    const report = diff(launch('transpose_tiled'), launch('transpose_padded'), { ...on, files: ptx });
    expect(report.kernels).toMatchObject([
      { status: 'faster', before: { id: expect.stringContaining('tiled') } },
    ]);
    expect(messages(report)[0]).toMatch(
      /^the shared load .*at kernels.cu:\d+ went from 32 to 1 wavefront a request$/,
    );
  });

  // 256 threads of 64 registers: 4 blocks in 65,536. Of 128: 2 blocks. An SM holds 8.
  it('explains occupancy by registers, where there is no time', () => {
    const [before, after] = [64, 128].map((registers) => [{ name: 'k', block: 256, registers }]);
    const report = compare(before, after);
    expect(messages(report)).toEqual(['occupancy went from 50% to 25%, as registers went from 64 to 128']);
    expect(report.kernels[0].status).toBe('changed');
    expect(report.totals).toEqual([{ gpu: 'h100-sxm', gpuName: 'H100 SXM', untimed: 1 }]);
  });

  it('never counts a launch that fails as a saving', () => {
    const kernel = (block: number) =>
      `{ name: k, gpu: h100, block: ${block}, grid: 999, registers: 32, bytes: 1GB }`;
    inFolder({ 'a.yaml': kernel(256), 'b.yaml': kernel(2048) });
    const { prose } = gpuperf('diff a.yaml b.yaml');
    expect(prose).toMatch(/^1 kernel can no longer launch on H100 SXM .* a block has 2048 threads/);
    expect(prose).not.toContain('faster');
  });
});

describe('matching and totals', () => {
  it('weighs kernels by their launches, and counts those that come and go', () => {
    const { totals, kernels } = compare(
      [profiled('a', '10us', { launches: 3 }), profiled('gone', '5us'), profiled('same', '1us')],
      [profiled('same', '1us'), profiled('new', '2us'), profiled('a', '10us', { launches: 6 })],
    );
    expect(kernels.map(({ id, status }) => `${id} ${status}`)).toEqual([
      'a slower',
      'gone removed',
      'new added',
      'same same',
    ]);
    expect(kernels[0].causes).toEqual([{ kind: 'launches', message: 'its launches went from 3 to 6' }]);
    expect(totals[0].before).toBeCloseTo((30 + 5 + 1) * 1e-6, 9);
    expect(totals[0].after).toBeCloseTo((60 + 2 + 1) * 1e-6, 9);
  });

  it.each([
    ['a parameter list', 'k(float*)', 'k(float*, int)'],
    ['template arguments', 'void k<32>(float*)', 'void k<64>(float*)'],
    ["Inductor's number", 'triton_poi_fused_add_3', 'triton_poi_fused_add_4'],
    ['the end of a name', 'reduce_v1', 'reduce_shuffled'],
  ])('sees through a change of %s', (_, before, after) => {
    const other = profiled('other', '1us');
    const { kernels } = compare([other, profiled(before, '4us')], [profiled(after, '2us'), other]);
    expect(kernels).toMatchObject([{ id: after, before: { id: before }, ratio: 0.5 }, { status: 'same' }]);
  });

  it('leaves a kernel without a time out of the total, on both sides', () => {
    const { totals } = compare(
      [profiled('a', '1us'), profiled('b', '9us')],
      [profiled('a', '2us'), { name: 'b' }],
    );
    expect(totals[0]).toMatchObject({ ratio: 2, untimed: 1 });
  });

  it('has a total for each GPU', () => {
    const { totals } = JSON.parse(gpuperf(`${EXAMPLE} --gpu a100,4090 --set n=1024 --json`).stdout);
    expect(totals.map(({ gpuName }) => gpuName)).toEqual(['A100 SXM 80 GB', 'RTX 4090']);
  });
});

describe('library calls', () => {
  const product = { type: 'gemm', call: 'cublasSgemm', m: 4096, n: 4096, k: 4096, batch: 1, dtype: 'fp32' };
  const sgemm = { ...product, reads: [], writes: [] };
  const recorded = (...events: any[]) => ({ bytes: fileOf(program(events)) });

  // An H100 does at most 67 TFLOP/s in FP32.
  it.each([[[]], [[gather()]]])('prices cuBLAS in place of a kernel', (kept) => {
    const before = recorded(...kept, gather({ grid: [2, 1, 1] }));
    const { totals } = diff(before, recorded(...kept, sgemm, sgemm));
    expect(totals[0].after).toBeGreaterThan((2 * 2 * 4096 ** 3) / 67e12);
    expect(totals[0]).toMatchObject({ gpu: 'h100-sxm', untimed: 0 });
  });

  it('adds what was measured of a call with no code', () => {
    const mm = { type: 'opaque', name: 'aten.mm', count: 2, measured: 6e-6 };
    const own = gather({ measured: 2e-6 });
    expect(diff(recorded(own), recorded(own, mm)).totals[0].ratio).toBeCloseTo(4);
  });

  it('gives no verdict when the work moved to a call with no time', () => {
    inFolder({
      'a.gpuperf': recorded(gather(), gather({ grid: [2, 1, 1] })).bytes,
      'b.gpuperf': recorded(gather(), { type: 'opaque', name: 'aten.mm' }).bytes,
    });
    const { prose } = gpuperf('diff a.gpuperf b.gpuperf');
    expect(prose).toMatch(/^2 kernels of 3 changed on H100 SXM: 1 with no time, and the rest from/);
    expect(prose).toMatch(/aten.mm .*added/);
  });

  it('refuses a version that did nothing', () =>
    expect(() => diff(recorded(gather()), recorded())).toThrow('holds no launches'));
});

it('keeps apart two described kernels that have the same buffers', () => {
  const buffers = { index: { count: 32, step: 1 } };
  const version = (time: string) => [profiled('a', '1us', { buffers }), profiled('b', time, { buffers })];
  expect(compare(version('2us'), version('6us')).kernels).toMatchObject([
    { id: 'b', ratio: expect.closeTo(3) },
    { id: 'a', status: 'same' },
  ]);
});

describe('the command', () => {
  it('says so when nothing changed', () =>
    expect(gpuperf('diff examples/transpose.yaml examples/transpose.yaml --set n=512').prose).toMatch(
      /^No change on H100 SXM, in 3 kernels/,
    ));

  it('keeps names as text in Markdown', () => {
    const name = '<b>x</b>|@team [a](b)';
    inFolder({
      'a.json': JSON.stringify(profiled(name, '1us')),
      'b.json': JSON.stringify(profiled(name, '3us')),
    });
    const html = new MarkdownIt({ html: true }).render(
      gpuperf('diff a.json b.json --gpu h100 --markdown').stdout,
    );
    expect(html).toContain('<strong>3x slower on H100 SXM: from 1 µs to 3 µs</strong>');
    expect(html.match(/<td>/g)).toHaveLength(5);
    expect(html).not.toMatch(/<b>|<a |@team/);
  });

  it('refuses one input, a script, two formats, and inputs for different GPUs', () => {
    expect(refusal('diff examples/transpose.yaml')).toContain('diff takes two inputs');
    expect(refusal('diff examples/tune/softmax.py examples/tune/softmax.py')).toContain('--save');
    expect(refusal(`${EXAMPLE} --json --markdown`)).toContain('two formats');
    inFolder({
      'a.yaml': '{ name: k, block: 32, gpu: h100 }',
      'b.yaml': '{ name: k, block: 32, gpu: 4090 }',
    });
    expect(refusal('diff a.yaml b.yaml')).toMatch(/first input is for h100-sxm[^]*--gpu/);
  });
});
