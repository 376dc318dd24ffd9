# numba, whose loops LLVM compiles. `simphi validate` times it without the packing of statements.
names: numba
sources:
  llvm: "LLVM's manual, Auto-Vectorization in LLVM"

habits:
  scalar_ends: [true, documented, llvm]
  packs_statements: [false, documented, llvm]
  versions_loops: [false, documented, llvm]
  streaming_stores: [never, documented, llvm]
  prefetches: [never, documented, llvm]

default_target: native
default_level: -O3
levels:
  -O3: {}
