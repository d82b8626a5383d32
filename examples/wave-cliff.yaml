# One block more than the A100 has SMs doubles the waves. Each block takes so much shared memory that it has an SM alone.
gpu: a100
params: { rows: 13824 }
kernels:
  - { name: fits, grid: 'cdiv(rows, 128)', block: 256, registers: 128, dynamicSmem: 96 KiB }
  - { name: one_row_more, grid: 'cdiv(rows + 1, 128)', block: 256, registers: 128, dynamicSmem: 96 KiB }
