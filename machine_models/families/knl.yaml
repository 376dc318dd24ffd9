# What all Knights Landing processors share. docs/machines.md explains the keys.
sources:
  hot-chips: "A. Sodani, Knights Landing, Hot Chips 27 (github.com/rdtscp/MicroBenchmarking-KNL, Docs/References)"
  models: "https://www.computerbase.de/2016-06/intel-xeon-phi-knights-landing-vier-modelle/"
  cpuid: "github.com/antoinecarme/xeon-phi-data, asrock/cpuid_output_first_only.txt"
  chips: "https://chipsandcheese.com/p/knights-landing-atom-with-avx-512"
  instlat: "github.com/InstLatx64/InstLatx64, GenuineIntel/GenuineIntel0050671_KnightsLanding_InstLatX64.txt"
  wilson: "github.com/rdtscp/MicroBenchmarking-KNL, Docs/Dissertation/main.tex (quadrant, flat)"
  mccalpin: "J. McCalpin's latencies, as quoted in github.com/rdtscp/MicroBenchmarking-KNL, Docs/Dissertation/main.tex"
  ping-pong: "github.com/nviennot/core-to-core-latency, results for the Xeon Phi 7210 (median across tiles)"
  loaded: "the loaded-latency curves in github.com/bsc-mem/PROFET, profet_model/bwlats/ddr4"
  libomp: "github.com/llvm-mirror/openmp, release_80, runtime/src/kmp_settings.cpp"
  micperf: "one thread's STREAM triad in Intel's micperf 1.6.0 reference runs (github.com/antoinecarme/xeon-phi-data)"
  sweep: "the triad size sweep in github.com/kohnakagawa/knl_vs_p100, triad/bench_knl_raw.txt"
  streams: >-
    STREAM triad in Intel's micperf 1.6.0 reference runs (github.com/antoinecarme/xeon-phi-data);
    the size sweep in github.com/kohnakagawa/knl_vs_p100, triad/bench_knl_raw.txt; BabelStream in
    github.com/UoB-HPC/performance-portability, benchmarking/2020, and github.com/trinhgiahuy/ARMSpk
  wilson-streams: "the STREAM runs in github.com/rdtscp/MicroBenchmarking-KNL"
  as-7250: "no run of this model is known; the 7250 has memory of the same speed"
  math: "an estimate of the instructions in Intel's scalar and vector math libraries"
  refined: "Intel's compiler refines a 28-bit estimate; the exact instruction takes 16 cycles"
  n-body: "the gain from two fewer divisions in github.com/Atlas7/hpc-nbody, imp-04 and imp-05"
  integral: "the integral in github.com/Inference-and-Optimization/Fundamentals-of-Parallelism-on-Intel-Architecture"
  tiles: "the products of small tiles in github.com/MooOfDoom/csc746hw4"
  one-program: "what the first parallel region of one program took; no other source confirms it"
  estimate: "an estimate of 28 bits, which Newton steps refine for float64"
  one-access: "one element is an ordinary load or store"

cores_per_tile: [2, documented, hot-chips]
threads_per_core: [4, documented, hot-chips]
sockets: [1, documented, hot-chips]
vector_bits: [512, documented, hot-chips]
narrowest_lane_bits: [32, assumed, "there is no 512-bit arithmetic on bytes or 16-bit words"]
vector_units: [2, documented, hot-chips]
fma: [true, documented, hot-chips]
conflict_detection: [true, documented, hot-chips]
instruction_set: [knl, documented, hot-chips]

