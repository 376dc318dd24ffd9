"""Computes the values of MKL's large products and factorizations with NumPy and SciPy.

Their loops would spend the budget many times sooner, and a search for pivots cannot be timed unless
it is run. Once a service here has dealt with the values, the routine's next nest is only timed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.execute import budget
from simphi.execute.memory.allocation import View
from simphi.execute.memory.byteset import Use
from simphi.execute.program.heap import Block
from simphi.execute.program.protocol import Word
from simphi.ir.types import Type
from simphi.runtime.native.caller import LibraryCaller as Caller

_NOT_SUPPLIED = -1
_REALS = {4: Type.F32, 8: Type.F64}


class _Matrix:
    """Some of the program's memory, with its steps in elements. Using it takes no time."""

    def __init__(
        self,
        caller: Caller,
        pointer: int,
        type: Type,
        shape: tuple[int, ...],
        steps: tuple[int, ...],
    ) -> None:
        last = sum((length - 1) * step for length, step in zip(shape, steps, strict=True))
        self._caller = caller
        self._block: Block = caller.run.heap.reach(
            pointer, (last + 1) * type.size, caller.image.number, "This call", caller.position
        )
        strides = tuple(step * type.size for step in steps)
        self._view = View(self._block, pointer - self._block.pointer, type, shape, strides)

    @property
    def is_known(self) -> bool:
        return not (self._block.unknown and self._block.unknown & self._view.bytes)

    def read(self) -> NDArray[Any]:
        use = Use(read=self._view.bytes, exact=False)
        self._caller.thread.checks.note(self._block, use, self._caller.position)
        return self._view.values()

    def write(self, values: NDArray[Any] | None) -> None:
        """Stores the matrix's values. None marks them as unknown."""
        block, part = self._block, self._view.bytes
        self._caller.check_writable(block)
        if values is not None:
            self._view.values()[...] = values
        block.unknown = block.unknown | part if values is None else block.unknown - part
        block.mark_set(self._view.span)
        self._caller.thread.checks.note(block, Use(written=part), self._caller.position)


def _may_supply(caller: Caller) -> bool:
    """Inside parallel code the loops run, so that races are found."""
    state = caller.thread.state
    return bool(state[Word.MAY_FORK] and not (state[Word.IN_TEAM] or state[Word.TASK_DEPTH]))


def _can_compute(caller: Caller, multiplications: int, *inputs: _Matrix) -> bool:
    run, is_small = caller.run, multiplications < budget.SUPPLIED_FACTORS
    if multiplications > run.region_runs.room or (not is_small and run.memory.is_short_of_memory):
        return False
    return all(matrix.is_known for matrix in inputs)


def _take_over(caller: Caller, multiplications: int) -> None:
    caller.run.catalog.need_full_code()
    caller.run.region_runs.spent += multiplications
    caller.thread.has_supplied = True


def _product(
    caller: Caller, size: int, m: int, n: int, k: int, alpha: float, beta: float, *matrices: int
) -> None:
    """Each of the three matrices is a pointer, and its steps down and to the right."""
    a, b, c = (
        _Matrix(caller, matrices[first], _REALS[size], shape, matrices[first + 1 : first + 3])
        for first, shape in ((0, (m, k)), (3, (k, n)), (6, (m, n)))
    )
    if _may_supply(caller) and _can_compute(caller, m * n * k, a, b, *[c] * bool(beta)):
        _take_over(caller, m * n * k)
        with np.errstate(all="ignore"):
            c.write(alpha * (a.read() @ b.read()) + (beta * c.read() if beta else 0))


def _factors(
    caller: Caller, multiplications: int, outputs: list[_Matrix], compute: Callable[[], int]
) -> int:
    """LAPACK's `info`. The first output is the input too."""
    can_compute = _can_compute(caller, multiplications, outputs[0])
    if not _may_supply(caller) or (can_compute and multiplications < budget.SUPPLIED_FACTORS):
        return _NOT_SUPPLIED
    _take_over(caller, multiplications * can_compute)
    if can_compute:
        return compute()
    for matrix in outputs:
        matrix.write(None)
    caller.run.region_runs.skipped[caller.position] = None
    message = "This factorization is only timed, so it is taken to succeed, and `info` is 0."
    caller.say("note", "assumed-success", message)
    return 0


def _lu(caller: Caller, size: int, m: int, n: int, pivots: int, start: int, *steps: int) -> int:
    a = _Matrix(caller, start, _REALS[size], (m, n), steps)
    order = _Matrix(caller, pivots, Type.I32, (min(m, n),), (1,))

    def compute() -> int:
        factors, rows, info = _lapack("getrf", size)(a.read())
        a.write(factors)
        order.write(rows + 1)
        return int(info)

    return _factors(caller, m * n * min(m, n) // 3, [a, order], compute)


def _cholesky(caller: Caller, size: int, n: int, start: int, *steps: int) -> int:
    """Factorizes the lower triangle of a matrix with LAPACK's `potrf`."""
    a = _Matrix(caller, start, _REALS[size], (n, n), steps)

    def compute() -> int:
        factor, info = _lapack("potrf", size)(a.read(), lower=True, clean=False)
        a.write(factor)
        return int(info)

    return _factors(caller, n**3 // 6, [a], compute)


def _lapack(name: str, size: int) -> Any:
    from scipy.linalg import get_lapack_funcs  # which is slow to import

    return get_lapack_funcs(name, dtype=_REALS[size].dtype)


SERVICES: dict[str, Callable[..., Any]] = {
    "__supply_product": _product,
    "__supply_lu": _lu,
    "__supply_cholesky": _cholesky,
    "__are_known": lambda caller, start, n: _Matrix(caller, start, Type.I32, (n,), (1,)).is_known,
}
