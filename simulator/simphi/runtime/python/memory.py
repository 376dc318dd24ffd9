"""Makes a Python program's arrays the host's simulated memory, without copying them."""

import weakref
from types import FrameType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from simphi.diagnostics import Position, refusal
from simphi.execute.memory.allocation import Allocation, View
from simphi.execute.memory.binding import Binder, owner
from simphi.execute.memory.described_arrays import DescribedArray
from simphi.offload.clauses import Section

HOLLOW_FROM = 128 * 2**20  # bytes of a described array, from which it is only timed
UNNAMED = "an array"
_MOST_RUNS = 2**24  # separate pieces of a strided array

AnyArray = NDArray[Any] | DescribedArray


class HostMemory(Binder):
    """Gives each of the program's arrays an allocation that shares its bytes.

    Set `position` and `frame` to those of the call that is being served. The frame's variables give
    the arrays their names in messages.
    """

    def __init__(self, position: Position) -> None:
        super().__init__(position)
        self.frame: FrameType | None = None
        self._blocks: dict[int, tuple[Allocation, int]] = {}  # by the id of a living array

    def known(self, array: NDArray[Any]) -> Allocation | None:
        """The array's allocation, if it has been given one."""
        found = self._blocks.get(id(owner(array)))
        return found[0] if found else None

    def locate(self, name: str, array: NDArray[Any]) -> tuple[Allocation, int]:
        whole = owner(array)
        if id(whole) not in self._blocks:
            low, high = byte_bounds(whole)
            interface = {"data": (low, False), "shape": (high - low,), "typestr": "|u1"}
            allocation = Allocation(self._name_of(whole) or name, high - low)
            allocation.data = np.asarray(SimpleNamespace(__array_interface__=interface))
            self._blocks[id(whole)] = allocation, low
            weakref.finalize(whole, self._blocks.pop, id(whole)).atexit = False
        elif self._blocks[id(whole)][0].name == UNNAMED:  # met before it was bound to a name
            self._blocks[id(whole)][0].name = self._name_of(whole) or name or UNNAMED
        return self._blocks[id(whole)]

    def view(self, name: str, array: AnyArray) -> View:
        if isinstance(array, DescribedArray):
            name = self._name_of(array.contents) or name
        view = super().view(name, array)
        if isinstance(array, DescribedArray):
            view.allocation.hollow = view.allocation.size >= HOLLOW_FROM
        return view

    def section(self, name: str, array: Any) -> Section:
        """The section for the whole of an array that a clause lists."""
        if not isinstance(array, np.ndarray | DescribedArray):
            message = f"A clause lists arrays, not a {type(array).__name__}. Scalars go by value."
            raise refusal("bad-clause", self.position, message)
        view = self.view(name, array)
        if array.size > _MOST_RUNS and view.element.size not in map(abs, view.strides):
            message = f"A strided array may have at most {_MOST_RUNS:,} elements. Copy it first."
            raise refusal("bad-clause", self.position, message)
        memory, read_only = (
            view.allocation,
            isinstance(array, np.ndarray) and not array.flags.writeable,
        )
        return Section(memory.name, memory, view.span, view.bytes, array, read_only)

    def _name_of(self, whole: object) -> str | None:
        """What the calling code calls the array, or a list that holds it."""

        def is_it(value: object) -> bool:
            if isinstance(value, DescribedArray):
                return value.contents is whole
            return isinstance(value, np.ndarray) and owner(value) is whole

        variables = self.frame.f_locals if self.frame else {}
        for name, value in variables.items():
            items = value[:8] if isinstance(value, list | tuple) else ()
            if is_it(value):
                return name
            if (k := next((k for k, item in enumerate(items) if is_it(item)), None)) is not None:
                return f"{name}[{k}]"
        return None