core:
  # Two vector units, but the core sustains only 12 instructions in 7 cycles.
  issue_cost: [0.58333, measured, instlat]
  vector_cost: [0.58333, measured, instlat]
  scalar_cost: [0.5, measured, instlat]
  moves_use_vector_unit: [false, documented, hot-chips]
  issue_gap: [1, documented, hot-chips]
  load_cost: [0.5, measured, instlat]
  store_cost: [1, measured, instlat]
  lines_in_flight: [28.4, fitted, streams]
  writeback_weight: [0, assumed, "write-backs leave the L2 without holding the core's requests"]
  streaming_weight: [0.34, fitted, streams]
  prefetch_depth: [14, measured, micperf]
  prefetch_streams: [48, assumed, "the figure usually given, which no source at hand confirms"]
  hardware_prefetch_depth: [14, assumed, "the compiler's prefetches add nothing to a plain stream"]
  narrow_depth: [0.25, fitted, wilson-streams]
  prefetch_start: [3.8, assumed, "as fitted for Knights Corner"]
  compiler_prefetches: [false, assumed, "Intel's compiler prefetches here only if asked"]
  wrap_instructions: [0, assumed, "a loop is timed as its C twin, whose indices do not wrap"]
  l1_prefetches: [vectors, fitted, wilson-streams]
  window: [72, documented, hot-chips]
  vector_registers: [32, documented, hot-chips]
  branch_miss: [12, assumed, "about that of Silvermont, from which the core descends"]
  divider_overlap: [0, assumed, "a long instruction holds the decoder"]
  cache_overlap: [0, assumed, "lines from L2 take the L1's ports from the core"]
  memory_overlap: [1, assumed, "prefetched lines arrive while the core works"]
  demand_misses: [4, assumed, "a 72-entry window holds about four iterations of a short loop"]
  demand_misses_per_core: [12, assumed, "as in github.com/bsc-mem/PROFET, profet_model/model.py"]
  gather_line_cost: [0, assumed, "a gather loads lane by lane, wherever the lanes lie"]
  scatter_line_cost: [0, assumed, "a scatter stores lane by lane, wherever the lanes lie"]
  integer_load_cost: [1, measured, instlat]
  crossing_load_cost: [1.75, measured, instlat]
  crossing_store_cost: [4, measured, instlat]
  forwarding: [9.4, measured, instlat]
  fuses_branches: [false, assumed, "Silvermont, from which the core descends, does not"]
  versioning_cost: [36, fitted, tiles]
  calls_drain: [true, fitted, integral]
  operations:
    arithmetic: {cost: 0.58333, latency: 6, from: [measured, instlat]}
    simple:
      from: [measured, instlat]
      scalar: {cost: 0.5, latency: 1}
      vector: {cost: 0.58333, latency: 2}
    copy:
      from: [assumed, "as any simple instruction; one of floats goes through the vector unit"]
      scalar: {cost: 0.5, latency: 1}
      vector: {cost: 0.58333, latency: 2}
    shift: {cost: 1, scalar: {latency: 1}, vector: {latency: 2}, from: [measured, instlat]}
    select: {latency: 2, scalar: {cost: 1}, vector: {cost: 0.58333}, from: [measured, instlat]}
    compare:
      from: [measured, instlat]
      scalar: {cost: 7, latency: [7, assumed, "no less than the instruction's cost"]}
      vector: {cost: 0.58333, latency: 2}
    shuffle: {cost: 2, latency: 4, from: [measured, instlat]}  # of two sources
    permute: {cost: 1, latency: 3, from: [measured, instlat]}  # of one source
    estimate:
      from: [measured, instlat]
      scalar: {cost: 2, latency: 7}
      vector32: {cost: 3, latency: 8}
      vector64: {cost: 2, latency: 7}
    power_estimate: {cost: 7, latency: 10, from: [measured, instlat]}
    locked: {cost: 13, latency: 13, from: [measured, instlat]}
    high_multiply:
      from: [measured, instlat]
      scalar32: {cost: 2, latency: 5}  # as a whole product of 64 bits
      scalar64: {cost: 8, latency: 8}
      vector32: {cost: 5, latency: 14, from: [assumed, "two products of alternate lanes, and shuffles"]}
      vector64: {cost: 10, latency: 24, from: [assumed, "four 32-bit products, shifts and adds"]}
    to_integer:
      from: [measured, instlat]
      scalar: {cost: 7, latency: 9}
      vector32: {cost: 1, latency: 2}
      vector64: {cost: 7, latency: 8}
    multiply:
      from: [measured, instlat]
      scalar32: {cost: 1, latency: 3}
      scalar64: {cost: 2, latency: 5}
      vector32: {cost: 1.17, latency: 7}
      vector64: {cost: 4.7, latency: 14, from: [assumed, "three 32-bit products, shifts and adds"]}
    convert:
      from: [measured, instlat]
      scalar: {cost: 1, latency: 2}
      vector32: {cost: 1, latency: 2}  # between int32 and float32
      vector64: {cost: 7, latency: 8}  # between float32 and float64
    divide:
      from: [measured, instlat]
      scalar32: {cost: 17, latency: 27}
      scalar64: {cost: 32, latency: 42}
      vector32: {cost: [5, fitted, n-body], latency: 26, from: [assumed, refined]}
      vector64: {cost: 8, latency: 43, from: [assumed, refined]}
    sqrt:
      from: [measured, instlat]
      scalar32: {cost: 18, latency: 28}
      scalar64: {cost: 33, latency: 43}
      vector32: {cost: 5, latency: 26, from: [assumed, refined]}
      vector64: {cost: 9, latency: 49, from: [assumed, refined]}
    exact_divide:
      from: [measured, instlat]
      scalar32: {cost: 17, latency: 27}
      scalar64: {cost: 32, latency: 42}
      vector: {cost: 16, latency: 38}
    exact_sqrt:
      from: [measured, instlat]
      scalar32: {cost: 18, latency: 28}
      scalar64: {cost: 33, latency: 43}
      vector: {cost: 16, latency: 38}
    narrow_divide: {cost: 188, latency: 188, from: [measured, instlat]}  # of 128 or 256 bits
    quick_divide:
      from: [assumed, estimate]
      scalar32: {cost: 4, latency: 25}
      scalar64: {cost: 7, latency: 43}
      vector32: {cost: [5, fitted, n-body], latency: 26}
      vector64: {cost: 8, latency: 43}
    quick_sqrt:
      from: [assumed, estimate]
      scalar32: {cost: 4, latency: 25}
      scalar64: {cost: 8, latency: 49}
      vector32: {cost: 5, latency: 26}
      vector64: {cost: 9, latency: 49}
    reciprocal_root:
      from: [assumed, estimate]
      scalar32: {cost: 2, latency: 7, from: [measured, instlat]}
      scalar64: {cost: 6, latency: 31}
      vector32: {cost: 3, latency: 8, from: [measured, instlat]}
      vector64: {cost: 6, latency: 31}
    integer_divide:
      from: [assumed, "no such vector instruction: a library refines a float64 quotient"]
      scalar32: {cost: 37.5, latency: 37.5, from: [measured, instlat]}
      scalar64: {cost: 50, latency: 50, from: [measured, instlat]}
      vector32: {cost: 60, latency: 90}
      vector64: {cost: 120, latency: 180}
    unsigned_divide:
      from: [assumed, "no such vector instruction: a library refines a float64 quotient"]
      scalar32: {cost: 29.9, latency: 29.9, from: [measured, instlat]}
      scalar64: {cost: 24, latency: 24, from: [measured, instlat]}
      vector32: {cost: 60, latency: 90}
      vector64: {cost: 120, latency: 180}
    exp:
      from: [assumed, math]
      scalar32: {cost: 30, latency: 70}
      scalar64: {cost: 40, latency: 90}
      vector32: {cost: 12, latency: 35}
      vector64: {cost: 22, latency: 80}
    log:
      from: [assumed, math]
      scalar32: {cost: 35, latency: 75}
      scalar64: {cost: 45, latency: 100}
      vector32: {cost: 18, latency: 65}
      vector64: {cost: 28, latency: 95}
    trig:
      from: [assumed, math]
      scalar32: {cost: 40, latency: 85}
      scalar64: {cost: 55, latency: 115}
      vector32: {cost: 20, latency: 75}
      vector64: {cost: 32, latency: 110}
    pow:
      from: [assumed, math]
      scalar32: {cost: 75, latency: 150}
      scalar64: {cost: 100, latency: 200}
      vector32: {cost: 45, latency: 130}
      vector64: {cost: 70, latency: 190}
    special:
      from: [assumed, math]
      scalar32: {cost: 60, latency: 130}
      scalar64: {cost: 85, latency: 180}
      vector32: {cost: 36, latency: 110}
      vector64: {cost: 55, latency: 160}
    gather:
      from: [measured, instlat]
      scalar: {cost: 0.5, latency: 4, from: [assumed, one-access]}
      vector32: {cost: 11, latency: 21}
      vector64: {cost: 7, latency: 17}
    scatter:
      from: [assumed, "the last lane is stored when the instruction ends"]
      scalar: {cost: 1, latency: 1, from: [assumed, one-access]}
      vector32: {cost: [17.5, measured, instlat], latency: 17.5}
      vector64: {cost: [11, measured, instlat], latency: 11}

