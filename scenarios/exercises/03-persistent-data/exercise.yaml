title: Directions and persistent data
goal: Move each array once, and only in the direction that it is needed.
handout: |
  `work.c` offloads each step of a simulation. Every offload allocates three buffers on the card,
  copies them in, copies them out and frees them.

  Decide for each array whether the card needs the host's values, and whether the host needs the
  card's. Then keep the buffers on the card from the first step to the last.

  | Clause or modifier | Meaning |
  |---|---|
  | `in`, `out`, `inout`, `nocopy` | Which way an array is copied |
  | `alloc_if(0)`, `free_if(0)` | Use the buffer that is there; leave it there |
  | `#pragma offload_transfer target(mic)` | Moves or allocates data, and runs nothing |

  `--set env.OFFLOAD_REPORT=2` prints the bytes of each offload.
hints:
  - The card never changes `rate`, and the host has no use for `flow`.
  - Put an `offload_transfer` with `free_if(0)` before the steps, and one with `alloc_if(0)` after.
  - "In between, `in(heat, rate, flow : length(0) alloc_if(0) free_if(0))` moves nothing."
given: [main.c, ../card.h, ../lab.h]
scenario:
  machine: knc-7120p
  workload: [main.c, work.c]
  env: {MIC_USE_2MB_BUFFERS: 64K}
seed: SEED
trials: [{N: 1003, STEPS: 3}]
tolerance: 1e-5
targets:
  - figure: card_share
    at_least: 0.7
    required: true
    points: 0
    feedback: The steps are to stay on the card.
  - figure: to_card_bytes
    at_most: 8.1 MB
    points: 2
    feedback: Two arrays have values that the card needs, and it needs them once.
  - figure: to_host_bytes
    at_most: 4.1 MB
    points: 2
    feedback: The host needs one array, after the last step.
  - figure: warm_call_s
    at_most: 30 ms
    points: 4
    feedback: Allocating on the card costs more than copying. Do it once.
