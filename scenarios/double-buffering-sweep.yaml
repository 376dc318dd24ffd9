# How many chunks to cut an offload into, with one buffer and with two
machine: knl-pcie
workload: black_scholes
sweep:
  offload.chunks: 1..256*4
  offload.buffers: [1, 2]
