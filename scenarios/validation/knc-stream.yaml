# STREAM on a 57-core card. Only its copy is taken to have used streaming stores.
machine: knc-3120a
workload: triad
params: {n: 134217728}
threads: 56
affinity: scatter
streaming_stores: never
check: false
