# A histogram. The runs had 64 times as many keys; both numbers are far more than the L2 holds.
machine: knl-7250
workload: histogram.py
memory: cache
simd: 512
check: false
