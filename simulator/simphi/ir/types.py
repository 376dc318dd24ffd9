"""Defines the types that values and arrays' elements have in the IR."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from typing import Any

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
        self.dtype: np.dtype[Any] = np.dtype("int64" if label == "pointer" else label)
        self.size: int = self.dtype.itemsize
        self.is_vector: bool = self.dtype.kind == "V"
        self.is_float: bool = self.dtype.kind == "f"
        self.is_integer: bool = self.dtype.kind in "iu"
        self.is_signed: bool = self.dtype.kind == "i"

    @property
    def values(self) -> range:
        """All that an integer of this type can hold."""
        limits = np.iinfo(self.dtype)
        return range(limits.min, limits.max + 1)

    @classmethod
    def of_bytes(cls, size: int) -> "Type":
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
        half = np.finfo(dtype).dtype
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
