# N-body in float64. The original was written in intrinsics.
machine: knc-7120p
workload: nbody.py:tiles
params: {n: 131072, dtype: float64}
affinity: scatter
check: false
