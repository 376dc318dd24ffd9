# A histogram with shared bins. The runs had 256 times as many keys.
machine: knl-7250
workload: atomic_histogram.c
argv: ["0"]
threads: 34
affinity: scatter
memory: cache
check: false
