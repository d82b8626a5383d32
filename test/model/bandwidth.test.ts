import { expect, it } from 'vitest';
import { results } from '../support/cli.js';

const bandwidthOf = (flags) => results(`bandwidth ${flags}`)[0].bandwidth;

it('derives 936 GB/s from 384 bits at 19.5 Gb/s, and claims no ceiling that was not measured', () => {
  const bandwidth = bandwidthOf('--gpu 3090');
  expect(bandwidth).toMatchObject({
    peak: 936e9,
    pins: { peak: 936e9 },
    latency: { caveats: ['uncalibrated'] },
  });
  expect(bandwidth).not.toHaveProperty('ceiling');
});

it('gives the effective bandwidth and the one-way time over each link', () => {
  expect(bandwidthOf('--gpu h100 --bytes 6.7GB --measured 4ms --transfer-bytes 9GB')).toMatchObject({
    effective: 1675e9,
    effectiveShare: 0.5,
    minSeconds: 2e-3,
    transfers: [
      { link: 'pcie', seconds: 9e9 / 63e9 },
      { link: 'nvlink', seconds: 9e9 / 450e9 },
    ],
  });
  expect(bandwidthOf('--gpu gh200 --bytes 45GB').transfers).toContainEqual({
    link: 'c2c',
    bandwidth: 450e9,
    bytes: 45e9,
    seconds: 0.1,
  });
});

it('draws what a full H100 was measured to draw with one 4-byte load per thread', () => {
  const { draws } = bandwidthOf('--gpu h100 --block 256 --registers 32 --bytes-in-flight 4').latency;
  expect(Math.abs(draws[0].bandwidth / 2.29e12 - 1)).toBeLessThan(0.05);
});

it('counts only the SMs and warps that a small grid uses, and shows a range for unknown bytes in flight', () => {
  const { latency } = bandwidthOf('--gpu h100 --block 256 --registers 32 --grid 33');
  expect(latency).toMatchObject({ sms: 33, warpsPerSm: 8 });
  expect(latency.draws.map(({ bytesInFlight }) => bytesInFlight)).toEqual([4, 8, 16, 32, 64]);
});

it('works for an accelerator that is known by its peaks alone', () => {
  expect(bandwidthOf('--gpu tpu-v5p --bytes 2765GB')).toMatchObject({ minSeconds: 1 });
});
