"""Notes the host code's own reads and writes of arrays, where an offload could conflict.

The instrumented program (see `instrumented`) passes its operands, subscripts and calls through
here. The bytes that they touch are collected, and handed to the runtime at the next call of `host`,
which then finds hazards and stale results as it does for kernels.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from types import BuiltinFunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.diagnostics import Position, ProgramError
from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import ByteSet, Use
from simphi.offload.runtime import Runtime
from simphi.runtime.python.instrumented import Instrumented
from simphi.runtime.python.memory import HostMemory

MOST_REPEATS = 20_000_000  # of the host code's `while` loops

_READING_BUILTINS = (
    print,
    sum,
    min,
    max,
    abs,
    any,
    all,
    sorted,
    float,
    int,
    str,
    repr,
    list,
    round,
)
_WRITE_THEIR_FIRST = {
    "fill",
    "sort",
    "partition",
    "put",
    "copyto",
    "place",
    "putmask",
    "fill_diagonal",
}
_READ_NO_VALUES = {"shape", "size", "ndim", "may_share_memory", "shares_memory", "result_type"}


class _Indexed:
    """Stands in for an array for one subscript."""

    def __init__(self, array: NDArray[Any], watch: "HostAccesses") -> None:
        self._array, self._watch = array, watch

    def __getitem__(self, key: Any) -> Any:
        value = self._array[key]
        if not _is_view(value, self._array):  # taking a view reads nothing yet
            self._watch.note(self._array, "read", key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        self._array[key] = value
        self._watch.note(value, "read")
        self._watch.note(self._array, "written", key)


class HostAccesses:
    """The watcher whose `read`, `indexed` and other hooks the instrumented code calls.

    No simulated time passes between an access and the `flush` that reports it.
    """

    def __init__(self, runtime: Runtime, memory: HostMemory, instrumented: Instrumented) -> None:
        self._runtime, self._memory, self._instrumented = runtime, memory, instrumented
        self._noted: dict[tuple[Allocation, str, Position], list[ByteSet]] = defaultdict(list)
        self._repeats = 0

    def read(self, value: Any) -> Any:
        self.note(value, "read")
        return value

    def iterated(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim == 1:  # a matrix yields views
            self.note(value, "read")
        return value

    def updated(self, value: Any) -> None:
        self.note(value, "read")
        self.note(value, "written")

    def indexed(self, value: Any) -> Any:
        watched = isinstance(value, np.ndarray) and self._runtime.has_open_business
        return _Indexed(value, self) if watched else value

    def repeated(self, _: tuple[()]) -> None:
        self._repeats += 1
        if self._repeats > MOST_REPEATS:
            message = (
                f"The host's `while` loops have run {MOST_REPEATS:,} times, so this one is "
                "probably endless. Plain Python takes no simulated time: wait with host.wait()."
            )
            raise ProgramError("endless-loop", _caller(), message)

    def called(self, function: Any) -> Any:
        """What to call instead: the function's twin, or a wrapper that notes a library's arrays."""
        if not (self._runtime.has_open_business and _computes(function)):
            return self._instrumented.twin(function)

        def watched(*arguments: Any, **keywords: Any) -> Any:
            result = function(*arguments, **keywords)
            name, own = getattr(function, "__name__", ""), getattr(function, "__self__", None)
            given = [own, *arguments] if isinstance(own, np.ndarray) else list(arguments)
            outputs = [keywords.get("out"), *given[getattr(function, "nin", len(given)) :]]
            if name in _WRITE_THEIR_FIRST and result is None:
                outputs.append(given.pop(0))
            for array in _arrays(outputs):
                self.note(array, "written")
            if name not in _READ_NO_VALUES and not name.endswith("_like"):
                for array in _arrays(given):
                    if not any(_is_view(part, array) for part in _arrays([result])):
                        self.note(array, "read")
            return result

        return watched

    def note(self, array: Any, kind: str, key: Any = ...) -> None:
        """Notes that `array[key]` is "read" or "written", if an offload concerns the array."""
        if self._matters(array):
            allocation, touched = self._bytes(array, key)
            self._noted[allocation, kind, _caller()].append(touched)

    def flush(self) -> None:
        """Hands what has been noted to the runtime, as the current thread's doing."""
        noted, self._noted = self._noted, defaultdict(list)
        for (allocation, kind, position), parts in noted.items():
            runs = np.concatenate([part.edges for part in parts]).reshape(-1, 2)
            touched = ByteSet.of_runs(*runs[runs[:, 0].argsort()].T)
            use = Use(read=touched) if kind == "read" else Use(written=touched)
            self._runtime.host_used(
                self._runtime.threads.step("the host", position), allocation, use
            )

    def _matters(self, value: Any) -> bool:
        if not isinstance(value, np.ndarray) or not self._runtime.has_open_business:
            return False
        allocation = self._memory.known(value)
        return allocation is not None and self._runtime.concerns(allocation)

    def _bytes(self, array: NDArray[Any], key: Any) -> tuple[Allocation, ByteSet]:
        parts = key if isinstance(key, tuple) else (key,)
        picked = array[parts if any(part is ... for part in parts) else (*parts, ...)]
        if _is_view(picked, array) or not picked.size:
            view = self._memory.view("", picked if picked.size else array[:0])
            return view.allocation, view.bytes
        view = self._memory.view("", array)
        steps = map(np.multiply, np.indices(array.shape, sparse=True), array.strides)
        offsets = np.sum([np.broadcast_to(step, array.shape)[key] for step in steps], axis=0)
        starts = view.start + np.sort(offsets, axis=None)
        return view.allocation, ByteSet.of_runs(starts, starts + array.itemsize)


def _caller() -> Position:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return Position(frame.f_code.co_filename, frame.f_lineno)


def _is_view(value: Any, array: NDArray[Any]) -> bool:
    return isinstance(value, np.ndarray) and np.may_share_memory(value, array)


def _arrays(values: list[Any]) -> Iterator[NDArray[Any]]:
    for value in values:
        for item in value if isinstance(value, list | tuple) else (value,):
            if isinstance(item, np.ndarray):
                yield item


def _computes(function: Any) -> bool:
    """Whether it is one that looks at the values of the arrays that it is given."""
    if isinstance(function, BuiltinFunctionType) and isinstance(function.__self__, np.ndarray):
        return True
    if isinstance(function, np.ufunc) or hasattr(function, "py_func"):
        return True
    module = (
        getattr(function, "__module__", None) or type(getattr(function, "__self__", 0)).__module__
    )
    from_library = module.partition(".")[0] in ("numpy", "math", "scipy")
    return from_library or any(function is builtin for builtin in _READING_BUILTINS)
