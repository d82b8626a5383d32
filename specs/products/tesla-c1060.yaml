version: 1
id: tesla-c1060
name: Tesla C1060
extends: sm_13
smCount: 30
clock: 1296 MHz
memory:
  size: 4 GiB
  type: GDDR3
  busWidth: 512 bits
  dataRate: 1.6 Gb/s
  bandwidth: 102.4 GB/s
peaks:
  vector:
    fp64: 0.078 TFLOP/s
    fp32: 0.622 TFLOP/s
links: # one way
  pcie: 8 GB/s # PCIe 2 x16
tdp: 188 W
unconfirmed: [links.pcie]
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
