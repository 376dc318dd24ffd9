"""The types of IR values."""

from enum import Enum
from typing import Any

import numpy as np


class Type(Enum):
    """A scalar type, named as NumPy names it.

    A pointer is 64 bits that identify an allocation and a byte offset into it, so pointer
    arithmetic is integer arithmetic.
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

    def __init__(self, label: str) -> None:
        self.dtype: np.dtype[Any] = np.dtype("int64" if label == "pointer" else label)
        self.size: int = self.dtype.itemsize
        self.is_float: bool = self.dtype.kind == "f"
        self.is_integer: bool = self.dtype.kind in "iu"
        self.is_signed: bool = self.dtype.kind == "i"

    def __str__(self) -> str:
        return str(self.value)
