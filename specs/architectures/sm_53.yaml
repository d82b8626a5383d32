version: 1
id: sm_53
arch: sm_53
vendor: NVIDIA
family: Maxwell
sm:
  warpSize: 32
  maxWarps: 64
  maxBlocks: 32
  maxThreadsPerBlock: 1024
  maxBlockDims: [1024, 1024, 64]
  maxGridDims: [2147483647, 65535, 65535]
  schedulers: 4
  registers:
    perSm: 65536
    perBlock: 32768
    perThread: 255
    unit: 256
    allocatedPer: warp
    warpUnit: 4
  shared:
    perSm: 64 KiB
    perBlock: 48 KiB
    reserved: 0 B
    unit: 256 B
banks:
  count: 32
  width: 4 B
  basis: assumed
  pairedLoads: true
  matrixOps: []
  phases:
    - { width: 4 B, lanes: 32 }
    - { width: 8 B, lanes: 16 }
    - { width: 16 B, lanes: 8 }
coalescing: { sector: 32 B, line: 128 B, basis: assumed }
rates: { fp32: 128, fp64: 4, fp16: 256, sfu: 32 } # results per clock per SM
sources:
  - CUDA C++ Programming Guide 11
  - CCCL's architecture traits, https://github.com/NVIDIA/cccl
  - cuda_occupancy.h, CUDA 13.0
