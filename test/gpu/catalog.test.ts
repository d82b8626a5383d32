import { describe, expect, it } from 'vitest';
import { findGpu, findGpus } from '../../src/gpu/catalog.js';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';

it.each([
  ['h100', 'h100-sxm'],
  ['A100', 'a100-sxm-80gb'],
  ['4090', 'rtx-4090'],
  ['RTX_4090', 'rtx-4090'],
  ['NVIDIA GeForce RTX 3080 Ti', 'rtx-3080-ti'],
  ['NVIDIA H100 80GB HBM3', 'h100-sxm'],
  ['NVIDIA H100 PCIe', 'h100-pcie'],
  ['NVIDIA A100-SXM4-40GB', 'a100-sxm-40gb'],
  ['Tesla V100-SXM2-32GB', 'v100-sxm2-32gb'],
  ['Tesla T4', 't4'],
  ['Tesla K80', 'tesla-k80'],
  ['AMD Instinct MI300X', 'mi300x'],
  ['NVIDIA A100-PCIE-40GB', 'a100-pcie-40gb'],
  ['Tesla V100-PCIE-32GB', 'v100-pcie-32gb'],
  ['NVIDIA RTX 6000 Ada Generation', 'rtx-6000-ada'],
  ['NVIDIA H800', 'h800-sxm'],
  ['AMD Radeon RX 7900 XTX', 'rx-7900-xtx'],
  ['8.6', 'sm_86'],
  ['12.0', 'sm_120'],
  ['SM90a', 'sm_90'],
  ['compute_100f', 'sm_100'],
  ['gfx942:sramecc+:xnack-', 'gfx942'],
])('knows %s as %s', (name, id) => expect(findGpu(name).id).toBe(id));

it('reads lists in order, each GPU once', () => {
  expect(findGpus(['h200, a100', 'h200-sxm']).map(({ id }) => id)).toEqual(['h200-sxm', 'a100-sxm-80gb']);
});

it('suggests a GPU for each unknown one', () => {
  expect(refusal('gpus h100-smx,rtx4900')).toMatch(/"h100-smx"\n.*"h100-sxm"[^]*"rtx4900"\n.*"rtx-4090"/);
  expect(refusal('gpus Ascend910B3')).toContain('did you mean "ascend-910b"');
});

it.each(['4050', 'b100', 'a1000', 'l2', 'rx-480', 'gtx-1060', 'gh100', 'mi200', 'Quadro RTX 8000', 'k40'])(
  'suggests no GPU of another family for %s',
  (name) => expect(refusal(['gpus', name])).not.toContain('did you mean'),
);

describe("a user's spec", () => {
  it('has its own evidence for the constants that it shares with the GPU that it extends', () => {
    inFolder({ 'mine.yaml': 'extends: h100\nevidence: { calibration: defaults }' });
    const caveats = results('bandwidth --gpu h100,mine.yaml --bytes 1GB').map(
      ({ bandwidth }) => bandwidth.latency.caveats,
    );
    expect(caveats).toEqual([undefined, ['uncalibrated']]);
  });

  it('extends a built-in GPU, whose peaks follow the SMs and whose bandwidth follows the pins', () => {
    inFolder({ 'half.yaml': 'extends: h100\nsmCount: 66\nmemory: { busWidth: 2560 bits }' });
    const gpu = findGpu('half.yaml');
    expect(gpu).toMatchObject({
      id: 'half',
      arch: 'sm_90',
      aliases: [],
      memory: { bandwidth: (2560 * 5.238e9) / 8 },
    });
    expect([gpu.peaks?.vector?.fp32, gpu.peaks?.tensor?.bf16, gpu.peaks?.sparsity?.bf16]).toEqual([
      66.9e12 / 2,
      989.4e12 / 2,
      2,
    ]);
    expect([gpu.calibration, gpu.gpcs]).toEqual([undefined, undefined]);
  });

  it('gets its vector peaks from an architecture, SMs and a clock', () => {
    inFolder({
      'g/a.yaml': 'extends: b.yaml\nname: Mine',
      'g/b.yaml': 'extends: 8.6\nsmCount: 10\nclock: 1 GHz\nmemory: { bandwidth: 100 GB/s }',
    });
    expect(findGpu('g/a.yaml')).toMatchObject({
      name: 'Mine',
      peaks: { vector: { fp32: 2 * 128 * 10 * 1e9 } },
    });
  });

  it('describes an accelerator by its peaks alone, and other commands say why they cannot use it', () => {
    inFolder({ 'npu.yaml': 'memory: { bandwidth: 1 TB/s }\npeaks: { tensor: { bf16: 100 TFLOP/s } }' });
    expect(results('roofline --gpu npu.yaml --flops 1e12 --bytes 1e9 --dtype bf16')[0].roofline.ridge).toBe(
      100,
    );
    expect(refusal('occupancy --gpu npu.yaml --block 32')).toContain('known by its peaks alone');
  });

  it.each([
    ['extends: h100\nclock: 1980', 'clock: 1980 is too small'],
    ['extends: h100\nsmcount: 4', 'did you mean "smCount"'],
    ['extends: h100\nversion: 2', 'upgrade gpuperf'],
    ['extends: bad.yaml', 'extend one another'],
    ['extends: h10000', 'bad.yaml:1:10: unknown GPU'],
    ['name: nothing', 'describes no hardware'],
    ['sm: { warpSize: 32 }', 'sm.maxWarps is missing'],
    ['extends: h100\nsm: { shared: { perSm: 100 KiB } }', 'must rise to'],
    ['', 'empty'],
  ])('is refused for %j', (text, message) => {
    inFolder({ 'bad.yaml': text });
    expect(refusal('gpus bad.yaml')).toContain(message);
  });
});

it('lists, shows and compares, with ridge points and FLOPs per watt', () => {
  expect(results('gpus h100')[0].roofs).toContainEqual({
    dtype: 'bf16',
    unit: 'tensor',
    sparse: false,
    flopsPerSecond: 989.4e12,
    ridge: 989.4e12 / 3350e9,
    flopsPerWatt: 989.4e12 / 700,
  });
  expect(gpuperf('gpus').stdout).toMatch(/h100-sxm +sm_90 +132 +79.6 +3350 +66.9 +989 +295 +1413/);
  expect(gpuperf('gpus h20 mi300x').stdout).toMatch(/Clock +1980 MHz\? +2100 MHz/);
});
