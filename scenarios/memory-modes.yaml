# STREAM triad in DDR, in MCDRAM, and with MCDRAM as a cache
machine: knl-7250
workload: triad
params: {n: 100e6}   # 2.4 GB; at 1000e6 it no longer fits in MCDRAM
check: {n: 100_003}
affinity: scatter
sweep:
  threads: [8, 68]
  memory: [ddr, mcdram, cache]
