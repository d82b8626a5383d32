version: 1
id: mi250x
name: MI250X (one GCD)
aliases: [AMD Instinct MI250X/MI250]
extends: gfx90a
smCount: 110
clock: 1700 MHz
memory:
  size: 64 GiB
  type: HBM2e
  busWidth: 4096 bits
  dataRate: 3.2 Gb/s
  bandwidth: 1638 GB/s
  l2: 8 MiB
peaks:
  vector:
    fp64: 23.9 TFLOP/s
    fp32: 23.9 TFLOP/s # packed instructions reach 47.9
  tensor:
    fp64: 47.9 TFLOP/s
    fp32: 47.9 TFLOP/s
    fp16: 191.5 TFLOP/s
    bf16: 191.5 TFLOP/s
    int8: 191.5 TOP/s
links: # one way
  pcie: 31.5 GB/s # PCIe 4 x16
  fabric: 200 GB/s # to the other GCD; a link to another card has 50
tdp: 250 W # half of the card's 500
unconfirmed: [memory.busWidth, memory.dataRate]
sources:
  - AMD GPU specifications, https://rocm.docs.amd.com/en/7.13.0-preview/reference/gpu-specs.html
  - AMD's MI250 and MI300 microarchitecture pages, https://github.com/ROCm/ROCm
  - Machine Learning Engineering, https://github.com/stas00/ml-engineering
  - A public digest of NVIDIA's and AMD's datasheets, October 2026
