# What all Knights Corner cards share. docs/machines.md explains the keys.
sources:
  geometry: "github.com/xuzhiren023/gcc_knc, docs/research/knc-machine.yaml and knc-microarch.md, after Intel's manuals"
  timings: "github.com/xuzhiren023/gcc_knc, docs/research/knc-characterization.md and knc-machine.yaml (a 7120P)"
  survey: "Noack, ZIB report 14-23, as quoted in github.com/xuzhiren023/gcc_knc, docs/research/phi-literature-survey.md"
  fang: "github.com/haibo031031/mic-meter, data1.xls"
  streams: "the read, write and STREAM runs in github.com/haibo031031/mic-meter, data1.xls"
  stanzas: "the stanza triad in github.com/haibo031031/mic-meter, data1.xls"
  barriers: "the barriers of 2 to 56 threads in github.com/haibo031031/mic-meter, data1.xls"
  start-up: "github.com/haibo031031/mic-meter, startup/README"
  lectures: "github.com/mkurnosov/course-parprog-2015, isp-parprog2016-xeonphi-lec1.pdf and lec2.pdf (a 3120A)"
  sgemm: "the offloaded SGEMM runs in github.com/mkurnosov/course-parprog-2015, isp-parprog2016-xeonphi-lec2.pdf"
  libomp: "github.com/llvm-mirror/openmp, release_35, runtime/src/kmp_settings.c"
  transfers: >-
    the transfer logs in github.com/ryancoleman/lotsofcoresbook1code, Pearls1_Chapter12, and in
    github.com/01org/pyMIC, src/libxstream/samples/copy/results
  primes: "the trial divisions in github.com/mkurnosov/course-parprog-2015"
  exponentials: "the exponentials in github.com/haibo031031/mic-meter, core/exp"
  copies: "the first and the later copies in github.com/mathemage/xphi-lhcb, src/memcpy-bandwidth"
  steps: "the offload report in github.com/safl/offload, mic/perf.txt"
  short-loops: "the factorizations in github.com/machta/LIN, and the scans in github.com/mathemage/xphi-lhcb"
  masked: "the functions under a mask in github.com/flwende/simd_benchmarks"
  fluids: "the lattice Boltzmann runs in github.com/carlosrosales/mplabs"
  as-knl: "not measured on this processor; as fitted for Knights Landing"
  refined: "there is no such vector instruction: an estimate is refined by Newton steps"
  math: "an estimate of the instructions in Intel's vector math library; a scalar uses one lane"
  one-access: "one element is an ordinary load or store"
  pentium: "about what the Pentium, from which the scalar unit descends, takes"

cores_per_tile: [1, documented, geometry]
threads_per_core: [4, documented, geometry]
sockets: [1, documented, geometry]
vector_bits: [512, documented, geometry]
narrowest_lane_bits: [32, assumed, "there is no 512-bit arithmetic on bytes or 16-bit words"]
vector_units: [1, documented, geometry]
fma: [true, documented, geometry]
conflict_detection: [false, documented, geometry]
instruction_set: [knc, documented, geometry]

