# Half of an H100's SMs and memory.
extends: h100
name: H100 slice
smCount: 66
memory: { size: 40 GiB, busWidth: 2560 bits, l2: 25 MiB }
