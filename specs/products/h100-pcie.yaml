version: 1
id: h100-pcie
name: H100 PCIe
aliases: [h100-pcie-80gb]
extends: sm_90
smCount: 114
clock: 1755 MHz
tensorClock: 1620 MHz # implied by the published FP16 peak
memory:
  size: 81559 MiB # as the driver reports it
  type: HBM2e
  busWidth: 5120 bits
  dataRate: 3.186 Gb/s
  bandwidth: 2000 GB/s
  l2: 50 MiB
peaks:
  vector:
    fp64: 25.6 TFLOP/s
    fp32: 51.2 TFLOP/s
    fp16: 102.4 TFLOP/s
    bf16: 102.4 TFLOP/s
  tensor:
    fp64: 51 TFLOP/s
    tf32: 378 TFLOP/s
    fp16: 756.5 TFLOP/s
    bf16: 756.5 TFLOP/s
    fp8: 1513 TFLOP/s
    int8: 1513 TOP/s
  sparsity: { tf32: 2, fp16: 2, bf16: 2, fp8: 2, int8: 2 }
links: # one way
  pcie: 63 GB/s # PCIe 5 x16
  nvlink: 300 GB/s # with a bridge
tdp: 350 W
sources:
  - XLA's device descriptions, https://github.com/openxla/xla
  - NVIDIA's AIConfigurator, https://github.com/ai-dynamo/aiconfigurator
  - A public digest of NVIDIA's and AMD's datasheets, October 2026
  - GPU Specs, https://github.com/gmasse/gpu-specs
