"""The code on which the model is tested: a user's, or the bundled kernels and C programs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from simphi.calibrate.gcc import require_buildable
from simphi.calibrate.hierarchy import beyond_caches
from simphi.diagnostics import refusal
from simphi.machine.schema import Machine
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.draft import VALIDATION_FOLDER, read_scenario
from simphi.scenario.scenario import ScenarioBuilder

# Their data are so many bytes, times n to this power.
_STREAMING = {
    "copy": (16, 1), "triad": (24, 1), "dot": (16, 1),
    "matvec": (8, 2), "stencil2d": (16, 2), "stencil3d": (16, 3),
}  # fmt: skip
_TRANSPOSITIONS = "transpose", "transpose_blocked"
_COMPUTING = {"matmul": 200, "nbody": 1024, "pi": 10**6, "black_scholes": 20_000, "spmv": 20_000}
_CHAOTIC = {"mandelbrot": 200, "logistic": 2000}  # fusing an operation changes their values


class Case(NamedTuple):
    """A kernel or a C program at one size, to be both timed for real and predicted."""

    name: str
    scenario: str
    params: dict[str, Any]
    threads: int  # the most that it is run with
    rivals: str  # cases that have this in common do the same work
    may_vectorize: bool = True
    is_c: bool = False


def own_case(scenario: str, threads: int) -> Case:
    """The case for a scenario of the user's, which must have a Python kernel or a C program."""
    built = ScenarioBuilder().build(read_scenario(scenario))
    workload, is_c = built.workload, isinstance(built.workload, CWorkload)
    if workload.is_program and not is_c:
        message = "Only a Python kernel or a C program can be timed, and this is a host program."
        raise refusal("no-kernel", built.position("workload"), message)
    if isinstance(workload, CWorkload):
        require_buildable(workload)  # before a minute goes into calibrating
    most = min(built.settings.threads or threads, threads)
    return Case(workload.name, scenario, built.settings.params, most, workload.name, is_c=is_c)


def bundled_c_cases(threads: int) -> Iterator[Case]:
    for path in sorted((VALIDATION_FOLDER / "host").glob("*.c")):
        yield Case(path.stem, str(path), {}, threads, path.stem, is_c=True)


def bundled_cases(machine: Machine, threads: int) -> Iterator[Case]:
    """The streaming workloads sized for each level of the memory, and then the others.

    The last are written with NumPy's arrays, and run on one thread.
    """
    sizes = {name: cache.size // 2 for name, cache in machine.caches.items()}
    last = [*machine.caches.values()][-1]
    total = last.size * machine.cores // last.shared_by
    sizes["memory"] = beyond_caches(int(next(iter(machine.memories.values())).size), total)
    for workload, (each, power) in _STREAMING.items():
        for level, size in sizes.items():
            name, params = f"{workload} in {level}", {"n": int((size / each) ** (1 / power))}
            yield Case(name, workload, params, 1 if level == "L1" else threads, name)
    for level in ("L2", "memory"):
        side = int((sizes[level] / 16) ** 0.5) // 16 * 16 + 8  # rows are an odd number of lines
        for workload in _TRANSPOSITIONS:
            yield Case(
                f"{workload} in {level}",
                workload,
                {"n": side},
                threads,
                f"transposition in {level}",
            )
    for workload, n in (_COMPUTING | _CHAOTIC).items():
        yield Case(workload, workload, {"n": n}, threads, workload, workload not in _CHAOTIC)
    for path in sorted((VALIDATION_FOLDER / "arrays").glob("*.py")):
        yield Case(path.stem, str(path), {}, 1, path.stem)
