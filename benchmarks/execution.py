"""Simulated SIMD execution against numba's serial code, on the streaming and stencil workloads.

Both run in this process on the same arrays, in turn, and the best time of each counts. Exits with
1 if a ratio is above the target, which is meant for a computer with AVX-512.
"""

import importlib
import sys
import time
from pathlib import Path

import numba

from simphi.diagnostics import Position
from simphi.execute.kernel.compiler import Compiler
from simphi.execute.kernel.value_call import ValueCall
from simphi.execute.memory.allocation import allocations
from simphi.execute.memory.binding import bind, plain
from simphi.machine.loading import load_machine

TARGET = 1.5
SECONDS = 0.5  # of repeats, for each row
FEWEST_REPEATS = 7

# Each workload's `n` for data that fit in the caches, and for data that do not.
SIZES = {
    "copy": (250_003, 16_000_003),
    "scale": (250_003, 16_000_003),
    "add": (170_003, 11_000_003),
    "triad": (170_003, 11_000_003),
    "dot": (250_003, 16_000_003),
    "stencil2d": (501, 4001),
    "stencil3d": (63, 251),
}


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(name, n, machine):
    """The bytes of data, and the best seconds of numba and of the simulator."""
    module = importlib.import_module(f"simphi.workloads.{name}")
    function, arguments = getattr(module, name), bind(module.inputs(n), Position(name))
    program = Compiler().compile(function, arguments, machine, "auto").values
    call = ValueCall(program, arguments, lambda _, trips: [(trips, 1)])
    serial, given = numba.njit(function), {key: plain(value) for key, value in arguments.items()}
    serial(**given)
    call.run()
    pairs, end = [], time.perf_counter() + SECONDS
    while len(pairs) < FEWEST_REPEATS or time.perf_counter() < end:
        call.operations = 0
        pairs.append((seconds(lambda: serial(**given)), seconds(call.run)))
    return sum(a.size for a in allocations(arguments)), *map(min, zip(*pairs, strict=True))


def main():
    machine, worst = load_machine("knl-7250", Position(__file__), Path()), 0.0
    print(f"{'workload':<10} {'MB':>6} {'numba ms':>9} {'simphi ms':>10} {'ratio':>6}")
    for name, sizes in SIZES.items():
        for n in sizes:
            size, reference, simulated = measure(name, n, machine)
            worst = max(worst, ratio := simulated / reference)
            times = f"{1e3 * reference:>9.3f} {1e3 * simulated:>10.3f}"
            print(f"{name:<10} {size / 1e6:>6.0f} {times} {ratio:>6.2f}")
    print(f"Worst ratio {worst:.2f}; the target is at most {TARGET}.")
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
