gpu: h100
params: { n: 4096 }
kernels:
  - from: build.log
    entry: matmul<32>
    block: [32, 32]
    grid: [n / 32, n / 32]

  - from: build.log
    entry: 'reverse_rows<*>'
    block: 256
    grid: n
    dynamicSmem: 4 * n
