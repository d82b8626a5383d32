import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { formatSeconds } from '../../src/base/format.js';
import * as core from '../../src/core.js';
import * as library from '../../src/index.js';
import { decodeRecording } from '../../src/recording/decode.js';
import { contentsOf, type RecordedEvent, type Recording } from '../../src/recording/recording.js';
import { gpuperf, inFolder, refusal, results } from '../support/cli.js';
import {
  BUFFER_BYTES,
  fileOf,
  gather,
  IN,
  INDEX,
  indices,
  OUT,
  program,
  write,
} from '../support/recordings.js';

const EXAMPLE = 'examples/run/smooth.gpuperf';
const READ = { type: 'read', address: OUT, bytes: 4, uncomputed: true } as const;

function reportOf(recording: Recording, flags = '') {
  inFolder({ 'app.gpuperf': fileOf(recording) });
  const { status, stdout } = gpuperf(`run app.gpuperf --json ${flags}`);
  return { status, ...JSON.parse(stdout) };
}

function textOf(recording: Recording) {
  inFolder({ 'app.gpuperf': fileOf(recording) });
  return gpuperf('run app.gpuperf');
}

/** For the file that the test has just reported on. */
const proseOfSame = (): string => gpuperf('run app.gpuperf').prose;

function editedModule(edit: (ptx: string) => string): Recording['modules'][number] {
  const ptx = Buffer.from(program([]).modules[0].contents.read()).toString();
  return { type: 'module', contents: contentsOf(Buffer.from(edit(ptx))) };
}

const gathered = ({ accesses }): number => accesses.find(({ array }) => array === 'in').sectors;
const repeat = <T>(length: number, make: (i: number) => T): T[] => Array.from({ length }, (_, i) => make(i));

describe.each(['run', 'coalesce'])('%s warns', (command) => {
  const warningsOf = (recording: Recording): string => {
    inFolder({ 'app.gpuperf': fileOf(recording) });
    return gpuperf(`${command} app.gpuperf`).stderr;
  };

  it('that line numbers are those of the PTX, only where the build has none of the source', () => {
    expect(gpuperf(`occupancy ${EXAMPLE}`).stderr).toBe('');
    expect(warningsOf(program([gather()]))).toMatch(/for gather, .*embedded PTX.*CMAKE_CUDA_FLAGS=-lineinfo/);
  });

  it('of a kernel that is given pinned memory, and not of a copy from it', () => {
    const recording = program([gather()]);
    recording.events.unshift({ type: 'allocate', address: 2 ** 41, bytes: BUFFER_BYTES, kind: 'pinned' });
    expect(warningsOf(recording)).not.toContain('pinned');
    Object.assign(recording.events[1], { kind: 'pinned' });
    expect(warningsOf(recording)).toContain('pinned host memory is passed to gather');
  });
});

it.each(['run', 'tune'])("%s says where the program's own flags go", (command) =>
  expect(gpuperf(`${command} ${EXAMPLE} --size 3`).stderr).toContain('own arguments after --'),
);

it('says on a terminal, and only there, that a script starts', () => {
  inFolder({ 'app.py': '' });
  const stderrOf = (isTTY: boolean): string => refusal('run app.py --gpu h100 --python ./none', { isTTY });
  expect(stderrOf(true)).toMatch(/^Running app.py for H100 SXM…\n.*cannot start/);
  expect(stderrOf(false)).toMatch(/^error: cannot start/);
});

