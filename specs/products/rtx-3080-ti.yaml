version: 1
id: rtx-3080-ti
name: RTX 3080 Ti
aliases: [3080-ti]
extends: sm_86
smCount: 80
clock: 1665 MHz
memory:
  size: 12 GiB
  type: GDDR6X
  busWidth: 384 bits
  dataRate: 19 Gb/s
  bandwidth: 912 GB/s
  l2: 6 MiB
peaks:
  vector:
    fp64: 0.533 TFLOP/s
    fp32: 34.1 TFLOP/s
    fp16: 34.1 TFLOP/s
  tensor:
    tf32: 34.1 TFLOP/s
    fp16: 68.2 TFLOP/s
    bf16: 68.2 TFLOP/s
    int8: 272.8 TOP/s
    int4: 545.6 TOP/s
  fp16Accumulate: # GeForce accumulates in FP32 at half this rate
    fp16: 136.4 TFLOP/s
  sparsity: { tf32: 2, fp16: 2, bf16: 2, int8: 2, int4: 2 }
links: # one way
  pcie: 31.5 GB/s # PCIe 4 x16
tdp: 350 W
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
  - Whitepaper figures in https://github.com/152334H/gpu-table