core:
  issue_cost: [0.5, documented, geometry]
  vector_cost: [1, documented, geometry]
  scalar_cost: [0.5, measured, timings]
  moves_use_vector_unit: [true, assumed, "a vector load or store takes the one vector pipe"]
  issue_gap: [2, measured, timings]
  load_cost: [1, measured, timings]
  store_cost: [1, assumed, "a store costs what a load does"]
  lines_in_flight: [22.5, fitted, streams]
  writeback_weight: [0.31, fitted, streams]
  streaming_weight: [0.97, fitted, streams]
  prefetch_depth: [32, assumed, "the compiler prefetches far enough ahead to fill the core's queue"]
  prefetch_streams: [16, documented, geometry]
  hardware_prefetch_depth: [8.8, measured, fang]
  prefetch_start: [3.8, fitted, stanzas]
  compiler_prefetches: [true, measured, fang]
  wrap_instructions: [0, assumed, "a loop is timed as its C twin, whose indices do not wrap"]
  l1_prefetches: [nothing, documented, geometry]
  window: [1, documented, geometry]
  vector_registers: [32, documented, geometry]
  branch_miss: [10, measured, timings]
  divider_overlap: [0, assumed, "the core is in order, so a division holds it"]
  cache_overlap: [0, assumed, "the core is in order, so moving a line holds it"]
  memory_overlap: [1, assumed, "prefetched lines arrive while the core works"]
  demand_misses: [1, assumed, "an in-order thread stalls at each miss"]
  demand_misses_per_core: [8, assumed, "a second-hand figure for outstanding L1 misses"]
  gather_line_cost: [8, measured, timings]  # 7 cycles for one line and 127 for sixteen
  scatter_line_cost: [11, measured, timings]
  splits_unaligned: [true, measured, timings]
  forwarding: [12, measured, timings]
  no_read_weight: [0.5, fitted, timings]
  versioning_cost: [120, fitted, short-loops]
  fuses_branches: [false, assumed, pentium]
  operations:
    arithmetic: {cost: 1, latency: 4, from: [measured, timings]}
    simple:
      scalar: {cost: [0.5, measured, timings], latency: [1, assumed, pentium]}
      vector: {cost: 1, latency: 4, from: [assumed, "as for floating-point arithmetic"]}
    copy: {cost: 0.5, latency: 1, from: [assumed, pentium]}
    select:
      scalar: {cost: 1.5, latency: 3, from: [assumed, "there is no conditional move, so it branches"]}
      vector: {cost: 1, latency: 4, from: [assumed, "as for floating-point arithmetic"]}
    compare:
      scalar: {cost: 2, latency: 8, from: [assumed, "a vector comparison, and a test of its mask"]}
      vector: {cost: 1, latency: 4, from: [assumed, "as for floating-point arithmetic"]}
    shuffle: {cost: [2, assumed, "one for each of two sources"], latency: [6, measured, timings]}
    permute: {cost: [1, assumed, "one instruction"], latency: [6, measured, timings]}  # of one source
    estimate: {cost: [1, assumed, "one instruction"], latency: [6, measured, timings]}
    power_estimate: {cost: 2, latency: 8, from: [assumed, "two passes through the unit for estimates"]}
    multiply:
      scalar: {cost: 10, latency: 10, from: [assumed, pentium]}
      vector32: {cost: 1, latency: 4, from: [assumed, "as for floating-point arithmetic"]}
      vector64: {cost: 8, latency: 20, from: [assumed, "built from 32-bit products and adds"]}
    convert:
      from: [assumed, "one instruction with a permute's latency; 64-bit lanes need a permute too"]
      cost: 1
      latency: 6
      vector64: {cost: 2, latency: 12}
    divide:
      from: [assumed, refined]
      scalar32: {cost: 8, latency: 34}
      scalar64: {cost: 20, latency: 70}
      vector32: {cost: 8, latency: 34}
      vector64: {cost: 20, latency: 70}
    sqrt:
      from: [assumed, refined]
      scalar32: {cost: 10, latency: 42}
      scalar64: {cost: 16, latency: [56, fitted, masked]}
      vector32: {cost: 10, latency: 42}
      vector64: {cost: 16, latency: [72, fitted, masked]}
    exact_divide:
      scalar: {cost: 39, latency: 39, from: [measured, timings]}  # in the x87 unit
      vector32: {cost: 20, latency: 70, from: [assumed, "more Newton steps, and tests for special values"]}
      vector64: {cost: 40, latency: 120, from: [assumed, "more Newton steps, and tests for special values"]}
    reciprocal_root:
      from: [assumed, "one instruction gives 23 bits; float64 takes conversions and Newton steps"]
      scalar32: {cost: 1, latency: 6}
      scalar64: {cost: 16, latency: 60}
      vector32: {cost: 1, latency: 6}
      vector64: {cost: 16, latency: 60}
    integer_divide:
      from: [assumed, refined]
      scalar32: {cost: 56, latency: 56, from: [fitted, primes]}
      scalar64: {cost: 78, latency: 78, from: [assumed, "the Pentium's one cycle for each bit"]}
      vector32: {cost: 60, latency: 130}
      vector64: {cost: 160, latency: 320}
    exp:
      from: [assumed, math]
      scalar32: {cost: 18, latency: 55}
      scalar64: {cost: 28, latency: [85, fitted, masked]}
      vector32: {cost: 18, latency: [55, fitted, exponentials]}
      vector64: {cost: 32, latency: [100, fitted, exponentials]}
    exp2:
      from: [assumed, math]
      scalar32: {cost: 4, latency: 14}
      scalar64: {cost: 48, latency: 155}
      vector32: {cost: 4, latency: [14, fitted, exponentials]}
      vector64: {cost: 48, latency: [155, fitted, exponentials]}
    log:
      from: [assumed, math]
      scalar32: {cost: 18, latency: 55}
      scalar64: {cost: 32, latency: [95, fitted, masked]}
      vector32: {cost: 18, latency: 55}
      vector64: {cost: 40, latency: 120}
    trig:
      from: [assumed, math]
      scalar32: {cost: 28, latency: 85}
      scalar64: {cost: 44, latency: 130}
      vector32: {cost: 28, latency: 85}
      vector64: {cost: 44, latency: 130}
    pow:
      from: [assumed, math]
      scalar32: {cost: 55, latency: 150}
      scalar64: {cost: 100, latency: 270}
      vector32: {cost: 55, latency: 150}
      vector64: {cost: 100, latency: 270}
    special:
      from: [assumed, math]
      scalar32: {cost: 45, latency: 130}
      scalar64: {cost: 75, latency: 210}
      vector32: {cost: 45, latency: 130}
      vector64: {cost: 75, latency: 210}
    gather:
      scalar: {cost: 1, latency: 3, from: [assumed, one-access]}
      vector32: {cost: 7, latency: 15, from: [measured, timings]}
      vector64: {cost: 7, latency: 15, from: [assumed, "the cost goes by lines, not by lanes"]}
    scatter:
      scalar: {cost: 1, latency: 1, from: [assumed, one-access]}
      vector: {cost: 7, latency: 7, from: [assumed, "the first line costs what a gather's does"]}

