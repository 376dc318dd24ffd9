extends: families/knc.yaml
description: Xeon Phi 7120P (Knights Corner), a card behind PCIe 2.0 x16
sources:
  card: "github.com/xuzhiren023/gcc_knc, docs/research/knc-memory-bandwidth.md and knc-machine.yaml"
cores: [61, documented, card]
clock: [1.238 GHz, documented, card]
memories:
  GDDR:
    from: [fitted, card]
    size: [16 GiB, documented, card]
    read_bandwidth: 250 GB/s
    write_bandwidth: 180 GB/s
