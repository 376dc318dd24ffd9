"""Places a user's Python arguments in simulated memory.

A number becomes a NumPy scalar, and an array a `View` of an `Allocation`. Arrays that overlap or
are cut from the same array share one allocation, so the kernel sees the aliasing that it would
really have. Values are copied only when something first needs them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from simphi.diagnostics import Position, refusal
from simphi.execute.memory.allocation import (
    Allocation,
    Argument,
    Arguments,
    View,
    allocations,
    new_block,
    origin,
    start_of,
)
from simphi.execute.memory.byteset import Bytes
from simphi.execute.memory.described_arrays import ArrayDescription, DescribedArray
from simphi.frontend.signature import ArgumentType, ArrayType, units
from simphi.ir.nodes import Array, Const, Kernel, Pair, Value, Var
from simphi.ir.types import Element, Record, Type, element_of, remade

_TYPES = {kind.dtype: kind for kind in Type if kind is not Type.POINTER}


def bind(values: Mapping[str, Any], position: Position) -> dict[str, Argument]:
    """Arguments with memory of their own, which starts as a copy. Arrays that overlap still do."""
    binder = _CopyingBinder(values, position)
    return {name: binder.argument(name, value) for name, value in values.items()}


def signature(arguments: Arguments) -> dict[str, ArgumentType]:
    """The types that a kernel is compiled for, given these arguments."""
    return {name: _type_of(argument) for name, argument in arguments.items()}


def parameter_values(kernel: Kernel, arguments: Arguments) -> dict[Var, Any]:
    """The values of the variables that the kernel's parameters consist of."""
    among, values = allocations(arguments), {}

    def assign(parameter: Value | Const, argument: Any) -> None:
        if isinstance(parameter, Array):
            values[parameter.data] = start_of(argument.allocation, among) + argument.start
            assign(parameter.shape, argument.shape)
            for pair in zip(parameter.strides, argument.strides, strict=True):
                assign(*pair)
        elif isinstance(parameter, Pair):
            values[parameter.real], values[parameter.imag] = argument.real, argument.imag
        elif isinstance(parameter, tuple):
            for item in zip(parameter, argument, strict=True):
                assign(*item)
        elif isinstance(parameter, Var):
            values[parameter] = argument

    for name, parameter in kernel.parameters.items():
        assign(parameter, arguments[name])
    first = len(allocations({name: arguments[name] for name in kernel.parameters})) + 1
    for number, made in enumerate(kernel.made, first):
        values[made.pointer] = origin(number) + new_block(made).offset
    return values


def plain(argument: Argument) -> Any:
    """An argument or a result as NumPy and numba take it."""
    if isinstance(argument, tuple):
        return remade(argument, map(plain, argument))
    return argument.values() if isinstance(argument, View) else argument


def _type_of(argument: Argument) -> ArgumentType:
    if isinstance(argument, tuple):
        return remade(argument, map(_type_of, argument))
    if not isinstance(argument, View):
        return _TYPES.get(argument.dtype) or Record(argument.dtype)
    axes = range(len(argument.strides))
    fastest = min(reversed(axes), key=lambda k: abs(argument.strides[k]) or np.inf, default=0)
    strides = tuple(argument.strides[k] if k == fastest else None for k in axes)
    return ArrayType(argument.element, strides, argument.allocation.name, units(argument.shape))


def owner(array: NDArray[Any]) -> NDArray[Any]:
    """The array that a view was cut from."""
    found, base = array, array.base
    while base is not None:
        found = base if isinstance(base, np.ndarray) else found
        base = getattr(base, "base", None)
    return found


