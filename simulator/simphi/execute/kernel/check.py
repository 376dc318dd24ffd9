"""Compares the values of a simulated call with those that numba computes.

They must be equal, unless a known cause of rounding reaches the output that differs. A math
library's function may be off by a few ulps, and a library's product by its order of summation.
After a reordered reduction the call is repeated (see `audit_code`): the reduction must be within
its error bound, and with the serial sum in its place the output must be numba's.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.diagnostics import Diagnostic, InputError
from simphi.execute.kernel.audit_code import interleaves, reordered
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.kernel.reference import reference_with_masks, run_reference, seed_reference
from simphi.execute.memory.allocation import Argument, Arguments, views
from simphi.execute.memory.binding import plain
from simphi.frontend.helpers import jit_options
from simphi.frontend.signature import SEED
from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Loop, Op, Store
from simphi.ir.operators import DRAWS, LIBRARY_FUNCTIONS

LIBRARY_ULPS = 16  # allowed where a math library's function contributes
_RETURNED = "the result"


@dataclass(frozen=True)
class Outputs:
    """What a simulated call left behind."""

    arguments: Arguments
    result: Argument | None
    diagnostics: list[Diagnostic] = field(default_factory=list)


@dataclass(frozen=True)
class ValueComparison:
    """Whether the values match numba's, and a sentence that says how well or where not."""

    matches: bool
    detail: str
    elements: int = 0
    max_error: float | None = None
    diagnostics: tuple[Diagnostic, ...] = ()


def compare_with_numba(
    compiled: Compiled, found: Outputs, fresh: Arguments, rerun: Callable[[KernelCode], Outputs]
) -> ValueComparison:
    """Runs numba's version of the kernel, and compares its outputs with those `found`.

    `fresh` is a copy of the arguments as they were before the call. `rerun` repeats the simulated
    call, with other code, on another such copy.
    """
    constants = compiled.lowered.constants
    if compiled.compared is not compiled:
        found = rerun(compiled.compared.values)
    if SEED.name in constants:
        seed_reference(plain(fresh[SEED.name]))
    comparison = _compared(compiled.compared, found, fresh, rerun)
    return replace(comparison, detail=" ".join([comparison.detail, *_limits(compiled)]))


def _limits(compiled: Compiled) -> Iterator[str]:
    """What could not be compared as the threads would really do it."""
    if compiled.compared is not compiled:
        yield "Its threads have data of their own, so it was compared with one thread doing all."
    drawn = (x for loop in compiled.plan.parallels for x in walk.effects(loop.body))
    if any(x.operator in DRAWS for x in drawn):
        yield (
            "Its threads drew from one generator, in the order of the iterations. Under numba each "
            "has its own, so real runs give other numbers."
        )


def _compared(
    compiled: Compiled, found: Outputs, fresh: Arguments, rerun: Callable[[KernelCode], Outputs]
) -> ValueComparison:
    try:
        given = {n: plain(a) for n, a in fresh.items() if n not in compiled.lowered.constants}
        returned = _numbas_result(compiled, given)
    except InputError:
        raise
    except Exception as stop:  # whatever the user's function raises under numba
        return ValueComparison(False, f"numba stops with {type(stop).__name__}: {stop}.")
    expected = dict(_values(compiled, fresh, returned))
    actual = _simulated(compiled, found)
    elements = sum(values.size for values in expected.values())
    for name, values in expected.items():
        if (shape := actual[name].shape) != values.shape:
            return ValueComparison(
                False, f"{name.capitalize()} has the shape {shape} but numba gives {values.shape}."
            )
    different = [name for name in expected if not _same(actual[name], expected[name]).all()]
    if not different:
        return ValueComparison(True, "They equal numba's exactly.", elements, 0.0)
    error = max(_relative_error(actual[name], expected[name]) for name in different)
    causes = _Causes(compiled, found.arguments)
    by_library = [
        name for name in different if causes.library_sum(name, actual[name], expected[name])
    ]
    different = [name for name in different if name not in by_library]
    reduced = [name for name in different if causes.reduction(name)]
    comparable = actual
    diagnostics: tuple[Diagnostic, ...] = ()
    if reduced:
        audit = rerun(compiled.audit)
        diagnostics = tuple(d for d in audit.diagnostics if d.id == "rounding")
        audited, serial = _simulated(compiled, audit), _simulated(compiled, rerun(compiled.serial))
        explained = [
            name
            for name in reduced
            if _same(actual[name], audited[name]).all()
            and _relative_error(actual[name], expected[name]) <= causes.largest_error
        ]
        comparable = actual | {name: serial[name] for name in explained if not diagnostics}
    for name in different:
        wrong = ~_same(comparable[name], expected[name], LIBRARY_ULPS * causes.library(name))
        if wrong.any():
            shown = wrong & ~_same(actual[name], expected[name])
            detail = _describe(name, shown if shown.any() else wrong, actual[name], expected[name])
            return ValueComparison(False, detail, elements, error, diagnostics)
    why = "reductions summed in another order" if reduced or by_library else "math functions"
    detail = f"They equal numba's but for the rounding of {why}, here {error:.1e} of the largest."
    return ValueComparison(True, detail, elements, error)


