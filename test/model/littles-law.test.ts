import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { calibrationOf } from '../../src/gpu/calibration.js';
import {
  bytesPerThreadNeeded,
  dramCeiling,
  drawnBandwidth,
  type MemorySystem,
  warpsNeeded,
} from '../../src/model/littles-law.js';

function hopper(bandwidth: number, dramReadShare: number): MemorySystem {
  const calibration = { ...calibrationOf({}), dramReadShare, dramLatency: 385e-9 };
  return { sm: { warpSize: 32 }, memory: { bandwidth }, calibration };
}

const gpus = { h100: hopper(3352e9, 0.949), h200: hopper(4800e9, 0.935) };

function measuredRows(gpu: string): number[][] {
  return readFileSync(`test/fixtures/hardware/ceilings-${gpu}.csv`, 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('inflight_gbps'))
    .map((line) => line.split(',').slice(1).map(Number));
}

describe.each(Object.entries(gpus))('on %s', (name, gpu) => {
  const rows = measuredRows(name);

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
