"""The fast cache model's traffic against the exact one's, in a first call on knl-7250.

Exits with 1 unless they are within 10% on 95% of the random nests, and on every regular workload.
"""

import sys
import tempfile
from pathlib import Path

import simphi

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from timing.random_nests import random_nest

NESTS = 200
SETTINGS = {"machine": "knl-7250", "check": False, "sweep": {"cache_model": ["fast", "exact"]}}
WORKLOADS = (
    "copy scale add triad dot black_scholes matvec matmul nbody stencil2d stencil3d transpose "
    "transpose_blocked"
)


def difference(sweep, call="first_call_traffic"):
    fast, exact = (getattr(point.result, call) for point in sweep.points)
    return max(abs(fast[level] - exact[level]) / max(exact[level], 1) for level in exact)


def main():
    worst = 0
    for workload in WORKLOADS.split():
        found = [difference(simphi.run(workload, threads=n, **SETTINGS)) for n in (1, 272)]
        print(f"{workload:<18}{found[0]:>6.1%} on one thread,{found[1]:>6.1%} on all", flush=True)
        worst = max(worst, *found)
    agreeing = agreeing_when_warm = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(NESTS):
            kernel, arrays = random_nest(seed, Path(folder))
            sweep = simphi.simulate(
                kernel, *arrays, threads=1, streaming_stores="never", **SETTINGS
            )
            agreeing += difference(sweep) <= 0.1
            agreeing_when_warm += difference(sweep, "traffic") <= 0.1
    print(f"{agreeing} of {NESTS} random nests agree, and {agreeing_when_warm} in a warm call.")
    return int(worst > 0.1 or agreeing < 0.95 * NESTS)


if __name__ == "__main__":
    sys.exit(main())
