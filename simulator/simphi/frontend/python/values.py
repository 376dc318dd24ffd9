"""What a Python expression stands for while it is being lowered.

Only scalars exist in the IR. Arrays, tuples and compile-time objects are structures of this front
end, which hold IR expressions for their parts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import TypeGuard

import numpy as np

from simphi.ir.nodes import Const, Expr, Subscript
from simphi.ir.types import Element, Record, Type, remade


class OutsideSubset(Exception):
    """Refuses the code that is being lowered. The message gives the cause and the fix."""


class AlreadyRefused(Exception):
    """Gives up on code that depends on a refused line, with no message of its own."""


@dataclass(frozen=True)
class Complex:
    """A complex number, as two floats of one type."""

    real: Expr
    imag: Expr

    @property
    def type(self) -> Record:
        return Record(np.result_type(self.real.type.dtype, np.complex64))


Number = Expr | Complex


@dataclass(frozen=True)
class ArrayPart:
    """An array, or a part of one. None of its expressions holds a load."""

    element: Element
    base: Expr
    shape: tuple[Expr, ...]
    strides: tuple[Expr, ...]
    allocations: frozenset[str]
    fixed: tuple[Subscript, ...] = ()  # the dimensions already chosen, as in `a[i]` of `a[i][j]`
    text: str = field(default="an array", compare=False)


@dataclass(frozen=True, eq=False)
class Elementwise:
    """An expression of whole arrays. It has no memory: the statement that uses it computes it."""

    element: Element  # of the array that numba would make of it
    shape: tuple[Expr, ...]
    item: Callable[[Sequence[Expr]], Number]  # at some indices; it may be of a wider type
    in_step: tuple[ArrayPart, ...] = ()  # read at those indices
    gathered: tuple[ArrayPart, ...] = ()


@dataclass(frozen=True, eq=False)
class Whole:
    """An array that can only be computed all at once, as a matrix product can."""

    element: Element
    shape: tuple[Expr, ...]
    fill: Callable[[ArrayPart], None]  # emits the code that writes it to an array of its shape
    gathered: tuple[ArrayPart, ...]


@dataclass(frozen=True, eq=False)
class Static:
    """An object that exists only while compiling: None, a string, a module or a function."""

    value: object


AnyArray = ArrayPart | Elementwise | Whole
Value = Number | AnyArray | Static | tuple["Value", ...]

NONE = Static(None)
REFUSED = Static(AlreadyRefused)  # what a refused line assigns
TRUE, FALSE = Const(Type.BOOL, 1), Const(Type.BOOL, 0)


def integer(value: int) -> Const:
    return Const(Type.I64, value)


def map_scalars(value: Value, change: Callable[[Expr, str], Expr], path: str = "") -> Value:
    """The value with each scalar changed. `change` also gets a path, as in `t[0].shape[1]`."""
    if isinstance(value, Static):
        return value
    assert not isinstance(value, Elementwise | Whole), "it has to be stored first"
    if isinstance(value, tuple):
        return remade(value, (map_scalars(x, change, f"{path}[{n}]") for n, x in enumerate(value)))
    if isinstance(value, Complex):
        return Complex(change(value.real, f"{path}.real"), change(value.imag, f"{path}.imag"))
    if not isinstance(value, ArrayPart):
        return change(value, path)

    def each(name: str, *parts: Expr) -> tuple[Expr, ...]:
        return tuple(change(part, f"{path}.{name}[{n}]") for n, part in enumerate(parts))

    return replace(
        value,
        base=change(value.base, path),
        shape=each("shape", *value.shape),
        strides=each("strides", *value.strides),
        fixed=tuple(
            Subscript(*each(f"fixed[{n}]", s.index, s.stride, s.extent))
            for n, s in enumerate(value.fixed)
        ),
    )


def scalars(value: Value, path: str = "") -> dict[str, Expr]:
    """The scalars in a value, by path."""
    found: dict[str, Expr] = {}
    map_scalars(value, lambda part, where: found.setdefault(where, part), path)
    return found


def describe(value: Value) -> str:
    """A value's kind, for messages."""
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if isinstance(value, ArrayPart) and not value.shape:
        return "a record"
    if isinstance(value, AnyArray):
        return f"a {len(value.shape)}-D {value.element} array"
    if not isinstance(value, Static):
        return f"{'an' if value.type.dtype.kind == 'i' else 'a'} {value.type}"
    if value.value is None:
        return "None"
    if isinstance(value.value, ModuleType):
        return "a module"
    return "a function" if callable(value.value) else f"a Python {type(value.value).__name__}"


def scalar(value: Value) -> Number:
    """The value, which must be a real or a complex number."""
    if not isinstance(value, Number):
        fix = " Index it, or use its .any(), .all() or .sum()." * isinstance(value, AnyArray)
        raise OutsideSubset(f"A number is needed here, not {describe(value)}.{fix}")
    return value


def number(value: Value) -> Expr:
    """The value, which must be a real number."""
    if isinstance(found := scalar(value), Complex):
        raise OutsideSubset("A real number is needed here. Use .real, .imag or abs().")
    return found


def is_array(value: object) -> TypeGuard[AnyArray]:
    return isinstance(value, AnyArray) and bool(value.shape)


def constant_integer(value: Value, role: str) -> int:
    if not (isinstance(value, Const) and value.type.is_integer):
        raise OutsideSubset(
            f"{role} must be a constant integer. Write it in place, or as a global."
        )
    return int(value.value)


def whole_number(value: Value, role: str) -> Expr:
    """The value, which must be an integer; `role` starts the sentence that says so."""
    if isinstance(value, Expr) and value.type.is_integer:
        return value
    is_float = isinstance(value, Expr) and value.type.is_float
    fix = " Divide with // instead of /, or convert with int()." if is_float else ""
    raise OutsideSubset(f"{role} must be an integer, not {describe(value)}.{fix}")
