import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findGpu } from '../../src/gpu/catalog.js';
import { footprintOf } from '../../src/warp/sampling/footprint.js';
import { toLanes } from '../../src/warp/lanes.js';
import { Recorder } from '../../src/warp/sampling/recorder.js';
import type { Op } from '../../src/warp/simulation.js';
import type { Site } from '../../src/warp/tally/site.js';
import { plainSectors, plainWavefronts } from './reference.js';
import { cases } from '../support/properties.js';

function tallyOn(gpu: string, site: Partial<Site>) {
  return new Recorder(findGpu(gpu), [64, 1, 1]).tally({
    space: 'shared',
    op: 'load',
    label: '',
    width: 4,
    ...site,
  });
}

function request(gpu: string, site: Partial<Site>, addresses: (number | null)[]) {
  const tally = tallyOn(gpu, site);
  tally.add(toLanes(addresses), 0);
  return tally.access();
}

const strided = (stride: number, lanes = 32) => Array.from({ length: lanes }, (_, lane) => lane * stride);

const anyRequest = fc
  .record({
    width: fc.constantFrom(1, 2, 4, 8, 16),
    slots: fc
      .constantFrom(3, 40, 600)
      .chain((most) => fc.array(fc.option(fc.nat(most)), { minLength: 32, maxLength: 32 })),
    sharing: fc.constantFrom(0, 0, 1, 2, 3),
  })
  .map(({ width, slots, sharing }) => ({
    width,
    addresses: slots.map((slot, lane) => (slot === null ? null : (slots[lane & ~sharing] ?? 0) * width)),
  }));

describe('the bank rule', () => {
  test('gives every request that was measured on an H100', () => {
    const rows = readFileSync('test/fixtures/hardware/banks-h100.csv', 'utf8').trim().split(/\r?\n/).slice(1);
    const wrong = rows.filter((row) => {
      const [instruction, width, wavefronts, , addresses] = row.split(',');
      const [op, matrices] = instruction.split('.');
      const site = {
        op: op as Op,
        width: Number(width),
        matrices: matrices ? Number(matrices[1]) : undefined,
      };
      const lanes = addresses.split(' ').map((address) => (address === '-' ? null : Number(address)));
      return request('h100', site, lanes).wavefronts !== Number(wavefronts);
    });
    expect(rows).toHaveLength(3000);
    expect(wrong).toEqual([]);
  });

  test('agrees with the plain rule', () => {
    fc.assert(
      fc.property(
        anyRequest,
        fc.constantFrom('load' as const, 'store' as const),
        ({ width, addresses }, op) => {
          expect(request('h100', { op, width }, addresses)).toMatchObject(
            plainWavefronts(addresses, width, op),
          );
        },
      ),
      { seed: 3, numRuns: cases(1000) },
    );
  });

  test.each([
    [4, [0, 2, 6, 14, 30, 62, 62, 62]],
    [8, [0, 4, 12, 28, 60, 60, 60]],
    [16, [0, 8, 24, 56, 56, 56]],
  ])('gives the conflict counters of an MI300X for %i-byte loads at doubling strides', (width, extra) => {
    const accesses = extra.map((_, doublings) =>
      request('gfx942', { width }, strided(width << doublings, 64)),
    );
    expect(accesses.map((access) => access.wavefronts! - access.idealWavefronts!)).toEqual(extra);
  });

  test("follows AMD's groups of lanes, which are not runs", () => {
    // Lanes 0 and 20 are served together, and lanes 0 and 4 are not.
    const pair = (other: number) =>
      strided(0, 64).map((_, lane) => (lane === 0 ? 0 : lane === other ? 128 : null));
    const full = (other: number) => strided(16, 64).map((address, lane) => pair(other)[lane] ?? address);
    expect(request('gfx942', { width: 16 }, full(20)).wavefronts).toBe(9);
    expect(request('gfx942', { width: 16 }, full(4).with(16, 64)).wavefronts).toBe(8);
  });

  test("has Tesla's 16 banks and Kepler's 8-byte banks, and says that they are assumed", () => {
    expect(request('sm_13', {}, strided(64))).toMatchObject({
      wavefronts: 32,
      idealWavefronts: 2,
      caveats: ['assumed-rule'],
    });
    expect(request('sm_35', {}, strided(8))).toMatchObject({ wavefronts: 1, caveats: ['assumed-rule'] });
    expect(request('sm_35', {}, strided(128)).wavefronts).toBe(16);
    expect(request('h100', {}, strided(8)).caveats).toBeUndefined();
  });
});

