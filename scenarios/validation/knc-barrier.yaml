# A barrier, with threads taken to be one to a core.
machine: knc-3120a
workload: barrier.c
threads: 56
affinity: scatter
check: false
