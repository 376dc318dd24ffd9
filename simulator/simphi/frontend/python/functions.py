"""Finds what lowers a call: a helper, one of simphi's `routines`, or a function of this package.

The last kind takes the IR builder and then the call's own arguments, under NumPy's names for them.
"""

import ast
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numba
import numpy as np

from simphi.frontend.helpers import python_function
from simphi.frontend.python import (
    aggregates,
    arrays,
    complexes,
    creation,
    drawing,
    elementwise,
    library,
    products,
    reshaping,
    slices,
    stencils,
    temporaries,
    threads,
    ufuncs,
)
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.frame import CallFrame, Closure
from simphi.frontend.python.routines import (
    intrinsics,
    linear_algebra,
    selections,
    sequences,
    statistics,
)
from simphi.frontend.python.values import (
    NONE,
    ArrayPart,
    Complex,
    OutsideSubset,
    Static,
    Value,
    describe,
    integer,
    is_array,
    scalar,
)
from simphi.frontend.signature import THREADS
from simphi.frontend.ufuncs import is_generalized, is_vectorized, stencil_of
from simphi.ir.constants import constant
from simphi.ir.types import Type

Handler = Callable[[CallFrame, Sequence[Value], dict[str, Value]], Value]


def _part(which: int, out: IrBuilder, val: Value) -> Value:
    """The real or the imaginary one."""
    if not is_array(val):
        z = scalar(val)
        return complexes.imaginary(out, z) if which else z.real if isinstance(z, Complex) else z
    if arrays.is_complex(val.element):
        return arrays.halves(temporaries.as_view(out, val))[which]
    return creation.constant_like(0, out, val) if which else val


def _where(out: IrBuilder, condition: Value, x: Value = NONE, y: Value = NONE) -> Value:
    if x is NONE and y is NONE:
        return out.call(selections.nonzero, condition)
    return elementwise.where(out, condition, x, y)


def _dot(builder: IrBuilder, a: Value, b: Value, out: Value = NONE) -> Value:
    return products.dot(builder, a, b, out)


def _fill(out: IrBuilder, a: Value, value: Value) -> Value:
    slices.assign(out, temporaries.as_view(out, a), scalar(value))
    return NONE


def _conjugate(out: IrBuilder, a: Value) -> Value:
    return elementwise.apply(out, np.conj, partial(complexes.conjugate, out), a)


def _round(out: IrBuilder, a: Value, decimals: Value = NONE) -> Value:
    def rounded(x: Value) -> Value:
        if decimals is NONE:
            return library.call(out, np.round, "np.round", [x])
        return library.call(out, round, "np.round", [x, decimals])

    return (
        elementwise.combined(out, a.element, rounded, [elementwise.as_type(out, a)])
        if is_array(a)
        else rounded(a)
    )


def _refuse(out: IrBuilder, message: Static) -> Value:
    raise OutsideSubset(message.value)


def _as_lapack(routine: Callable[..., Any], out: IrBuilder, *arguments: Value) -> Value:
    message = f"{routine.__name__}() is timed as plain loops on one thread. LAPACK would be faster."
    out.report("untuned-library", "warning", message)
    return products.as_library(out, routine, *arguments)


