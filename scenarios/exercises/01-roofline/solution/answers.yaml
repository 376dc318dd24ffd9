peak_gflop_per_s: 2611  # 68 x 1.2 x 2 x 8 x 2
flops_per_byte: 0.375   # 6 flops for 16 bytes
gflop_per_s: 31.9       # 85 x 0.375
