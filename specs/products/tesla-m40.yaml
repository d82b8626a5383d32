version: 1
id: tesla-m40
name: Tesla M40
extends: sm_52
smCount: 24
clock: 1114 MHz
memory:
  size: 12 GiB
  type: GDDR5
  busWidth: 384 bits
  dataRate: 6.0 Gb/s
  bandwidth: 288 GB/s
  l2: 3 MiB
peaks:
  vector:
    fp64: 0.214 TFLOP/s
    fp32: 6.84 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
tdp: 250 W
unconfirmed: [links.pcie]
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
