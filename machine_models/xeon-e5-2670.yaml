# The host of the bundled cards, as in NERSC's Babbage. docs/machines.md explains the keys.
description: Two Xeon E5-2670 (Sandy Bridge), the host of the cards
sources:
  system: >-
    github.com/InstLatx64/InstLatx64, GenuineIntel/GenuineIntel00206D5_SandyBridgeEP_MemLatX64.txt
    (two eight-core Sandy Bridge EP processors at 2.6 GHz)
  instlat: "github.com/InstLatx64/InstLatx64, GenuineIntel/GenuineIntel00206D5_SandyBridgeEP_InstLatX64.txt"
  roofs: >-
    the roofs of NERSC Babbage's host in github.com/ebugger/Empirical-Roofline-Toolkit,
    Empirical_Roofline_Tool-1.1.0/Results/roofline.babbage.nersc.gov.01.json
  one-core: >-
    one core's load and update bandwidths on an E5-2680 in github.com/RRZE-HPC/kerncraft,
    examples/machine-files/SandyBridgeEP_E5-2680.yml
  libomp: "github.com/llvm-mirror/openmp, release_80, runtime/src/kmp_settings.cpp"
  as-knl: "not measured on this processor; as on Knights Landing"
  math: "an estimate of the instructions in Intel's scalar and vector math libraries"
  lanes: "there is no such vector instruction: lanes go one at a time"
  halves: "integer vectors have 128 bits, so a full vector takes two instructions or more"
  usual: "the figure usually given, which no source at hand confirms"
  no-limit: "the core's lines in flight are the tighter limit"

cores: [16, documented, system]
cores_per_tile: [1, documented, system]
threads_per_core: [2, documented, system]
sockets: [2, documented, system]
clock: [2.6 GHz, documented, system]
vector_bits: [256, documented, system]
narrowest_lane_bits: [16, assumed, "AVX has bytes in 128 bits only, which gives as many lanes"]
vector_units: [2, measured, instlat]  # one adds and one multiplies
fma: [false, documented, system]
conflict_detection: [false, documented, system]

core:
  issue_cost: [0.25, assumed, "four instructions issue in a cycle"]
  vector_cost: [0.555, fitted, roofs]
  scalar_cost: [0.333, assumed, "three ports do integer work"]
  moves_use_vector_unit: [false, assumed, "loads and stores have ports of their own"]
  issue_gap: [1, measured, instlat]
  load_cost: [1, measured, instlat]
  store_cost: [2, measured, instlat]
  lines_in_flight: [15, fitted, one-core]
  writeback_weight: [0.4, fitted, one-core]
  streaming_weight: [1, assumed, "a streaming store holds a fill buffer as a read does"]
  prefetch_depth: [15, fitted, one-core]
  prefetch_streams: [32, assumed, usual]
  hardware_prefetch_depth: [15, fitted, one-core]
  prefetch_start: [2, assumed, "two misses show a stream's direction"]
  compiler_prefetches: [false, assumed, "compilers leave this to the hardware"]
  wrap_instructions: [0, assumed, "a loop is timed as its C twin, whose indices do not wrap"]
  l1_prefetches: [all, assumed, "L1 prefetches the next line, and by stride"]
  window: [168, assumed, usual]
  vector_registers: [16, documented, system]
  branch_miss: [15, assumed, usual]
  divider_overlap: [0, assumed, as-knl]
  cache_overlap: [0, assumed, as-knl]
  memory_overlap: [1, assumed, "prefetched lines arrive while the core works"]
  demand_misses: [8, assumed, "a 168-entry window nearly fills the core's buffers"]
  demand_misses_per_core: [10, assumed, "L1 has ten fill buffers"]
  gather_line_cost: [0, assumed, lanes]
  scatter_line_cost: [0, assumed, lanes]
  operations:
    # The latency is that of an add, which is what a sum carries; a product takes 5 cycles.
    arithmetic: {cost: [0.555, fitted, roofs], latency: [3, measured, instlat]}
    simple:
      scalar: {cost: 0.333, latency: 1, from: [assumed, "three ports do integer work"]}
      vector: {cost: 1, latency: 1, from: [assumed, halves]}
    multiply:
      from: [assumed, halves]
      scalar: {cost: 1, latency: 3, from: [measured, instlat]}
      vector32: {cost: 2, latency: 6}
      vector64: {cost: 7, latency: 12}
    convert:
      from: [measured, instlat]
      cost: 1
      scalar: {latency: 3}  # the mean of widening and narrowing
      vector: {latency: 4}
    divide:
      from: [measured, instlat]
      scalar32: {cost: 14, latency: 14}
      scalar64: {cost: 22, latency: 22}
      vector32: {cost: 28, latency: 29.5}
      vector64: {cost: 44, latency: 45.5}
    sqrt:
      from: [measured, instlat]
      scalar32: {cost: 14, latency: 14}
      scalar64: {cost: 21.9, latency: 21.4}
      vector32: {cost: 28, latency: 29.5}
      vector64: {cost: 43.5, latency: 43.3}
    reciprocal_root:
      from: [assumed, "float32 refines an estimate by a Newton step; float64 divides by the root"]
      scalar32: {cost: 4, latency: 23}
      scalar64: {cost: 43.9, latency: 43.4}
      vector32: {cost: 5, latency: 25}
      vector64: {cost: 87.5, latency: 88.8}
    integer_divide:
      from: [measured, instlat]
      scalar32: {cost: 22.2, latency: 22.2}
      scalar64: {cost: 40.1, latency: 40.1}
      vector32: {cost: 90, latency: 100, from: [assumed, "two float64 vector divisions"]}
      vector64: {cost: 160, latency: 160, from: [assumed, lanes]}
    exp:
      from: [assumed, math]
      scalar32: {cost: 18, latency: 45}
      scalar64: {cost: 24, latency: 55}
      vector32: {cost: 22, latency: 55}
      vector64: {cost: 30, latency: 70}
    log:
      from: [assumed, math]
      scalar32: {cost: 20, latency: 50}
      scalar64: {cost: 28, latency: 65}
      vector32: {cost: 26, latency: 65}
      vector64: {cost: 38, latency: 85}
    trig:
      from: [assumed, math]
      scalar32: {cost: 24, latency: 55}
      scalar64: {cost: 36, latency: 75}
      vector32: {cost: 26, latency: 65}
      vector64: {cost: 40, latency: 90}
    pow:
      from: [assumed, math]
      scalar32: {cost: 45, latency: 95}
      scalar64: {cost: 65, latency: 125}
      vector32: {cost: 80, latency: 140}
      vector64: {cost: 95, latency: 170}
    special:
      from: [assumed, math]
      scalar32: {cost: 40, latency: 85}
      scalar64: {cost: 55, latency: 115}
      vector32: {cost: 55, latency: 110}
      vector64: {cost: 70, latency: 140}
    gather:
      from: [assumed, lanes]
      scalar: {cost: 0.5, latency: 4}
      vector32: {cost: 10, latency: 18}
      vector64: {cost: 5, latency: 13}
    scatter:
      from: [assumed, lanes]
      scalar: {cost: 1, latency: 1}
      vector32: {cost: 12, latency: 12}
      vector64: {cost: 6, latency: 6}

