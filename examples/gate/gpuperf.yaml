inputs: before.log # in a real project, the log that the build writes
gpu: h100
baseline: baseline.json
budget: { maxSpillBytes: 0 }
kernels:
  - match: '*'
    block: 256
