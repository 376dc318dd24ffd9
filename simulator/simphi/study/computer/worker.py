"""One process of real timings. It is started with a file that holds its jobs, and answers there."""

import ctypes
import pickle
import re
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numba
import numpy as np

from simphi.diagnostics import Position
from simphi.execute.binding import bind, plain
from simphi.execute.reference import compile_reference
from simphi.study.computer.processes import Job, Timing, sampled
from simphi.study.computer.system import pin
from simphi.study.scenario import ScenarioBuilder
from simphi.study.scenario_files import read_scenario
from simphi.study.workload import Workload

_SAMPLE = 3e-4  # seconds, at least
_FEWEST_SAMPLES, _SAMPLING = 3, 0.03  # and seconds, for each job
_SHORT = 3e-5  # a call for which Python's own time would count
_BITS = {"double": 64, "float": 32, "i64": 64, "i32": 32, "i16": 16, "i8": 8}


@cache
def _workload(scenario: str) -> Workload:
    workload = ScenarioBuilder().build(read_scenario(scenario)).workload
    assert isinstance(workload, Workload)
    return workload


@cache
def _kernel(scenario: str, is_parallel: bool, vectorizes: bool) -> Any:
    """Vectorizing a sum needs leave to reorder it. The scalar code is numba's plain one."""
    fastmath = {"reassoc", "contract", "arcp", "nsz"} if vectorizes else False
    options = {"boundscheck": False, "parallel": is_parallel, "fastmath": fastmath}
    kernel: Any = compile_reference(_workload(scenario).function, **options)
    kernel.py_func.__qualname__ += "_parallel" * is_parallel  # which names its cache
    kernel.enable_caching()
    return kernel


def _vector_bits(kernel: Any) -> int:
    """Of the widest vectors in LLVM's vectorized loops, or 0."""
    code = "".join(kernel.inspect_llvm().values())
    bodies = "".join(re.findall(r"^vector\.body.*?^$", code, re.M | re.S))
    used = re.findall(r"(?:load|store|f(?:add|mul|div)[ a-z]*) <(\d+) x (\w+)>", bodies)
    return max((int(lanes) * _BITS.get(element, 0) for lanes, element in used), default=0)


def _repeat(kernel: Any, calls: int, arguments: Any) -> None:
    for _ in range(calls):
        kernel(*arguments)


_REPEAT = numba.njit(_repeat)


def _repeater(kernel: Any, arguments: tuple[Any, ...], seconds: float) -> Callable[[int], None]:
    """A short kernel is called from compiled code, through a pointer that cannot be inlined."""
    if seconds > _SHORT:

        def from_python(calls: int) -> None:
            for _ in range(calls):
                kernel(*arguments)

        return from_python
    types = numba.typeof(arguments)
    pointer = numba.types.FunctionType(kernel.overloads[tuple(types)].signature)
    compiled = _REPEAT.compile((pointer, numba.int64, types))
    return lambda calls: compiled(kernel, calls, arguments)


def _seconds(action: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def _time(job: Job, named: dict[str, Any], is_first: bool) -> Timing:
    kernel, arguments = (
        _kernel(job.scenario, job.threads > 1, job.vectorizes),
        tuple(named.values()),
    )
    if job.threads > 1:
        numba.set_num_threads(job.threads)
    value = kernel(*arguments)
    timing = Timing([[]], 0, sampled(named, value) if is_first else {})
    if is_first and job.vectorizes:
        serial = _kernel(job.scenario, False, True)
        serial.compile(tuple(map(numba.typeof, arguments)))
        timing.vector_bits = _vector_bits(serial)
    once = _seconds(kernel, *arguments)
    repeat, calls = _repeater(kernel, arguments, once), 1
    while once < _SAMPLE and _seconds(repeat, calls) - _seconds(repeat, 0) < _SAMPLE:
        calls *= 2
    start, samples = time.perf_counter(), timing.samples[0]
    empty = min(_seconds(repeat, 0) for _ in range(5))
    while len(samples) < _FEWEST_SAMPLES or time.perf_counter() - start < _SAMPLING:
        samples.append((_seconds(repeat, calls) - empty) / calls)
    return timing


def _pin_threads(processors: Sequence[int]) -> None:
    """Each of numba's threads keeps to one processor, which only the thread itself can ask for."""
    callback = ctypes.CFUNCTYPE(None, ctypes.c_int64)(pin)

    def each(numbers: Any) -> None:
        for k in numba.prange(len(numbers)):
            callback(numbers[k])

    numba.njit(parallel=True)(each)(np.array(processors))


def main(exchange: Path) -> None:
    sys.modules["<dynamic>"] = sys.modules[
        __name__
    ]  # which numba's cache imports for a user's file
    jobs, processors, number = pickle.loads(exchange.read_bytes())
    if any(job.threads > 1 for job in jobs):
        _pin_threads(processors)
    found = []
    for (scenario, params), alike in groupby(jobs, lambda job: job[:2]):
        named: dict[str, Any] = {}
        for job in alike:
            if number == 0 or not named:  # the values are checked once, on fresh inputs
                given = bind(_workload(scenario).arguments(params), Position(scenario))
                named = {name: plain(argument) for name, argument in given.items()}
            pin(processors[number % len(processors) * (job.threads == 1)])
            found.append(_time(job, named, number == 0))
    exchange.write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
