title: Imbalance and schedules
goal: Share out iterations that cost different amounts.
handout: |
  `work.py` sums the pull on each body of all the bodies before it, so the last iteration costs most
  and the first nothing. A `static` schedule gives each thread one block of iterations.

  Predict how much longer the last thread works than the average one. Then choose a `schedule`:
  `static`, `dynamic` or `guided`, each with an optional chunk size, as in `dynamic,4`.

      simphi run scenario.yaml --sweep schedule=static,guided,dynamic,'dynamic,256','static,1'

  `--out report` draws how busy each core is.
hints:
  - The work is a triangle, and the last block is about twice the average.
  - Dynamic chunks cost a little each, and large ones leave threads idle at the end.
  - The imbalance is known in advance, so dealing out the iterations in turn is enough.
given: [main.py]
scenario:
  machine: knl-7250
  workload: main.py:pulls
  repeat: 2
  threads: 136
  affinity: balanced
  schedule: static
choices: [schedule]
seed: seed
trials: [{n: 1003}]
targets:
  - figure: warm_call_s
    at_most: 0.85 ms
    points: 8
    feedback: The loop ends when its last thread does.
