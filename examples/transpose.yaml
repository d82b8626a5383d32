# One transpose, three ways. An H100 SXM takes 1299, 334 and 191 µs for them at n = 8192.
gpu: h100-sxm
params: { n: 8192 }
kernels:
  # Reads rows and writes columns, so each lane of a store has a sector to itself.
  - name: transpose_naive
    block: [32, 8]
    grid: ['cdiv(n, 32)', 'cdiv(n, 32)']
    registers: 20
    flops: 0
    global: ['const float* in', 'float* out']
    let:
      x: blockIdx.x * 32 + threadIdx.x
      y: blockIdx.y * 32 + threadIdx.y
    accesses:
      - { load: 'in[(y + j) * n + x]', for: { j: [0, 32, 8] }, if: x < n && y + j < n }
      - { store: 'out[x * n + y + j]', for: { j: [0, 32, 8] }, if: x < n && y + j < n }

  # Turns each tile in shared memory, where a whole column lies in one bank.
  - name: transpose_tiled
    block: [32, 8]
    grid: ['cdiv(n, 32)', 'cdiv(n, 32)']
    registers: 28
    smem: 32 * 32 * 4
    flops: 0
    global: ['const float* in', 'float* out']
    shared: ['__shared__ float tile[32][32]']
    let: &corners
      x: blockIdx.x * 32 + threadIdx.x
      y: blockIdx.y * 32 + threadIdx.y
      outX: blockIdx.y * 32 + threadIdx.x
      outY: blockIdx.x * 32 + threadIdx.y
    accesses: &throughTile
      - load: in[(y + j) * n + x]
        for: { j: [0, 32, 8] }
        if: x < n && y + j < n
      - store: tile[threadIdx.y + j][threadIdx.x]
        for: { j: [0, 32, 8] }
      - load: tile[threadIdx.x][threadIdx.y + j]
        for: { j: [0, 32, 8] }
      - store: out[(outY + j) * n + outX]
        for: { j: [0, 32, 8] }
        if: outX < n && outY + j < n

  # One more column moves each row to the next bank.
  - name: transpose_padded
    block: [32, 8]
    grid: ['cdiv(n, 32)', 'cdiv(n, 32)']
    registers: 28
    smem: 32 * 33 * 4
    flops: 0
    global: ['const float* in', 'float* out']
    shared: ['__shared__ float tile[32][33]']
    let: *corners
    accesses: *throughTile
