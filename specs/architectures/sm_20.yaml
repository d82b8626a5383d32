version: 1
id: sm_20
arch: sm_20
vendor: NVIDIA
family: Fermi
sm:
  warpSize: 32
  maxWarps: 48
  maxBlocks: 8
  maxThreadsPerBlock: 1024
  maxBlockDims: [1024, 1024, 64]
  maxGridDims: [65535, 65535, 65535]
  schedulers: 2
  registers:
    perSm: 32768
    perBlock: 32768
    perThread: 63
    unit: 64
    allocatedPer: warp
    warpUnit: 1
  shared:
    perSm: 48 KiB
    perBlock: 48 KiB
    reserved: 0 B
    unit: 128 B
    carveouts: [16 KiB, 48 KiB]
banks:
  count: 32
  width: 4 B
  basis: assumed
  pairedLoads: false
  matrixOps: []
  phases:
    - { width: 4 B, lanes: 32 }
    - { width: 8 B, lanes: 16 }
    - { width: 16 B, lanes: 8 }
coalescing: { sector: 32 B, line: 128 B, basis: assumed }
rates: { fp32: 32, fp64: 16, int32: 16, sfu: 4 } # results per clock per SM
sources:
  - A port of NVIDIA's occupancy spreadsheet, https://github.com/karthikeyann/cuda-calculator
  - CUDA C Programming Guide of the Kepler launch, appendix F
  - CUDA C Programming Guide of the Maxwell era, second-hand
  - Wikipedia's list of NVIDIA GPUs, June 2025
