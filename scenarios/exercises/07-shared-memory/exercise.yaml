title: Explicit against shared memory
goal: Share the data that change here and there, and copy those that change throughout.
handout: |
  `work.c` keeps two arrays in shared memory, so `_Cilk_offload` needs no clauses. The runtime
  fetches each 4 KiB page that the card touches, and sends back those that it writes. Every page
  costs a fault.

  In each round the host makes a new `frame`, which the card smooths. The card also updates a few
  entries of a far larger `table`. Count the pages that each call touches, and move to
  `#pragma offload` whichever array an explicit copy serves better.
hints:
  - A copy pays for all the bytes at the link's speed. Sharing pays a fault for each page touched.
  - An explicit offload needs ordinary memory, and a function with `__attribute__((target(mic)))`.
  - Every page of `frame` changes in every round.
given: [main.c, ../card.h, ../lab.h]
scenario:
  machine: knc-7120p
  workload: [main.c, work.c]
  env: {MIC_USE_2MB_BUFFERS: 64K}
seed: SEED
trials: [{PIXELS: 1003, ENTRIES: 5003, ROUNDS: 2}]
tolerance: 1e-5
targets:
  - figure: warm_call_s
    at_most: 25 ms
    points: 8
    feedback: Page faults are a slow way to move a whole array.
  - figure: to_card_bytes
    at_most: 10 MB
    required: true
    points: 0
    feedback: The card needs only a few pages of the table.
  - figure: card_share
    at_least: 0.5
    required: true
    points: 0
    feedback: The smoothing is to stay on the card.
