# STREAM triad as Intel built it. Its size is not recorded; threads fill a tile before the next.
machine: knl-7250
workload: triad
params: {n: 67108864}
threads: 68
affinity: scatter
memory: mcdram
streaming_stores: always
check: false
