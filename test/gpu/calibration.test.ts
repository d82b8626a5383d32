import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { calibrationBlock, measuredCalibration } from '../../scripts/accuracy/probes.js';
import { type Calibration, calibrationOf } from '../../src/gpu/calibration.js';
import { findGpu } from '../../src/gpu/catalog.js';
import { inFolder, results } from '../support/cli.js';

function recorded(gpu: string): string {
  return ['ceilings', 'pipes']
    .map((file) => readFileSync(new URL(`../fixtures/hardware/${file}-${gpu}.csv`, import.meta.url), 'utf8'))
    .join('\n');
}

describe('calibration', () => {
  it.each(['h100', 'h200'])('of %s is what its probes measured, within 3%%', (name) => {
    const gpu = findGpu(name);
    for (const [field, value] of Object.entries(measuredCalibration(gpu, recorded(name))))
      expect(Math.abs(calibrationOf(gpu)[field as keyof Calibration] / value - 1), field).toBeLessThan(0.03);
  });

  it('is printed as a block that a spec can hold, which makes its estimates calibrated', () => {
    const block = calibrationBlock(measuredCalibration(findGpu('h100'), recorded('h100')));
    inFolder({ 'mine.yaml': `version: 1\nid: mine\nextends: a100\n${block}\n` });
    const [usual, mine] = results('analyze --gpu a100,mine.yaml --flops 0 --bytes 1GB');
    expect(usual.time.caveats).toEqual(['uncalibrated']);
    expect(mine.time.caveats).toBeUndefined();
    expect(mine.time.terms.launch).toBeCloseTo(0.93e-6, 12);
  });

  it('names a row that the probes did not print', () => {
    expect(() => measuredCalibration(findGpu('h100'), '')).toThrow('no row write_us,4096');
  });
});
