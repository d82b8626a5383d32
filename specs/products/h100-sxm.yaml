version: 1
id: h100-sxm
name: H100 SXM
aliases: [h100, h100-sxm5, h100-sxm-80gb, NVIDIA H100 80GB HBM3, NVIDIA H100-SXM5-80GB]
extends: sm_90
smCount: 132
# Inferred from the clusters that the driver placed on one chip. Another chip may differ.
gpcs: [18, 18, 16, 16, 16, 16, 16, 8, 2, 2, 2, 2]
clock: 1980 MHz
tensorClock: 1830 MHz # implied by the published FP16 peak
memory:
  size: 81559 MiB # as the driver reports it
  type: HBM3
  busWidth: 5120 bits
  dataRate: 5.238 Gb/s
  bandwidth: 3350 GB/s
  l2: 50 MiB
peaks:
  vector:
    fp64: 33.5 TFLOP/s
    fp32: 66.9 TFLOP/s
    fp16: 133.8 TFLOP/s
    bf16: 133.8 TFLOP/s
  tensor:
    fp64: 66.9 TFLOP/s
    tf32: 494.7 TFLOP/s
    fp16: 989.4 TFLOP/s
    bf16: 989.4 TFLOP/s
    fp8: 1978.9 TFLOP/s
    int8: 1978.9 TOP/s
  sparsity: { tf32: 2, fp16: 2, bf16: 2, fp8: 2, int8: 2 }
links: # one way
  pcie: 63 GB/s # PCIe 5 x16
  nvlink: 450 GB/s
tdp: 700 W
calibration: # each with the row of probes/machine.cu or probes/pipes.cu that it comes from
  launchOverhead: 0.95 us # write_us, 4 KiB
  blockInterval: 0.602 ns # empty_us, slope
  blockTurnaround: 170 ns # block_turnaround_cycles
  dramReadShare: 94.9% # inflight_gbps, best
  dramCopyShare: 91.2% # copy_us, 2 GiB
  dramLatency: 385 ns # inflight_gbps, fitted
  l2BytesPerClock: 27.5 B # reread_gbps, below 35 MB
  l2WriteBytesPerClock: 14.8 B # write_us, slope from 4 to 32 MiB
  l2Latency: 141 ns # load_latency_cycles, 8 MiB
  tensorShare: 79% # cuBLAS, bf16, 8192 cubed, on H100
  mmaShare: 64% # instruction_cycles, mma_16x8x16
sources:
  - deviceQuery reports, https://github.com/thamada/gls
  - NVIDIA's Hopper architecture article
  - Glenn Lockwood's notes, https://glennklockwood.com/garden/processors/h100
  - NVIDIA's AIConfigurator, https://github.com/ai-dynamo/aiconfigurator
  - Measured with the programs in probes/, CUDA 13.0
