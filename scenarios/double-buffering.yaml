# An offload in chunks, whose transfers hide behind the card's computing
machine: knl-pcie
workload: black_scholes
offload:
  chunks: 16
  buffers: 2
