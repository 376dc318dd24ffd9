"""What a kernel is compiled for: the types of its arguments, without their values or sizes."""

from dataclasses import dataclass

from simphi.ir.types import Element, Type


@dataclass(frozen=True)
class ArrayType:
    """The type of an array argument. Only its fastest stride is fixed in the compiled code."""

    element: Element
    strides: tuple[int | None, ...]  # in bytes for the fastest dimension; None for the others
    allocation: str  # the same for all arguments that share memory


ArgumentType = Type | ArrayType | tuple["ArgumentType", ...]
