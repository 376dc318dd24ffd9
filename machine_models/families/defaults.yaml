# What a machine has unless its own files say otherwise. docs/machines.md explains the keys.
# "*" stands for each entry of its section. `tlb` and `offload` apply to machines that have them.
sources:
  not-given: "the machine's file does not give it, so it is taken to cost nothing"
  mkl-thresholds: "the size usually given for MKL 11.0, which no source at hand confirms"
  ideal: "with no command line, the compiler makes the most of the machine"
  lesson: "with no command line, the order of the loops is left to the programmer"

sockets: [1, assumed, "the machine's file does not give it"]
conflict_detection: [false, assumed, "most processors have no such instruction"]
malloc_offset: [16, assumed, "the C library puts a 16-byte header before a block"]

core:
  window: [1024, assumed, "so large that no instruction waits for room in it"]
  window_halves: [true, assumed, "a core cuts its window into halves or quarters, never thirds"]
  vector_registers: [32, assumed, "as many as AVX-512 has"]
  branch_miss: [0, assumed, not-given]
  wrap_instructions: [0, assumed, "a loop is timed as its C twin, whose indices do not wrap"]
  divider_overlap: [0, assumed, "a long instruction holds the core"]
  cache_overlap: [0, assumed, "lines from L2 take the L1's ports from the core"]
  memory_overlap: [1, assumed, "prefetched lines arrive while the core works"]
  out_of_step: [0.1, assumed, "threads that stall this much soon drift apart"]
  compiler_prefetches: [false, assumed, "compilers leave this to the hardware"]
  l1_prefetches: [all, assumed, "L1 prefetches the next line, and by stride"]
  narrow_depth: [1, assumed, "the prefetcher runs as far ahead of scalar code as of vectors"]
  prefetch_start: [1, assumed, "a stream is followed from its first miss"]
  prefetch_skip: [2, assumed, "a prefetcher still follows a stream that uses every other line"]
  prefetch_history: [16, assumed, "about as many misses as a prefetcher has streams"]
  recent_accesses: [64, assumed, "a line used so recently is still in L1, so no prefetcher sees it"]
  integer_load_cost: [0, assumed, "an integer is loaded as quickly as any other element"]
  splits_unaligned: [false, assumed, "one instruction moves a vector, wherever it lies"]
  forwarding: [5, assumed, "about the latency of L1, as on most large cores"]
  fuses_branches: [true, assumed, "most large cores issue a comparison and its branch as one"]
  no_read_weight: [1, assumed, "as an ordinary store"]
  versioning_cost: [4, assumed, "a few taken branches, which a large core predicts"]
  calls_drain: [false, assumed, "a large window looks past a call"]
  operations:
    locked: {cost: 20, latency: 20, from: [assumed, "the figure usually given for x86-64"]}
    copy: {cost: 0, latency: 0, from: [assumed, "most large cores only rename the register"]}

miss_ramp:
  uneven_sets: [0.4, assumed, "arrays begin and end anywhere, so some sets hold a line more"]

memories:
  "*":
    sharing_loss: [0, assumed, not-given]
    most_dma: [0.9, assumed, "transfers never shut the cores out of the memory altogether"]

memory_cache:
  miss_onset: [0.5, assumed, "the cache is direct-mapped, so pages collide before it is full"]
  hybrid_share: [0.5, assumed, "the larger of the two shares that the firmware usually offers"]

tlb:
  entry_bytes: [8, assumed, "the size usually given for x86-64, which no source at hand confirms"]

openmp:
  runtime_start: [0 s, assumed, not-given]
  handovers: [2, assumed, "an atomic update fetches its line from another core, and loses it again"]
  malloc_arenas: [1, assumed, "the worst case: a C library with more arenas has fewer threads at each lock"]
  numbering: [round_robin, assumed, "Linux usually numbers every core's first thread first"]

offload:
  library_load: [0 s, assumed, not-given]
  automatic_side: [2048, assumed, mkl-thresholds]
  automatic_depth: [256, assumed, mkl-thresholds]
  release: [0 s/MB, assumed, not-given]

