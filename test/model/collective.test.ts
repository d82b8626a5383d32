import { describe, expect, it } from 'vitest';
import * as core from '../../src/core.js';
import { findHardware } from '../../src/gpu/systems/catalog.js';
import { analyzeCollective } from '../../src/index.js';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';

const GB = 1e9;
const one = (line: string) => results(`collective ${line}`)[0];

/** Two nodes of four, with round figures and no fixed costs but the latencies. */
const PLAIN = `gpu: h100
gpus: 8
domain: { gpus: 4, bandwidth: 100 GB/s, efficiency: [100%], switchGain: 1, startup: 5 us, latency: 1 us, bulkStartup: 0 }
network: { bandwidth: 80 Gb/s, efficiency: 100%, latency: 10 us }`;

describe('the arithmetic', () => {
  it.each([
    // A ring of 4 sends 3/4 of the tensor in 3 hops, and a sum goes round twice.
    ['all-gather', 4, 0.75 / 100, 5 + 3, 'nvlink'],
    ['reduce-scatter', 4, 0.75 / 100, 5 + 3, 'nvlink'],
    ['all-reduce', 4, 1.5 / 100, 5 + 6, 'nvlink'],
    ['all-to-all', 4, 0.75 / 100, 5 + 3, 'nvlink'],
    ['send', 4, 1 / 100, 5 + 1, 'nvlink'],
    // A ring of 8 leaves each node by 4 ports of 10 GB/s. An all-to-all sends half of its bytes by one.
    ['all-reduce', 8, 1.75 / 40, 5 + 6 + 20, 'network'],
    ['all-to-all', 8, 0.5 / 10, 5 + 3 + 10, 'network'],
    ['send', 8, 1 / 10, 5 + 1 + 10, 'network'],
    // The fifth GPU is alone on its node, with one port.
    ['all-gather', 5, 0.8 / 10, 5 + 3 + 10, 'network'],
  ])('%s on %i', (operation, gpus, streaming, microseconds, link) => {
    inFolder({ 'plain.yaml': PLAIN });
    expect(one(`${operation} --gpu plain.yaml --gpus ${gpus} --bytes 1GB`).time).toMatchObject({
      seconds: expect.closeTo(streaming + microseconds / 1e6, 9),
      minSeconds: expect.closeTo(streaming, 9),
      link,
    });
  });

  it('gives two GPUs of a mesh one of its seven links', () => {
    expect(one('all-reduce --gpu mi300x --gpus 2 --bytes 1GB').time.minSeconds).toBeCloseTo(GB / 64e9, 9);
    expect(one('all-reduce --gpu mi300x --gpus 8 --bytes 1GB').time.minSeconds).toBeCloseTo(
      (1.75 * GB) / 448e9,
      9,
    );
  });
});

it.each(['all-reduce', 'all-gather', 'all-to-all', 'send'])(
  'never puts %s under its bound, or speeds it up by more bytes',
  (operation) => {
    for (const library of ['nccl', 'custom']) {
      const options = {
        gpu: 'h100,gb200-nvl72,l40s,mi300x,gh200-superchip',
        gpus: [2, 3, 8, 9, 72, 512],
        bytes: [1, 1e4, 1e6, 1e9],
        library,
      };
      const times = analyzeCollective(operation, options).results.map(({ time }) => time!);
      expect(times.filter(({ seconds, minSeconds }) => !(seconds > minSeconds))).toEqual([]);
      expect(times.filter(({ seconds }, i) => i % 4 > 0 && seconds <= times[i - 1].seconds)).toEqual([]);
    }
  },
);

