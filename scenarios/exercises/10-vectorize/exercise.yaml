title: Why won't it vectorize?
goal: Remove three obstacles to SIMD.
handout: |
  None of the three loops in `work.c` runs in SIMD lanes. Ask why:

      simphi advise scenario.yaml

  Each has another obstacle. Rewrite the loop, or tell the compiler what it cannot know. Be careful
  with `#pragma simd`: it vectorizes over a real dependence too, and the numbers are then wrong.
hints:
  - The compiler does not look into another file. Copy the function from `main.c`, as a `static` one.
  - In `advance`, can `weight` be worked out from `i`, without the iteration before?
  - No two entries of `place` are equal, but only you know that. See `#pragma ivdep`.
given: [main.c, ../lab.h]
scenario:
  machine: knl-7250
  workload: [main.c, work.c]
  compiler: icc -O2 -qopenmp -xMIC-AVX512 -fp-model precise
  threads: 1
seed: SEED
trials: [{N: 103, ROUNDS: 300}]
tolerance: 2e-5
targets:
  - figure: vector_share
    at_least: 0.85
    points: 4
    feedback: "`simphi advise` gives each loop's obstacle."
  - figure: warm_call_s
    at_most: 2.5 ms
    points: 4
