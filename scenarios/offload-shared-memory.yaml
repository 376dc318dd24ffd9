# Shared memory beats explicit copies for sparse updates, and loses for dense ones
machine: knc-7120p
workload: shared_memory
env: {MIC_USE_2MB_BUFFERS: 1M}   # large pages are much quicker to allocate
sweep:
  params.stride: [1, 100_000]
  params.shared: [false, true]
