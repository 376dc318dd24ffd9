title: Peak and roofline
goal: Predict a loop's speed on paper, then run it.
handout: |
  `work.py` evaluates a cubic for 8 million doubles, which lie in the DDR memory of a Xeon Phi 7250.

  - It has 68 cores, each with two vector units of 512 bits. Its clock of 1.4 GHz falls to 1.2 GHz
    when they are kept busy.
  - A unit can start a fused multiply-add, which is two flops, in every lane and every cycle.
  - Its DDR delivers about 85 GB/s. The results bypass the caches, so `y` is never read.

  Work out three figures, and write them in `answers.yaml`: the chip's peak, the loop's flops for each
  byte that it loads or stores, and the speed that the roofline allows it.

  Then run `simphi run scenario.yaml --out report`, and find the loop on the roofline in
  `report/report.html`. How would `--set memory=mcdram` move it?
hints:
  - The peak is cores x clock x units x lanes x flops. A double has 64 bits.
  - Count the multiplications and additions of one iteration. It loads one double and stores one.
  - The roofline is the lesser of the peak, and the bandwidth times the flops for each byte.
given: [main.py]
scenario:
  machine: knl-7250
  workload: main.py:cubic
  repeat: 2
  memory: ddr
seed: seed
trials: [{n: 1003}]
targets:
  - figure: peak_gflop_per_s
    predict_within: 0.2
    points: 2
    feedback: Count both vector units, eight lanes, and two flops for a multiply-add.
  - figure: flops_per_byte
    predict_within: 0.05
    points: 2
    feedback: The coefficients stay in registers. Only x[i] and y[i] are bytes.
  - figure: gflop_per_s
    predict_within: 0.15
    points: 4
    feedback: Which runs out first, the arithmetic or the bandwidth?
