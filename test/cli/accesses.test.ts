import { describe, expect, test } from 'vitest';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';

const COLUMN = "--block 32x8 --shared 'float tile[32][32]' --load 'tile[threadIdx.x][threadIdx.y]'";
const LAUNCHES = 'test/fixtures/kernels/launches.yaml';
const rulesOf = (line: string) => results(line)[0].findings.map(({ rule }: any) => rule);

describe('banks', () => {
  test('leads with the conflict, draws it and gives the declaration to paste', () => {
    const { stdout } = gpuperf(`banks --gpu h100 ${COLUMN}`);
    expect(stdout).toMatch(/^kernel on H100 SXM: 32-way bank conflict\n/);
    expect(stdout).toContain('     0  ######## ######## ######## ########  32 words\n');
    expect(stdout).toContain('    float tile[32][33];\n');
    expect(gpuperf(`banks --gpu h100 ${COLUMN}`).prose).toContain('Totals are for one block');
  });

  test('gives the same in JSON, and says what is missing', () => {
    expect(results(`banks --gpu h100 ${COLUMN}`)[0]).toMatchObject({
      missing: ['grid'],
      accesses: [{ space: 'shared', op: 'load', requests: 8, wavefronts: 256, idealWavefronts: 8 }],
      findings: [{ rule: 'bank-conflict', fix: expect.stringContaining('float tile[32][33]') }],
    });
  });

  test('says when the rule is assumed', () => {
    expect(gpuperf(`banks --gpu sm_35 ${COLUMN}`).prose).toContain('assumed for this GPU');
  });

  test('prefers a swizzle when padding would cost a block', () => {
    // Four blocks of 40 KiB and their reserved 1 KiB fill the 164 KiB of an A100 exactly.
    const line =
      "banks --gpu a100 --block 128 --registers 32 --shared 'half a[320][64]' --ldmatrix 'a[lane][0]'";
    expect(results(line)[0].layouts[0]).toMatchObject({
      kind: 'swizzle',
      occupancy: { blocksPerSmBefore: 4, blocksPerSm: 4 },
      alternative: { kind: 'padding', extraBytes: 320 * 16, occupancy: { blocksPerSm: 3 } },
    });
  });

  test('takes addresses, loops, conditions and locals as flags, and keeps their order', () => {
    expect(results('banks --gpu h100 --grid 100 --load 0,256,-,512 --width 8')[0].accesses).toMatchObject([
      { requests: 1, wavefronts: 3 },
    ]);
    const line =
      "banks --gpu h100 --block 64 --shared 'float s[n]' --set n=512 --let t=threadIdx.x --store s[t] --load s[2*t+j] --for 'j=0,min(3,4)' --if 't < 32'";
    expect(results(line)[0].accesses).toMatchObject([
      { op: 'store', requests: 3 },
      { op: 'load', wavefronts: 6 },
    ]);
    expect(refusal("banks --gpu h100 --block 32 --if 'lane < 3'")).toContain('--if has no access');
  });

  test('reports executed PTX by source line', () => {
    const [{ findings, layouts }] = results(`banks ${LAUNCHES} --kernel transpose_tiled/n1024`);
    expect(findings).toMatchObject([{ rule: 'bank-conflict', location: { line: 31 } }]);
    expect(layouts).toMatchObject([{ kind: 'padding', extraBytes: 128, wavefronts: 65_536 }]);
  });
});

describe('coalesce', () => {
  const strided =
    "coalesce --gpu h100 --block 256 --grid 65536 --global 'float* a' --let i=blockIdx.x*256+threadIdx.x";

  test('keeps what a request wastes apart from what the launch moves', () => {
    expect(gpuperf(`${strided} --load a[3*i] --load a[3*i+1] --load a[3*i+2]`).prose).toContain(
      'reads 201 MB and writes nothing, no more than ideal',
    );
    expect(gpuperf(`${strided} --load a[3*i]`).prose).toContain('No lane wants 134 MB');
  });

  test('says that it sampled, unless --exact runs every block', () => {
    const line = "coalesce --gpu h100 --block 32 --grid 5000 --global 'float* a' --load a[blockIdx.x]";
    expect(gpuperf(line).prose).toMatch(/sample: \d+ of 5000 blocks/);
    expect(results(`${line} --exact --if 'blockIdx.x == 777'`)[0].accesses[0]).toMatchObject({ requests: 1 });
  });

  test('has a finding for each kind of fault, and none for the edge of a grid', () => {
    expect(rulesOf(`${strided} --load a[i-1]`)).toEqual(['out-of-bounds', 'uncoalesced']);
    expect(rulesOf(`${strided} --load a[2*i] --width 16`)).toContain('misaligned');
    expect(rulesOf(`${strided} --load a[a[i]]`)).toEqual(['data-dependent']);
    expect(rulesOf(`${strided} --load a[i] --if 'lane < 16'`)).toEqual(['divergence']);
    expect(rulesOf(`${strided} --load a[i] --if 'i > 0 && i < 1000001'`)).toEqual([]);
  });
});

test('the example has the counts that an H100 measured, and each command keeps to its memory', () => {
  const total = (command: string, key: string) =>
    results(`${command} examples/transpose.yaml`).map(({ accesses }) =>
      accesses.reduce((all: number, access: any) => all + access[key], 0),
    );
  expect(total('banks', 'wavefronts')).toEqual([0, 69_206_016, 4_194_304]);
  expect(total('coalesce', 'sectors')).toEqual([8_388_608 + 67_108_864, 2 * 8_388_608, 2 * 8_388_608]);
});

test.each(['h100', 'mi300x', 'sm_13'])('reports fit 80 columns on %s', (gpu) => {
  const flags = `--gpu ${gpu} --block 64 --shared 'double s[4096]' --global 'char* a' --load s[threadIdx.x*8] --load a[threadIdx.x*9999]`;
  for (const command of ['banks', 'coalesce', 'coalesce --details']) {
    const { stdout } = gpuperf(`${command} ${flags}`);
    expect(stdout).toContain('#');
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  }
});

test('a mistake in a descriptor is shown at its line', () => {
  inFolder({
    'k.yaml': 'name: k\nblock: 32\nshared: ["float t[32]"]\naccesses:\n  - load: t[0]\n  - store: t[lnae]\n',
  });
  expect(refusal('banks k.yaml --gpu h100')).toMatch(
    /k\.yaml:6:\d+: unknown name "lnae"[^]*did you mean "lane/,
  );
});
