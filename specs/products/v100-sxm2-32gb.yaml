version: 1
id: v100-sxm2-32gb
name: V100 SXM2 32 GB
aliases: [v100-32gb]
extends: v100-sxm2
memory:
  size: 32 GiB
sources:
  - NVIDIA's comparison of P100, V100 and A100
