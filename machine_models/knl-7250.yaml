extends: families/knl.yaml
description: Xeon Phi 7250 (Knights Landing), in a socket
cores: [68, documented, models]
clock: [1.4 GHz, documented, models]
memories:
  MCDRAM:
    latency: [154 ns, measured, mccalpin]
    read_bandwidth: [371 GB/s, fitted, streams]
    write_bandwidth: [258 GB/s, fitted, streams]
  DDR:  # 0.74 of the pin rate of six DDR4-2400 channels
    latency: [130 ns, measured, mccalpin]
    read_bandwidth: [85 GB/s, fitted, streams]
    write_bandwidth: [85 GB/s, fitted, streams]
