version: 1
id: gtx-980
name: GTX 980
aliases: ['980']
extends: sm_52
smCount: 16
clock: 1216 MHz
memory:
  size: 4 GiB
  type: GDDR5
  busWidth: 256 bits
  dataRate: 7.01 Gb/s
  bandwidth: 224.3 GB/s
  l2: 2 MiB
peaks:
  vector:
    fp64: 0.156 TFLOP/s
    fp32: 4.98 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
tdp: 165 W
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
