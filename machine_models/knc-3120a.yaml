extends: families/knc.yaml
description: Xeon Phi 3120A (Knights Corner), a card behind PCIe 2.0 x16
sources:
  card: "github.com/Lasimeri/Intel-Phi-3120A, docs/hardware.md"
cores: [57, documented, card]
clock: [1.1 GHz, documented, card]
memories:
  GDDR:  # The runs are of a 57-core card whose model is not stated.
    size: [6 GiB, documented, card]
    read_bandwidth: [175 GB/s, fitted, streams]
    write_bandwidth: [105 GB/s, fitted, streams]
