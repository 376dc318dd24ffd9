"""The independent reference: numba's own serial compilation of the user's function.

simphi's front end has no part in it, so a mistake there cannot hide in both results. The function
and the helpers that it calls are copied, and each copy is wrapped with `njit`.
"""

import inspect
import os
import random
import re
from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from simphi import effort
from simphi.diagnostics import Position, refusal
from simphi.frontend import numba_loop
from simphi.frontend.helpers import declared_locals, explicit_signatures, python_function

# What else parallel=True turns on.
BESIDE_PRANGE = (
    "comprehension",
    "reduction",
    "inplace_binop",
    "setitem",
    "numpy",
    "stencil",
    "fusion",
)


def compile_reference(
    function: Callable[..., Any], threads: int = 0, **options: Any
) -> Callable[..., Any]:
    """A copy of a function and its helpers, serial and bounds-checked, compiled when first run.

    Of the user's own `@njit` options only signatures and `locals` are kept, as they change types.
    `options` are numba's, for a copy that is to be timed. Given `threads`, the copy is for a check:
    it sees that many and runs as thread 0, and what it leaves unset in new arrays is 0.
    """
    effort.spend(effort.NUMBA_REFERENCE)
    numba_loop.register()
    compiled: Callable[..., Any] = _FunctionCopier(options, threads).copy(function, frozenset())
    return compiled


def reference_with_masks(function: Callable[..., Any], threads: int) -> Callable[..., Any]:
    """numba can assign through a mask of several dimensions only by that part of parallel=True."""
    parts = dict.fromkeys(("prange", *BESIDE_PRANGE), False)
    return compile_reference(function, threads, parallel=parts | {"setitem": True})


@numba.njit  # type: ignore[untyped-decorator]
def seed_reference(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


def run_reference(compiled: Any, arguments: Mapping[str, Any]) -> Any:
    """Calls a reference. What it raises while it runs, such as an IndexError, is passed on."""
    given = inspect.signature(compiled.py_func).parameters.values()
    positional = [p.name for p in given if p.kind is p.POSITIONAL_ONLY and p.name in arguments]
    keywords = {name: value for name, value in arguments.items() if name not in positional}
    try:
        return compiled(*(arguments[name] for name in positional), **keywords)
    except Exception as error:
        if compiled.signatures and not isinstance(error, NumbaError | UnsupportedBytecodeError):
            raise
        position, cause = _explain(error, compiled.py_func.__code__)
        message = (
            f"numba cannot compile this, so there is nothing to check the results against: "
            f"{cause}. Change the line, or set 'check: false'."
        )
        raise refusal("reference-failed", position, message) from error


def _explain(error: Exception, code: CodeType) -> tuple[Position, str]:
    """The user's innermost line in numba's long report, and the report's gist."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    named = re.findall(r'^File "(.+)", line (\d+):', report, re.MULTILINE)
    places = [
        Position(os.path.abspath(file) if os.path.exists(file) else file, int(line))
        for file, line in named
        if not os.path.abspath(file).startswith(numba.__path__[0] + os.sep)
    ]
    position = places[0] if places else Position(code.co_filename, code.co_firstlineno)
    lines = [text.strip() for text in report.splitlines()]
    causes = [text for text in lines if text and not text.startswith("Failed in ")]
    causes = causes or [f"it stops with {type(error).__name__}"]
    calls = [text.removeprefix(">>>") for text in lines if text.startswith(">>>")]
    cause = causes[0] + calls[0] if calls and causes[0].endswith(":") else causes[0]
    return position, cause.rstrip(".:")


def _names(code: CodeType) -> frozenset[str]:
    """The globals and attributes that a function or its inner functions mention."""
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(code.co_names).union(*inner)


class _FunctionCopier:
    """Copies whatever leads to a helper, so that the user's modules stay as they are."""

    def __init__(self, options: Mapping[str, Any], threads: int) -> None:
        self._options = {"boundscheck": True, "error_model": "numpy", **options}
        self._dispatchers: dict[object, Any] = {}
        stand_ins: dict[object, object] = {
            numba.get_num_threads: lambda: threads,
            numba.get_thread_id: lambda: 0,
            np.empty: np.zeros,
            np.empty_like: np.zeros_like,
        }
        self._stand_ins = {id(x): other for x, other in stand_ins.items() if threads}

    def copy(self, value: Any, names: frozenset[str], within: tuple[ModuleType, ...] = ()) -> Any:
        value = self._stand_ins.get(id(value), value)
        if (function := python_function(value)) is not None:
            return self._dispatchers.get(value) or self._dispatcher(value, function)
        if type(value) is tuple:
            return tuple(self.copy(item, names, within) for item in value)
        if isinstance(value, ModuleType) and value not in within:
            return self._module(value, names, within)
        return value

    def _module(
        self, module: ModuleType, names: frozenset[str], within: tuple[ModuleType, ...]
    ) -> ModuleType:
        members = vars(module)
        used = {n: self.copy(members[n], names, (*within, module)) for n in names & members.keys()}
        if all(value is members[name] for name, value in used.items()):
            return module
        stand_in = ModuleType(module.__name__)
        vars(stand_in).update(members | used)
        return stand_in

    def _dispatcher(self, original: Any, function: FunctionType) -> Any:
        names = _names(function.__code__)
        namespace = dict(function.__globals__)
        old_cells = function.__closure__ or ()
        cells = tuple(CellType() for _ in old_cells)
        defaults = self.copy(function.__defaults__, names)
        twin = FunctionType(function.__code__, namespace, function.__name__, defaults, cells)
        twin.__kwdefaults__ = function.__kwdefaults__
        options = self._options | {"locals": declared_locals(original)}
        dispatcher = self._dispatchers[original] = numba.njit(**options)(twin)

        for name in names & namespace.keys():
            namespace[name] = self.copy(namespace[name], names)
        for cell, old in zip(cells, old_cells, strict=True):
            cell.cell_contents = self.copy(old.cell_contents, names)
        signatures = explicit_signatures(original)
        for signature in signatures:
            dispatcher.compile(signature)
        dispatcher.disable_compile(bool(signatures))
        return dispatcher
