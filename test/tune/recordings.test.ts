/** On recordings that an H100 made. */
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import type { Space } from '../../src/analysis/tuning/ranking.js';
import { diff, run, tune } from '../../src/index.js';
import { decodeRecording } from '../../src/recording/decode.js';
import { shortLists } from '../../src/report/tune/short-list.js';
import { gpuperf, refusal } from '../support/cli.js';

const SOFTMAX = 'examples/tune/softmax.gpuperf';
const [HABITS, TRAINING] = ['habits', 'train_step'].map((name) => `test/fixtures/triton/${name}.gpuperf`);

describe('tune on a recording', () => {
  it('picks one that reaches 85% of the fastest that the GPU measured', () => {
    const [{ candidates, ...space }] = tune(SOFTMAX).spaces;
    expect(space).toMatchObject({
      name: 'softmax',
      gpu: 'h100-sxm',
      key: { width: 4096 },
      location: { line: 30 },
    });
    expect(candidates).toHaveLength(9);
    expect(0.85 * candidates[0].measured!).toBeLessThan(
      Math.min(...candidates.map(({ measured }) => measured!)),
    );
  });

  it('fits 80 columns, and ends with the configs to paste', () => {
    const lines = gpuperf(`tune ${HABITS}`).stdout.trimEnd().split('\n');
    expect(lines[0]).toMatch(/^scale\(n=8388608\) on H100 SXM: BLOCK=1024, about \d/);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    expect(lines.slice(-3)).toEqual([
      'Keep these configs for scale:',
      '  triton.Config({"BLOCK": 1024}, num_warps=4, num_stages=3),',
      '  triton.Config({"BLOCK": 32}, num_warps=4, num_stages=3),',
    ]);
  });

  it('says which GPUs want each config of the short list', () => {
    const space = (gpuName: string, blocks: number[]): Space => ({
      name: 'scale',
      gpu: gpuName,
      gpuName,
      candidates: blocks.map((block, index) => ({ config: {}, code: `triton.Config(${block})`, index })),
    });
    const [{ lines }] = shortLists([space('H100', [1, 2, 3, 4]), space('L4', [4, 3, 2, 1])]);
    expect(lines.map((line) => line.replace('triton.Config', ''))).toEqual([
      '# For H100 and L4',
      '(2),',
      '(3),',
      '# For H100',
      '(1),',
      '# For L4',
      '(4),',
    ]);
  });

  it('refuses flags for another kind of input before it starts anything', () => {
    expect(refusal('tune examples/tune/softmax.py --gpu h100 -D A=1,2')).toContain('a script takes no -D');
    expect(refusal('tune examples/tune/stencil.cu --gpu h100 --set a=1,2')).toContain(
      'a CUDA program takes no --set',
    );
    expect(refusal('tune examples/tune/softmax.py')).toContain('no GPU is given');
    const many = [...'ABCD'].map((name) => `-D ${name}=1,2,3,4,5,6,7,8`).join(' ');
    expect(refusal(`tune examples/tune/stencil.cu --gpu h100,4090 ${many}`)).toContain('8192 candidates');
  });

  it('says what there is to tune', () => {
    expect(refusal(`tune ${TRAINING}`)).toContain('there is no autotuned call');
    expect(refusal(`tune ${HABITS} --kernel gather`)).toContain('use scale');
  });
});

describe("a script's recording", () => {
  // 64 rows of 1000 floats, in 8 passes of 128 lanes, or 4 warps. The last pass has 104 lanes, still in 4 warps.
  it('ends loops where the index tensor says', () => {
    const { results } = run(HABITS);
    const { accesses, time } = results.find(({ id }) => id.startsWith('segment_sum'))!;
    expect(accesses!.find(({ array }) => array === 'values')!.requests).toBe(64 * 8 * 4);
    expect(time!.caveats ?? []).not.toContain('data-dependent');
    expect(
      results.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error'),
    ).toEqual([]);
  });

  it('is compared by its measured times, with the launches of a kernel together whatever L2 holds', () => {
    const { kernels } = diff(HABITS, HABITS, { kernel: 'scale' });
    const times = decodeRecording(readFileSync(HABITS)).events.flatMap((event) =>
      event.type === 'launch' && event.kernel === 1 ? event.measured! : [],
    );
    expect(kernels).toMatchObject([{ basis: 'measured', status: 'same', after: { launches: 5 } }]);
    expect(kernels[0].after!.seconds).toBeCloseTo(
      times.reduce((a, b) => a + b),
      9,
    );
  });
});
