version: 1
id: mi325x
name: MI325X
aliases: [AMD Instinct MI325X OAM, AMD Instinct MI325X VF]
extends: gfx942
smCount: 304
clock: 2100 MHz
memory:
  size: 256 GiB
  type: HBM3e
  busWidth: 8192 bits
  dataRate: 5.86 Gb/s
  bandwidth: 6000 GB/s
  l2: 32 MiB
peaks:
  vector:
    fp64: 81.7 TFLOP/s
    fp32: 163.4 TFLOP/s
  tensor:
    fp64: 163.4 TFLOP/s
    fp32: 163.4 TFLOP/s
    tf32: 653.7 TFLOP/s
    fp16: 1307.4 TFLOP/s
    bf16: 1307.4 TFLOP/s
    fp8: 2614.9 TFLOP/s
    int8: 2614.9 TOP/s
  sparsity: { tf32: 2, fp16: 2, bf16: 2, fp8: 2, int8: 2 }
links: # one way
  pcie: 63 GB/s # PCIe 5 x16
  fabric: 448 GB/s # over all 7 links
tdp: 1000 W
unconfirmed: [memory.busWidth]
sources:
  - AMD GPU specifications, https://rocm.docs.amd.com/en/7.13.0-preview/reference/gpu-specs.html
  - AMD's MI250 and MI300 microarchitecture pages, https://github.com/ROCm/ROCm
  - Machine Learning Engineering, https://github.com/stas00/ml-engineering
  - deviceQuery reports, https://github.com/thamada/gls
  - A public digest of NVIDIA's and AMD's datasheets, October 2026
