title: Blocking and padding
goal: Transpose a matrix without wasting cache lines.
handout: |
  `work.py` transposes 2048 x 2048 doubles. It reads down a column, so it uses 8 bytes of each
  64-byte line that it fetches. The rest would be wanted for the next column, but is gone by then:
  rows of exactly 16 KiB all fall into the same few sets of the cache.

  - *Blocking* works on a small tile at a time, so that a line is used up while it is there.
  - *Padding* leaves `PADDING` unused elements after each row, so that rows fall into other sets.

  Try each alone and both together, and watch the traffic under "Work and data". The kernel must work
  for any size.
hints:
  - Add two outer loops over tiles, and end the inner ones with `min(start + TILE, n)`.
  - The threads need enough tiles, or rows of tiles, to share.
  - One cache line of padding, 8 elements, keeps the rows aligned.
given: [main.py]
scenario:
  machine: knl-7250
  workload: main.py:transpose
  repeat: 2
  memory: ddr
  threads: 64
  affinity: scatter
seed: seed
trials: [{n: 203}]
targets:
  - figure: warm_call_s
    at_most: 1.5 ms
    points: 8
    feedback: Each line should come from memory once.
