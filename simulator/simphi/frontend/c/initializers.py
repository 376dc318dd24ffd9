"""Works out which part of an object each item of an initializer sets, as code or as bytes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from pycparser import c_ast

from simphi.frontend.c import calls, declarators, expressions, operators, places
from simphi.frontend.c.context import Context, Frame, Place, Value
from simphi.frontend.c.literals import characters
from simphi.frontend.c.problems import CError
from simphi.frontend.c.syntax import Node, text_of
from simphi.frontend.c.types import (
    BYTES,
    INT,
    SIZE,
    Array,
    CType,
    Number,
    Scalar,
    Struct,
    fixed_size,
)
from simphi.ir.nodes import Const, Expr, Op, Var

MOST_BYTES = 2**26  # up to the last item that an initializer sets

Item = tuple[int, CType, Node]  # an offset, the type there, and its expression or string


@dataclass
class _Cursor:
    """At one element or member of an array or struct."""

    type: Array | Struct
    offset: int
    index: int = 0

    @property
    def is_past_end(self) -> bool:
        if isinstance(self.type, Array):
            return isinstance(self.type.length, int) and self.index >= self.type.length
        return self.index >= len(self.type.members or ())

    def current(self) -> tuple[int, CType]:
        if self.is_past_end or self.index < 0:
            raise CError(f"This initializer has more items than its {self.type} holds.")
        if isinstance(self.type, Array):
            return self.offset + self.index * (fixed_size(self.type.of) or 0), self.type.of
        member = (self.type.members or [])[self.index]
        return self.offset + member.offset, member.type

    def advance(self) -> None:
        is_union = isinstance(self.type, Struct) and self.type.is_union
        self.index += 2**62 if is_union else 1


def _is_string(type: CType, node: Node) -> bool:
    of_bytes = isinstance(type, Array) and isinstance(type.of, Number) and type.of.ir.size == 1
    return of_bytes and isinstance(node, c_ast.Constant) and node.type == "string"


def _items(cx: Context, type: CType, offset: int, node: Node) -> Iterator[Item]:
    if not isinstance(node, c_ast.InitList):
        if isinstance(type, Array) and not _is_string(type, node):
            raise CError("An array's initializer needs braces.")
        yield offset, type, node
        return
    if not isinstance(type, Array | Struct) or (node.exprs and _is_string(type, node.exprs[0])):
        for only in node.exprs[:1]:
            yield from _items(cx, type, offset, only)
        return
    path = [_Cursor(type, offset)]
    for item in node.exprs:
        if isinstance(item, c_ast.NamedInitializer):
            path, item = _designated(cx, path[0], item.name), item.expr
        while len(path) > 1 and path[-1].is_past_end:
            path.pop()
            path[-1].advance()
        start, inner = path[-1].current()
        while isinstance(inner, Array | Struct) and not _sets_whole(cx, inner, item):
            path.append(_Cursor(inner, start))
            start, inner = path[-1].current()
        yield from _items(cx, inner, start, item)
        yield start, inner, None  # so that `{}` counts towards an array's length
        path[-1].advance()


def _sets_whole(cx: Context, type: Array | Struct, node: Node) -> bool:
    if isinstance(node, c_ast.InitList) or _is_string(type, node):
        return True
    return isinstance(type, Struct) and expressions.type_of(cx, node) is type


def _designated(cx: Context, root: _Cursor, designators: list[Node]) -> list[_Cursor]:
    path: list[_Cursor] = []
    offset, type = root.offset, root.type
    inner: CType = type
    for designator in designators:
        if isinstance(designator, c_ast.ArrayDesignator) and isinstance(inner, Array):
            path.append(
                _Cursor(inner, offset, expressions.constant(cx, designator.expr, "An index"))
            )
            offset, inner = path[-1].current()
            continue
        is_member = isinstance(inner, Struct) and isinstance(designator, c_ast.ID)
        members = inner.path(designator.name) if isinstance(inner, Struct) and is_member else []
        if not members:
            raise CError(f"This designator names no part of the {inner}.")
        for member in members:
            assert isinstance(inner, Struct) and inner.members
            path.append(_Cursor(inner, offset, inner.members.index(member)))
            offset, inner = path[-1].current()
    return path


def completed(cx: Context, type: CType, node: Node) -> CType:
    """An array without a length gets its initializer's."""
    if not (isinstance(type, Array) and type.length is None and node is not None):
        return type
    each, end = fixed_size(type.of) or 1, 0
    for offset, inner, item in _items(cx, type, 0, node):
        is_whole = inner is type
        end = max(end, len(characters(item.value)) + 1 if is_whole else offset + 1)
    return Array(type.of, -(-end // each))


@dataclass
class Contents:
    """What an initializer sets before the program runs, and the items that are left."""

    data: bytearray = field(default_factory=bytearray)
    pointers: list[tuple[int, str, int]] = field(default_factory=list)
    rest: list[Item] = field(default_factory=list)

    def put(self, offset: int, data: bytes) -> None:
        if offset + len(data) > MOST_BYTES:
            raise CError(f"An initializer may set only the first {MOST_BYTES >> 20} MiB.")
        self.data += bytes(max(offset - len(self.data), 0))
        self.data[offset : offset + len(data)] = data


def contents(cx: Context, type: CType, node: Node, is_static: bool) -> Contents:
    if fixed_size(type) is None:
        raise CError("An array of variable length cannot have an initializer.")
    result = Contents()
    for offset, inner, item in _items(cx, type, 0, node):
        if item is None:
            continue
        if _is_string(inner, item):
            result.put(offset, characters(item.value)[: fixed_size(inner)])
            continue
        with cx.inside(Frame("", cx.frame.name, "scratch")) as scratch:
            given = expressions.value(cx, item)
            expr = operators.converted(cx, given, inner).expr if isinstance(inner, Scalar) else None
        target = _linked(expr, scratch) if expr and is_static else None
        if isinstance(expr, Const) and not scratch.block:
            result.put(offset, np.array(expr.value, expr.type.dtype).tobytes())
        elif target:
            result.pointers.append((offset, *target))
        elif is_static:
            raise CError(
                f"{text_of(item)} is no constant, so it cannot initialize a static variable."
            )
        else:
            result.rest.append((offset, inner, item))
    return result


def _linked(pointer: Expr, frame: Frame) -> tuple[str, int] | None:
    """The object and the offset, if the pointer is a constant for the linker."""
    match pointer:
        case Var() if pointer in frame.addresses:
            return frame.addresses[pointer], 0
        case Op(_, "add", (base, Op(_, "mul", (Const(_, index), Const(_, stride))))):
            found = _linked(base, frame)
            return found and (found[0], found[1] + int(index * stride))
    return None


def initialize(cx: Context, target: Place, node: Node) -> None:
    if not isinstance(node, c_ast.InitList) and not isinstance(target.type, Array):
        places.store(cx, target, expressions.value(cx, node))
        return
    found, size = contents(cx, target.type, node, is_static=False), fixed_size(target.type) or 0
    if (pieces := places.few_scalars(target.type)) is not None:
        data = bytes(found.data).ljust(size, b"\0")
        for offset, scalar in pieces:
            number = np.frombuffer(data, scalar.ir.dtype, 1, offset).item()
            places.store(
                cx, _part(cx, target, offset, scalar), Value(scalar, Const(scalar.ir, number))
            )
    else:
        start, length = Value(BYTES, target.pointer), len(found.data.rstrip(b"\0"))
        calls.named(cx, "memset", [start, _number(INT, 0), _number(SIZE, size)])
        if length:
            source = places.load(cx, cx.linker.string(cx, bytes(found.data[:length])))
            calls.named(cx, "memcpy", [start, source, _number(SIZE, length)])
    for offset, type, item in found.rest:
        places.store(cx, _part(cx, target, offset, type), expressions.value(cx, item))


def _part(cx: Context, whole: Place, offset: int, type: CType) -> Place:
    return whole if isinstance(whole.type, Scalar) else places.part(cx, whole, offset, type)


def _number(type: Number, number: int) -> Value:
    return Value(type, Const(type.ir, number))


def compound_literal(cx: Context, node: Node) -> Place:
    type = completed(cx, declarators.type_of(cx, node.type), node.init)
    target = places.temporary(cx, type, "a compound literal")
    initialize(cx, target, node.init)
    return target
