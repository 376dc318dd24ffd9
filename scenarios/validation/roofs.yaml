# The bandwidths of L1, L2 and memory, as roofline tools measure them.
machine: knl-7250
workload: roofs.py
affinity: scatter
check: false
