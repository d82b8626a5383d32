version: 1
id: p100-sxm2
name: P100 SXM2
aliases: [p100, p100-sxm, Tesla P100-SXM2-16GB]
extends: sm_60
smCount: 56
clock: 1480 MHz
memory:
  size: 16 GiB
  type: HBM2
  busWidth: 4096 bits
  dataRate: 1.43 Gb/s
  bandwidth: 732 GB/s
  l2: 4 MiB
peaks:
  vector:
    fp64: 5.3 TFLOP/s
    fp32: 10.6 TFLOP/s
    fp16: 21.2 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
  nvlink: 80 GB/s
tdp: 300 W
sources:
  - NVIDIA's comparison of P100, V100 and A100
  - XLA's device descriptions, https://github.com/openxla/xla
