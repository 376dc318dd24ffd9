hints_only:
  answers: {peak_gflop_per_s: 2611, flops_per_byte: 0.375, gflop_per_s: 32}
right:
  the nominal clock:
    answers: {peak_gflop_per_s: 3046, flops_per_byte: 0.375, gflop_per_s: 32}
wrong:
  one vector unit:
    answers: {peak_gflop_per_s: 1306, flops_per_byte: 0.375, gflop_per_s: 32}
  y is read too:
    answers: {peak_gflop_per_s: 2611, flops_per_byte: 0.25, gflop_per_s: 21.3}
  the loop runs at the peak:
    answers: {peak_gflop_per_s: 2611, flops_per_byte: 0.375, gflop_per_s: 2611}
