# Kernels with their times on an H100 SXM, to see how far each is from its roof.
#   gpuperf roofline examples/measured.yaml --svg roofline.svg
gpu: h100-sxm
params: { elements: 64 * 1024 * 1024, n: 2048 }
kernels:
  - { name: saxpy, flops: 2 * elements, bytes: 12 * elements, measured: 289.71 us }
  - { name: stencil, flops: 5 * elements, bytes: 8 * elements, measured: 260.69 us }
  - { name: gemv, flops: 2 * 14336 * 4096, bytes: 2 * 14336 * 4096, measured: 40.55 us }

  # One FP32 product, three ways.
  - { name: sgemm_plain, flops: 2 * n * n * n, bytes: 12 * n * n, measured: 2510.24 us }
  - { name: sgemm_shared_tiles, flops: 2 * n * n * n, bytes: 12 * n * n, measured: 1847.36 us }
  - { name: sgemm_register_tiles, flops: 2 * n * n * n, bytes: 12 * n * n, measured: 473.24 us }

  # Tensor cores, with small tiles at n = 2048 and large ones at 4096.
  - { name: matmul_32x32, dtype: fp16, flops: 2 * n * n * n, bytes: 6 * n * n, measured: 132.39 us }
  - { name: matmul_128x256, dtype: fp16, flops: 16 * n * n * n, bytes: 24 * n * n, measured: 197.55 us }
