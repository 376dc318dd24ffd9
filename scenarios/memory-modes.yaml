# MCDRAM against DDR, for data that fits in MCDRAM and data that does not
machine: knl-7250
workload: triad
threads: 68
affinity: scatter
sweep:
  params.n: [100e6, 1000e6]   # 2.4 GB and 24 GB
  memory: [ddr, mcdram, cache]
