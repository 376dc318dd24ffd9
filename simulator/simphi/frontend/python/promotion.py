"""Asks numba's typing context for the types of operations, so that its rules are not copied."""

import functools
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target

from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.values import ArrayPart, Number, OutsideSubset, Value, describe
from simphi.ir import walk
from simphi.ir.nodes import Const, Expr, Load
from simphi.ir.types import Element, Record, Type


@functools.cache
def _context() -> Any:
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context


def _to_numba(type: Element) -> Any:
    return numba.from_dtype(type.dtype)


def from_numba(type: Any) -> Type:
    """The IR type of a numba type or a NumPy dtype. Any that the IR lacks is refused."""
    try:
        return Type(str(type))
    except ValueError:
        raise OutsideSubset(
            f"The type {type} is not supported. Use bool, an integer type, float32 or float64."
        ) from None


def element_from(type: Any) -> Element:
    """`from_numba`, for complex types too."""
    return Record(np.dtype(str(type))) if str(type).startswith("complex") else from_numba(type)


@functools.cache
def unify(*types: Type) -> Type:
    """The type of a variable that may have any of these."""
    if len(set(types)) == 1:
        return types[0]
    return from_numba(_context().unify_types(*map(_to_numba, types)))


def resolve(function: Any, *types: Type) -> tuple[tuple[Type, ...], Any]:
    """The types that a function's operands are converted to, and its numba result type."""
    signature = _signature(function, *types)
    return tuple(map(from_numba, signature.args[: len(types)])), signature.return_type


def result_of(function: Any, *types: Element) -> Element:
    return element_from(_signature(function, *types).return_type)


@functools.cache
def mean_type(summed: Element) -> Element:
    """The type of a mean that is summed in this one. Older versions of numba widen a float32."""
    if summed is not Type.F32:
        return summed
    compiled = numba.njit((numba.float32[::1],))(lambda array: array.mean())
    return element_from(compiled.nopython_signatures[0].return_type)


@functools.cache
def _signature(function: Any, *types: Element) -> Any:
    context = _context()
    try:
        function_type = context.resolve_value_type(function)
        signature = context.resolve_function_type(function_type, tuple(map(_to_numba, types)), {})
    except (NumbaError, AssertionError, TypeError):  # some templates fail on a wrong count
        signature = None
    if signature is None or len(signature.args) < len(types):
        raise OutsideSubset(
            f"numba has no '{function.__name__.strip('_')}' for ({', '.join(map(str, types))}). "
            "Check the number of operands, or convert them, as with int() or np.float64()."
        )
    return signature


def promote(out: IrBuilder, operands: Sequence[Expr], types: Sequence[Type]) -> list[Expr]:
    """Converts operands implicitly, with a note if that halves the lanes of float32 data."""
    pairs = list(zip(operands, types, strict=True))
    widens = any(
        x.type is Type.F32 and to is Type.F64 and not isinstance(x, Const) for x, to in pairs
    )
    if widens and out.in_loop and not any(map(_is_float64_data, operands)):
        out.report(
            "float-widening",
            "note",
            "float32 data meets a literal, an integer or a float64 scalar here, so it is computed "
            "in float64, with half as many lanes. Convert that operand, as in np.float32(0.5).",
        )
    return [out.cast(operand, type) for operand, type in pairs]


def _is_float64_data(operand: Expr) -> bool:
    return any(isinstance(x, Load) and x.type is Type.F64 for x in walk.expressions(operand))


def choose_signature(signatures: Sequence[Any], arguments: Sequence[Value]) -> Any:
    """Which of a dispatcher's explicit signatures a call uses."""
    loose = {s.replace(args=tuple(map(_any_layout, s.args))): s for s in signatures}
    actual = tuple(map(_type_of, arguments))
    chosen = _context().resolve_overload(None, list(loose), actual, {})
    if chosen is None:
        raise OutsideSubset(
            f"The arguments ({', '.join(map(describe, arguments))}) fit no signature of this "
            f"function: {'; '.join(map(str, signatures))}. Change them, or remove the signature."
        )
    return chosen


def _any_layout(type: Any) -> Any:
    if isinstance(type, numba.types.Array):
        return numba.types.Array(type.dtype, type.ndim, "A")
    if isinstance(type, numba.types.BaseTuple):
        return numba.types.Tuple([_any_layout(item) for item in type])
    return type


def _type_of(value: Value) -> Any:
    if isinstance(value, ArrayPart):
        element = _to_numba(value.element)
        return numba.types.Array(element, len(value.shape), "A") if value.shape else element
    if isinstance(value, tuple):
        return numba.types.Tuple([_type_of(item) for item in value])
    return _to_numba(value.type) if isinstance(value, Number) else numba.types.none


def convert(out: IrBuilder, value: Value, declared: Any) -> Value:
    """A value as the numba type that the user declared for it."""
    if isinstance(value, tuple) and isinstance(declared, numba.types.BaseTuple):
        return tuple(convert(out, item, type) for item, type in zip(value, declared, strict=False))
    return out.convert(value, element_from(declared)) if isinstance(value, Number) else value