def arrays(values: Mapping[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """The NumPy arrays among some values, those in tuples too."""
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            yield name, value
        elif isinstance(value, tuple):
            yield from arrays({f"{name}[{k}]": item for k, item in enumerate(value)})


class Binder:
    """Turns Python values into arguments. Subclasses say where a NumPy array lies."""

    def __init__(self, position: Position) -> None:
        self.position = position  # for refusals
        self._described: dict[ArrayDescription, Allocation] = {}

    def locate(self, name: str, array: NDArray[Any]) -> tuple[Allocation, int]:
        """The array's allocation, and the real address that its byte 0 stands for."""
        raise NotImplementedError

    def argument(self, name: str, value: Any) -> Argument:
        if isinstance(value, tuple):
            return remade(value, (self.argument(f"{name}[{k}]", x) for k, x in enumerate(value)))
        if isinstance(value, DescribedArray | np.ndarray):
            return self.view(name, value)
        if not isinstance(value, int | float | complex | np.generic):
            fix = " Make it an array with np.array()." if isinstance(value, list | range) else ""
            message = f"'{name}' is a {type(value).__name__}, not a number or an array.{fix}"
            raise refusal("unsupported-argument", self.position, message)
        if isinstance(value, np.void):
            message = f"'{name}' is a single record. Pass its fields, or an array of it."
            raise refusal("unsupported-argument", self.position, message)
        scalar: np.generic = self._type(name, np.asarray(value)).dtype.type(value)
        return scalar

    def view(self, name: str, array: NDArray[Any] | DescribedArray) -> View:
        element = self._type(name, array)
        if isinstance(array, DescribedArray):
            allocation = self._described.setdefault(array.contents, _fresh(name, array.contents))
            return View(allocation, array.start, element, array.shape, array.strides)
        allocation, low = self.locate(name, array)
        strides = array.strides if array.size else (element.size,) * array.ndim
        return View(allocation, array.ctypes.data - low, element, array.shape, strides)

    def _type(self, name: str, value: NDArray[Any] | DescribedArray) -> Element:
        if (element := element_of(value.dtype)) is None:
            supported = ", ".join(map(str, _TYPES.values()))
            message = f"'{name}' has the type {value.dtype}. Use fields or elements of {supported}."
            raise refusal("unsupported-argument", self.position, message)
        return element


class _CopyingBinder(Binder):
    """Gives each group of overlapping arrays an allocation that starts as a copy of them."""

    def __init__(self, values: Mapping[str, Any], position: Position) -> None:
        super().__init__(position)
        self._placed: dict[str, tuple[Allocation, int]] = {}
        groups: list[tuple[int, int, dict[str, NDArray[Any]]]] = []
        for name, array in arrays(values):
            ends = (*byte_bounds(array), *byte_bounds(owner(array)))
            low, high, members = min(ends), max(ends), {name: array}
            for other in [group for group in groups if group[0] < high and low < group[1]]:
                groups = [group for group in groups if group is not other]
                low, high, members = min(low, other[0]), max(high, other[1]), other[2] | members
            groups.append((low, high, members))
        for low, high, members in groups:
            self._placed.update(dict.fromkeys(members, (_copy_of(members, low, high), low)))

    def locate(self, name: str, array: NDArray[Any]) -> tuple[Allocation, int]:
        return self._placed[name]


def _copy_of(members: dict[str, NDArray[Any]], low: int, high: int) -> Allocation:
    def initialize(data: Bytes) -> None:
        for array in members.values():
            if array.size:
                start = array.ctypes.data - low
                np.ndarray(array.shape, array.dtype, data, start, array.strides)[...] = array

    return Allocation(next(iter(members)), high - low, 0, initialize)


def _fresh(name: str, contents: ArrayDescription) -> Allocation:
    def initialize(data: Bytes) -> None:
        try:
            contents.write(data.view(contents.dtype).reshape(contents.shape), name)
        except Exception as error:  # the user's function, or a value that the type cannot hold
            message = f"The fill of '{name}' failed with {type(error).__name__}: {error}"
            raise refusal("bad-fill", contents.position, message) from error

    return Allocation(name, contents.nbytes, contents.offset, initialize, memory=contents.memory)
