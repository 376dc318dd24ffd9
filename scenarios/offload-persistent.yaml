# Data that stay on the card cross the link once, not at every step
machine: knc-7120p
workload: persistent
params: {keep: true}   # compare: --set params.keep=false
threads: 16            # so few that a step takes far longer than its launch
env: {MIC_USE_2MB_BUFFERS: 1M}   # large pages are much quicker to allocate
