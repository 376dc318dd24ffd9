title: Double buffering and chunk size
goal: Hide the transfers behind the computing.
handout: |
  The scenario's `offload:` block sends all of `x` to the card, computes, and fetches all of `y`.
  While the link works the card is idle, and the other way round.

  `chunks` cuts the loop into pieces, and `buffers` says how many pieces may be on the card at once.
  Choose both. Each chunk costs a launch, and each buffer has to be allocated.

      simphi run scenario.yaml --sweep 'offload.chunks=1..256*2' --sweep offload.buffers=1,2,3

  Explain why the time falls and then rises, and read the timeline of your best point.
hints:
  - With one buffer, nothing overlaps however many chunks there are.
  - The first chunk's transfer in, and the last one's out, cannot be hidden.
  - Smaller chunks need smaller buffers, which are quicker to allocate.
given: [main.py]
scenario:
  machine: knl-pcie
  workload: main.py:swing
  repeat: 2
  env: {MIC_USE_2MB_BUFFERS: 64K}
  offload: {chunks: 1, buffers: 1}
choices: [offload.chunks, offload.buffers]
seed: seed
trials: [{n: 10007, steps: 7}]
targets:
  - figure: hidden_share
    at_least: 0.45
    points: 4
    feedback: A transfer is hidden only while the card computes another chunk.
  - figure: warm_call_s
    at_most: 14.5 ms
    points: 4
    feedback: Too few chunks hide little, and too many spend the time on launches.
