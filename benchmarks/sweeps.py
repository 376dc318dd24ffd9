"""What a point of a sweep costs, in bare SimPy timeouts, and how that grows with data and points.

Arguments name the workloads; by default they are all the bundled kernels. Exits with 1 if a
target is missed.
"""

import sys
import time

import simpy

import simphi
from simphi.execute.codegen.native import machine_code
from simphi.scenario.workload_files import bundled_workloads

TARGET = 4000  # timeouts for a point of a regular kernel
DATA_TARGET, POINTS_TARGET = 1.3, 11
REPEATS = 3
TIMEOUTS = 2_000_000  # about as long as a sweep, so that a busy computer slows both alike
GRID = {"threads": "1..272", "affinity": ["compact", "scatter", "balanced"]}


def seconds(action, *arguments, **settings):
    start = time.process_time()
    action(*arguments, **settings)
    return time.process_time() - start


def timeouts():
    def wait(env):
        for _ in range(TIMEOUTS):
            yield env.timeout(1)

    env = simpy.Environment()
    env.run(env.process(wait(env)))


def sweep(workload, grid=GRID, **settings):
    scenario = {"workload": workload, "machine": "knl-7250", "check": False, "sweep": grid}
    return simphi.run(scenario | settings)


def cost_of_a_point(workload):
    """Compiling and counting, which a sweep does once, are included."""
    result = simphi.run(workload, check=False)
    if result.is_program:  # see retiming.py
        return False
    kind, pairs = "" if result.counts == "bounds" else "irregular", []
    for _ in range(REPEATS):
        machine_code.cache_clear()
        start = time.process_time()
        points = sweep(workload).points
        pairs.append(((time.process_time() - start) / len(points), seconds(timeouts) / TIMEOUTS))
        assert all(point.result and point.result.ok for point in points)
    point, timeout = map(min, zip(*pairs, strict=True))
    print(
        f"{workload:20} {1e3 * point:8.2f} ms {point / timeout:10,.0f} timeouts {kind}", flush=True
    )
    return not kind and point / timeout > TARGET


def growth(name, target, *variants):
    pairs = [[seconds(sweep, "triad", **own) for own in variants] for _ in range(REPEATS)]
    small, large = map(min, zip(*pairs, strict=True))
    print(f"Ten times the {name}: {large / small:.2f} times as long; the target is {target}.")
    return large / small > target


def main(workloads):
    missed = [cost_of_a_point(workload) for workload in workloads]
    sizes = [50_000_000 + 1000 * k for k in range(10)]
    missed += [
        growth("data", DATA_TARGET, {"params": {"n": sizes[0]}}, {"params": {"n": 10 * sizes[0]}}),
        growth(
            "points", POINTS_TARGET, *({"grid": {"params.n": sizes[:k]} | GRID} for k in (1, 10))
        ),
    ]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or bundled_workloads()))