def _numbas_result(compiled: Compiled, given: dict[str, Any]) -> Any:
    try:
        return run_reference(compiled.reference, given)
    except InputError:
        if not (jit_options(compiled.function) or {}).get("parallel"):
            raise
        return run_reference(reference_with_masks(compiled.function, compiled.threads), given)


def _simulated(compiled: Compiled, outputs: Outputs) -> dict[str, NDArray[Any]]:
    result = None if outputs.result is None else plain(outputs.result)
    return dict(_values(compiled, outputs.arguments, result))


def _values(compiled: Compiled, arguments: Arguments, result: Any) -> Iterator[tuple[str, Any]]:
    for name, view in views(arguments):
        if view.allocation.name in compiled.written:
            yield from flattened(name, view.values())
    yield from flattened(_RETURNED, result)


def flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The arrays in a value, each with a name. Tuples and structured arrays are taken apart."""
    if isinstance(value, tuple):
        for k, item in enumerate(value):
            yield from flattened(f"{name}[{k}]", item)
    elif isinstance(value, np.ndarray) and value.dtype.names:
        for part in value.dtype.names:
            yield from flattened(f"{name}.{part}", value[part])
    elif np.iscomplexobj(value):
        yield from (
            (f"{name}.real", np.asarray(value.real)),
            (f"{name}.imag", np.asarray(value.imag)),
        )
    elif value is not None:
        yield name, np.asarray(value)


def _same(actual: NDArray[Any], expected: NDArray[Any], ulps: int = 0) -> NDArray[np.bool_]:
    same: NDArray[np.bool_] = np.asarray(actual == expected)
    if actual.dtype.kind != "f" or same.all():
        return same
    same = same | (np.isnan(actual) & np.isnan(expected))
    with np.errstate(all="ignore"):
        allowed = ulps * np.finfo(actual.dtype).eps * np.abs(expected)
        return np.asarray(same | ((np.abs(actual - expected) <= allowed) & np.isfinite(allowed)))


def _relative_error(actual: NDArray[Any], expected: NDArray[Any]) -> float:
    finite = np.isfinite(actual) & np.isfinite(expected)
    actual, expected = actual[finite].astype(float), expected[finite].astype(float)
    with np.errstate(all="ignore"):
        return float(
            np.abs(actual - expected).max(initial=0) / (np.abs(expected).max(initial=0) or 1)
        )


def _describe(name: str, wrong: NDArray[np.bool_], actual: Any, expected: Any) -> str:
    index = np.unravel_index(wrong.argmax(), wrong.shape)
    where = f"{name}[{', '.join(map(str, index))}]" if index else name.capitalize()
    among = f"; {wrong.sum():,} of its {wrong.size:,} values differ" if index else ""
    return f"{where} is {actual[index]} but numba gives {expected[index]}{among}."


class _Causes:
    """Which outputs a reordered reduction, or a math library, can have changed."""

    def __init__(self, compiled: Compiled, arguments: Arguments) -> None:
        self._kernel = compiled.plan.kernel
        self._allocations = {name: view.allocation.name for name, view in views(arguments)}
        loops = [loop for loop in walk.loops(self._kernel.body) if isinstance(loop, Loop)]
        self._reduced = {r.variable for loop in loops for r in reordered(compiled.plan, loop)}
        # The serial code runs these loops in one lane, which would hide a forced dependence.
        unordered = [
            r for x in loops if interleaves(compiled.plan, x) for r in reordered(compiled.plan, x)
        ]
        precisions = (float(np.finfo(r.variable.type.dtype).eps) for r in unordered)
        self.largest_error: float = max(precisions, default=np.inf) ** 0.5
        self._approximate: set[flow.Place] = set()
        for statement in walk.statements(self._kernel.body):
            operators = {p.operator for p in walk.expressions(statement) if isinstance(p, Op)}
            if operators & LIBRARY_FUNCTIONS:
                self._approximate |= flow.outputs(statement)

    def reduction(self, name: str) -> bool:
        """Whether a reordered reduction flows into this output."""
        return bool(self._sources(name) & self._reduced)

    def library_sum(self, name: str, actual: NDArray[Any], expected: NDArray[Any]) -> bool:
        """Whether a library's product, summed in an unknown order, explains the difference."""
        loops = (x for x in walk.loops(self._kernel.body) if x.directives.library)
        sources, inside = (
            self._sources(name),
            (x for loop in loops for x in walk.statements(loop.body)),
        )
        results = (x for x in inside if isinstance(x, Assign | Store) and flow.outputs(x) & sources)
        sums = {x.value.type for x in results if x.value.type.is_float}
        precision = max((float(np.finfo(x.dtype).eps) for x in sums), default=0)
        is_alike = (np.isfinite(actual) == np.isfinite(expected)).all()
        return bool(sums and is_alike and _relative_error(actual, expected) <= precision**0.5)

    def library(self, name: str) -> bool:
        """Whether a math library's function flows into this output."""
        return bool(self._sources(name) & self._approximate)

    def _sources(self, name: str) -> set[flow.Place]:
        if (name := name.partition(".")[0]) in self._allocations:
            return flow.influences(self._kernel.body, [self._allocations[name]])
        returned: list[flow.Place] = [
            *walk.variables(self._kernel.result),
            *walk.written(self._kernel.body),
        ]
        return flow.influences(self._kernel.body, returned)
