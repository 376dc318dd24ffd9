# MKL's products of square matrices.
machine: knl-7250
workload: gemm.py
threads: 68
affinity: scatter
check: false
