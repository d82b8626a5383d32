version: 1
id: gtx-1080
name: GTX 1080
aliases: ['1080']
extends: sm_61
smCount: 20
clock: 1733 MHz
memory:
  size: 8 GiB
  type: GDDR5X
  busWidth: 256 bits
  dataRate: 10 Gb/s
  bandwidth: 320 GB/s
  l2: 2 MiB
peaks:
  vector:
    fp64: 0.277 TFLOP/s
    fp32: 8.87 TFLOP/s
    fp16: 0.139 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
tdp: 180 W
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
