import { it } from 'vitest';
import { importDamaged, SAMPLES } from '../importers/fuzz.js';
import { expectMarksInsideCharts } from '../report/svg-fuzz.js';
import { inFolder } from '../support/cli.js';

/** `FUZZ_RUNS=20000 npm run test:accuracy -- fuzz` runs for longer. */
const runs = Number(process.env.FUZZ_RUNS ?? 60);

it.each(SAMPLES)('a damaged %s gives sound kernels or a message', (sample) => importDamaged(sample, runs));

it('keeps every mark inside its chart, whatever the figures', () => {
  inFolder({});
  expectMarksInsideCharts(runs);
});
