# One register more costs a quarter of the resident warps. Registers are granted 8 at a time, and blocks are whole.
gpu: h100
kernels:
  - { name: at_the_edge, block: 256, registers: 64 }
  - { name: over_the_edge, block: 256, registers: 65 }
