/** Inputs that the tests of the page share with those in the browser. */

export const AWKWARD_NAMES = [
  '</script><script>window.ran=1</script>',
  '<img src=x onerror="window.ran=1">',
  `" onmouseover='window.ran=1' &amp; ]]> <!--`,
  'bell\u0007\u001b[31m\u202e\uffff',
];
export const AWKWARD_NAMES_SHOWN = [...AWKWARD_NAMES.slice(0, -1), 'bell\\x07\\x1b[31m\\u202e\\uffff'];

/** A descriptor of kernels that differ in every figure. Kernel i was measured at 1 ms + i µs. */
export function manyKernels(count: number, nameOf = (i: number) => `kernel_${i}`): string {
  const kernels = Array.from({ length: count }, (_, i) => ({
    name: nameOf(i),
    block: 64 << (i % 3),
    grid: 100 + ((i * 37) % 5000),
    registers: 16 + ((i * 7) % 100),
    flops: 1e7 * (1 + ((i * 13) % 997)),
    bytes: 1e6 * (1 + ((i * 31) % 499)),
    measured: `${1000 + i} us`,
  }));
  return JSON.stringify({ gpu: 'h100', kernels });
}

export const AWKWARD_LINE = 'out[32 * i] = 0; // </code></script><img src=x onerror="window.ran=1">';

/** A kernel whose third line stores with a stride of 128 bytes, compiled from `source`. */
export function stridedStore(source = 'store.cu'): Record<string, string> {
  return {
    [source]: [
      '__global__ void store(int* out) {',
      '\tint i = threadIdx.x;',
      AWKWARD_LINE,
      '}',
      '',
      '',
      '// far below',
    ].join('\r\n'),
    'store.ptx': `.version 8.0
.target sm_90
.address_size 64
.visible .entry store(.param .u64 out) {
  .reg .b32 %r<2>;
  .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [out];
  .loc 1 2 1
  mov.u32 %r1, %tid.x;
  .loc 1 3 1
  mul.wide.u32 %rd2, %r1, 128;
  add.s64 %rd3, %rd1, %rd2;
  st.global.u32 [%rd3], %r1;
  ret;
}
.file 1 "${source}"
`,
  };
}

export const STRIDED_STORE = 'analyze store.ptx --gpu h100 --grid 1 --block 32 --registers 8 --args ptr';
