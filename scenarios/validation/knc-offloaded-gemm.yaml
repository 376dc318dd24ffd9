# Whole offloads of SGEMM: allocate, send two matrices, fetch one, free.
# Runs that asked for 672 threads are taken to have used 224, as MKL does not oversubscribe.
machine: knc-3120a
workload: gemm.py
params: {n: 5000, dtype: float32}
repeat: 2
offload: {}
check: false
