# Independent products on four cores each, taken as one product on all their cores.
machine: knc-7120p
workload: gemm.py
threads: 16
affinity: compact
check: false
