import { describe, expect, it } from 'vitest';
import { gpuperf, inFolder, results } from '../support/cli.js';

const REFERENCE = 'test/fixtures/kernels/launches.yaml --gpu h100 --kernel';
const TUNING = 'test/fixtures/timed/tuning.yaml --gpu h100 --kernel';

function found(rule: string, flags: string, options = {}): any[] {
  return results(`analyze ${flags}`, options)[0].findings.filter((finding: any) => finding.rule === rule);
}

/** Loads a float, widens it, multiplies it 32 times as a double and stores a float. */
const DOUBLE_LITERAL = `.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 data) {
  .reg .b32 %r<4>;
  .reg .b64 %rd<4>;
  .reg .f32 %f;
  .reg .f64 %d;
  ld.param.u64 %rd0, [data];
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %tid.x;
  mad.lo.s32 %r2, %r0, 256, %r1;
  mul.wide.u32 %rd1, %r2, 4;
  add.s64 %rd2, %rd0, %rd1;
  ld.global.f32 %f, [%rd2];
  cvt.f64.f32 %d, %f;
  ${'fma.rn.f64 %d, %d, %d, %d;'.repeat(32)}
  cvt.rn.f32.f64 %f, %d;
  st.global.f32 [%rd2], %f;
  ret;
}`;

describe('a fix', () => {
  it.each([
    ['bytes-in-flight', `${TUNING} relu_half/n64M`, /8 neighbouring elements .* vector loads of 16 B/],
    ['uncoalesced', `${TUNING} stencil_7_point/n128 --grid 2x2x2 --args ptr,ptr,16`, /no shift aligns both/],
    ['uncoalesced', `${REFERENCE} copy_strided/stride1-offset1`, /sector boundary/],
    [
      'uncoalesced',
      `${REFERENCE} hgemm_wmma/n2048 --grid 4x4 --args ptr,ptr,ptr,256`,
      /^The fragments come straight from global memory/,
    ],
    ['uncoalesced', `${TUNING} row_sums/1Mx32`, /Give each row to 8 lanes/],
    ['divergence', `${TUNING} mandelbrot/n2048 --grid 2x2 --args ptr,32,128`, /loops of the same length/],
    ['divergence', `${REFERENCE} two_paths/bit16`, /neighbouring numbers/],
    ['data-dependent', 'test/fixtures/timed/scattered.yaml --gpu h100 --kernel add_to/1GiB', /shared memory/],
    ['register-spill', '--gpu h100 --block 256 --spill-stores 16', /^Allow more registers/],
  ])('for %s suits %s', (rule, flags, fix) => {
    expect(found(rule, flags)[0].fix).toMatch(fix);
  });

  it('is one for a load and a store in narrow blocks, though a border guard idles lane 0', () => {
    const [{ findings }] = results('analyze examples/run/smooth.gpuperf --kernel smooth');
    const fixes = findings.filter(({ rule }: any) => rule === 'uncoalesced').map(({ fix }: any) => fix);
    expect(fixes).toEqual([expect.stringMatching(/^Make the block wider than 4/)]);
  });

  it('does not halve floats that are only computed on as doubles', () => {
    const flags = '- --gpu t4 --grid 65536 --block 256 --args ptr';
    const [{ time, roofline, findings }] = results(`analyze ${flags}`, { stdin: DOUBLE_LITERAL });
    expect(findings[0].rule).toBe('slow-fp64');
    expect(time.seconds - findings[0].saving.seconds).toBeGreaterThan(roofline.memorySeconds);
  });

  it('offers no larger block whose shared memory would not fit', () => {
    const launch = '--gpu h100 --grid 1000000 --block 32 --registers 32 --measured 650us';
    expect(found('tiny-blocks', `${launch} --dynamic-smem 16KiB`)).toHaveLength(1);
    expect(found('tiny-blocks', `${launch} --dynamic-smem 32KiB`)).toEqual([]);
  });

  it('is offered for a thin grid without registers, with what it assumes', () => {
    const [{ message }] = found('low-occupancy', '--gpu h100 --grid 133 --block 256 --flops 0 --bytes 1GB');
    expect(message).toMatch(/only 8 warps of the 64 .* if a thread keeps only 16 B/);
  });
});

