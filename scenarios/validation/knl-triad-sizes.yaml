# A triad with ordinary stores, from sizes that fit the L2 to sizes that do not.
machine: knl-7250
workload: triad_sizes.c
argv: ["1048576"]
threads: 68
affinity: scatter
memory: mcdram
streaming_stores: never
loop_budget: 1000
check: false
