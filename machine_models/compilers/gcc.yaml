# The GNU compilers, versions 5 to 11. common.yaml has the options that they share with icc.
names: (.*-)?(gcc|g\+\+|gfortran)(-[\d.]+)?|cc|c\+\+|mpicc|mpicxx
sources:
  manual: "the GCC manual, Options That Control Optimization"
  assembly: "the code that gcc 12 emits with -march=knl, as tests/cost/test_gcc_instructions.py counts it"
  n-body: "the timings in github.com/byjtew/nbody3D"

habits:
  unroll_copies: [1, documented, manual]
  partial_sums: [false, documented, manual]
  reorders_sums: [false, documented, manual]
  estimates: [nothing, documented, manual]
  reciprocals: [never, documented, manual]
  vector_math: [false, documented, manual]
  math_errno: [true, documented, manual]
  streaming_stores: [never, measured, assembly]
  scalar_ends: [true, measured, assembly]
  vector_division: [false, measured, assembly]
  searches: [false, measured, assembly]
  tests_indexed: [false, measured, assembly]
  tested_pointer_pairs: [16, fitted, n-body]
  mixes_widths: [true, measured, assembly]
  permutes_any_stride: [false, fitted, n-body]
  prefetches: [never, documented, manual]

default_target: sse
default_level: -O0
levels:
  -O0: {optimizes: false, inlines: nothing, vectorizes: nothing, whole_unroll_passes: 0, fma: false, from: [documented, manual]}
  -O[1g]?: {vectorizes: directed, whole_unroll_passes: 0, fma: false, from: [documented, manual]}
  -O[2s]: {vectorizes: directed, whole_unroll_passes: 0, from: [documented, manual]}
  -O[3-9]|-Ofast: {carries_loads: true, from: [documented, manual]}

options:
  -Ofast|-ffast-math|-funsafe-math-optimizations:
    {reorders_sums: true, estimates: floats, reciprocals: shared, from: [documented, manual]}
  -Ofast|-ffast-math: {vector_math: true, math_errno: false, from: [documented, manual]}
  -fno-fast-math:
    {reorders_sums: false, estimates: nothing, reciprocals: never, vector_math: false, math_errno: true, from: [documented, manual]}
  -fassociative-math: {reorders_sums: true, from: [documented, manual]}
  -freciprocal-math: {reciprocals: shared, from: [documented, manual]}
  -fno-math-errno: {math_errno: false, from: [documented, manual]}
  -ftree-(loop-)?vectorize: {vectorizes: all, from: [documented, manual]}
  -fno-tree-(loop-)?vectorize: {vectorizes: directed, from: [documented, manual]}
  -fno-tree-slp-vectorize: {packs_statements: false, from: [documented, manual]}
  -mprefer-vector-width=(128|256): {vector_bits: \1, from: [documented, manual]}
  -flto(=\w+)?: {inlines: program, sees_all_globals: true, from: [documented, manual]}
  -funroll-(all-)?loops: {unroll_copies: 8, whole_unroll_passes: 16, from: [documented, manual]}
  -fprefetch-loop-arrays: {prefetches: always, from: [documented, manual]}
  -floop-interchange: {interchanges: true, from: [documented, manual]}

without_effect:
  - -fopt-info.*|-ftree-vectorizer-verbose=.*|-fdump-.*|-mprefer-vector-width=512|-ffp-contract=(on|fast)
  # gfortran's. Those of the first line choose the dialect, and the front end reads them.
  - -cpp|-fdefault-(real|integer)-8|-f(free|fixed)-form|-ffixed-line-length-\d+|-fno-automatic
  - -J.*|-ffree-line-length-\w+|-fimplicit-none|-fbacktrace|-frecursive|-fallow-argument-mismatch
