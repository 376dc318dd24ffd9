# BabelStream. Intel's builds use streaming stores; gcc's does not, and its dot product is scalar.
machine: knl-7210
workload: triad
params: {n: 33554432}
threads: 64
affinity: scatter
memory: mcdram
streaming_stores: always
check: false
