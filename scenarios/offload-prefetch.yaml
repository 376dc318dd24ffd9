# Double buffering of the input hides it, but each output is still waited for
machine: knl-pcie
workload: prefetch_input
params: {overlap: true}   # compare: --set params.overlap=false, and offload-pipeline
env: {MIC_USE_2MB_BUFFERS: 1M}   # large pages are much quicker to allocate
