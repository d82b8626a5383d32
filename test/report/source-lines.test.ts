import { expect, it } from 'vitest';
import { stallLines } from '../../src/report/terminal/stalls.js';
import { PLAIN } from '../../src/report/terminal/view.js';

it.each([
  'if (i < n) out[i] = table[(int)(norm[i] * 1000) & 0xfffff] + offsets[i];',
  'sum += cuda::std::min(in[row * columns + column], limit) * weights[column]',
  'for (int k = 0; k < n; k++) accumulate(in[row * columns + k], weights[k])',
])('cuts a long source line at its end, and changes nothing else of: %s', (sourceText) => {
  const lines = [{ location: { file: 'k.cu', line: 7 }, sourceText, share: 1, stall: 'memory' }];
  const row = stallLines({ stalls: { memory: 1 }, lines }, { style: PLAIN, width: 80 }).at(-1);
  // The other columns take 25 of the 80, and the ellipsis one.
  expect(row).toBe(`  k.cu:7   100%  Memory  ${sourceText.slice(0, 54)}…`);
});
