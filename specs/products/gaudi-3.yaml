version: 1
id: gaudi-3
name: Gaudi 3
aliases: [HL-325L]
vendor: Intel
clock: 1600 MHz
memory:
  size: 128 GiB
  type: HBM2e
  bandwidth: 3670 GB/s
peaks:
  vector:
    bf16: 28.7 TFLOP/s
  tensor:
    fp32: 229 TFLOP/s
    tf32: 459 TFLOP/s
    fp16: 459 TFLOP/s
    bf16: 1678 TFLOP/s # at the shipping clock; the announced 1835 needs 1750 MHz
    fp8: 1678 TFLOP/s
links: # one way
  pcie: 63 GB/s # PCIe 5 x16
  fabric: 600 GB/s # 24 ports of 200 Gb/s Ethernet
tdp: 900 W
sources:
  - Intel's Gaudi 3 slides, August 2024
  - Machine Learning Engineering, https://github.com/stas00/ml-engineering