line_size: [64 B, documented, cpuid]
caches:
  L1:
    from: [assumed, "L1's ports are counted in the core's load and store costs"]
    size: [32 KiB, documented, cpuid]
    ways: [8, documented, cpuid]
    shared_by: [1, documented, hot-chips]
    latency: [4 cycles, measured, chips]
    read_cost: 0
    write_cost: 0
    fill_cost: 0
  L2:
    size: [1 MiB, documented, cpuid]
    ways: [16, documented, cpuid]
    shared_by: [2, documented, hot-chips]
    latency: [17 cycles, measured, chips]
    read_cost: [1, documented, hot-chips]
    write_cost: [2, documented, hot-chips]
    fill_cost: [4.82, fitted, streams]
miss_ramp:
  start: [0.75, assumed, "conflict misses begin before a cache is full"]
  end: [1.47, fitted, sweep]

# Each model adds its own latencies and bandwidths.
memories:
  MCDRAM:
    size: [16 GiB, documented, hot-chips]
    duplex: [true, fitted, streams]
    queueing: [0.19, fitted, streams]
    sharing_loss: [0.03, fitted, streams]
  DDR:
    size: [96 GiB, assumed, "one 16 GiB module on each of six channels; at most 384 GiB fit"]
    duplex: [false, assumed, "reads and writes take turns on a DDR4 bus"]
    queueing: [0.09, measured, loaded]
    sharing_loss: [0.015, fitted, streams]

