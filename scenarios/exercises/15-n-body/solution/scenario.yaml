threads: 268
affinity: balanced
offload: {resident: true}
