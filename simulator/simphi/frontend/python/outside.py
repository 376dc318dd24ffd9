"""What enters a kernel from outside: its arguments, and Python objects that it mentions."""

from types import FunctionType
from typing import Any

import numpy as np

from simphi.frontend.python.promotion import from_numba
from simphi.frontend.python.source import Source, read_source
from simphi.frontend.python.values import (
    NONE,
    ArrayPart,
    Complex,
    OutsideSubset,
    Static,
    Value,
    integer,
    number,
)
from simphi.frontend.signature import ArgumentType, ArrayType, units
from simphi.ir import nodes, walk
from simphi.ir.constants import constant
from simphi.ir.nodes import Array, Const, Pair, Var
from simphi.ir.types import Record, Type, element_of, remade


class Outside:
    """The kernel's parameters, to which each global array that it reads is added."""

    def __init__(self, signature: dict[str, ArgumentType]) -> None:
        self.parameters = {name: _parameter(name, type) for name, type in signature.items()}
        self.constants: dict[str, Any] = {}
        self.units = {
            x for name in signature for x in _units(self.parameters[name], signature[name])
        }
        self._sources: dict[object, Source] = {}
        self._taken = set(signature).union(*map(_allocations, signature.values()))

    def argument(self, name: str) -> Value:
        return _as_value(self.parameters[name])

    def hidden(self, variable: Var) -> Var:
        """A number that simphi passes to the kernel."""
        self.parameters[variable.name], self.constants[variable.name] = variable, 0
        return variable

    def is_parameter(self, variable: Var) -> bool:
        return any(variable in walk.variables(value) for value in self.parameters.values())

    def source_of(self, original: object, function: FunctionType) -> Source:
        if original not in self._sources:
            self._sources[original] = read_source(original, function)
        return self._sources[original]

    def value_of(self, thing: object, name: str) -> Value:
        """A literal, a global or a default, typed as numba types it."""
        if isinstance(thing, np.ndarray):
            return self._array(thing, name)
        if isinstance(thing, tuple):
            return remade(thing, (self.value_of(x, f"{name}[{n}]") for n, x in enumerate(thing)))
        if isinstance(thing, complex | np.complexfloating):
            return Complex(*(number(self.value_of(x, name)) for x in (thing.real, thing.imag)))
        if isinstance(thing, np.number | np.bool_ | bool | float):
            return constant(from_numba(np.asarray(thing).dtype), thing)
        if isinstance(thing, int):
            if not -(2**63) <= thing < 2**64:
                raise OutsideSubset("This integer does not fit in 64 bits. Write it as a float.")
            return Const(Type.I64 if thing < 2**63 else Type.U64, int(thing))
        if isinstance(thing, list | dict | set):
            kind = type(thing).__name__
            raise OutsideSubset(f"'{name}' is a {kind}. Make it a tuple or a NumPy array.")
        return NONE if thing is None else Static(thing)

    def _array(self, array: np.ndarray[Any, Any], name: str) -> Value:
        """An array that the kernel finds by name becomes one more parameter."""
        for known, other in self.constants.items():
            if other is array:
                return self.argument(known)
        while name in self._taken:
            name += "'"
        element = element_of(array.dtype) or from_numba(array.dtype)
        strides = tuple(
            stride if n == array.ndim - 1 and stride == element.size else None
            for n, stride in enumerate(array.strides)
        )
        type = ArrayType(element, strides, name, units(array.shape))
        self.parameters[name] = _parameter(name, type)
        self.units.update(_units(self.parameters[name], type))
        self.constants[name] = array
        self._taken.add(name)
        return self.argument(name)


def _allocations(type: ArgumentType) -> set[str]:
    if isinstance(type, tuple):
        return {name for item in type for name in _allocations(item)}
    return {type.allocation} if isinstance(type, ArrayType) else set()


def _units(parameter: nodes.Value, type: ArgumentType) -> list[Var]:
    """The extents that are 1."""
    if isinstance(parameter, tuple) and isinstance(type, tuple):
        return [x for pair in zip(parameter, type, strict=True) for x in _units(*pair)]
    if isinstance(parameter, Array) and isinstance(type, ArrayType):
        return [parameter.shape[axis] for axis in type.units]
    return []


def _parameter(name: str, type: ArgumentType) -> nodes.Value:
    if isinstance(type, tuple):
        return remade(type, (_parameter(f"{name}[{n}]", item) for n, item in enumerate(type)))
    if isinstance(type, Record):
        assert type.part
        return Pair(Var(type.part, f"{name}.real"), Var(type.part, f"{name}.imag"))
    if isinstance(type, Type):
        return Var(type, name)
    shape = tuple(Var(Type.I64, f"{name}.shape[{n}]") for n in range(len(type.strides)))
    strides = tuple(
        Var(Type.I64, f"{name}.strides[{n}]") if stride is None else integer(stride)
        for n, stride in enumerate(type.strides)
    )
    data = Var(Type.POINTER, name)
    return Array(type.element, data, shape, strides, frozenset({type.allocation}))


def _as_value(parameter: nodes.Value) -> Value:
    if isinstance(parameter, Pair):
        return Complex(*parameter)
    if isinstance(parameter, tuple):
        return remade(parameter, map(_as_value, parameter))
    if isinstance(parameter, Var):
        return parameter
    return ArrayPart(
        parameter.element, parameter.data, parameter.shape, parameter.strides, parameter.allocations
    )
