// nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -Xptxas -v -c kernels.cu 2> build.log

template <int TILE> __global__ void __launch_bounds__(TILE *TILE) matmul(const float *a, const float *b, float *c, int n) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    as[y][x] = a[row * n + start + x];
    bs[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
template __global__ void matmul<16>(const float *, const float *, float *, int);
template __global__ void matmul<32>(const float *, const float *, float *, int);

template <typename T> __global__ void reverse_rows(T *rows, int n) {
  extern __shared__ char bytes[];
  T *row = rows + blockIdx.x * n, *copy = reinterpret_cast<T *>(bytes);
  for (int i = threadIdx.x; i < n; i += blockDim.x) copy[i] = row[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) row[i] = copy[n - 1 - i];
}
template __global__ void reverse_rows<float>(float *, int);
template __global__ void reverse_rows<int>(int *, int);
