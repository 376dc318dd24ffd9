extends: families/knl.yaml
description: Xeon Phi 7290 (Knights Landing), in a socket
cores: [72, documented, models]
clock: [1.5 GHz, documented, models]
memories:
  from: [assumed, as-7250]
  MCDRAM: {latency: 154 ns, read_bandwidth: 371 GB/s, write_bandwidth: 258 GB/s}
  DDR: {latency: 130 ns, read_bandwidth: 85 GB/s, write_bandwidth: 85 GB/s}
