import { describe, expect, it } from 'vitest';
import { findGpu } from '../../src/gpu/catalog.js';
import {
  bytesPerThreadNeeded,
  dramCeiling,
  drawnBandwidth,
  type MemorySystem,
  warpsNeeded,
} from '../../src/model/littles-law.js';
import { probeRows } from '../support/probes.js';

const gpus = { h100: findGpu('h100') as MemorySystem, h200: findGpu('h200') as MemorySystem };

describe.each(Object.entries(gpus))('on %s', (name, gpu) => {
  const rows = probeRows(`ceilings-${name}`, 'inflight_gbps');

  it.each([
    ['the loads are known', true, 0.06],
    ['only the bytes are known', false, 0.15],
  ])('matches every measured row when %s', (_, knowsLoads, tolerance) => {
    expect(rows).toHaveLength(60);
    for (const [warpsPerSm, width, loads, gbps] of rows) {
      const inFlight = { sms: 132, warpsPerSm, bytesPerThread: width * loads };
      const drawn = drawnBandwidth(gpu, knowsLoads ? { ...inFlight, loads } : inFlight);
      expect(Math.abs(drawn / 1e9 / gbps - 1), `${warpsPerSm} x ${width} x ${loads}`).toBeLessThan(tolerance);
    }
  });

  it.each([0.1, 0.5, 0.9, 0.99])('inverts for %d of the ceiling', (share) => {
    const warpsPerSm = warpsNeeded(gpu, { sms: 132, bytesPerThread: 16 }, share);
    const bytesPerThread = bytesPerThreadNeeded(gpu, { sms: 132, warpsPerSm: 8 }, share);
    for (const inFlight of [
      { sms: 132, warpsPerSm, bytesPerThread: 16 },
      { sms: 132, warpsPerSm: 8, bytesPerThread },
    ])
      expect(drawnBandwidth(gpu, inFlight) / dramCeiling(gpu)).toBeCloseTo(share, 5);
  });
});

describe('without a calibration', () => {
  const gpu: MemorySystem = { sm: { warpSize: 64 }, memory: { bandwidth: 5.3e12 } };

  it('follows Little’s law when little is in flight', () => {
    const drawn = drawnBandwidth(gpu, { sms: 304, warpsPerSm: 1, bytesPerThread: 4 });
    expect(drawn / ((304 * 64 * 4) / 400e-9)).toBeCloseTo(1, 2);
  });

  it('stays below the published peak', () => {
    const drawn = drawnBandwidth(gpu, { sms: 304, warpsPerSm: 32, bytesPerThread: 256 });
    expect(drawn / 5.3e12).toBeCloseTo(0.92, 2);
  });

  it('draws nothing with nothing in flight', () => {
    expect(drawnBandwidth(gpu, { sms: 304, warpsPerSm: 0, bytesPerThread: 4 })).toBe(0);
  });
});
