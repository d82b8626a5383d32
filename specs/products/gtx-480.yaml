version: 1
id: gtx-480
name: GTX 480
aliases: ['480']
extends: sm_20
smCount: 15
clock: 1401 MHz
rates: { fp64: 4 }
memory:
  size: 1.5 GiB
  type: GDDR5
  busWidth: 384 bits
  dataRate: 3.696 Gb/s
  bandwidth: 177.4 GB/s
  l2: 0.75 MiB
peaks:
  vector:
    fp64: 0.168 TFLOP/s
    fp32: 1.345 TFLOP/s
links: # one way
  pcie: 8 GB/s # PCIe 2 x16
tdp: 250 W
unconfirmed: [links.pcie]
sources:
  - Wikipedia's list of NVIDIA GPUs, June 2025
  - Device reports in public repositories
