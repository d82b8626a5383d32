version: 1
id: tpu-v5p
name: TPU v5p
aliases: [v5p]
vendor: Google
memory:
  size: 95 GiB
  type: HBM2e
  bandwidth: 2765 GB/s
peaks:
  tensor:
    bf16: 459 TFLOP/s
    fp8: 459 TFLOP/s
    int8: 918 TOP/s
links: # one way
  fabric: 600 GB/s # chip to chip
sources:
  - TPU v5p, https://docs.cloud.google.com/tpu/docs/v5p-training
  - How to Scale Your Model, https://github.com/jax-ml/scaling-book
