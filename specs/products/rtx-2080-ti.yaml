version: 1
id: rtx-2080-ti
name: RTX 2080 Ti
aliases: [2080-ti]
extends: sm_75
smCount: 68
clock: 1545 MHz
memory:
  size: 11 GiB
  type: GDDR6
  busWidth: 352 bits
  dataRate: 14 Gb/s
  bandwidth: 616 GB/s
  l2: 5.5 MiB
peaks:
  vector:
    fp64: 0.42 TFLOP/s
    fp32: 13.45 TFLOP/s
    fp16: 26.9 TFLOP/s
  tensor:
    fp16: 53.8 TFLOP/s
    int8: 215.2 TOP/s
    int4: 430.4 TOP/s
  fp16Accumulate: # GeForce accumulates in FP32 at half this rate
    fp16: 107.6 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
  nvlink: 50 GB/s
tdp: 250 W
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
  - Whitepaper figures in https://github.com/152334H/gpu-table
  - A Turing architecture review, https://developer.aliyun.com/article/1642215
