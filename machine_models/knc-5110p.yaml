extends: families/knc.yaml
description: Xeon Phi 5110P (Knights Corner), a card behind PCIe 2.0 x16
sources:
  card: "Intel's datasheet figures for the Xeon Phi Coprocessor 5110P"
cores: [60, documented, card]
clock: [1.053 GHz, documented, card]
memories:
  GDDR:
    size: [8 GiB, documented, card]
    read_bandwidth: [219 GB/s, fitted, streams]
    write_bandwidth: [131.4 GB/s, fitted, streams]