describe('notes about data', () => {
  it('are not repeated for each unrolled copy, nor made where data changes no cost', () => {
    const flags =
      'test/fixtures/timed/held-out.yaml --gpu h100 --kernel argmax_rows/16x50257 --grid 2 --args ptr,ptr,4177';
    expect(found('data-dependent', flags).map(({ message }) => message)).toEqual([
      expect.stringContaining('more branches'),
    ]);
  });
});

describe('the next step', () => {
  it('is reuse only where the same data moves several times', () => {
    expect(gpuperf(`analyze ${REFERENCE} softmax_rows/65536x1024`).prose).toContain('several times');
    expect(gpuperf(`analyze ${REFERENCE} triton_matmul/n2048-32x32`).prose).toContain('larger tiles');
    expect(gpuperf(`analyze ${REFERENCE} gather/n32M`).prose).not.toContain('several times');
  });
});

describe('a kernel at the roof', () => {
  it('may have its data in L2', () => {
    const copy = `--gpu h100 --grid 4096 --block 256 --registers 32 --flops 0 --bytes 24MB --measured 6us`;
    expect(results(`analyze ${copy}`)[0].time).toMatchObject({ bottleneck: 'l2', atRoof: true });
  });

  it('gets one line', () => {
    const command = `analyze ${REFERENCE} triton_softmax/32768x1001`;
    expect(gpuperf(command).prose).toMatch(
      /^[^:]*: about [^:]*at the roof[^:]* Only fewer bytes make it much faster. See --details. $/,
    );
  });
});

describe('a measured time', () => {
  const small = '--gpu h100 --grid 1024 --block 256 --registers 32 --flops 0 --bytes 16MB';

  it.each([
    ['note', '--measured 3.5us'],
    ['warning', '--measured 3.5us --cache cold'],
    ['warning', '--measured 1us'],
  ])('above the roof is a %s with %s, since only a warm L2 explains it', (severity, flags) => {
    expect(found('above-roof', `${small} ${flags}`)).toMatchObject([{ severity }]);
  });

  it('far above the estimate is said to have another limit, and leaves no fault harmless', () => {
    const kernel = { name: 'k', shared: ['float t[512]'], accesses: [{ load: 't[2 * threadIdx.x]' }] };
    inFolder({ 'k.json': JSON.stringify(kernel) });
    expect(found('bank-conflict', `k.json ${small} --measured 4us`)[0].harmless).toBe(true);
    expect(found('bank-conflict', `k.json ${small} --measured 40us`)[0].severity).toBe('warning');
    expect(gpuperf(`analyze k.json ${small} --measured 40us`).prose).toContain('something else limits it');
  });
});

describe('beside what data decides', () => {
  const GATHER = JSON.stringify({
    gpu: 'h100',
    block: 256,
    grid: 100000,
    registers: 32,
    flops: 0,
    global: ['float* a', 'int* index'],
    let: { i: 'blockIdx.x * 256 + threadIdx.x' },
    accesses: [{ load: 'a[i + 1]' }, { load: 'a[index[i]]', if: 'index[i] > 0' }],
  });

  it('the summary claims no more than is known', () => {
    const { prose } = gpuperf('analyze -', { stdin: GATHER });
    expect(prose).toContain('80% coalesced, or worse by data');
    expect(prose).toContain('may be lower, depending on buffer contents');
    expect(prose).toContain('Data decides how many lanes are active');
  });

  it('a fix does not take credit for the scatter of a gather on the same line', () => {
    const gather = 'mul.wide.u32 %rd3, %r3, 4; add.s64 %rd3, %rd0, %rd3; ld.global.f32 %f, [%rd3];';
    const loads = `.loc 1 5 1\nld.global.u32 %r3, [%rd2+4]; ${gather}`;
    inFolder({ 'k.ptx': `${DOUBLE_LITERAL.replace('ld.global.f32 %f, [%rd2];', loads)}\n.file 1 "k.cu"` });
    const [{ saving }] = found('uncoalesced', 'k.ptx --gpu h100 --block 256 --grid 100000 --args ptr');
    // Aligning it spares one sector in five of that load, so no more than a fifth of the time.
    expect(saving.share).toBeLessThan(0.2);
  });
});

it('says why PTX that cannot launch has no accesses', () => {
  inFolder({ 'k.ptx': DOUBLE_LITERAL });
  expect(gpuperf('banks k.ptx --gpu h100 --block 2048 --grid 1 --args ptr').prose).toMatch(
    /cannot launch error: A block has 2048 threads/,
  );
});
