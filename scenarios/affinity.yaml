# Where threads sit: compact fills each core, scatter and balanced spread out
machine: knl-7250
workload: stencil2d
sweep:
  threads: [34, 68, 136, 272]
  affinity: [compact, scatter, balanced]
