# Tensor cores help the first kernel only. A narrower type helps both.
#   gpuperf roofline examples/what-if/precision.yaml --to-unit tensor
#   gpuperf roofline examples/what-if/precision.yaml --to-dtype bf16
gpu: h100
params: { n: 4096 }
kernels:
  - name: matmul
    dtype: fp32
    flops: 2 * n * n * n
    bytes: 3 * n * n * 4
  - name: matvec
    dtype: fp32
    flops: 2 * n * n
    bytes: (n * n + 2 * n) * 4