describe('domains', () => {
  it('puts 64 H100s in 8, and 64 GPUs of a rack in one', () => {
    const [node, rack] = results('collective all-to-all --gpu h100,gb200-nvl72 --gpus 64 --bytes 1GB');
    expect(node.time).toMatchObject({
      domains: 8,
      link: 'network',
      minSeconds: expect.closeTo((56 / 64) * (GB / 50e9), 9),
    });
    expect(rack.time).toMatchObject({ domains: 1, link: 'nvlink' });
  });

  it('shows the step', () => {
    const [eight, sixteen] = results('collective all-reduce --gpu h100 --gpus 8,16 --bytes 1GiB');
    expect(eight.step).toEqual({
      inside: { gpus: 8, seconds: eight.time.seconds },
      outside: { gpus: 16, seconds: sixteen.time.seconds },
    });
    expect([eight.time.caveats, sixteen.time.caveats]).toEqual([undefined, ['uncalibrated']]);
    const { prose, stdout } = gpuperf('collective all-reduce --gpu h100,gb300-nvl72,a6000');
    expect(prose).toContain('Past 8 GPUs a job leaves the NVLink domain');
    expect(stdout.split('\n').filter(({ length }) => length > 80)).toEqual([]);
  });

  it('joins only two cards by a bridge', () => {
    const links = results('collective all-reduce --gpu a100-pcie-80gb --gpus 2,4 --bytes 1GB').map(
      ({ time }) => time.link,
    );
    expect(links).toEqual(['nvlink', 'pcie']);
  });

  it('gives the two dies of an MI250X their whole link', () => {
    expect(one('send --gpu mi250x --bytes 1GB').time.minSeconds).toBeCloseTo(GB / 200e9, 9);
  });

  it('puts a spec that extends a GPU in the same kind of node, and does not call it measured', () => {
    inFolder({ 'slow.yaml': 'extends: h100\nlinks: { nvlink: 200 GB/s }' });
    const { system, time } = one('all-reduce --gpu slow.yaml --bytes 1GB');
    expect(system.domain).toMatchObject({ link: 'nvlink', gpus: 8, bandwidth: 200e9 });
    expect(time.caveats).toEqual(['uncalibrated']);
  });
});

describe('specs', () => {
  it("gives the rack's published totals", () => {
    const { totals } = JSON.parse(gpuperf('gpus gb200-nvl72 --json').stdout).systems[0];
    expect(totals).toMatchObject({
      bandwidth: 576e12,
      peaks: { fp4: 720e15, bf16: 180e15 },
      domainBandwidth: 129.6e12 / 2,
    });
    expect(gpuperf('gpus').stdout).toMatch(/gb300-nvl72 +72 .* 576 +180 +360 +1080 /);
  });

  it('extends a built-in system', () => {
    const { system, collective } = one('all-reduce --gpu examples/specs/cluster.yaml');
    expect(system).toMatchObject({
      id: 'cluster',
      gpu: 'h200-sxm',
      domain: { gpus: 8 },
      network: { bandwidth: 25e9 },
    });
    expect(collective.gpus).toBe(32);
  });

  it('confirms a figure of the system that it extends by stating it', () => {
    inFolder({
      'base.yaml': 'gpu: h100\nhostMemory: 1 TB\nunconfirmed: [hostMemory, network.latency]',
      's.yaml': 'extends: ./base.yaml\nhostMemory: 2 TB',
    });
    const { unconfirmed } = findHardware('s.yaml')[0].system!;
    expect(unconfirmed).toContain('network.latency');
    expect(unconfirmed).not.toContain('hostMemory');
  });

  it("stands for its GPU in a kernel's analysis", () => {
    expect(results('occupancy --gpu gb200-nvl72 --block 256 --registers 32')[0].gpu).toBe('gb200');
  });

  it.each([
    ['gpus: 8', 'names no GPU'],
    ['extends: h100\ngpus: 8', 'write "gpu: h100"'],
    ['gpu: h1000', 's.yaml:1:6: unknown GPU'],
    ['gpu: 4090\ndomain: { link: nvlink }', 'has no nvlink link'],
    ['gpu: h100\nnetwork: { bandwith: 1 GB/s }', 'did you mean "bandwidth"'],
    ['gpu: h100\nnetwork: { bandwidth: 400 }', 'bandwidth'],
    ['gpu: h100\ndomain: { efficiency: [] }', 'efficiency'],
    ['gpu: h100\nextends: ./s.yaml', 'extend one another'],
  ])('refuses %j', (text, message) => {
    inFolder({ 's.yaml': text });
    expect(refusal('collective all-reduce --gpu s.yaml')).toContain(message);
  });
});

it.each([
  ['broadcast --gpu h100', 'use all-reduce'],
  ['send --gpu h100 --gpus 1', '--gpus'],
  ['send --gpu gb200-nvl27', 'did you mean "gb200-nvl72"'],
  ['send', 'no GPU is given'],
])('refuses %s', (line, message) => {
  expect(refusal(`collective ${line}`)).toContain(message);
});

it('is the same in the library and its core', () => {
  const options = { gpu: 'gb200-nvl72', gpus: 32, bytes: '1MiB' };
  const printed = results('collective all-gather --gpu gb200-nvl72 --gpus 32 --bytes 1MiB');
  expect(analyzeCollective('all-gather', options).results).toStrictEqual(printed);
  expect(core.analyzeCollective('all-gather', options).results).toStrictEqual(printed);
});
