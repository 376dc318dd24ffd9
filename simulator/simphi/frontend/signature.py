"""What a kernel is compiled for: the types of its arguments, without their values or sizes."""

from dataclasses import dataclass

from simphi.ir.nodes import Var
from simphi.ir.types import Element, Type


@dataclass(frozen=True)
class ArrayType:
    """The type of an array argument. Only its fastest stride is fixed in the compiled code."""

    element: Element
    strides: tuple[int | None, ...]  # in bytes for the fastest dimension; None for the others
    allocation: str  # the same for all arguments that share memory
    units: tuple[int, ...] = ()  # the dimensions of length 1, along which it may be broadcast


ArgumentType = Element | ArrayType | tuple["ArgumentType", ...]

# Parameters that simphi adds to a kernel that needs them.
SEED, THREADS = Var(Type.I64, "#seed"), Var(Type.I64, "#threads")
SHARING = Var(Type.I64, "#sharing")  # the threads that have data of their own: 1 for the check


def units(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(axis for axis, length in enumerate(shape) if length == 1)
