version: 1
id: mi355x
name: MI355X
extends: gfx950
smCount: 256
clock: 2400 MHz
memory:
  size: 288 GiB
  type: HBM3e
  busWidth: 8192 bits
  dataRate: 7.81 Gb/s
  bandwidth: 8000 GB/s
  l2: 32 MiB
peaks:
  vector:
    fp64: 78.6 TFLOP/s
    fp32: 157.3 TFLOP/s
    fp16: 157.3 TFLOP/s
  tensor:
    fp64: 78.6 TFLOP/s
    fp32: 157.3 TFLOP/s
    fp16: 2516.6 TFLOP/s
    bf16: 2516.6 TFLOP/s
    fp8: 5033 TFLOP/s
    int8: 5033 TOP/s
    fp6: 10066 TFLOP/s
    fp4: 10066 TFLOP/s
  sparsity: { fp16: 2, bf16: 2, fp8: 2, int8: 2 }
links: # one way
  pcie: 63 GB/s # PCIe 5 x16
  fabric: 537.6 GB/s # over all 7 links
tdp: 1400 W
unconfirmed: [peaks.tensor.fp32]
sources:
  - AMD GPU specifications, https://rocm.docs.amd.com/en/7.13.0-preview/reference/gpu-specs.html
  - AMD's MI250 and MI300 microarchitecture pages, https://github.com/ROCm/ROCm
  - Machine Learning Engineering, https://github.com/stas00/ml-engineering
  - A public digest of NVIDIA's and AMD's datasheets, October 2026