describe('the report', () => {
  it('lists every launch in order, with the result of its data, and their total', () => {
    const { launches, results, total } = reportOf(
      program([indices(1), gather(), gather(), indices(8), gather(), indices(2), gather()]),
    );
    const own = launches.map(({ id }) => results.find((result) => result.id === id));
    expect(own.map(gathered)).toEqual([4, 4, 32, 8]);
    expect(launches.map(({ seconds }) => seconds)).toEqual(own.map(({ time }) => time.seconds));
    expect(total.seconds).toBeCloseTo(
      launches.reduce((sum, { seconds }) => sum + seconds, 0),
      12,
    );
  });

  it('folds repeats, names the longest kernel and its fix, and fits 80 columns', () => {
    const { status, stdout, prose } = gpuperf(`run ${EXAMPLE}`);
    expect(status).toBe(0);
    expect(prose).toMatch(
      /^smooth\.cu on H100 SXM: 11 launches, about .* 1 smooth 1024x64 4x64 10 .* 11 gather 32 256 1 /,
    );
    expect(prose).toMatch(/What to fix first warning: smooth: .*\[uncoalesced\].* over 10 launches/);
    expect(Math.max(...stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
  });

  it('is what the library returns, and has the results of analyze, in Node and in the core', () => {
    const times = ({ results }) => results.map(({ id, time }) => [id, time.seconds]);
    // The example has a cubin, and this kernel of it is short.
    expect(times(core.analyze({ bytes: readFileSync(EXAMPLE) }, { kernel: 'gather' }))).toEqual(
      times(library.analyze(EXAMPLE, { kernel: 'gather' })),
    );

    const { status, ...printed } = reportOf(program([indices(1), gather(), gather(), indices(8), gather()]));
    expect(printed.results).toHaveLength(3);
    expect(library.run('app.gpuperf')).toEqual(printed);
    expect(printed.results).toMatchObject(results('analyze app.gpuperf'));
    expect(times(core.analyze({ bytes: readFileSync('app.gpuperf') }))).toEqual(times(printed));
  });

  it('analyzes once the launches whose arguments steer nothing', () => {
    const { results, launches } = reportOf(
      program([indices(1), ...repeat(300, (scale) => gather({ scale }))]),
    );
    expect(launches).toHaveLength(300);
    expect(results.map(({ id, kernel }) => [id, kernel.launches])).toEqual([
      ['gather [first]', 1],
      ['gather', 299],
    ]);
  });

  it('samples many distinct launches, says so, and keeps a rare shape', () => {
    const steps = program([
      indices(1),
      ...repeat(300, (shift) => gather({ shift })),
      gather({ block: [16, 1, 1] }),
    ]);
    const { results: own, launches } = reportOf(steps);
    expect(own.length).toBeLessThanOrEqual(34);
    expect(own.reduce((count, { kernel }) => count + kernel.launches, 0)).toBe(301);
    expect(launches[7]).toMatchObject({ grid: [1, 1, 1], block: [32, 1, 1] });
    expect(launches.at(-1).id).toContain('block=16');
    expect(proseOfSame()).toContain('A sample stands for the many distinct launches of gather');
    expect(gpuperf('occupancy app.gpuperf').stderr).toContain('only a sample');
    expect(results('occupancy app.gpuperf --exact')).toHaveLength(301);
  });

  it("prices a library's product, joins the rows of a copy, and names what it leaves out", () => {
    const report = reportOf(
      program([
        { type: 'write', address: IN, bytes: 31_500 },
        { type: 'write', address: IN + 32_768, bytes: 31_500, continues: true },
        { type: 'write', address: INDEX, bytes: 64, direct: true },
        {
          type: 'gemm',
          call: 'cublasHgemm',
          m: 512,
          n: 256,
          k: 128,
          batch: 1,
          dtype: 'fp16',
          reads: [],
          writes: [],
        },
        { type: 'opaque', name: 'cublasSaxpy', count: 2 },
        { type: 'opaque', name: 'void fill<float>(float*)' },
      ]),
    );
    expect(report.total.seconds).toBe(results('gemm 512x256x128 --dtype fp16 --gpu h100')[0].time.seconds);
    // 63 kB at PCIe 5's 63 GB/s.
    expect(report.transfers).toEqual([{ step: 3, kind: 'upload', bytes: 63_000, minSeconds: 1e-6 }]);
    expect(proseOfSame()).toContain(
      'Not analyzed: 3 calls with no code to read: cublasSaxpy and fill<float>. The total leaves them out.',
    );
  });

  it('puts a measurement beside the estimate', () => {
    const recording = program([
      indices(1),
      gather({ measured: 2e-6 }),
      gather({ measured: 4e-6 }),
      { type: 'opaque', name: 'nccl', measured: 18e-6 },
    ]);
    recording.program.device = { name: 'NVIDIA H100 80GB HBM3' };
    const { prose } = textOf(recording);
    // 18 of 2 + 4 + 18 µs.
    expect(prose).toMatch(/leaves out library calls that took 75% of the GPU's time\. # Kernel/);
    expect(prose).toMatch(/\(measured 6 µs\).* Measured .* 3 µs .*75% of the GPU's time/);
    expect(prose).not.toContain('computed nothing');
  });

  it('gives no upper bound where unknown data ends a loop', () => {
    // Each thread goes round as often as its index says.
    const module = editedModule((ptx) =>
      ptx
        .replace('.reg .b32', '.reg .pred %p; .reg .b32')
        .replace('ld.global.f32', 'again: ld.global.f32')
        .replace(
          'ret;',
          'add.s64 %d6, %d6, 128; sub.s32 %r1, %r1, 1; setp.gt.s32 %p, %r1, 0; @%p bra again; ret;',
        ),
    );
    const looping = (events: RecordedEvent[]): Recording => ({ ...program(events), modules: [module] });
    expect(textOf(looping([indices(1), gather()])).prose).toMatch(/^app.cu on H100 SXM: 1 launch, about /);

    const { total } = reportOf(looping([{ type: 'write', address: INDEX, bytes: 128 }, gather(), gather()]));
    const least = `at least ${formatSeconds(total.best ?? total.seconds)}`;
    expect(total.partial).toBe(2);
    expect(proseOfSame()).toMatch(
      new RegExp(`^app.cu on H100 SXM: 2 launches, ${least} .* no upper bound\\. # .* ≥\\d`),
    );
    expect(gpuperf('analyze app.gpuperf --details').prose).toMatch(/^gather.* on H100 SXM: at least \d/);
  });

  it('leads with what to do when torch.compile had no GPU, and a gate warns of it', () => {
    const { prose } = textOf(
      program([{ type: 'unsupported', call: 'torch.compile' }, READ, indices(1), gather()]),
    );
    expect(prose).toMatch(
      /The kernels of torch.compile are missing.* Record the script .* # Kernel .*before any launch/,
    );
    expect(prose).not.toContain('got an error');
    expect(gpuperf('check app.gpuperf --min-coalescing 50%').stderr).toMatch(
      /torch.compile.*launches may be missing/,
    );
  });

  it('keeps the other launches when one cannot be analyzed, and counts that one as unknown', () => {
    const recording = program([indices(1), gather(), gather({ kernel: 1 })]);
    recording.modules.push(
      editedModule((ptx) => ptx.replace('gather', 'broken').replace('ret;', 'bra nowhere;')),
    );
    recording.kernels.push({ type: 'kernel', symbol: 'broken', module: 1 });
    const { total, launches } = reportOf(recording);
    expect(total).toMatchObject({ seconds: launches[0].seconds, withoutEstimate: 1 });
    expect(launches[1]).not.toHaveProperty('seconds');
    expect(proseOfSame()).toMatch(/for 1 of them.*No estimate: broken: .*nowhere/);
  });
});

describe('a program that goes wrong', () => {
  it.each([
    [{ cause: 'signal', detail: 'SIGSEGV' }, 'The program crashed (SIGSEGV)'],
    [{ cause: 'timeout', detail: '5 s' }, 'time limit of 5 s'],
    [{ cause: 'limit', detail: 'launches' }, '--max-launches'],
    [{ cause: 'exit', status: 2 }, 'exited with status 2'],
  ] as const)('is reported as incomplete, and passes no gate: %j', (ending, words) => {
    const { status, prose } = textOf(program([indices(1), gather()], ending));
    expect(status).toBe(1);
    expect(prose).toMatch(/: 1 launch, .*incomplete:/);
    expect(prose).toContain(words);
    expect(gpuperf('check app.gpuperf --min-coalescing 50%').status).toBe(2);
  });

  it('may find its results wrong, which names the first read', () => {
    const { status, prose } = textOf(
      program([indices(1), gather(), READ, gather(), READ], { cause: 'exit', status: 1 }),
    );
    expect(status).toBe(0);
    expect(prose).toMatch(/Kernels computed nothing.*after launch 1; from there on a real run may differ/);
    expect(gpuperf('check app.gpuperf --min-coalescing 50%')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('status 1'),
    });
  });

  it('gets a finding for a refused launch, which takes no time and changes no other id', () => {
    const refused = gather({
      type: 'refusal',
      grid: [0, 1, 1],
      error: 'cudaErrorInvalidValue',
      reason: 'The grid is empty.',
    });
    const { launches } = reportOf(program([indices(1), refused, gather(), refused]));
    expect(launches).toMatchObject([{ id: 'gather' }]);
    expect(proseOfSame()).toMatch(
      /error: gather: The grid is empty\. The program got cudaErrorInvalidValue\. \[launch-failure\] This happened 2 times/,
    );
    expect(gpuperf('check app.gpuperf --min-coalescing 50%').status).toBe(1);
  });

  it('is refused with the cause when it launched nothing', () => {
    inFolder({
      'app.gpuperf': fileOf(
        program([{ type: 'unsupported', call: 'cudaIpcOpenMemHandle' }], { cause: 'exit', status: 1 }),
      ),
    });
    expect(refusal('run app.gpuperf')).toMatch(/status 1 before any launch[^]*cudaIpcOpenMemHandle/);
  });
});

it('takes arguments that do not fit, and copies that double the contents, without harm', () => {
  const doubling = repeat(
    30,
    (i) => ({ type: 'copy', address: INDEX + 2 ** (i + 1), from: INDEX, bytes: 2 ** (i + 1) }) as const,
  );
  const large = { type: 'allocate', address: INDEX, bytes: 2 ** 31, kind: 'device' } as const;
  const { prose } = textOf(
    program([large, write(INDEX, new Uint8Array(1)), ...doubling, gather({ args: ['00'] })]),
  );
  expect(prose).toContain('do not fit its parameters');
});

describe('--save', () => {
  it('keeps only the contents that addresses depend on, and loses no result', () => {
    const secret = write(IN, new Float32Array(BUFFER_BYTES / 4).fill(7));
    const before = reportOf(program([secret, indices(4), gather()]), '--save small.gpuperf');
    const writes = decodeRecording(readFileSync('small.gpuperf')).events.filter(
      (event) => event.type === 'write',
    );
    expect(writes.map(({ address, contents }) => [address, contents?.length])).toEqual([
      [IN, undefined],
      [INDEX, 128],
    ]);
    expect(results('run small.gpuperf').map(({ time, id }) => [id, time.seconds, time.terms])).toEqual(
      before.results.map(({ time, id }) => [id, time.seconds, time.terms]),
    );
  });

  it('never replaces its input', () => {
    inFolder({ 'app.gpuperf': fileOf(program([gather()])) });
    expect(refusal('run app.gpuperf --save app.gpuperf')).toContain('would overwrite the input');
  });
});

it.each([
  ['run', 'no program is given'],
  ['run nothing.cu --gpu h100', 'cannot read "nothing.cu"'],
  ['run . --gpu h100', 'RUNTIME_LIBRARY=Shared'],
  ['run CMakeLists.txt', 'is a CMake project'],
  ['run k.cu', 'no GPU is given'],
  ['run k.cu --gpu mi300x', 'does not run CUDA'],
  ['run k.cu --gpu sm_90', 'how many SMs'],
  ['run k.cu --gpu h100,a100', 'one GPU'],
  ['run k.cu --gpu h100 -D 1=2', 'write -D NAME=VALUE'],
  ['run k.cu --gpu h100 --timeout soon', '--timeout'],
  ['run k.cu notes.txt --gpu h100', 'arguments after --'],
  ['run notes.txt --gpu h100 -D N=1', 'is built already'],
  ['run app.gpuperf -- 1', 'takes no arguments'],
  ['run empty.gpuperf', 'not a recording'],
])('refuses "%s" before it starts anything', (line, message) => {
  inFolder({
    'CMakeLists.txt': '',
    'k.cu': '',
    'notes.txt': '',
    'empty.gpuperf': '',
    'app.gpuperf': fileOf(program([gather()])),
  });
  expect(refusal(line)).toContain(message);
});