line_size: [64 B, documented, system]
caches:
  L1:
    from: [assumed, "L1's ports are counted in the core's load and store costs"]
    size: [32 KiB, documented, system]
    ways: [8, documented, system]
    shared_by: [1, documented, system]
    latency: [4 cycles, measured, system]
    read_cost: 0
    write_cost: 0
    fill_cost: 0
  L2:
    size: [256 KiB, documented, system]
    ways: [8, documented, system]
    shared_by: [1, documented, system]
    latency: [12 cycles, measured, system]
    read_cost: [1.2, fitted, roofs]
    write_cost: [1.2, fitted, roofs]
    fill_cost: [0, assumed, no-limit]
  L3:  # Each core has a port of its own on the ring.
    size: [20 MiB, documented, system]
    ways: [20, documented, system]
    shared_by: [8, documented, system]
    latency: [40 cycles, measured, system]
    read_cost: [1.65, fitted, roofs]
    write_cost: [1.65, fitted, roofs]
    fill_cost: [0, assumed, no-limit]
miss_ramp: {start: 0.75, end: 1.47, from: [assumed, as-knl]}

memories:
  DDR:  # both sockets together
    size: [128 GiB, assumed, "one 16 GiB module on each of eight channels"]
    latency: [78 ns, measured, system]
    read_bandwidth: [81.9 GB/s, fitted, roofs]
    write_bandwidth: [81.9 GB/s, fitted, roofs]
    duplex: [false, assumed, "reads and writes take turns on a DDR3 bus"]
    queueing: [0.09, assumed, as-knl]
    sharing_loss: [0.015, assumed, as-knl]

tlb: {small_pages: 512, large_pages: 32, miss: 25, from: [assumed, usual]}

cluster_modes:
  sockets:
    from: [assumed, usual]
    nodes: [2, documented, system]
    local_latency: 1
    remote_latency: 1.6
    mcdram_bandwidth: 1

openmp:
  barrier_base: [0.1 us, assumed, "a call into the runtime, and one line's trip"]
  barrier_per_doubling: [0.2 us, assumed, "a line goes to another core and back at each level"]
  barrier_smt: [0.16, assumed, as-knl]
  barrier_alone: [0.08 us, assumed, "a call into the runtime that finds nobody to wait for"]
  core_to_core: [80 ns, assumed, "between a trip within a socket and one across sockets"]
  thread_start: [30 us, assumed, "creating a Linux thread on a fast core"]
  default_affinity: [none, documented, libomp]
  numbering: [round_robin, assumed, "Linux usually numbers every core's first thread first"]

library:
  efficiency: [0.85, assumed, "about the most that a tuned product reaches on any processor"]
  half_size: [250, assumed, "Knights Corner's, scaled by the number of cores"]
