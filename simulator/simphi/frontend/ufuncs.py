"""Reads what `@vectorize`, `@guvectorize` and `@stencil` make, and wraps that as a kernel."""

import ast
import re
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from numba.np.ufunc.dufunc import DUFunc
from numba.np.ufunc.gufunc import GUFunc
from numba.stencils.stencil import StencilFunc


@dataclass(frozen=True)
class Stencil:
    function: FunctionType
    neighborhood: tuple[tuple[int, int], ...] | None
    standard: tuple[str, ...]  # the parameters whose indices are absolute
    border: Any  # the value of the elements that it does not compute
    has_border: bool  # that value was given


def stencil_of(value: object) -> Stencil | None:
    if not isinstance(value, StencilFunc):
        return None
    options = value.options
    standard, border = tuple(options.get("standard_indexing", ())), options.get("cval", 0)
    function = value.kernel_ir.func_id.func
    return Stencil(function, options.get("neighborhood"), standard, border, "cval" in options)


def is_vectorized(value: object) -> bool:
    return isinstance(value, DUFunc)


def is_generalized(value: object) -> bool:
    return isinstance(value, GUFunc)


def scalar_function(ufunc: Any) -> FunctionType:
    """The function as the user wrote it."""
    written: FunctionType = ufunc.__wrapped__
    return written


def core_dimensions(gufunc: Any) -> list[list[str]]:
    """Their names, for each input and output."""
    return [
        re.findall(r"\w+", part)
        for part in re.findall(r"\((.*?)\)", gufunc.gufunc_builder.signature)
    ]


def as_kernel(value: Any) -> Any:
    """For one of those three, a function that calls it. Anything else is returned as it is."""
    stencil = stencil_of(value)
    if not (stencil or is_vectorized(value) or is_generalized(value)):
        return value
    written = stencil.function if stencil else scalar_function(value)
    code = written.__code__
    names = ", ".join(code.co_varnames[: code.co_argcount])
    result = "" if is_generalized(value) else "return "
    tree = ast.parse(f"def kernel({names}): {result}_wrapped({names})")
    ast.increment_lineno(tree, code.co_firstlineno - 1)
    (definition,) = tree.body
    assert isinstance(definition, ast.FunctionDef)
    definition.name = code.co_name.strip("<>")
    namespace: dict[str, Any] = {"_wrapped": value, "__name__": "kernel"}
    exec(compile(tree, code.co_filename, "exec"), namespace)
    vars(namespace[definition.name]).update(syntax_tree=definition, home=written.__globals__)
    return namespace[definition.name]
