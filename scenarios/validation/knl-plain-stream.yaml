# STREAM built without AVX-512. Its triad is taken to be scalar, and its copy to be a library's.
machine: {extends: knl-7210, fma: false}
workload: copy
params: {n: 64000000}
affinity: scatter
memory: mcdram
streaming_stores: always
check: false
