import { describe, expect, it } from 'vitest';
import { gpuperf, refusal, results } from '../support/cli.js';

const [BANDWIDTH, TENSOR] = [3350e9, 989.4e12];
const ATTENTION = 'roofline examples/what-if/attention.yaml';
const TRAINING = 'roofline examples/what-if/training.yaml';

/** Of both examples: the bytes of Q and of P, and the FLOPs of one product. */
const [VECTORS, MATRIX, PRODUCT] = [32 * 4096 * 128 * 2, 32 * 4096 ** 2 * 2, 2 * 32 * 4096 ** 2 * 128];

const piped = (...kernels: object[]) => ({
  stdin: JSON.stringify({
    gpu: 'h100',
    kernels: kernels.map((each, i) => ({ name: `k${i}`, flops: 0, ...each })),
  }),
});
const whatIf = (line: string, options = {}) => results(line, options)[0].whatIf;

describe('another type or unit', () => {
  const retyped = (flags: string) =>
    whatIf(`roofline --gpu h100 --flops 1e12 --bytes 1e9 ${flags}`).after.kernels[0].roofline;

  it.each([
    ['--dtype fp32 --to-dtype bf16', 'bf16', 'vector', 0.5e9],
    ['--dtype fp32 --to-dtype bf16 --to-unit tensor', 'bf16', 'tensor', 0.5e9],
    ['--dtype fp32 --to-unit tensor', 'tf32', 'tensor', 1e9],
    ['--dtype fp32 --to-dtype fp8', 'fp8', 'tensor', 0.25e9],
    ['--dtype fp64 --to-unit tensor', 'fp64', 'tensor', 1e9],
    ['--dtype bf16 --to-dtype fp32', 'fp32', 'vector', 2e9],
  ])('%s', (flags, dtype, unit, bytes) => {
    expect(retyped(flags)).toMatchObject({ peak: { dtype, unit }, bytes });
  });

  it('gains only where compute is the bound', () => {
    const [matmul, matvec] = results('roofline examples/what-if/precision.yaml --to-unit tensor');
    expect(matmul.whatIf.speedup).toBeCloseTo(494.7 / 66.9);
    expect(matvec.whatIf.speedup).toBe(1);
  });

  it('leaves out a GPU without the type', () => {
    const [h100, a100] = results('roofline --gpu h100,a100 --flops 0 --bytes 1GB --to-dtype fp8');
    expect(h100.whatIf.speedup).toBe(4);
    expect(a100.skipped[0].reason).toContain('no tensor fp8 peak');
  });
});

describe('fusion', () => {
  it('keeps the scores of attention on the chip', () => {
    const { before, after, tensors } = whatIf(`${ATTENTION} --fuse`);
    expect(before.minSeconds).toBeCloseTo((4 * VECTORS + 4 * MATRIX) / BANDWIDTH, 12);
    expect(after.bytes).toBe(4 * VECTORS);
    expect(after.minSeconds).toBeCloseTo((2 * PRODUCT) / TENSOR, 12);
    expect(tensors).toEqual(['S', 'P'].map((name) => ({ name, fate: 'on-chip', savedBytes: 2 * MATRIX })));
  });

  it('still stores what a kernel outside the chain reads', () => {
    const chain = piped(
      { reads: { a: 100 }, writes: { b: 10 } },
      { reads: { b: 10, a: 100 }, writes: { c: 1 } },
      { reads: { b: 10 } },
    );
    const { after, tensors } = whatIf('roofline - --fuse --kernel k0 --kernel k1', chain);
    expect(after.bytes).toBe(100 + 10 + 1);
    expect(tensors.map(({ fate }: any) => fate)).toEqual(['read-once', 'stored']);
  });

  it('loads and stores once what is updated in place, and keeps unnamed traffic', () => {
    const update = { reads: { x: 100 }, writes: { x: 100 } };
    expect(
      whatIf('roofline - --fuse', piped(update, update, { reads: { x: 100 }, bytes: 107 })).after.bytes,
    ).toBe(207);
  });

  it.each([
    [[{ reads: { a: 1 } }], 'two kernels or more'],
    [[{ writes: { a: 1 } }, { reads: { b: 1 } }], 'shares no tensor'],
    [[{ writes: { a: 9 }, bytes: 1 }, { reads: { a: 9 } }], 'more than its bytes'],
    [[{ writes: { a: 1 }, flops: undefined }, { reads: { a: 1 } }], 'has no flops'],
  ])('refuses %j', (kernels, message) => {
    expect(refusal('roofline - --fuse', piped(...kernels))).toContain(message);
  });

  it('refuses a chain with a gap', () => {
    expect(refusal(`${ATTENTION} --fuse --kernel scores --kernel mix`)).toContain('"softmax" runs between');
  });
});

describe('recomputation', () => {
  it('pays for the probabilities of attention', () => {
    const { before, after, breakEvenFlops, tensorBytes } = whatIf(`${TRAINING} --recompute P`);
    const stored = (3 * (MATRIX + 2 * VECTORS)) / BANDWIDTH;
    expect(before.minSeconds).toBeCloseTo(stored, 12);
    expect(after).toMatchObject({ flops: 4 * PRODUCT, bytes: 8 * VECTORS });
    expect(tensorBytes).toBe(MATRIX);
    expect(breakEvenFlops / ((stored * TENSOR) / 2 - PRODUCT)).toBeCloseTo(1, 6);
  });

  it('does not pay for a hidden layer', () => {
    expect(whatIf(`${TRAINING} --recompute H`).speedup).toBeCloseTo(3 / 4);
    expect(gpuperf(`${TRAINING} --recompute H`).prose).toContain('1.33x as slow');
  });

  it('never pays when the inputs are larger than the tensor', () => {
    const kernels = piped(
      { flops: 1, reads: { a: 1000 }, writes: { b: 1 } },
      { reads: { b: 1 } },
      { reads: { b: 1 } },
    );
    expect(whatIf('roofline - --recompute b', kernels).breakEvenFlops).toBeUndefined();
    expect(gpuperf('roofline - --recompute b', kernels).prose).toContain('would not pay even with no FLOPs');
  });

  it('keeps a producer that has other results, and reads a shared input once', () => {
    const kernels = piped({ reads: { a: 100 }, writes: { b: 10, c: 1 } }, { reads: { a: 100, b: 10 } });
    expect(
      whatIf('roofline - --recompute b', kernels).after.kernels.map(({ roofline }: any) => roofline.bytes),
    ).toEqual([101, 100]);
  });

  it('refuses a tensor whose input is overwritten before it is needed', () => {
    const kernels = piped({ reads: { a: 8 }, writes: { b: 8 } }, { writes: { a: 8 } }, { reads: { b: 8 } });
    expect(refusal('roofline - --recompute b', kernels)).toContain('"k1" overwrites');
  });

  it.each([
    ['--recompute dV2', 'did you mean'],
    ['--recompute constructor', 'no kernel writes'],
    ['--recompute O', 'no later kernel reads'],
    ['--recompute P --fuse', 'one change'],
  ])('refuses %s', (flags, message) => {
    expect(refusal(`${TRAINING} ${flags}`)).toContain(message);
  });
});
