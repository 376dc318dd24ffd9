# A machine to learn on. The real Knights Landing cards had MCDRAM alone: no real card had DDR.
# They were withdrawn, and no measurement of one is known, so the link and offload are assumed.
extends: knl-7250
description: Xeon Phi 7250 as a card behind PCIe 3.0 x16 (no real card had DDR)
sources:
  rate: "the 15.75 GB/s of PCIe 3.0 x16, at the 84% that Knights Corner gets from its link"
  as-knc: "no Knights Landing card was measured; as on Knights Corner"

host: xeon-e5-2670
link:
  from: [assumed, as-knc]
  name: PCIe 3.0 x16
  bandwidth_to_card: [13.25 GB/s, assumed, rate]
  bandwidth_to_host: [13.25 GB/s, assumed, rate]
  latency_to_card: 4.8 us
  latency_to_host: 4.8 us
  async_latency: 3.75 us
  minimum_hold: 3 us
  duplex: [true, assumed, "PCIe has separate lanes for each direction"]
offload:
  from: [assumed, as-knc]
  card_start: 0.24 s
  thread_start: 1.1 ms
  launch: 39 us
  allocation_small_pages: 1.95 ms/MB
  allocation_large_pages: 0.54 ms/MB
  first_allocation_factor: 1.36
  library_load: 0.77 s
  page_fault: 20 us
  reserved_cores: 1