page_faults:
  small_pages: [0.25 ms/MB, assumed, "about a microsecond for the fault and for clearing 4 KiB"]
  large_pages: [0.1 ms/MB, assumed, "one core clears memory at about 10 GB/s"]

library_calls:
  instructions: [60, assumed, "a call, the checks of its arguments, and a short fast path"]
  instructions_per_character: [30, assumed, "a division and a few tests for each digit"]
  copied_bytes_per_instruction: [16, assumed, "a load and a store move 32 bytes"]
  maps_pages_from: [128 KiB, assumed, "the GNU C library's usual threshold for calling mmap"]
  keeps_blocks_to: [32 MiB, assumed, "the most to which freeing a block raises that threshold"]
  array_instructions: [200, assumed, "malloc, free, and the record that numba keeps of an array"]
  draw_instructions: [25, assumed, "the Mersenne Twister mixes, stores and tempers one word"]
  threads_from: [10000, assumed, "a BLAS keeps products of fewer multiplications on one thread"]

compiler:
  peel_from: [4, assumed, "aligning a shorter run costs more than it saves"]
  loop_control: [2, assumed, "a step, and a compare fused with its branch"]
  loop_entry: [4, assumed, "setting up the pointers and the count"]
  vector_entry: [6, assumed, "working out the peel, the remainder and their masks"]
  overlap_test: [4, assumed, "a difference of two addresses, two compares and a branch"]
  exit_test: [3, assumed, "test the mask, find its first lane, and cut it there"]
  conflict_test: [3, assumed, "test the conflicts, mask the lanes that have one, and branch"]
  call: [6, assumed, "the call, the return, and registers saved and restored"]
  division_by_constant: [4, assumed, "a multiplication and shifts"]
  integer_power: [4, assumed, "a few squarings, for a small exponent"]
  largest_expanded_power: [8, assumed, "beyond it, the products lose more precision than pow"]
  unroll_copies: [4, assumed, "what compilers usually choose for a short body"]
  unroll_instructions: [64, assumed, "a longer body already hides its loop control"]
  whole_unroll_passes: [16, assumed, "about where compilers stop unrolling a loop whole"]
  whole_unroll_operations: [256, assumed, "about where compilers stop unrolling a loop whole"]
  interleaved_copies: [8, assumed, "the registers suffice for no more"]
  spare_registers: [4, assumed, "temporaries and constants need a few"]
  largest_selected_branch: [8, assumed, "beyond it, running both arms costs more than guessing"]
  tested_pointer_pairs: [3, assumed, "a compiler gives up when many pointers may overlap"]
  overlap_tests: [64, assumed, "more would take longer than many loops do"]
  estimated_passes: [64, assumed, "a loop of unknown length is taken to be fairly long"]
  estimated_branch_share: [0.5, assumed, "a compiler knows nothing of the data"]
  peel_test: [6, assumed, "the distance to a boundary, the least of that and the trips, and a branch"]
  critical_section: [40, assumed, "two calls of the runtime, around a locked instruction each"]
  prefetch_instructions: [1, assumed, "one for each line of each stream"]
  prefetched_streams: [1024, assumed, "it prefetches all the streams of a loop"]
  strided_prefetch_distance: [8, assumed, "iterations ahead, where each needs a line of its own"]
  largest_permuted_stride: [8, assumed, "beyond it, most of each vector would be loaded in vain"]
  from: [assumed, ideal]
  vector_bits: 512
  fma: true
  masks: true
  gathers: true
  optimizes: true
  inlines: file
  aliasing: types
  vectorizes: all
  heeds_simd: true
  never_loses: true
  searches: true
  masked_conflicts: true
  tests_indexed: true
  scalar_ends: false
  gathered_ends: false
  permutes_any_stride: true
  packs_statements: true
  mixes_widths: false
  sees_all_globals: true
  versions_loops: false
  carries_loads: false
  partial_sums: true
  prefetches: usual
  streaming_stores: auto
  reorders_sums: true
  estimates: vectors
  reciprocals: invariant
  vector_math: true
  vector_division: true
  math_errno: false
  vectorizes_outer: [false, assumed, lesson]
  interchanges: [false, assumed, lesson]
  tile: [0, assumed, lesson]
