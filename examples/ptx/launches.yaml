gpu: h100
params: { n: 8192, width: 1024 }
kernels:
  - name: transpose
    from: kernels.ptx
    registers: 28
    grid: [n / 32, n / 32]
    block: [32, 8]
    args: [ptr, ptr, n]

  - name: lookup
    from: kernels.ptx
    registers: 22
    grid: n
    block: 256
    args: [[ptr, width], ptr, ptr, ptr]