tlb:
  small_pages: [256, documented, cpuid]
  large_pages: [128, documented, cpuid]
  miss: [26, measured, chips]  # 6 for the first level, and at least 20 for the second

cluster_modes:  # The latencies are ratios to those in quadrant mode.
  quadrant: {nodes: 1, local_latency: 1, remote_latency: 1, mcdram_bandwidth: 1, from: [documented, hot-chips]}
  all-to-all:
    from: [measured, mccalpin]
    nodes: [1, documented, hot-chips]
    local_latency: 1.012
    remote_latency: 1.012
    mcdram_bandwidth: [0.89, measured, wilson-streams]
  snc-4:
    from: [measured, mccalpin]
    nodes: [4, documented, hot-chips]
    local_latency: 0.98
    remote_latency: 1.02
    mcdram_bandwidth: [1, measured, wilson-streams]

openmp:
  barrier_base: [0 us, assumed, "the runs cannot tell a fixed cost from the cost of a doubling"]
  barrier_per_doubling: [0.64 us, fitted, sweep]
  barrier_smt: [0.16, fitted, sweep]
  barrier_alone: [0.08 us, assumed, "a call into the runtime that finds nobody to wait for"]
  core_to_core: [91 ns, measured, ping-pong]
  runtime_start: [44 ms, assumed, one-program]
  thread_start: [360 us, assumed, one-program]
  default_affinity: [scatter, documented, libomp]
  numbering: [round_robin, documented, "a runtime log in github.com/tensorflow/tensorflow/issues/12186"]

page_faults:
  small_pages: [0.9 ms/MB, assumed, "about half of what Knights Corner takes to allocate them"]
  large_pages: [0.2 ms/MB, assumed, "one core clears memory at about 5 GB/s"]

compiler:
  loop_control: [3, assumed, "a step, a compare and a branch"]

library:
  efficiency: [0.85, assumed, "12/7 of the two vector instructions in a cycle"]
  half_size: [1650, fitted, "MKL's products in github.com/antoinecarme/xeon-phi-data and github.com/kohnakagawa/knl_vs_p100"]
