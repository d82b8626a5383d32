import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { prepareCheck } from '../../src/check/check.js';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';
import { fileOf, gather, indices, program } from '../support/recordings.js';

const [GATE, BINARIES, KERNELS, UPGRADE] = [
  'examples/gate',
  'test/fixtures/importers/binaries',
  'test/fixtures/kernels/kernels.ptx',
  'test/fixtures/released/1/upgrade',
].map((path) => resolve(path));

const read = (file: string) => JSON.parse(readFileSync(file, 'utf8'));
const verdicts = (line: string): any[] =>
  JSON.parse(gpuperf(`check ${line} --json`).stdout).results.flatMap(({ check }) => check.verdicts);
const saxpy = (n: number, grid = 4096): string =>
  `${KERNELS} --kernel saxpy --gpu h100 --grid ${grid} --block 256 --registers 10 --args ptr,ptr,2,${n}`;

it('gives a collective no launch advice', () => {
  const [failed] = verdicts('test/fixtures/importers/traces/collective.json --min-wave-efficiency 50%');
  expect(failed).toMatchObject({ passed: false, fix: expect.stringMatching(/^Exempt/) });
});

describe('a pass', () => {
  it('needs the static shared memory, which a ROCm trace lacks', () => {
    const outcome = (flags: string) =>
      verdicts(`test/fixtures/importers/traces/amd-lds.json ${flags}`)[0].outcome;
    expect(outcome('--max-smem 40KiB')).toBe('unknown');
    expect(outcome('--max-smem 40KiB --smem 0')).toBe('kept');
    expect(outcome('--registers 32 --min-occupancy 10%')).toBe('unknown');
  });

  it.each([
    ['sm_100f.cubin', 'b200', 0],
    ['sm_100f.cubin', 'b300', 0],
    ['sm_100f.cubin', 'h100', 1],
    ['sm_100f.cubin', 'rtx-5090', 1],
    ['sm_100f.cubin', 'mi300x', 1],
    ['ptx-only.fatbin', 'rtx-5090', 0],
    ['ptx-only.fatbin', 'v100', 1],
  ])('needs code in %s that runs on %s', (file, gpu, failures) => {
    const line = `${BINARIES}/${file} --gpu ${gpu} --kernel plain --max-smem 1MiB --dynamic-smem 0`;
    expect(verdicts(line).filter(({ outcome }) => outcome === 'cannot-launch')).toHaveLength(failures);
    expect(gpuperf(`occupancy ${BINARIES}/${file} --gpu ${gpu}`).status).toBe(0);
  });

  it('needs the size of extern __shared__ memory', () => {
    const line = `${BINARIES}/kernels.ptx --gpu h100 --max-smem 48KiB --kernel`;
    const outcomes = ['dynamic_only', 'dynamic_only --dynamic-smem 1KiB', 'plain'].map(
      (rest) => verdicts(`${line} ${rest}`)[0].outcome,
    );
    expect(outcomes).toEqual(['unknown', 'kept', 'kept']);
  });

  it('needs an access that ran, unless the kernel has none', () => {
    expect(verdicts(`${saxpy(0)} --min-coalescing 100% --max-bank-conflict 1`)).toMatchObject([
      { figure: 'bankConflict', outcome: 'kept' },
      { figure: 'coalescing', outcome: 'unknown', cause: 'No global access ran in this launch.' },
    ]);
  });

  it.each(['text', 'markdown', 'github', 'junit', 'sarif'])(
    'says in %s when it rests on a sample',
    (format) => {
      const said = (grid: number) =>
        gpuperf(`check ${saxpy(256 * grid, grid)} --min-coalescing 100% --format ${format}`).prose;
      expect(said(100_000)).toMatch(/rests on a sample of \d+ of 100,000 blocks/);
      expect(said(2)).not.toContain('sample');
    },
  );

  it('shows a conflict in one block of thousands', () => {
    const { status, prose } = gpuperf([
      ...'check --gpu h100 --grid 2000 --block 32 --exact --max-bank-conflict 1'.split(' '),
      ...['--shared', 'float t[1024]', '--load', 't[blockIdx.x == 1234 ? threadIdx.x * 2 : threadIdx.x]'],
    ]);
    expect([status, prose]).toEqual([
      1,
      expect.stringMatching(/over 1-way.*2-way at worst, in block 1234,0,0/),
    ]);
  });

  it("names the baseline's kernels that a part of the log lacks", () => {
    cpSync(GATE, inFolder({}), { recursive: true });
    writeFileSync('part.log', `${readFileSync('spill.log', 'utf8').split('\n').slice(0, 6).join('\n')}\n`);
    expect(gpuperf('check part.log').prose).toContain('not in these inputs: fir');
  });
});

