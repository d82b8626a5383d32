import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { manyKernels } from '../test/report/html-inputs.js';
import { costOf, type Figure } from './measure.js';

export function figures(): Figure[] {
  const folder = mkdtempSync(join(tmpdir(), 'gpuperf-'));
  const [input, page] = ['kernels.json', 'report.html'].map((name) => join(folder, name));
  try {
    writeFileSync(input, manyKernels(1000));
    const { seconds } = costOf(['analyze', input, '--html', page]);
    return [
      { name: 'analyze --html, 1,000 kernels', value: seconds, unit: 's', atMost: 5 },
      { name: '  size of the page', value: statSync(page).size / 1e6, unit: 'MB', atMost: 5 },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
