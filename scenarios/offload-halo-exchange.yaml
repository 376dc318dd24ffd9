# Two cards share a grid, and only the rows at the cut travel between steps
machine: {extends: knc-7120p, cards: 2}   # compare: --set machine.cards=1
workload: halo_exchange
threads: 8   # so few that a step takes far longer than its launch and its exchange
env: {MIC_USE_2MB_BUFFERS: 1M}   # large pages are much quicker to allocate
