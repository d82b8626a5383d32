version: 1
id: sm_30
arch: sm_30
vendor: NVIDIA
family: Kepler
sm:
  warpSize: 32
  maxWarps: 64
  maxBlocks: 16
  maxThreadsPerBlock: 1024
  maxBlockDims: [1024, 1024, 64]
  maxGridDims: [2147483647, 65535, 65535]
  schedulers: 4
  registers:
    perSm: 65536
    perBlock: 65536
    perThread: 63
    unit: 256
    allocatedPer: warp
    warpUnit: 4
  shared:
    perSm: 48 KiB
    perBlock: 48 KiB
    reserved: 0 B
    unit: 256 B
    carveouts: [16 KiB, 32 KiB, 48 KiB]
banks:
  count: 32
  width: 8 B
  basis: assumed
  pairedLoads: false
  matrixOps: []
  phases:
    - { width: 8 B, lanes: 32 }
    - { width: 16 B, lanes: 16 }
coalescing: { sector: 32 B, line: 128 B, basis: assumed }
rates: { fp32: 192, fp64: 8, int32: 32, sfu: 32 } # results per clock per SM
sources:
  - A port of NVIDIA's occupancy spreadsheet, https://github.com/karthikeyann/cuda-calculator
  - cuda_occupancy.h, CUDA 13.0
  - deviceQuery reports, https://github.com/thamada/gls
  - CUDA C Programming Guide of the Kepler launch, appendix F
  - CUDA C++ Programming Guide 11
  - CUDA C Programming Guide of the Maxwell era, second-hand
