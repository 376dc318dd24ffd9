# Peak rates of chains in registers. The 57-core card is taken to be a 3120A.
machine: knc-3120a
workload: peak.py:fma4
threads: 56
affinity: scatter
check: false
