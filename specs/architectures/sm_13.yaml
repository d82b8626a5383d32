version: 1
id: sm_13
arch: sm_13
vendor: NVIDIA
family: Tesla
sm:
  warpSize: 32
  maxWarps: 32
  maxBlocks: 8
  maxThreadsPerBlock: 512
  maxBlockDims: [512, 512, 64]
  maxGridDims: [65535, 65535, 1]
  schedulers: 1
  registers:
    perSm: 16384
    perBlock: 16384
    perThread: 124
    unit: 512
    allocatedPer: block
    warpUnit: 2
  shared:
    perSm: 16 KiB
    perBlock: 16 KiB
    reserved: 0 B
    unit: 512 B
banks:
  count: 16
  width: 4 B
  basis: assumed
  pairedLoads: false
  matrixOps: []
  phases:
    - { width: 16 B, lanes: 16 }
coalescing: { sector: 32 B, line: 128 B, basis: assumed }
rates: { fp32: 8, fp64: 1, sfu: 2 } # results per clock per SM
sources:
  - A port of NVIDIA's occupancy spreadsheet, https://github.com/karthikeyann/cuda-calculator
  - CUDA C Programming Guide of the Kepler launch, appendix F
