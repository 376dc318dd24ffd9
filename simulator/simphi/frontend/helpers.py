"""Tells the user's own functions from those of libraries, and reads what `@njit` declares."""

import sys
import sysconfig
from types import FunctionType
from typing import Any

from numba.extending import is_jitted

from simphi.frontend.loop import loop

_LIBRARIES = frozenset({"numpy", "numba", "scipy"})


def python_function(value: Any) -> FunctionType | None:
    """The user's function that `value` is, or that it wraps as a numba dispatcher."""
    if is_jitted(value):
        value = value.py_func
    if not isinstance(value, FunctionType) or value is loop:
        return None
    return None if _is_from_library(value) else value


def _is_from_library(function: FunctionType) -> bool:
    package = (function.__module__ or "").partition(".")[0]
    if package in sys.stdlib_module_names:  # unless the user's own file is called, say, code.py
        return function.__code__.co_filename.startswith((sysconfig.get_path("stdlib"), "<frozen"))
    return package in _LIBRARIES


def explicit_signatures(value: Any) -> list[Any]:
    """The signatures that a dispatcher is restricted to, as by `@njit("f4(f4)")`."""
    restricted = is_jitted(value) and not value._can_compile
    return list(value.nopython_signatures) if restricted else []


def declared_locals(value: Any) -> dict[str, Any]:
    """The numba types that `@njit(locals=...)` gives to variables."""
    return dict(value.locals) if is_jitted(value) else {}


def jit_options(value: Any) -> dict[str, Any] | None:
    """The options that `@njit` was given, such as `parallel`. None for a plain function."""
    return dict(value.targetoptions) if is_jitted(value) else None
