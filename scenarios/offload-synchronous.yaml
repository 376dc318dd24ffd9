# One offload, whose stages follow one another while the host waits
machine: knc-7120p
workload: synchronous
env: {OFFLOAD_REPORT: 2}
