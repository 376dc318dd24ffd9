threads: 244
affinity: balanced
