"""The seeds of the random tests: the same in every run, or fresh ones under `make fuzz`.

A random test takes its seed as a parameter, so that a failure shows the seed in the test's name:

    @pytest.mark.random
    @pytest.mark.parametrize("seed", seeds(24))
    def test_...(seed):

When a fresh seed fails, mend the fault and keep the seed, as in `seeds(24, 604_118_233)`.
"""

import os
import random

FUZZ_SEED = "SIMPHI_FUZZ_SEED"


def seeds(count: int, *found: int) -> list[int]:
    """The first `count` seeds, and those `found` to fail once.

    If SIMPHI_FUZZ_SEED is set, `count` fresh seeds instead. They depend on its value alone, so
    every pytest-xdist worker collects the same tests, and the same value repeats a run.
    """
    if base := os.environ.get(FUZZ_SEED):
        return random.Random(base).sample(range(10**9), count)
    return list(dict.fromkeys([*range(count), *found]))
