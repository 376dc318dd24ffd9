title: Profile first
goal: Find where a program's time goes, with the tools of a real machine.
handout: |
  Read `work.c`, and guess which of its functions takes the most time. Then measure it, as you would
  on a real Knights Landing:

      simphi shell --machine knl-7250
      make
      perf record ./develop
      perf report
      perf annotate NAME

  Make the top function of the report cheaper, and profile again: another one is then at the top.
  Two small changes are enough, and neither needs threads.
hints:
  - "`mean` is a good loop. How often is it called, and does its result change?"
  - "`shade` computes the same factors in every row. Compute them once, into a small array."
given: [main.c, Makefile, ../lab.h]
scenario:
  machine: knl-7250
  workload: [main.c, work.c]
  compiler: icc -O2 -qopenmp -xMIC-AVX512
  memory: ddr
seed: SEED
trials: [{SIDE: 19}]
tolerance: 1e-4
targets:
  - figure: warm_call_s
    at_most: 2 ms
    points: 4
    feedback: "`perf report` names the function that takes the most time."
  - figure: warm_call_s
    at_most: 0.6 ms
    points: 4
    feedback: Profile again after each change.
