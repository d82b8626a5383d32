/** Prints the `calibration` block of a spec: tsx scripts/calibrate.ts GPU MACHINE.csv PIPES.csv */
import { readFileSync } from 'node:fs';
import { findGpu } from '../src/gpu/catalog.js';
import { calibrationBlock, measuredCalibration } from './accuracy/probes.js';

const [gpu, ...files] = process.argv.slice(2);
try {
  if (files.length !== 2) throw new Error('usage: tsx scripts/calibrate.ts GPU MACHINE.csv PIPES.csv');
  const rows = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  console.log(calibrationBlock(measuredCalibration(findGpu(gpu), rows)));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
