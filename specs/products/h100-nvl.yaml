version: 1
id: h100-nvl
name: H100 NVL
extends: sm_90
smCount: 132
clock: 1785 MHz
tensorClock: 1545 MHz # implied by the published FP16 peak
memory:
  size: 95830 MiB # as the driver reports it
  type: HBM3
  busWidth: 6016 bits
  dataRate: 5.238 Gb/s
  bandwidth: 3938 GB/s
  l2: 60 MiB
peaks:
  vector:
    fp64: 30.2 TFLOP/s
    fp32: 60.3 TFLOP/s
    fp16: 120.6 TFLOP/s
    bf16: 120.6 TFLOP/s
  tensor:
    fp64: 60.3 TFLOP/s
    tf32: 417.8 TFLOP/s
    fp16: 835.5 TFLOP/s
    bf16: 835.5 TFLOP/s
    fp8: 1671 TFLOP/s
    int8: 1671 TOP/s
  sparsity: { tf32: 2, fp16: 2, bf16: 2, fp8: 2, int8: 2 }
links: # one way
  pcie: 63 GB/s # PCIe 5 x16
  nvlink: 300 GB/s # with a bridge
tdp: 400 W
sources:
  - deviceQuery reports, https://github.com/thamada/gls
  - A public digest of NVIDIA's and AMD's datasheets, October 2026
  - NVIDIA's figure, quoted in https://github.com/KellerJordan/modded-nanogpt/issues/116
  - Device reports in public repositories
