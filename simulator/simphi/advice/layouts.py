"""Edits how a Python kernel's arrays lie in memory, for advice. Their values stay the same."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from simphi.execute.memory.allocation import Allocation, Argument, View, views
from simphi.execute.memory.byteset import Bytes
from simphi.ir.types import Element, Record
from simphi.runs.edit import Edit, NotApplicable

_LARGEST_RECORD = 2**31 - 1  # bytes, in NumPy


def alone(arguments: dict[str, Argument]) -> dict[str, View]:
    """The arrays that share their memory with no other, and so can move."""
    users = Counter(view.allocation for _, view in views(arguments))
    own = ((name, x) for name, x in arguments.items() if isinstance(x, View))
    return {name: view for name, view in own if users[view.allocation] == 1 and view.span}


def _moved(view: View, strides: Sequence[int], element: Element | None = None) -> View:
    def initialize(data: Bytes) -> None:
        np.ndarray(view.shape, moved.element.dtype, data, 0, moved.strides)[...] = view.values()

    moved = replace(view, start=0, strides=tuple(strides), element=element or view.element)
    old = view.allocation
    return replace(
        moved, allocation=Allocation(old.name, moved.span.stop, 0, initialize, memory=old.memory)
    )


def _in_c_order(shape: Sequence[int], size: int) -> list[int]:
    return [size * prod(shape[k + 1 :]) for k in range(len(shape))]


@dataclass(frozen=True)
class Relaid(Edit):
    """Starts each of these arrays on a page, and lengthens its rows by its `padding` elements."""

    padding: dict[str, int]

    def arguments(self, arguments: dict[str, Argument]) -> dict[str, Argument]:
        movable = {name: view for name, view in alone(arguments).items() if name in self.padding}
        return arguments | {
            name: self._relaid(view, self.padding[name]) for name, view in movable.items()
        }

    def _relaid(self, view: View, padding: int) -> View:
        if not padding:
            return _moved(view, view.strides) if min(view.strides) >= 0 else view
        return _moved(
            view, _in_c_order((*view.shape[:-1], view.shape[-1] + padding), view.element.size)
        )


@dataclass(frozen=True)
class FieldsApart(Edit):
    """Lays out each field of these arrays, or each of their few columns, in a row of its own."""

    names: tuple[str, ...]
    line: int  # bytes, to which each row is rounded

    def arguments(self, arguments: dict[str, Argument]) -> dict[str, Argument]:
        return arguments | {
            n: self._apart(v) for n, v in alone(arguments).items() if n in self.names
        }

    def _apart(self, view: View) -> View:
        dtype = view.element.dtype
        if not dtype.names:
            row = -(-prod(view.shape[:-1]) * dtype.itemsize // self.line) * self.line
            return _moved(view, (*_in_c_order(view.shape[:-1], dtype.itemsize), row))
        size = max(dtype[name].itemsize for name in dtype.names)
        row = -(-prod(view.shape) * size // self.line) * self.line
        if row * len(dtype.names) > _LARGEST_RECORD:
            raise NotApplicable
        spread = {
            "names": dtype.names,
            "formats": [dtype[name] for name in dtype.names],
            "offsets": [k * row for k in range(len(dtype.names))],
        }
        return _moved(view, _in_c_order(view.shape, size), Record(np.dtype(spread)))  # type: ignore[call-overload]
