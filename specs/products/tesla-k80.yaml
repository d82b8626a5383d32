version: 1
id: tesla-k80
name: Tesla K80 (one GPU)
extends: sm_37
smCount: 13
clock: 875 MHz
memory:
  size: 12 GiB
  type: GDDR5
  busWidth: 384 bits
  dataRate: 5.0 Gb/s
  bandwidth: 240 GB/s
  l2: 1.5 MiB
peaks:
  vector:
    fp64: 1.456 TFLOP/s
    fp32: 4.37 TFLOP/s
links: # one way
  pcie: 15.75 GB/s # PCIe 3 x16
tdp: 150 W
unconfirmed: [links.pcie]
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
  - Device reports in public repositories