describe('an update of the baseline', () => {
  it('asks for the launches first', () => {
    inFolder({});
    const line = `check ${KERNELS} --kernel saxpy --gpu h100 --min-coalescing 80% --baseline b.json --update-baseline`;
    const { status, prose } = gpuperf(line);
    expect([status, existsSync('b.json')]).toEqual([1, false]);
    expect(prose).toMatch(/Give --block, --grid and --args.*Did not write b.json/);
  });

  it.each([
    'baseline.json',
    'link.json',
    'before.log',
    './gpuperf.yaml',
    'spill.log',
    '.',
    'filter.cu/a.json',
  ])('writes nothing when --output %s is refused', (output) => {
    cpSync(GATE, inFolder({}), { recursive: true });
    symlinkSync('baseline.json', 'link.json');
    const contents = () => readdirSync('.').map((file) => readFileSync(file, 'utf8'));
    const before = contents();
    expect(refusal(`check spill.log --update-baseline --json --output ${output}`)).toMatch(
      /would overwrite|cannot write/,
    );
    expect(contents()).toEqual(before);
  });

  it('keeps what another wrote meanwhile, and takes over a lock that was abandoned', () => {
    inFolder({});
    const [first, second] = ['t4', 'l4'].map((gpu) =>
      prepareCheck([], { gpu, fields: { registers: 32 }, baseline: 'b.json', updateBaseline: true }),
    );
    first.commit();
    mkdirSync('.b.json.gpuperf-lock');
    utimesSync('.b.json.gpuperf-lock', 0, 0);
    second.commit();
    expect([read('b.json').baseline.map(({ gpu }) => gpu), readdirSync('.')]).toEqual([
      ['l4', 't4'],
      ['b.json'],
    ]);
  });

  it('lets a report in an input folder be written again', () => {
    inFolder({ 'build/k.log': readFileSync(`${GATE}/before.log`) });
    const line = 'check build --max-registers 255 --format junit --output build/report.xml';
    expect([gpuperf(line).status, gpuperf(line).status]).toEqual([0, 0]);
  });
});

