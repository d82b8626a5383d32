# An imaginary chip, known by its peaks alone.
name: Example NPU
memory: { size: 64 GiB, bandwidth: 2 TB/s }
peaks:
  tensor: { bf16: 400 TFLOP/s, int8: 800 TOP/s }
tdp: 350 W
