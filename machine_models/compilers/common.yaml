# What the command lines of all the compilers have in common. docs/compilers.md explains the keys.
# Every spelling is a regular expression. The keys that an option sets are those of a machine's
# `compiler` section, and \1 stands for the number in the option.
sources:
  x86: "the instruction sets in Intel's Software Developer's Manual"
  manuals: "the option lists of the GCC manual and of Intel's compiler reference, version 16"

habits:
  never_loses: [false, assumed, "a real compiler keeps the lanes that its estimate chose"]
  versions_loops: [true, assumed, "it has versions of a loop for its ends, and for short runs"]
  sees_all_globals: [false, assumed, "another file may take the address of one that is not static"]

# Narrowest first. A card's code is always built for the card.
targets:
  sse: {vector_bits: 128, fma: false, masks: false, gathers: false, scalar_ends: true, from: [documented, x86]}
  avx: {vector_bits: 256, fma: false, gathers: false, scalar_ends: true, from: [documented, x86]}
  avx2: {vector_bits: 256, scalar_ends: true, from: [documented, x86]}
  native: {}

target_options:
  -m(sse[2-4]?(\.[12])?|ssse3|64): sse
  -march=(x86-64(-v2)?|nocona|core2|corei7|nehalem|westmere|atom|silvermont|slm|k8|opteron): sse
  -mavx|-march=(corei7-avx|core-avx-i|sandybridge|ivybridge): avx
  -mavx2|-march=(core-avx2|haswell|broadwell|skylake|x86-64-v3|znver[123]): avx2
  -mavx512\w+|-march=(native|knl|knm|skylake-avx512|cascadelake|icelake-\w+|x86-64-v4|znver[45]): native

options:
  -mfma: {fma: true, from: [documented, manuals]}
  -mno-fma|-ffp-contract=off: {fma: false, from: [documented, manuals]}
  -fno-inline: {inlines: nothing, from: [documented, manuals]}
  -fno-strict-aliasing: {aliasing: any, from: [documented, manuals]}
  -fstrict-aliasing: {aliasing: types, from: [documented, manuals]}
  -fargument-noalias(-global|-anything)?: {aliasing: arguments, from: [documented, manuals]}
  -fno-unroll-loops: {unroll_copies: 1, from: [documented, manuals]}

openmp: -[fq]?openmp(=\w+)?

# These take their argument as the next word.
with_argument: -[DUILlox]|-(include|isystem|MF|MT|MQ|Xlinker)

without_effect:
  - -[cESsvwHP]|-[oLl].*|-x .*|-g.*|-W.*|-M[A-Z]*( .*)?|-Xlinker .*|-p|-pg|-pipe|-pedantic.*|-ansi
  - --?std=.*|-static.*|-shared.*|-rdynamic|-pthreads?|-f(no-)?(PIC|pic|PIE|pie)|-mcmodel=.*
  - -mtune=.*|-m(no-)?(bmi2?|popcnt|lzcnt|aes|f16c|prefetchwt1)|-[fq]?openmp(-simd|=\w+)?
  - -fopenmp-version=\d\d  # from 45 on, a target construct has its own copies of unlisted scalars
  - -f(no-)?(omit-frame-pointer|exceptions|rtti|common|builtin|permissive|stack-protector.*)
  - -f(inline(-functions)?|verbose-asm|message-length=.*|diagnostics-.*|visibility=.*|align-.*)