describe('a baseline of another release', () => {
  const edited = (file: string, fields: object): string => {
    const { version, baseline } = read(file);
    writeFileSync('edited.json', JSON.stringify({ version, baseline: [{ ...baseline[0], ...fields }] }));
    return '--baseline edited.json';
  };
  const inUpgrade = () => cpSync(UPGRADE, inFolder({}), { recursive: true });

  it('excuses the spills of a callee that 1.0.0 overlooked, but not new ones', () => {
    inUpgrade();
    const line = 'callee.log --block 256 --max-spill-bytes 0';
    expect(verdicts(`${line} --baseline callee.json`)).toMatchObject([
      { outcome: 'debt', value: 1504, modelChanged: true },
    ]);
    expect(gpuperf(`check ${line} ${edited('callee.json', { stackBytes: 0 })}`).status).toBe(1);
  });

  it('excuses an estimate that moved, unless the kernel or its launch did too', () => {
    inUpgrade();
    const n = 2 ** 20;
    const [{ value }] = verdicts(`${saxpy(n)} --max-time 1us`);
    const status = (launch: string, fields: object) =>
      gpuperf(`check ${launch} --max-time 1us ${edited('time.json', fields)}`).status;
    expect([
      status(saxpy(n), {}),
      status(saxpy(n), { seconds: value / 2 }),
      status(saxpy(n), { seconds: value / 10 }),
      status(saxpy(n), { seconds: value / 2, registers: 8 }),
      status(saxpy(2 * n, 8192), { seconds: value }),
    ]).toEqual([0, 0, 1, 1, 1]);
  });

  it('excuses a packed addition that 1.0.0 computed wrongly', () => {
    inUpgrade();
    // The lanes are 128 B apart: 4 of 32 sectors would do.
    const line = 'simd.ptx --kernel upper --gpu h100 --grid 1 --block 32 --args ptr,0 --baseline simd.json';
    expect(verdicts(line)).toMatchObject([{ value: 4 / 32, baseline: 1, passed: true, modelChanged: true }]);
  });

  it('fails a worse access in a kernel that 1.0.0 executed rightly', () => {
    inUpgrade();
    const shifted = readFileSync(KERNELS, 'utf8').replace(/(mul\.wide\.\w+\s+%\w+, %\w+), 4;/g, '$1, 8;');
    writeFileSync('k.ptx', shifted);
    const found = verdicts(`${saxpy(2 ** 20).replace(KERNELS, 'k.ptx')} --baseline time.json`);
    expect(found).toContainEqual(expect.objectContaining({ figure: 'coalescing', outcome: 'regressed' }));
  });

  it('excuses any figure of a kernel whose fingerprint is the same', () => {
    inFolder({});
    gpuperf(`check ${saxpy(2 ** 20)} --max-time 1us --baseline b.json --update-baseline`);
    const status = (n: number, fields: object) =>
      gpuperf(`check ${saxpy(n)} --max-time 1us ${edited('b.json', { seconds: 1e-9, ...fields })}`).status;
    const older = { model: '1.0.1' };
    expect([status(2 ** 20, older), status(2 ** 20 - 256, older), status(2 ** 20, {})]).toEqual([0, 1, 1]);
  });

  it('follows arrays that all have new names', () => {
    const kernel = (a: string, b: string) =>
      JSON.stringify({
        gpu: 'h100',
        block: 32,
        global: [`float* ${a}`, `float* ${b}`],
        accesses: [{ load: `${a}[2 * threadIdx.x]` }, { load: `${b}[4 * threadIdx.x]` }],
      });
    inFolder({ 'old.json': kernel('arg0', 'arg1'), 'new.json': kernel('x', 'y') });
    gpuperf('check old.json --baseline b.json --update-baseline');
    expect(gpuperf('check new.json --baseline b.json').status).toBe(0);
  });
});

it('warns of an access out of bounds, which breaks no budget', () => {
  const { status, stderr } = gpuperf(
    "check --gpu h100 --block 64 --shared 'float s[32]' --load s[threadIdx.x] --max-bank-conflict 1",
  );
  expect(status).toBe(0);
  expect(stderr).toContain('[out-of-bounds]');
});

describe('a recorded launch that finds L2 cold once', () => {
  const repeated = (times: number) => fileOf(program([indices(8), ...Array(times).fill(gather())]));

  it('is one kernel, in the report and in the baseline', () => {
    inFolder({ 'thrice.gpuperf': repeated(3), 'once.gpuperf': repeated(1) });
    expect(results('occupancy thrice.gpuperf').map(({ id }) => id)).toEqual(['gather [first]', 'gather']);
    const { prose } = gpuperf('check thrice.gpuperf --min-coalescing 80%');
    expect(prose.match(/FAIL/g)).toHaveLength(1);
    expect(prose).toContain('Failed: 1 of 1 kernel');
    expect(results('check thrice.gpuperf --baseline b.json --update-baseline')).toMatchObject([
      { id: 'gather', kernel: { launches: 3 } },
    ]);
    expect(gpuperf('check once.gpuperf --baseline b.json').prose).not.toMatch(/Removed|New/);
  });

  it('keeps maxTime only if its slowest state does', () => {
    inFolder({ 'app.gpuperf': repeated(3) });
    const [cold, warm] = results('analyze app.gpuperf').map(({ time }) => time.seconds);
    expect(cold).toBeGreaterThan(warm);
    expect(verdicts(`app.gpuperf --max-time ${(cold + warm) / 2}s`)).toMatchObject([
      { outcome: 'over-budget', value: cold },
    ]);
  });
});
