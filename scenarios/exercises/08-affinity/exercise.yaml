title: Threads a core, and affinity
goal: Keep every core of a Knights Corner busy.
handout: |
  The card has 61 cores with four hardware threads each. A core runs its instructions in order, and
  takes none from the same thread in two cycles running. Each step in `work.py` also has to wait for
  the one before.

  The scenario asks for 61 threads, and gets far less than it hopes for. See where they are in the
  output of `simphi run`, then choose `threads` and `affinity`.

      simphi run scenario.yaml --sweep threads=61..244:61 --sweep affinity=compact,scatter,balanced

  Why do the three affinities agree at one end of that sweep, and not at the other?
hints:
  - "`compact` fills a core before it starts on the next."
  - While one thread waits for a result, another on its core can use the vector unit.
  - The busiest core sets the time, so give every core the same number of threads.
given: [main.py]
scenario:
  machine: knc-7120p
  workload: main.py:swing
  repeat: 2
  threads: 61
  affinity: compact
choices: [threads, affinity]
seed: seed
trials: [{n: 1003, steps: 7}]
targets:
  - figure: gflop_per_s
    at_least: 300
    points: 4
    feedback: Are all the cores in use?
  - figure: gflop_per_s
    at_least: 600
    points: 4
    feedback: One thread cannot keep a core's vector unit busy.
