version: 1
id: tesla-m2070
name: Tesla M2070
extends: sm_20
smCount: 14
clock: 1150 MHz
memory:
  size: 6 GiB
  type: GDDR5
  busWidth: 384 bits
  dataRate: 3.132 Gb/s
  bandwidth: 150.3 GB/s
  l2: 0.75 MiB
peaks:
  vector:
    fp64: 0.515 TFLOP/s
    fp32: 1.03 TFLOP/s
links: # one way
  pcie: 8 GB/s # PCIe 2 x16
tdp: 225 W
unconfirmed: [links.pcie]
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
  - Device reports in public repositories
