// kernels.ptx comes from: nvcc -O3 -arch=sm_90 -lineinfo -ptx kernels.cu

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = 0; j < 32; j += 8)
    tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    out[(left + y + j) * n + top + x] = tile[x][y + j];
}

struct Table {
  const float* values;
  int width;
};

// One block adds a row of the table to the same row in another order.
__global__ void lookup(Table table, const int* rows, const int* order,
                       float* out) {
  const float* row = table.values + (size_t)rows[blockIdx.x] * table.width;
  for (int j = threadIdx.x; j < table.width; j += blockDim.x) {
    float sum = row[j];
    sum += row[order[j]];
    out[(size_t)blockIdx.x * table.width + j] = sum;
  }
}
