version: 1
id: titan-v
name: Titan V
extends: sm_70
smCount: 80
clock: 1455 MHz
memory:
  size: 12 GiB
  type: HBM2
  busWidth: 3072 bits
  dataRate: 1.7 Gb/s
  bandwidth: 652.8 GB/s
  l2: 4.5 MiB
peaks:
  vector:
    fp64: 7.45 TFLOP/s
    fp32: 14.9 TFLOP/s
    fp16: 29.8 TFLOP/s
  tensor:
    fp16: 119.2 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
tdp: 250 W
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
