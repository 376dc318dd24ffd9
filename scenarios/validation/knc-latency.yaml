# One thread's triad over short runs, and its pointer chase.
machine: knc-5110p
workload: latency.py:stanzas
threads: 1
streaming_stores: never
page_size: 4 KiB
check: false
