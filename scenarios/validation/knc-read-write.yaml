# A sum over 1 GiB, and a fill of it.
machine: knc-5110p
workload: streams.py:read
affinity: scatter
streaming_stores: never
check: false
