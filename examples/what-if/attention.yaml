# Plain attention: three kernels that pass an n x n matrix per head through device memory.
# Fused, they are what FlashAttention does.
#   gpuperf roofline examples/what-if/attention.yaml --fuse
gpu: h100
params:
  heads: 32
  n: 4096 # tokens
  d: 128 # head size
  vectors: heads * n * d * 2 # bytes of Q, K, V or O
  matrix: heads * n * n * 2 # bytes of S or P
kernels:
  - name: scores
    dtype: bf16
    flops: 2 * heads * n * n * d
    reads: { Q: vectors, K: vectors }
    writes: { S: matrix }
  - name: softmax
    dtype: fp32
    flops: 5 * heads * n * n
    reads: { S: matrix }
    writes: { P: matrix }
  - name: mix
    dtype: bf16
    flops: 2 * heads * n * n * d
    reads: { P: matrix, V: vectors }
    writes: { O: vectors }
