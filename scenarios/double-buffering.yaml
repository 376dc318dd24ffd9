# An offload in chunks, whose transfers hide behind the card's computing
machine: knl-pcie
workload: black_scholes
params: {n: 16e6}
check: {n: 100_003}
threads: 8      # so few that computing takes about as long as the transfers
offload:
  chunks: 256   # many, since allocating a buffer costs far more than filling it
  buffers: 2    # compare: --set offload.buffers=1
