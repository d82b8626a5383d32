import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { findGpu } from '../../src/gpu/catalog.js';
import { hostTransfers } from '../../src/model/host-transfer.js';
import { gpuperf, results } from '../support/cli.js';

/** probes/transfer.cu, on an H100 SXM with driver 580 in a virtual machine. */
const MEASURED = parse<Record<string, string>>(readFileSync('test/fixtures/systems/transfer-h100.csv'), {
  columns: true,
});

it('keeps to the measured transfers of 128 MiB and more within 5%, and to the rest within a factor of 2', () => {
  const rows = MEASURED.filter(({ method }) => method !== 'resident');
  expect(rows).toHaveLength(30);
  for (const { method, bytes, microseconds } of rows) {
    const { seconds } = hostTransfers(findGpu('h100'), +bytes)!.find(
      (each) => each.method === method.replace('pinned-', ''),
    )!;
    const miss = Math.abs(Math.log((seconds! * 1e6) / +microseconds));
    expect(miss, `${method} ${bytes}`).toBeLessThan(Math.log(+bytes >= 2 ** 27 ? 1.05 : 2));
  }
});

it('reads in place over NVLink-C2C, and says that this was not measured', () => {
  const { host } = results('bandwidth --gpu gh200 --bytes 1GB')[0].bandwidth;
  expect(host.map(({ method }) => method)).toEqual(['copy', 'managed-prefetch', 'managed-faults', 'direct']);
  expect(host[3]).toMatchObject({ link: 'c2c', bandwidth: 0.85 * 450e9, caveats: ['uncalibrated'] });
});

it('has no note on a link that nothing crosses', () => {
  expect(gpuperf('analyze --gpu a6000 --flops 1e9 --bytes 1GB').stdout).not.toMatch(/nvlink/i);
});
