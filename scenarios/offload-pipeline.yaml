# Double buffering both ways runs at the pace of the slowest stage
machine: knl-pcie
workload: pipeline
params: {overlap: true}   # compare: --set params.overlap=false, and offload-prefetch
env: {MIC_USE_2MB_BUFFERS: 1M}   # large pages are much quicker to allocate