_LOWERED: dict[object, Callable[..., Value]] = {
    np.empty: creation.empty,
    np.zeros: partial(creation.constant, 0),
    np.ones: partial(creation.constant, 1),
    np.full: creation.full,
    np.empty_like: creation.empty_like,
    np.zeros_like: partial(creation.constant_like, 0),
    np.ones_like: partial(creation.constant_like, 1),
    np.full_like: creation.full_like,
    np.array: creation.array,
    np.asarray: creation.asarray,
    np.copy: partial(creation.astype, dtype=NONE),
    np.ascontiguousarray: reshaping.contiguous,
    **{
        getattr(np, x): getattr(reshaping, x)
        for x in ("reshape", "ravel", "transpose", "flip", "expand_dims")
    },
    **{getattr(np, x): getattr(reshaping, x) for x in ("concatenate", "hstack", "vstack", "stack")},
    np.sum: aggregates.total,
    np.prod: aggregates.prod,
    np.mean: aggregates.mean,
    **{getattr(np, x): partial(aggregates.truth, x) for x in ("any", "all")},
    **{
        getattr(np, a + x): partial(aggregates.extreme, x)
        for x in ("min", "max")
        for a in ("", "a")
    },
    **{getattr(np, f"arg{x}"): partial(aggregates.position, x) for x in ("min", "max")},
    np.cumsum: partial(aggregates.running, ast.Add()),
    np.cumprod: partial(aggregates.running, ast.Mult()),
    np.dot: _dot,
    np.where: _where,
    np.real: partial(_part, 0),
    np.imag: partial(_part, 1),
    **dict.fromkeys((np.round, np.around), _round),
    **{
        getattr(np.linalg, x): partial(_as_lapack, getattr(linear_algebra, x))
        for x in ("cholesky", "solve", "inv")
    },
    numba.get_thread_id: lambda out: threads.THREAD if out.in_parallel else integer(0),
    intrinsics.dtype_of: lambda out, x: Static(scalar(x).type.dtype),
    intrinsics.refuse: _refuse,
    intrinsics.is_array: lambda out, x: constant(Type.BOOL, is_array(x)),
    intrinsics.is_complex: lambda out, a: constant(Type.BOOL, arrays.is_complex(a.element)),
    **drawing.LOWERED,
}
_ROUTINES: dict[object, Callable[..., Any]] = {
    np.linalg.norm: linear_algebra.norm,
    **{
        getattr(np, name): getattr(module, name)
        for module, names in (
            (sequences, "arange linspace eye identity diff"),
            (statistics, "var std histogram cov count_nonzero angle"),
            (selections, "clip triu tril diag nonzero flatnonzero"),
            (linear_algebra, "outer cross trace"),
        )
        for name in names.split()
    },
}
_NUMPY_METHODS = (
    "sum prod mean min max argmin argmax any all var std cumsum cumprod dot clip reshape ravel "
    "transpose nonzero"
)
_METHODS: dict[str, object] = {name: getattr(np, name) for name in _NUMPY_METHODS.split()}
_METHODS |= {"copy": creation.copy, "astype": creation.astype, "flatten": reshaping.flatten}
_METHODS |= {"fill": _fill, "conj": _conjugate, "conjugate": _conjugate}
_LOWERED |= {x: x for x in (creation.copy, creation.astype, reshaping.flatten, _fill, _conjugate)}


@dataclass(frozen=True)
class _Method:
    owner: Value
    name: str


def attribute(out: IrBuilder, owner: Value, name: str) -> Value:
    """Lowers an attribute of a number, an array or a record."""
    is_field = isinstance(owner, ArrayPart) and name in (owner.element.dtype.names or ())
    if name in ("real", "imag") and not is_field:
        return _part(name == "imag", out, owner)
    if not is_field and (name in _METHODS if is_array(owner) else name == "conjugate"):
        return Static(_Method(owner, name))
    if isinstance(view := temporaries.stored(out, owner), ArrayPart):
        return arrays.attribute(out, view, name, _METHODS)
    raise OutsideSubset(
        f"Attributes of {describe(owner)}, such as .{name}, are not supported. "
        "Pass numbers and arrays as arguments of their own."
    )


def handler(function: Any, name: str) -> Handler:
    """What lowers the function that the source calls `name`. One that simphi lacks is refused."""
    if isinstance(function, _Method):
        inner = handler(_METHODS[function.name], name)
        return lambda frame, given, named: inner(frame, [function.owner, *given], named)
    if lowered := next((x for known, x in _LOWERED.items() if known is function), None):
        return lambda frame, given, named: _checked_call(lowered, name, [frame.out, *given], named)
    function = next((x for known, x in _ROUTINES.items() if known is function), function)
    if isinstance(function, Closure) or python_function(function):
        return lambda frame, given, named: frame.out.inline(function, given, named)
    if function is numba.get_num_threads:
        return lambda frame, given, named: frame.outside.hidden(THREADS)
    if isinstance(function, type) and issubclass(function, tuple) and hasattr(function, "_fields"):
        return lambda frame, given, named: _checked_call(function, name, given, named)
    if stencil := stencil_of(function):
        return partial(stencils.call, stencil)
    if is_generalized(function) or is_vectorized(function):
        return partial(
            ufuncs.vectorized if is_vectorized(function) else ufuncs.generalized, function
        )
    library.require_supported(function, name)
    return partial(_of_scalars, function, name)


def _checked_call(
    function: Callable[..., Value], name: str, given: Sequence[Any], named: dict[str, Value]
) -> Value:
    try:
        inspect.signature(function).bind(*given, **named)
    except TypeError as error:
        raise OutsideSubset(
            f"{name}() cannot be called so: {error}. Change its arguments."
        ) from None
    return function(*given, **named)


def _of_scalars(
    function: Any, name: str, frame: CallFrame, given: Sequence[Value], named: dict[str, Value]
) -> Value:
    def call(*operands: Value) -> Value:
        return library.call(frame.out, function, name, operands)

    if isinstance(function, np.ufunc):
        return ufuncs.call(frame.out, function, call, given, named)
    if named:
        raise OutsideSubset(f"These keywords of {name}() are not supported. Pass them in order.")
    if function is not len and any(map(is_array, given)):
        raise OutsideSubset(
            f"{name}() takes no arrays. Use NumPy's function, or an array's method."
        )
    return call(*given)
