"""Defines the types that values and arrays' elements have in the IR."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np


class Type(Enum):
    """A scalar type, named as NumPy names it, or a vector register.

    A pointer is 64 bits that identify an allocation and a byte offset into it, so pointer
    arithmetic is integer arithmetic. A vector is only bits: each intrinsic says what its lanes are.
    A mask is an unsigned integer, with a bit for each lane.
    """

    BOOL = "bool"
    I8 = "int8"
    I16 = "int16"
    I32 = "int32"
    I64 = "int64"
    U8 = "uint8"
    U16 = "uint16"
    U32 = "uint32"
    U64 = "uint64"
    F32 = "float32"
    F64 = "float64"
    POINTER = "pointer"
    V128 = "V16"
    V256 = "V32"
    V512 = "V64"

    def __init__(self, label: str) -> None:
        self._label = label = "int64" if label == "pointer" else label
        kind, number = label[0], int("".join(filter(str.isdigit, label)) or 8)
        self.is_vector: bool = kind == "V"
        self.size: int = number if self.is_vector else number // 8
        self.is_float: bool = kind == "f"
        self.is_integer: bool = kind in "iu"
        self.is_signed: bool = kind == "i"

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """NumPy is imported late, since parsing C does without it."""
        import numpy as np

        return np.dtype(self._label)

    @property
    def values(self) -> range:
        """All the values that an integer of this type can hold."""
        span = 1 << 8 * self.size
        return range(-span // 2, span // 2) if self.is_signed else range(span)

    @classmethod
    def of_bytes(cls, size: int) -> Type:
        """The vector or the unsigned integer of that size."""
        return cls(f"V{size}" if size > 8 else f"uint{8 * size}")

    def __str__(self) -> str:
        return f"vector{8 * self.size}" if self.is_vector else str(self.value)


@dataclass(frozen=True)
class Record:
    """An element of a structured or a complex array. Only its fields are loaded and stored."""

    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        return self.dtype.itemsize

    @property
    def part(self) -> Type | None:
        """The type of both halves, if it is a complex number."""
        return Type(f"float{4 * self.size}") if self.dtype.kind == "c" else None

    def __str__(self) -> str:
        return str(self.dtype) if self.part else "structured"


Element = Type | Record


def leaves(dtype: np.dtype[Any], offset: int = 0) -> Iterator[tuple[int, np.dtype[Any]]]:
    """The offset and type of each field that has no fields itself, nested ones too."""
    if dtype.kind == "c":
        half = dtype.type().real.dtype
        yield from ((offset, half), (offset + half.itemsize, half))
    elif dtype.base.fields is None:
        yield offset, dtype
    for part, start, *_ in (dtype.base.fields or {}).values():
        yield from leaves(part, offset + start)


def element_of(dtype: np.dtype[Any]) -> Element | None:
    """The IR's type for a NumPy dtype. None if it holds an unknown type, or its fields overlap."""
    numbers = {kind.dtype: kind for kind in Type if not (kind is Type.POINTER or kind.is_vector)}
    parts = sorted(leaves(dtype), key=lambda leaf: leaf[0])
    overlap = any(a + kind.itemsize > b for (a, kind), (b, _) in pairwise(parts))
    if overlap or not parts or any(kind.base not in numbers for _, kind in parts):
        return None
    return Record(dtype) if dtype.fields or dtype.kind == "c" else numbers[dtype]


def remade(original: tuple[Any, ...], items: Iterable[Any]) -> tuple[Any, ...]:
    """A tuple of these items, with the names that the original has."""
    return type(original)(*items) if hasattr(original, "_fields") else tuple(items)
