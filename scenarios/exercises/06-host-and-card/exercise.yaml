title: Host and card together
goal: Give the host a share of the work, so that both finish at once.
handout: |
  `work.c` offloads all the work, and the host's cores wait. Let them take a share.

  1. Time the card alone and the host alone, and work out the share at which both finish together.
  2. Start the card's part with `signal(tag)`, compute the rest on the host, and end with
     `#pragma offload_wait target(mic : 0) wait(tag)`.
  3. Check the balance on the timeline.

  Two `omp section`s would do as well, one with the offload and one with the host's part. The
  scenario sets `OMP_NESTED`, without which the host's section would have a single thread.

  `main.c` has already started the card's threads.
hints:
  - If the card alone takes C and the host alone H, the host's share is C / (C + H).
  - "An offload with a signal must name its card, as in `target(mic : 0)`."
  - Send only the card's part of `x`. What comes back would overwrite the host's results.
given: [main.c, ../card.h, ../lab.h]
scenario:
  machine: knc-3120a
  workload: [main.c, work.c]
  env: {OMP_NESTED: true}
seed: SEED
trials: [{N: 1003, SPRINGS: 7}]
tolerance: 1e-4
targets:
  - figure: card_share
    at_least: 0.5
    required: true
    points: 0
    feedback: The card is the faster of the two, so it should have most of the work.
  - figure: flops
    at_least: 7e9
    required: true
    points: 0
    feedback: Every spring is to be summed for every x[i]. The task is to share the work.
  - figure: warm_call_s
    at_most: 12 ms
    points: 8
    feedback: On the timeline, the host and the card should both be busy until the end.
