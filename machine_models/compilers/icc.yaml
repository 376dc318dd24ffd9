# Intel's compilers, versions 14 to 18. common.yaml has the options that they share with gcc.
names: (mpi)?(icc|icpc|ifort)|mpiicc|mpiicpc|mpiifort
sources:
  manual: "Intel's C++ compiler reference, version 16"
  n-body: "the timings in github.com/byjtew/nbody3D"
  heat: "the stencil with clamped indices in github.com/intel-unesp-mcp/infieri-2017-advanced"
  pairs: "the pair loops in github.com/kaityo256/lj_simd, with and without a test of the distance"
  reports: "what its optimization reports usually say; no source at hand confirms the figure"

habits:
  estimates: [all, documented, manual]
  reciprocals: [shared, fitted, n-body]
  tested_pointer_pairs: [16, fitted, n-body]
  tests_indexed: [false, fitted, heat]
  mixes_widths: [true, assumed, reports]
  masked_conflicts: [false, fitted, pairs]
  vectorizes_outer: [true, assumed, reports]
  streaming_stores: [known, assumed, "it streams only where it can see that a loop is long"]

default_target: sse
default_level: -O2
levels:
  -O0: {optimizes: false, inlines: nothing, vectorizes: nothing, unroll_copies: 1, whole_unroll_passes: 0, fma: false, estimates: nothing, reciprocals: never, prefetches: never, from: [documented, manual]}
  -O1|-Os: {vectorizes: directed, unroll_copies: 1, whole_unroll_passes: 0, prefetches: never, from: [documented, manual]}
  -O2?: {}
  -O[3-9]|-Ofast|-fast: {interchanges: true, tile: [128, assumed, reports], from: [documented, manual]}

target_options:
  -a?x(?i:S?SSE[\d.]+|ATOM_\w+[\d.]*): sse
  -a?x(?i:AVX|CORE-AVX-I|SANDYBRIDGE|IVYBRIDGE): avx
  -a?x(?i:CORE-AVX2|HASWELL|BROADWELL): avx2
  -mmic|-fast|-a?x(?i:host|knl|.*AVX512.*): native

options:
  -no-vec|-vec-|-fno-(tree-)?vectorize: {vectorizes: directed, from: [documented, manual]}
  -no-simd|-q?no-openmp-simd: {heeds_simd: false, from: [documented, manual]}
  -fp-model[ =](.*,)?(precise|source|strict|consistent|double|extended)(,.*)?:
    {reorders_sums: false, estimates: nothing, reciprocals: never, vector_math: false, from: [documented, manual]}
  -fp-model[ =](strict|consistent)|-no-fma: {fma: false, from: [documented, manual]}
  -fp-model[ =]fast(=[12])?|-ffast-math:
    {reorders_sums: true, estimates: all, reciprocals: shared, vector_math: true, from: [documented, manual]}
  -fast-transcendentals: {vector_math: true, from: [documented, manual]}
  -prec-(div|sqrt): {estimates: nothing, reciprocals: never, from: [documented, manual]}
  -no-prec-(div|sqrt): {estimates: all, reciprocals: shared, from: [documented, manual]}
  -fma: {fma: true, from: [documented, manual]}
  -fno-alias: {aliasing: nothing, from: [documented, manual]}
  -fno-fnalias: {aliasing: arguments, from: [documented, manual]}
  -no-ansi-alias: {aliasing: any, from: [documented, manual]}
  -ansi-alias: {aliasing: types, from: [documented, manual]}
  -ipo\d*|-fast|-flto: {inlines: program, sees_all_globals: true, from: [documented, manual]}
  -no-ipo: {inlines: file, sees_all_globals: false, from: [documented, manual]}
  -inline-level=0: {inlines: nothing, from: [documented, manual]}
  -unroll=?0: {unroll_copies: 1, whole_unroll_passes: 0, from: [documented, manual]}
  -unroll=?([1-9]\d{0,2}): {unroll_copies: \1, from: [documented, manual]}
  -q?opt-prefetch=0|-q?no-opt-prefetch: {prefetches: never, from: [documented, manual]}
  -q?opt-prefetch(=[1-5])?: {prefetches: always, from: [documented, manual]}
  -q?opt-streaming-stores[ =]always: {streaming_stores: always, from: [documented, manual]}
  -q?opt-streaming-stores[ =]never: {streaming_stores: never, from: [documented, manual]}
  -q?opt-assume-safe-padding: {gathered_ends: false, from: [documented, manual]}
  -q?opt-block-factor=([1-9]\d{0,2}): {tile: \1, from: [documented, manual]}

with_argument: -fp-model|-q?opt-streaming-stores|-align|-diag-(disable|enable|error|warning)|-module|-warn|-stand|-check|-assume|-convert|-(real|integer)-size

without_effect:
  - -profile-(functions|loops.*)
  - -q?(vec|opt|openmp|par)[-_]report.*|-diag-.*|-w[0-5de].*|-debug.*|-traceback|-watch=.*|-guide.*
  - -q?mkl(=\w+)?|-tbb|-restrict|-ip|-vec|-simd|-align.*|-fpp|-cpp|-ftz|-no-ftz|-fasm-blocks|-ffreestanding
  - -q?(no-)?offload.*|-unroll|-funroll-(all-)?loops|-q?opt-streaming-stores[ =]auto|-xc(\+\+)?
  # ifort's. Those of the first line choose the dialect, and the front end reads them.
  - -[ri][48]|-(real|integer)-size[ =](32|64)|-autodouble|-free|-fixed|-F[IR]|-132|-extend[-_]source|-save|-noauto
  - -module .*|-warn .*|-stand .*|-std\d*|-auto|-recursive|-heap-arrays|-nologo|-nofor[-_]main|-implicitnone
  - -assume (byterecl|realloc_lhs|buffered_io)|-check no\w+|-nocheck
