# How many chunks to cut an offload into, with one buffer and with two
machine: knl-pcie
workload: black_scholes
params: {n: 2e6}
check: {n: 100_003}
threads: 8      # so few that computing takes about as long as the transfers
sweep:
  offload.chunks: 1..256*4
  offload.buffers: [1, 2]
