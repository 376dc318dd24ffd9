title: Fortran's order
goal: Walk a Fortran array in the order in which it lies in memory, on every core.
handout: |
  `work.f90` has a stencil that somebody has translated from C, line by line. In C the last subscript
  runs through neighbouring elements. In Fortran the first one does.

  Look at the strides of the inner loop, and put the loops in Fortran's order. Then share the work
  among the threads.

      simphi advise scenario.yaml
hints:
  - "`old(i, j)` and `old(i + 1, j)` are neighbours in memory, so `i` belongs in the inner loop."
  - "Put `!$omp parallel do` before the outer loop."
given: [main.f90]
scenario:
  machine: knl-7250
  workload: [work.f90, main.f90]
  threads: 16
  affinity: scatter
seed: seed
trials: [{rows: 21, columns: 19, steps: 2}]
tolerance: 1e-5
targets:
  - figure: warm_call_s
    at_most: 10 ms
    points: 3
    feedback: The inner loop should have a stride of one element.
  - figure: warm_call_s
    at_most: 1 ms
    points: 5
    feedback: Each thread should work on whole columns.
