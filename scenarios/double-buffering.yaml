# An offload in chunks, whose transfers hide behind the card's computing
machine: knl-pcie
workload: logistic
params: {n: 64e6, steps: 180}   # so many steps that computing takes about as long as a transfer
check: {n: 100_003}
env: {MIC_USE_2MB_BUFFERS: 1M}  # large pages are much quicker to allocate
offload:
  chunks: 64   # many, since allocating a buffer costs far more than filling it
  buffers: 2   # compare: --set offload.buffers=1
