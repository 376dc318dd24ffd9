title: Find the race
goal: Repair a program whose answer depends on luck, and keep it fast.
handout: |
  `work.c` starts an offload, and computes on the host meanwhile. It has more than one race: places
  where two threads, or the host and the link, use the same bytes in no fixed order.

  simphi reports a race even when the numbers happen to come out right. Read each error, say who
  races with whom, and repair it. Do not do so by giving up the card, its threads, or the host's
  computing during the offload.
hints:
  - A variable that is declared outside a parallel loop is shared by all its threads.
  - OpenMP has a clause for a sum to which all threads add.
  - After `signal`, the host must not touch the offload's arrays until it has waited. Move the
    wait to just before that.
given: [main.c, ../card.h, ../lab.h]
scenario:
  machine: knc-7120p
  workload: [main.c, work.c]
  env: {MIC_USE_2MB_BUFFERS: 64K, MIC_ENV_PREFIX: MIC, OMP_NUM_THREADS: 2}
seed: SEED
trials: [{N: 1003, STEPS: 7}]
tolerance: 1e-4
targets:
  - figure: card_share
    at_least: 0.9
    required: true
    points: 0
    feedback: The springs are to stay on the card.
  - figure: overlap_s
    at_least: 1 us
    required: true
    points: 0
    feedback: The host should sum its own data between the signal and the wait.
  - figure: warm_call_s
    at_most: 12 ms
    points: 8
    feedback: Keep the springs on the card, in a parallel loop.
