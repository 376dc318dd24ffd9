# The start of a card.
machine: knc-5110p
workload: empty_offload.py
check: false
