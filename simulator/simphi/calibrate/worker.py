"""A process that times numba's code, started by `processes`.

Its argument is a file that holds the pickled jobs, which it replaces with their timings.
"""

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

from simphi.calibrate.processes import Timing, TimingJob, Vectors, sampled
from simphi.calibrate.system import pin
from simphi.diagnostics import Position
from simphi.execute.kernel.reference import BESIDE_PRANGE, compile_reference, seed_reference
from simphi.execute.memory.allocation import allocations
from simphi.execute.memory.binding import bind, plain
from simphi.frontend.helpers import jit_options
from simphi.scenario.draft import read_scenario
from simphi.scenario.scenario import ScenarioBuilder
from simphi.scenario.workload import Workload

_SAMPLE = 3e-4  # seconds, at least
_SAMPLES = 3  # in a row
_FIRST_VISIT = 0.08  # seconds for which each job is sampled
_SMALL = 2**26  # bytes of a job that is kept, to be sampled again and again
_REVISITING = 0.06  # seconds for each such job
_SHORT = 3e-5  # a call for which Python's own time would count
_BITS = {"double": 64, "float": 32, "i64": 64, "i32": 32, "i16": 16, "i8": 8}


@cache
def _workload(scenario: str) -> Workload:
    workload = ScenarioBuilder().build(read_scenario(scenario)).workload
    assert isinstance(workload, Workload)
    return workload


@cache
def _kernel(scenario: str, is_parallel: bool, vectorizes: bool) -> Any:
    """The kernel as numba compiles it. Only vector code gets fastmath, which a sum needs."""
    fastmath = {"reassoc", "contract", "arcp", "nsz"} if vectorizes else False
    function = _workload(scenario).function
    threads_all = (jit_options(function) or {}).get("parallel")
    parallel = is_parallel and (bool(threads_all) or dict.fromkeys(BESIDE_PRANGE, False))
    options = {"boundscheck": False, "parallel": parallel, "fastmath": fastmath}
    kernel: Any = compile_reference(function, 0, **options)
    kernel.py_func.__qualname__ += "_parallel" * is_parallel  # which names its cache
    kernel.enable_caching()
    return kernel


def _vectors(kernel: Any) -> Vectors:
    """The vectors of LLVM's vectorized loops. A call of `memcpy` counts as the widest there are."""
    code = "".join(kernel.inspect_llvm().values())
    code = "".join(re.findall(r"^define [^\n]*parfor_gufunc.*?^}", code, re.M | re.S)) or code
    bodies = "".join(re.findall(r"^vector\.body.*?^$", code, re.M | re.S))
    used = re.findall(r"(?:load|store|f(?:add|mul|div)[ a-z]*) <(\d+) x (\w+)>", bodies)
    copies = 512 * bool(re.search(r"@llvm\.mem(cpy|move)\S*\(.*, i64 %", code))
    widths = (int(lanes) * _BITS.get(element, 0) for lanes, element in used)
    return Vectors(
        max(widths, default=copies), bool(re.search(r"masked\.(gather|scatter)", bodies))
    )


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


class _Timed:
    """A job that is compiled and warm."""

    def __init__(
        self, job: TimingJob, named: dict[str, Any], processor: int, is_first: bool
    ) -> None:
        self._job, self._processor = job, processor
        kernel, arguments = (
            _kernel(job.scenario, job.threads > 1, job.vectorizes),
            tuple(named.values()),
        )
        self._enter()
        if is_first:
            seed_reference(0)
        value = kernel(*arguments)
        self.timing = Timing([[]])
        if is_first:
            self.timing = Timing(
                [[]],
                _vectors(kernel) if job.vectorizes else Vectors(0, False),
                sampled(named, value),
            )
        once = _seconds(kernel, *arguments)
        self._repeat, self._calls = _repeater(kernel, arguments, once), 1
        self._empty = min(_seconds(self._repeat, 0) for _ in range(10))
        while once < _SAMPLE and self._least() < max(_SAMPLE, 10 * self._empty):
            self._calls *= 2

    def _least(self) -> float:
        return min(_seconds(self._repeat, self._calls) for _ in range(2))

    def _enter(self) -> None:
        pin(self._processor)
        if self._job.threads > 1:
            numba.set_num_threads(self._job.threads)

    def sample(self, warm_up: int = 1) -> None:
        self._enter()
        self._repeat(warm_up)
        for _ in range(_SAMPLES):
            self.timing.samples[0].append(
                (_seconds(self._repeat, self._calls) - self._empty) / self._calls
            )


def _pin_threads(processors: Sequence[int]) -> None:
    """Each of numba's threads keeps to one processor, which only the thread itself can ask for."""
    callback = ctypes.CFUNCTYPE(None, ctypes.c_int64)(pin)

    def each(numbers: Any) -> None:
        for k in numba.prange(len(numbers)):
            callback(numbers[k])

    numba.njit(parallel=True)(each)(np.array(processors))


def main(exchange: Path) -> None:
    sys.modules["<dynamic>"] = sys.modules[__name__]  # numba's cache imports it for a user's file
    jobs, processors, number = pickle.loads(exchange.read_bytes())
    if any(job.threads > 1 for job in jobs):
        _pin_threads(processors)
    found, kept = [], list[_Timed]()
    for (scenario, params), alike in groupby(jobs, lambda job: job[:2]):
        named: dict[str, Any] = {}
        for job in alike:
            if number == 0 or not named:  # the values are checked once, on fresh inputs
                given = bind(_workload(scenario).arguments(params), Position(scenario))
                named = {name: plain(argument) for name, argument in given.items()}
            processor = processors[number % len(processors) * (job.threads == 1)]
            timed = _Timed(job, named, processor, number == 0)
            start = time.perf_counter()
            timed.sample(warm_up=0)
            while time.perf_counter() - start < _FIRST_VISIT:
                timed.sample(warm_up=0)
            found.append(timed.timing)
            kept += [timed] * (sum(a.size for a in allocations(given)) < _SMALL)
    start = time.perf_counter()  # a busy spell lasts longer than a job's samples do
    while time.perf_counter() - start < _REVISITING * len(kept):
        for timed in kept:
            timed.sample(warm_up=2)
    exchange.write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