line_size: [64 B, documented, geometry]
caches:
  L1:
    from: [assumed, "L1's ports are counted in the core's load and store costs"]
    size: [32 KiB, documented, geometry]
    ways: [8, documented, geometry]
    shared_by: [1, documented, geometry]
    latency: [3 cycles, measured, timings]
    read_cost: 0
    write_cost: 0
    fill_cost: 0
  L2:
    from: [assumed, "each port moves half a line in a cycle"]
    size: [512 KiB, documented, geometry]
    ways: [8, assumed, "the figure usually given, which no source at hand confirms"]
    shared_by: [1, documented, geometry]
    latency: [24 cycles, measured, timings]
    read_cost: 2
    write_cost: 2
    fill_cost: 2
miss_ramp: {start: 0.75, end: 1.47, from: [assumed, as-knl]}

# Each model adds its own size and bandwidths.
memories:
  GDDR:
    latency: [291 ns, measured, fang]
    duplex: [false, assumed, "reads and writes take turns on a GDDR5 bus"]
    queueing: [0.33, fitted, streams]
    sharing_loss: [0, fitted, streams]

tlb:
  small_pages: [64, measured, timings]
  large_pages: [64, assumed, "the second level usually given, which no source at hand confirms"]
  miss: [29, measured, timings]

openmp:
  barrier_base: [0.81 us, fitted, barriers]
  barrier_per_doubling: [1.41 us, fitted, barriers]
  barrier_smt: [0.16, assumed, as-knl]
  barrier_alone: [0.08 us, assumed, "a call into the runtime that finds nobody to wait for"]
  core_to_core: [235 ns, measured, fang]
  runtime_start: [0.13 s, fitted, primes]
  thread_start: [1.1 ms, assumed, "what a thread costs in a first offload"]
  default_affinity: [scatter, documented, libomp]
  numbering: [consecutive_from_1, documented, lectures]

page_faults:
  small_pages: [1.95 ms/MB, assumed, "what a buffer of an offload takes"]
  large_pages: [0.69 ms/MB, fitted, copies]

compiler:
  loop_control: [3, assumed, "a step, a compare and a branch"]
  prefetch_instructions: [2, assumed, "one into L2, and a later one into L1"]
  prefetched_streams: [36, fitted, fluids]
  gathered_ends: [true, assumed, "an unaligned pair of loads could fault beyond the end of an array"]
  packs_statements: [false, assumed, "a part of a vector takes masks and two moves"]

library:
  efficiency: [0.85, assumed, "about the most that a tuned product reaches on any processor"]
  half_size: [1000, fitted, "the concurrent DGEMM runs in github.com/ryancoleman/lotsofcoresbook1code, Pearls1_Chapter12"]

host: xeon-e5-2670
link:
  from: [fitted, transfers]
  name: PCIe 2.0 x16
  bandwidth_to_card: 6.73 GB/s
  bandwidth_to_host: 6.73 GB/s
  latency_to_card: 4.8 us
  latency_to_host: 4.8 us
  async_latency: 3.75 us
  minimum_hold: 3 us
  duplex: [false, measured, "reported by Li et al., https://arxiv.org/abs/1603.08619"]
offload:
  card_start: [0.24 s, measured, start-up]
  thread_start: [1.1 ms, measured, lectures]
  launch: [39 us, measured, survey]
  allocation_small_pages: [1.95 ms/MB, fitted, sgemm]
  allocation_large_pages: [0.54 ms/MB, fitted, sgemm]
  first_allocation_factor: [1.36, fitted, sgemm]
  release: [1.9 us/MB, measured, steps]
  library_load: [0.64 s, fitted, sgemm]
  page_fault: [20 us, assumed, "a protection fault, and a request and reply over the link"]
  reserved_cores: [1, documented, lectures]
