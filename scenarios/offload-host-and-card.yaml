# Host and card together beat either alone, if the shares suit their speeds
machine: knc-7120p
workload: host_and_card
params: {host_share: 0.15}   # compare: --sweep params.host_share=0,0.1,0.15,0.25,0.5,1
