version: 1
id: titan-x-maxwell
name: Titan X (Maxwell)
aliases: [titan-x, GeForce GTX TITAN X]
extends: sm_52
smCount: 24
clock: 1075 MHz
memory:
  size: 12 GiB
  type: GDDR5
  busWidth: 384 bits
  dataRate: 7.01 Gb/s
  bandwidth: 336.5 GB/s
  l2: 3 MiB
peaks:
  vector:
    fp64: 0.206 TFLOP/s
    fp32: 6.6 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
tdp: 250 W
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
  - Device reports in public repositories
