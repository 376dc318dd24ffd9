title: False sharing and locks
goal: Let threads count without getting in each other's way.
handout: |
  Both functions in `work.c` are parallel and right, and neither is faster on 16 cores than on one.

  - In `count_above`, no two threads write the same variable. But the cache hands out whole lines of
    64 bytes, so the threads take a line from each other at every count. That is *false sharing*.
  - In `histogram`, the threads do write the same variables, and a lock makes them take turns.

  See what each costs, and then keep the threads apart until their loops have ended:

      simphi run scenario.yaml
      simphi run scenario.yaml --sweep 'threads=1..16*2'
hints:
  - Eight elements of `found` share a line. Count in a local variable, or with `reduction`.
  - "`#pragma omp atomic` is cheaper than `critical`, but the line still moves at every count."
  - Give each thread a histogram of its own, and add it to `counts` once, under the lock.
given: [main.c, ../lab.h]
scenario:
  machine: knl-7250
  workload: [main.c, work.c]
  threads: 16
  affinity: scatter
seed: SEED
trials: [{N: 1003, BINS: 7}]
targets:
  - figure: warm_call_s
    at_most: 6 ms
    points: 4
    feedback: No thread should take a lock, or make an atomic update, for each element.
  - figure: warm_call_s
    at_most: 1 ms
    points: 4
    feedback: Inside a loop, each thread should write only to cache lines of its own.
