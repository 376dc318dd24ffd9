# What vector lanes gain in a loop that is limited by arithmetic
machine: knl-7250
workload: nbody
sweep:
  simd: [off, 128, 256, 512]
