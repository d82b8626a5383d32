import { expect, it } from 'vitest';
import { inFolder, results } from '../support/cli.js';

it.each([
  ['peaks.vector.fp32', true],
  ['peaks.vector', true],
  ['peaks', true],
  ['peaks.tensor', false],
])('doubts an FP32 roofline under a spec with "unconfirmed: [%s]": %s', (path, isDoubted) => {
  inFolder({ 'gpu.yaml': `id: mine\nname: Mine\nextends: h100\nunconfirmed: [${path}]` });
  const [{ roofline, findings }] = results('roofline --gpu gpu.yaml --flops 1e9 --bytes 1e6 --dtype fp32');
  expect(roofline.peak.unconfirmed ?? false).toBe(isDoubted);
  expect(findings.some(({ rule }) => rule === 'unconfirmed-spec')).toBe(isDoubted);
});
