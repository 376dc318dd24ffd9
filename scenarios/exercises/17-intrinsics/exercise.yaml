title: Intrinsics
goal: Write by hand the vector loop that the compiler cannot.
handout: |
  `work.c` computes a running sum. Each iteration needs the one before, so the compiler leaves the loop
  scalar, and no directive can help. Another algorithm can: add to a vector a copy of itself that is
  shifted by 1 lane, then by 2, by 4 and by 8. Each lane then holds the sum of all the lanes up to it.

  | Intrinsic | Does |
  |---|---|
  | `_mm512_load_ps(address)`, `_mm512_store_ps(address, v)` | Move a `__m512` of 16 floats |
  | `_mm512_setzero_ps()` | Makes a vector of zeros |
  | `_mm512_add_ps(a, b)` | Adds lane by lane |
  | `_mm512_maskz_expand_ps(0xFFFC, v)` | Shifts up by as many lanes as the mask has low zeros: here 2 |
  | `_mm512_permutexvar_ps(_mm512_set1_epi32(15), v)` | Copies lane 15 to every lane |

  Rewrite the loop with them. It must work for any `n`. Then watch the lanes:

      simphi advise scenario.yaml --lanes
hints:
  - Take 16 elements in each iteration. The masks of the four shifts are 0xFFFE, 0xFFFC, 0xFFF0 and 0xFF00.
  - Add the sum of all the earlier vectors to every lane. It is the last lane of the vector before.
  - Up to 15 elements are left over. Finish with the scalar loop.
given: [main.c, ../lab.h]
scenario:
  machine: knl-7250
  workload: [main.c, work.c]
  threads: 1
seed: SEED
trials: [{N: 103, ROUNDS: 2}]
tolerance: 2e-5
targets:
  - figure: vector_share
    at_least: 0.5
    points: 3
    feedback: Most of the elements should go through the vector loop.
  - figure: warm_call_s
    at_most: 0.75 ms
    points: 5
    feedback: Only one addition in 16 elements should have to wait for the one before.
