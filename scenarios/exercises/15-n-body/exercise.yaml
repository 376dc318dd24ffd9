title: All of it, on N-body
goal: Take a textbook N-body kernel to a large part of the chip's peak.
handout: |
  `work.py` computes the gravitational acceleration of every body, on a card. It is right, and
  thousands of times slower than it could be. Use all that you have learnt: threads, lanes, precision,
  layout, and what crosses the link.

  `bodies` has a row of x, y, z and mass for each body, in float32. `scratch` has four rows as long as
  the number of bodies, and is yours to use. Results may differ from the starter's by rounding.

  Change one thing at a time, and keep a table of what each gains.
hints:
  - Start with `prange`, and with `threads` in the scenario.
  - Sum in local variables. Without the test for `i != j` the softening still keeps the result finite.
  - A literal such as `1.0` turns float32 into float64, with half the lanes. Write `np.float32(1)`.
  - "A root and a division are slow. `ONE / math.sqrt(r)` is one quick instruction: cube that."
  - Copy the bodies into `scratch` first, so that the inner loop reads with a stride of one.
  - "Each call allocates and copies the arrays again, unless the scenario has `offload: {resident: true}`."
given: [main.py]
scenario:
  machine: knl-pcie
  workload: main.py:gravity
  repeat: 2
  threads: 67
  affinity: compact
  env: {MIC_USE_2MB_BUFFERS: 64K}
  offload: {resident: false}
choices: [threads, affinity, schedule, offload.resident]
seed: seed
trials: [{n: 103}]
outputs: [acceleration]
tolerance: 1e-4
targets:
  - figure: warm_call_s
    at_most: 100 ms
    points: 2
    feedback: Use all the cores.
  - figure: warm_call_s
    at_most: 2 ms
    points: 3
    feedback: The inner loop should have 16 lanes, and no division.
  - figure: warm_call_s
    at_most: 0.6 ms
    points: 3
    feedback: Look for gathers, and for time on the link.
