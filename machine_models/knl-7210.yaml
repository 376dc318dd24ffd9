extends: families/knl.yaml
description: Xeon Phi 7210 (Knights Landing), in a socket
cores: [64, documented, models]
clock: [1.3 GHz, documented, models]
memories:
  MCDRAM:
    from: [assumed, "the 7250's, scaled by the mesh clocks of 1.6 and 1.7 GHz"]
    latency: [165 ns, measured, wilson]
    read_bandwidth: 349 GB/s
    write_bandwidth: 243 GB/s
  DDR:  # 0.74 of the pin rate of six DDR4-2133 channels
    latency: [141 ns, assumed, "24 ns less than MCDRAM's, as on the 7250"]
    read_bandwidth: [76 GB/s, fitted, streams]
    write_bandwidth: [76 GB/s, fitted, streams]
