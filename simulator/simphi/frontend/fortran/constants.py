"""Evaluates literals, named constants and initializers, and turns constants into bytes."""

import struct
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from math import isinf, prod

import numpy as np

from simphi.frontend.fortran import arrays, scalars, strings
from simphi.frontend.fortran.forms import (
    MOST_ELEMENTS,
    components,
    constant_integer,
    element_type,
    elements_of,
    folded,
    form_of,
    of_kind,
    once,
    variable_type,
)
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.scopes import Entity
from simphi.frontend.fortran.syntax import Literal, Node
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    Array,
    Data,
    Indices,
    Operand,
    Scalar,
    known,
    literal,
    string,
)
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import fixed_size
from simphi.frontend.lowering.values import Place, integer
from simphi.ir.nodes import Const

MOST_BYTES = 2**28  # of one variable's initial values
_MOST_CONSTANT = 2**20  # characters of a string, or equal elements of a named array
_FORMATS = {"int8": "b", "int16": "h", "int32": "i", "int64": "q", "float32": "f", "float64": "d"}


def of_literal(cx: Unit, node: Literal) -> Scalar:
    category, text = node.category, node.text
    if category == "character":
        return string(text.encode(errors="surrogateescape"))
    if len(text) > 400:
        raise invalid("This number has too many digits.")
    if category == "boz":
        return literal(Data("boz", 8), int(text))
    usual = 8 if "d" in text else cx.dialect.real if category == "real" else cx.dialect.integer
    type = of_kind(category, constant_integer(cx, node.kind) if node.kind else usual)
    if category == "logical":
        return literal(type, "true" in text)
    if category == "integer":
        if int(text) not in type.ir.values and not node.kind:  # ifort widens it
            type = Data("integer", 8)
        is_too_large, found = int(text) not in type.ir.values, literal(type, int(text))
    else:
        with np.errstate(over="ignore"):
            value = float(type.ir.dtype.type(text.replace("d", "e")))
        is_too_large, found = isinf(value), literal(type, value)
    if is_too_large:
        raise invalid(f"{text} is too large for {type}.")
    return found


def constant_array(
    cx: Unit,
    type: Data,
    extents: Sequence[int],
    elements: Sequence[Scalar],
    length: int = 1,
    lowers: tuple[Const, ...] | None = None,
) -> Array:
    """An element that only the run chooses is read from a constant in memory."""
    like = arrays.blank(type, [*map(integer, extents)], integer(length))
    like = replace(like, elements=elements, lowers=lowers)

    def at(indices: Indices, checked: Collection[int] = ()) -> Scalar:
        if all(known(x) in range(n) for x, n in zip(indices, extents, strict=True)):
            return elements[known(arrays.position_in(cx, like.extents, indices)) or 0]
        data = b"".join(encoded(cx, x) for x in elements)
        first = Place(element_type(cx, type, length), cx.string(data), "a constant array")
        return arrays.element(cx, like, first, indices, checked)

    return replace(like, at=at, checked_at=at)


def fitted(cx: Unit, value: Scalar, type: Data, length: int) -> Scalar:
    """A constant, as an assignment converts it."""
    if type == CHARACTER and value.text is not None:
        if length > _MOST_CONSTANT:
            message = f"A constant string may have {_MOST_CONSTANT:,} characters."
            raise SourceError(message, "source-limit")
        return string(strings.fitted(value.text, length))
    return scalars.converted(cx, value, type)


def initial_value(cx: Unit, entity: Entity, node: Node) -> list[Scalar]:
    """One constant for each element, or one for all."""
    form = form_of(cx, entity)
    with cx.within(entity.scope):
        value = folded(cx, node)
    found = elements_of(cx, value) if isinstance(value, Array) else [value]
    if found is None or not all(x.is_constant for x in found):
        limit = f", of at most {MOST_ELEMENTS:,} elements" * bool(value.rank)
        raise invalid(f"The value of '{entity.name}' must be a constant{limit}.")
    if isinstance(value, Array):
        pairs = zip(form.extents, value.extents, strict=False)
        wanted = [own if fixed is None else integer(fixed) for fixed, own in pairs]
        arrays.agree(cx, [*wanted, *[integer(0)] * (entity.rank - value.rank)], value.extents)
    length = known(value.length) or 0 if form.length is None else form.length
    with cx.inside(cx.scratch()):
        found = [fitted(cx, x, form.type, length) for x in found]
    if not all(x.is_constant for x in found):
        raise invalid(f"The value of '{entity.name}' does not fit {form.type}.")
    return found


def named(cx: Unit, entity: Entity) -> Operand:
    """A `parameter`, or the default of a component."""
    node = cx.program.params.get(entity.name) if entity.has("parameter") else None
    if not (given := (not entity.rank and node) or entity.initializer):
        raise invalid(f"The constant '{entity.name}' has no value.")
    found = once(cx, ("value", entity), entity.name, lambda: initial_value(cx, entity, given))
    if not entity.rank:
        return found[0]
    form = form_of(cx, entity)
    extents = [len(found) if x is None else x for x in form.extents]
    if prod(extents) > _MOST_CONSTANT:
        raise SourceError(f"'{entity.name}' is too large for a constant.", "source-limit")
    elements = found if len(found) == prod(extents) else found * prod(extents)
    length = known(found[0].length) or 0 if found else 0
    lowers = tuple(integer(x or 0) for x in form.lowers)
    return constant_array(cx, form.type, extents, elements, length, lowers)


def encoded(cx: Unit, value: Scalar) -> bytes:
    if value.fields is not None:
        data = bytearray(fixed_size(element_type(cx, value.type)) or 0)
        for name, (entity, member, _) in components(cx, value.type).items():
            if not entity.is_dynamic:
                own = _of_field(cx, entity, value.fields[name])
                data[member.offset : member.offset + len(own)] = own
        return bytes(data)
    numbers = [x.value for x in value.parts if isinstance(x, Const)]
    return value.text or struct.pack(f"<{len(numbers)}{_FORMATS[str(value.type.ir)]}", *numbers)


def _of_field(cx: Unit, entity: Entity, value: Operand) -> bytes:
    form = form_of(cx, entity)
    elements = value.elements or () if isinstance(value, Array) else [value]
    data = b"".join(encoded(cx, fitted(cx, x, form.type, form.length or 0)) for x in elements)
    return data if value.rank else data * prod(x or 0 for x in form.extents)


def initial_bytes(cx: Unit, entity: Entity) -> bytes:
    """The bytes that a static variable or a component begins with. Any that are left out are 0."""
    form = form_of(cx, entity)
    if entity.is_dynamic:
        return b""
    if entity.initializer:
        data = b"".join(encoded(cx, x) for x in initial_value(cx, entity, entity.initializer))
    else:
        data = b""
        for own, member, _ in components(cx, form.type).values():
            if part := once(cx, ("bytes", own), own.name, partial(initial_bytes, cx, own)):
                data = data.ljust(member.offset, b"\0") + part
        size = fixed_size(element_type(cx, form.type, form.length)) or 0
        data = data and data.ljust(size, b"\0")
    if not any(data):
        return b""
    if (size := fixed_size(variable_type(cx, form)) or 0) > MOST_BYTES:
        message = f"Initial values may take {MOST_BYTES >> 20} MiB. Assign to '{entity.name}'."
        raise SourceError(message, "source-limit")
    return data * (size // len(data))
