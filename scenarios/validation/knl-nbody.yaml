# N-body on a 64-core processor, taken to be a 7210. A pair counts as 20 flops.
machine: knl-7210
workload: nbody.py:arrays
threads: 256
memory: ddr
check: false
