# N-body in float64, in intrinsics.
machine: knc-7120p
workload: nbody_intrinsics.c
compiler: gcc -O2 -fopenmp -ffp-contract=off
affinity: scatter
check: false
