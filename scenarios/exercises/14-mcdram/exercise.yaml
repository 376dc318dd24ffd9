title: MCDRAM
goal: Spend a small, fast memory on the arrays that earn it.
handout: |
  Knights Landing has 16 GiB of MCDRAM, over four times as fast as its DDR. This exercise shrinks it
  to 100 MB, so that your computer can check the results.

  `work.py` has four arrays, which do not all fit: `history` has 80 MB, and the others 48 MB each.
  Count how often a call reads or writes each byte, and choose `IN_MCDRAM`. In C, those would be the
  arrays that you allocate with `hbw_malloc`.
hints:
  - What matters is the traffic for each byte of MCDRAM, not an array's size.
  - "\"Work and data\" in the output of `simphi run` gives each memory's traffic."
  - Two arrays are swept in every step, and together they just fit.
given: [main.py]
scenario:
  machine: {extends: knl-7250, memories: {MCDRAM: {size: 100 MB}}}
  workload: main.py:relax
  repeat: 2
  memory: ddr
  threads: 68
  affinity: scatter
seed: seed
trials: [{n: 1003, steps: 3}]
outputs: [history, u]
targets:
  - figure: warm_call_s
    at_most: 9 ms
    points: 8
    feedback: Most of the traffic should go to MCDRAM.
