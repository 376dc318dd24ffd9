title: Alignment, peel and masks
goal: Fill the lanes of a short loop.
handout: |
  `work.c` blends two tables with rows of 77 floats. The inner loop is vectorized, but the rows start
  anywhere. So each begins with a *peel*, up to the next 64-byte boundary, and ends with a
  *remainder*. Both run under masks, with lanes idle. Look at them:

      simphi advise scenario.yaml --lanes

  You decide how the tables are allocated, and how far apart their rows are. The gap after a row
  holds zeros, and nobody reads it.
hints:
  - "`_mm_malloc(bytes, 64)` aligns the first row. The pitch decides about the others."
  - A vector holds 16 floats. If the loop runs over the gap too, there is no remainder.
  - "`#pragma vector aligned` promises alignment, so that the compiler need not test for it."
given: [main.c, ../lab.h]
scenario:
  machine: knc-7120p
  workload: [main.c, work.c]
  threads: 1
seed: SEED
trials: [{ROWS: 5, COLUMNS: 19, ROUNDS: 3}, {ROWS: 3, COLUMNS: 32, ROUNDS: 3}]
tolerance: 1e-5
targets:
  - figure: mask_utilization
    at_least: 0.92
    points: 4
    feedback: Peels and remainders leave lanes idle.
  - figure: warm_call_s
    at_most: 2.2 ms
    points: 4
    feedback: Align the rows. Promising that to the compiler then saves a fifth more.
