title: Array of structures
goal: Lay out particles so that a vector of them is one load.
handout: |
  `work.c` keeps each particle as a structure. Its loop is vectorized, but the `x` of 16 particles
  lie 32 bytes apart, so every load is a gather and every store a scatter.

  `main.c` reaches the particles only through the functions of `work.c`, so the layout is yours.
  Change it, and compare the access patterns in `simphi advise scenario.yaml` before and after.
hints:
  - Keep one array for each field.
  - Allocate each with `_mm_malloc(bytes, 64)`.
  - The compiler cannot know that your arrays do not overlap. Say so with `#pragma ivdep`.
given: [main.c, ../lab.h]
scenario:
  machine: knl-7250
  workload: [main.c, work.c]
  threads: 1
seed: SEED
trials: [{N: 103, STEPS: 3}]
tolerance: 1e-4
targets:
  - figure: warm_call_s
    at_most: 2 ms
    points: 8
    feedback: Each access of the loop should have a stride of one element.
