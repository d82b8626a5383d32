// Measures 4-byte loads and stores at random addresses of a table, on the GPU in this machine.
// Prints CSV rows: experiment,a,b,c,value. The value is billions of accesses per second.
#include "timing.cuh"

constexpr int BLOCKS = 32768, THREADS = 256, EACH = 4;
__device__ unsigned mixed(unsigned x) { x *= 2654435761u, x ^= x >> 15, x *= 2246822519u; return x ^ x >> 13; }
template <bool STORE> __global__ void touch(float* table, unsigned mask, float* out) {
  float sum = 0;
  for (int j = 0; j < EACH; j++) {
    float* at = table + (mixed((blockIdx.x * THREADS + threadIdx.x) * EACH + j) & mask);
    if (STORE) *at = j;
    else sum += *at;
  }
  if (sum == 1.2345f) *out = sum;
}

int main() {
  cudaStreamCreate(&stream);
  cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);
  printf("# %s\n", p.name);
  float *table, *out;
  cudaMalloc(&table, 2ull << 30), cudaMalloc(&out, 4), cudaMemset(table, 1, 2ull << 30), cudaDeviceSynchronize();
  for (int mib : {8, 32, 128, 512, 2048}) {
    unsigned mask = mib * (1u << 18) - 1;
    double accesses = 1e-3 * BLOCKS * THREADS * EACH;
    printf("random_loads(table_mib),%d,,,%.2f\n", mib, accesses / timed([=] { touch<false><<<BLOCKS, THREADS, 0, stream>>>(table, mask, out); }, 3));
    printf("random_stores(table_mib),%d,,,%.2f\n", mib, accesses / timed([=] { touch<true><<<BLOCKS, THREADS, 0, stream>>>(table, mask, out); }, 3));
  }
}
