version: 1
id: gtx-1080-ti
name: GTX 1080 Ti
aliases: [1080-ti]
extends: sm_61
smCount: 28
clock: 1582 MHz
memory:
  size: 11 GiB
  type: GDDR5X
  busWidth: 352 bits
  dataRate: 11 Gb/s
  bandwidth: 484 GB/s
  l2: 2.75 MiB
peaks:
  vector:
    fp64: 0.354 TFLOP/s
    fp32: 11.34 TFLOP/s
    fp16: 0.177 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
tdp: 250 W
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
