"""Estimates how much work simphi itself has done, so that advice can limit its trials.

The steps that take most of a run's time report themselves with `spend`. Their prices are rough
seconds on one computer, and only the ratios between them matter. No clock is read, so a limit stops
at the same step on every computer. Outside `limited`, nothing is counted.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")

PROCESS = 0.7  # starting Python, and importing
SIMULATION = 0.01
SOURCE_FILE, STATEMENT = 0.03, 2e-4  # of a program in C or Fortran, read and translated
TREE_CHARACTER = 8e-8  # of clang's syntax tree
DRAFT_CHARACTER, OPTIMIZED_CHARACTER = 8e-7, 2.4e-6  # of LLVM's text, made and compiled
NUMBA_REFERENCE = 0.5  # compiled
# Of generated code, as `execute.budget` counts them. Tracked code also marks what it uses.
PROGRAM_OPERATION, KERNEL_OPERATION, TRACKED_OPERATION = 1e-10, 3e-10, 3e-9
HOOK = 5e-6  # a call from generated code to Python
FORK = 1.5e-4  # of a parallel region
BYTE = 1e-9  # of an array that a kernel is given, or of a transfer
WALKED_LOOP, WALKED_POINT = 4e-4, 5e-8  # in counting from bounds
LOGGED_ACCESS = 3e-7  # searched for races and hazards
EXACT_ACCESS, CACHE_USE = 1e-8, 4e-4  # in the exact cache model, and in the fast one
REGION_WORK, SERIAL_WORK = 1.5e-3, 8e-4  # worked out for the timer
DEVICE_EVENT = 2e-4


class OverLimit(BaseException):
    """Ends a simulation. Like Ctrl-C, it passes through the `except Exception` of a user's code."""


@dataclass
class Meter:
    limit: float
    spent: float = 0


class _Current(threading.local):
    meter: Meter | None = None


_CURRENT = _Current()


def spend(price: float, times: float = 1) -> None:
    if meter := _CURRENT.meter:
        meter.spent += price * times
        if meter.spent > meter.limit:
            raise OverLimit


@contextmanager
def limited(limit: float = inf) -> Iterator[Meter]:
    """Counts what this thread spends, and raises `OverLimit` beyond the limit."""
    with _counted_by(meter := Meter(limit)):
        yield meter


def carried_over(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
    """The function for another thread to run, at the expense of this one."""
    return _counted_by(_CURRENT.meter)(function)


@contextmanager
def _counted_by(meter: Meter | None) -> Iterator[None]:
    outer, _CURRENT.meter = _CURRENT.meter, meter
    try:
        yield
    finally:
        _CURRENT.meter = outer
