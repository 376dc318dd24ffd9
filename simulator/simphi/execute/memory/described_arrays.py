"""`simphi.array`: arrays that are described, and allocated only if their values are needed.

Timing a regular kernel takes only shapes, strides and alignment, so it can be given arrays far
larger than this computer's memory.
"""

from __future__ import annotations

import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike, NDArray

from simphi.diagnostics import Position
from simphi.trace.storage import PAGE

LARGEST_ARRAY = 2**42  # bytes
_RANDOM_INTEGERS = 100

Fill = float | str | Callable[..., Any]


@dataclass(frozen=True, eq=False)
class ArrayDescription:
    """The description of a whole array, which all the views of it share."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fill: Fill
    offset: int
    position: Position
    memory: str | None = None

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize

    def write(self, target: NDArray[Any], name: str) -> None:
        """Fills a zeroed array of this shape. `name` seeds random values."""
        random = np.random.default_rng(zlib.crc32(name.encode()))
        if target.dtype.names:
            for field in target.dtype.names:
                self.write(target[field], f"{name}.{field}")
        elif callable(self.fill):
            target[...] = self.fill(*np.indices(target.shape, sparse=True)[: len(self.shape)])
        elif self.fill == "index":
            target[...] = np.arange(target.size).reshape(target.shape)
        elif self.fill == "random" and target.dtype.kind == "c":
            target.real, target.imag = random.random((2, *target.shape))
        elif self.fill == "random" and target.dtype.kind == "f":
            target[...] = random.random(target.shape, target.dtype)
        elif self.fill == "random":
            high = 2 if target.dtype.kind == "b" else _RANDOM_INTEGERS
            target[...] = random.integers(high, size=target.shape, dtype=np.int8)
        elif self.fill != 0:
            target[...] = self.fill


@dataclass(frozen=True, eq=False)
class DescribedArray:
    """What `simphi.array` returns. Slicing it gives a view, as in NumPy."""

    contents: ArrayDescription
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    start: int = 0  # bytes into the contents

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.contents.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def T(self) -> DescribedArray:
        return replace(self, shape=self.shape[::-1], strides=self.strides[::-1])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> DescribedArray:
        parts = key if isinstance(key, tuple) else (key,)
        if not all(isinstance(part, slice | int | np.integer) for part in parts):
            raise TypeError("a described array takes only slices and integers as indices")
        layout = as_strided(np.empty(1, self.dtype), self.shape, self.strides)  # never read
        view = layout[(*parts, ...)]
        if not view.ndim:
            raise TypeError("a described array has no values yet; use a NumPy array to read some")
        start = self.start + view.ctypes.data - layout.ctypes.data
        return replace(self, shape=view.shape, strides=view.strides, start=start)

    def __setitem__(self, key: Any, value: Any) -> None:
        raise TypeError("a described array gets its values from `fill`; or use a NumPy array")


def array(
    shape: int | tuple[int, ...],
    dtype: DTypeLike = np.float64,
    fill: Fill = 0,
    offset: int = 0,
    memory: str | None = None,
) -> DescribedArray:
    """Describes a C-ordered array without allocating it.

    `fill` is a number, "random", "index", or a function of the index arrays. The array starts
    `offset` bytes after a 4 KiB boundary. `memory`, "mcdram" or "ddr", overrides the scenario's.
    """
    extents = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    if not extents or any(n < 0 or n != int(n) for n in extents):
        raise ValueError(f"a shape is one or more whole numbers from 0 up, not {shape!r}")
    if isinstance(fill, str) and fill not in ("random", "index"):
        raise ValueError(f'fill is a number, "random", "index" or a function, not {fill!r}')
    if not (isinstance(fill, str | int | float | np.number | np.bool_) or callable(fill)):
        raise TypeError(f'fill is a number, "random", "index" or a function, not {type(fill)}')
    element = np.dtype(dtype)
    if not 0 <= offset < PAGE or offset % element.alignment:
        raise ValueError(f"offset must be a multiple of {element.alignment} bytes below {PAGE}")
    if (memory := memory and str(memory).strip().lower()) not in (None, "mcdram", "ddr"):
        raise ValueError(f'memory is "mcdram" or "ddr", not {memory!r}')
    caller = sys._getframe(1)
    position = Position(caller.f_code.co_filename, caller.f_lineno)
    contents = ArrayDescription(
        tuple(map(int, extents)), element, fill, int(offset), position, memory
    )
    if contents.nbytes > LARGEST_ARRAY:
        raise ValueError(f"an array may have at most {LARGEST_ARRAY // 2**40} TiB")
    strides = (element.itemsize * prod(contents.shape[k + 1 :]) for k in range(len(extents)))
    return DescribedArray(contents, contents.shape, tuple(strides))
