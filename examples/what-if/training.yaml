# Two tensors that a training step keeps for its backward pass. One is worth recomputing, and one is not.
#   gpuperf roofline examples/what-if/training.yaml --recompute P
#   gpuperf roofline examples/what-if/training.yaml --recompute H
gpu: h100
params:
  heads: 32
  n: 4096 # tokens
  d: 128 # head size
  hidden: heads * d
  inner: 4 * hidden
  vectors: n * hidden * 2 # bytes of Q, K, V, O, X or Y
kernels:
  # Attention's probabilities: 2 * d FLOPs for each element.
  - name: probabilities
    dtype: bf16
    flops: 2 * heads * n * n * d
    reads: { Q: vectors, K: vectors }
    writes: { P: heads * n * n * 2 }
  - name: mix
    dtype: bf16
    flops: 2 * heads * n * n * d
    reads: { P: heads * n * n * 2, V: vectors }
    writes: { O: vectors }

  # The MLP's hidden layer: 2 * hidden FLOPs for each element.
  - name: up
    dtype: bf16
    flops: 2 * n * hidden * inner
    reads: { X: vectors, W1: hidden * inner * 2 }
    writes: { H: n * inner * 2 }
  - name: down
    dtype: bf16
    flops: 2 * n * hidden * inner
    reads: { H: n * inner * 2, W2: hidden * inner * 2 }
    writes: { Y: vectors }

  # The backward pass reads both again.
  - name: down_gradient
    dtype: bf16
    flops: 2 * n * hidden * inner
    reads: { H: n * inner * 2, dY: vectors }
    writes: { dW2: hidden * inner * 2 }
  - name: mix_gradient
    dtype: bf16
    flops: 2 * heads * n * n * d
    reads: { P: heads * n * n * 2, dO: vectors }
    writes: { dV: vectors }
