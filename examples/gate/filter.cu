// A FIR filter whose threads keep TAPS weights in registers, and an old kernel that has always spilled.
//
//   nvcc -arch=sm_90 -Xptxas -v -c filter.cu -o /dev/null 2> before.log
//   nvcc -arch=sm_90 -Xptxas -v -c filter.cu -o /dev/null -DTAPS=44 2> drift.log
//   nvcc -arch=sm_90 -Xptxas -v -c filter.cu -o /dev/null -DTAPS=64 2> cliff.log
//   nvcc -arch=sm_90 -Xptxas -v -c filter.cu -o /dev/null -DTAPS=64 -DBLOCKS=4 2> spill.log

#ifndef TAPS
#define TAPS 40
#endif
#ifndef BLOCKS
#define BLOCKS 1
#endif

template <int N>
__device__ void filter(float* out, const float* in, const float* weights, int n) {
  float w[N];
#pragma unroll
  for (int t = 0; t < N; t++) w[t] = weights[t * blockDim.x + threadIdx.x];
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float x = in[i], y = 0;
#pragma unroll
    for (int t = 0; t < N; t++) y = y * x + w[t];
    out[i] = y;
  }
}

extern "C" __global__ void __launch_bounds__(256, BLOCKS)
    fir(float* out, const float* in, const float* weights, int n) {
  filter<TAPS>(out, in, weights, n);
}

extern "C" __global__ void __launch_bounds__(256, 8)
    legacy(float* out, const float* in, const float* weights, int n) {
  filter<28>(out, in, weights, n);
}
