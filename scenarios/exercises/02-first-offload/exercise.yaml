title: A first offload
goal: Offload the loop that pays for its transfer, and not the other.
handout: |
  `work.c` has two parallel loops, and both run on the host. A Xeon Phi 7120P is waiting on the
  other side of a PCIe link, which carries about 6 GB/s.

  A line before a loop sends it to the card, with the data that it names:

      #pragma offload target(mic) inout(pointer : length(count))

  For each loop, estimate the time of the transfers, and the time that the card could save. Then
  offload one, the other, and both. Compare the timelines that `simphi run` draws.
hints:
  - Count each loop's flops for each byte that would cross the link.
  - The offload pragma goes before the OpenMP pragma.
  - "`brighten` would spend far longer on the link than it takes on the host."
given: [main.c, ../card.h, ../lab.h]
scenario:
  machine: knc-7120p
  workload: [main.c, work.c]
  env: {MIC_USE_2MB_BUFFERS: 64K}
seed: SEED
trials: [{N: 1003, STEPS: 7, PIXELS: 517}]
tolerance: 1e-4
targets:
  - figure: card_share
    at_least: 0.5
    required: true
    points: 0
    feedback: The loop that does most of the computing is still on the host.
  - figure: warm_call_s
    at_most: 6.3 ms
    points: 5
    feedback: Offload where the computing outweighs the transfer.
  - figure: to_card_bytes
    at_most: 1 MB
    points: 3
    feedback: One of the loops does too little with its data to be worth sending.
