# The first program of most courses, on one core.
machine: knc-3120a
workload: flops.py
affinity: compact
check: false