describe('the sector rule', () => {
  test('agrees with the plain rule, above 2^32 too', () => {
    fc.assert(
      fc.property(anyRequest, fc.constantFrom(0, 3, 2 ** 40 + 48), ({ width, addresses }, base) => {
        const moved = addresses.map((address) => (address === null ? null : address + base));
        expect(request('h100', { space: 'global', width }, moved)).toMatchObject(plainSectors(moved, width));
      }),
      { seed: 4, numRuns: cases(1000) },
    );
  });

  test('counts whole lines on AMD', () => {
    expect(request('gfx90a', { space: 'global' }, strided(4, 64))).toMatchObject({
      sectors: 4,
      idealSectors: 4,
    });
    expect(request('gfx942', { space: 'global' }, strided(4, 64))).toMatchObject({
      sectors: 2,
      idealSectors: 2,
    });
  });

  test.each([
    ['contiguous', strided(4)],
    ['contiguous', strided(4).reverse()],
    ['contiguous', strided(4).map((address) => address + (address >= 64 ? 4032 : 0))],
    ['broadcast', strided(0)],
    ['misaligned', strided(4).map((address) => address + 4)],
    ['strided', strided(12)],
    ['scattered', strided(4).map((address) => address * address)],
  ])('names a %s request', (kind, addresses) => {
    expect(request('h100', { space: 'global' }, addresses).pattern?.kind).toBe(kind);
  });
});

test('a pattern at an address counts as its lanes do', () => {
  const site = fc.record({
    space: fc.constantFrom('shared' as const, 'global' as const),
    arrayBytes: fc.constantFrom(undefined, 9000),
  });
  fc.assert(
    fc.property(
      anyRequest,
      site,
      fc.array(fc.nat(40), { minLength: 30 }),
      ({ width, addresses }, where, steps) => {
        const active = addresses.filter((address) => address !== null);
        fc.pre(active.length > 0);
        const relative = addresses.map((address) => (address === null ? null : address - active[0]));
        const { mask, addresses: offsets } = toLanes(relative);
        const pattern = {
          mask,
          offsets: offsets.slice(0, 32),
          lowest: Math.min(...active) - active[0],
          highest: Math.max(...active) - active[0],
        };
        const [fast, plain] = [0, 1].map(() => tallyOn('h100', { ...where, width }));
        for (const address of steps.map((step) => active[0] + (step === 7 ? 1 : step * width))) {
          fast.addAt(pattern, address, 0);
          plain.add(toLanes(relative.map((offset) => (offset === null ? null : address + offset))), 0);
        }
        const [one, other] = [fast, plain].map((tally) => [
          tally.access(),
          footprintOf([tally.ledger as Recorder]),
          tally.recorded?.all(),
        ]);
        expect(one).toEqual(other);
      },
    ),
    { seed: 8, numRuns: cases(100) },
  );
});

describe('a request that depends on data', () => {
  test.each([
    ['addUnknown', 4, 1, 32],
    ['addShifted', 4, 4, 5],
    ['addOptional', 8, 1, 8],
  ] as const)('has a best and a worst case by %s', (method, stride, best, worst) => {
    const tally = tallyOn('h100', { space: 'global' });
    tally[method](toLanes(strided(stride)), 0);
    expect(tally.access()).toMatchObject({
      best: { sectors: best },
      worst: { sectors: worst },
      caveats: ['data-dependent'],
    });
    expect(tally.access().sectors).toBeUndefined();
  });
});
