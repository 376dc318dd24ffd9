"""Translates initializers in braces, as code or as the bytes that an object starts with.

clang has resolved designators and missing braces. An initializer is first flattened into items,
each with its offset. The constant ones become bytes, and the rest become code.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from simphi.frontend.c import intrinsics, objects
from simphi.frontend.c.literals import characters, zero
from simphi.frontend.c.tree import FUNCTIONS, Node
from simphi.frontend.c.type_table import parts_of, record_of, type_of
from simphi.frontend.c.unit import INTO, PLACE, VALUE, Unit
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import (
    BYTES,
    LONG,
    SIZE,
    Array,
    DataType,
    Member,
    Number,
    Scalar,
    Struct,
    Vector,
    fixed_size,
)
from simphi.frontend.lowering.values import Frame, Place, Value, integer, number
from simphi.ir.nodes import Const, Expr, Op, Var
from simphi.ir.program import Global

MOST_BYTES = 2**26  # up to the last item that an initializer sets

Item = tuple[Member, Node, int]  # it sets so many objects in a row


def _items(member: Member, node: Node) -> Iterator[Item]:
    type = member.type
    while node.kind in ("ParenExpr", "ConstantExpr", "CXXDefaultInitExpr") and not isinstance(
        type, Scalar
    ):
        node = node.inner[0]
    if node.kind == "ImplicitValueInitExpr" or objects.does_nothing(node):
        return
    if node.kind != "InitListExpr" or isinstance(type, Vector):
        yield member, node, 1
    elif _is_transparent(type, node):
        for only in node.inner[:1]:
            yield from _items(member, only)
    elif isinstance(type, Array):
        has_filler, each = "array_filler" in node.data, fixed_size(type.of) or 0
        for k, item in enumerate(listed := node.inner[has_filler:]):
            yield from _items(Member(type.of, member.offset + k * each), item)
        if has_filler and isinstance(type.length, int):
            rest = Member(type.of, member.offset + len(listed) * each)
            yield from [(rest, node.inner[0], type.length - len(listed))] * any(
                _items(rest, node.inner[0])
            )
    else:
        for own, item in zip(_members(type, node), node.inner, strict=False):
            yield from _items(replace(own, offset=member.offset + own.offset), item)


def _is_transparent(type: DataType, node: Node) -> bool:
    """Whether the braces hold a value of the whole."""
    if not isinstance(type, Array | Struct) or len(node.inner) != 1:
        return not isinstance(type, Array | Struct)
    only = node.inner[0]
    if isinstance(type, Array):
        return (
            only.bare.kind == "StringLiteral"
            and isinstance(type.of, Number)
            and only.bare.is_object == only.is_object
        )
    return type_of(only) is type


def _members(type: DataType, node: Node) -> list[Member]:
    assert isinstance(type, Struct)
    if named := node.get("field"):
        return [parts_of(type.declaration).fields[node.tree.declarations[named["id"]]]]
    return list(type.layout.members)


@dataclass
class StaticContents:
    """What an initializer sets before the program runs, and the items that are left."""

    data: bytearray = field(default_factory=bytearray)
    pointers: list[tuple[int, str, int]] = field(default_factory=list)
    rest: list[Item] = field(default_factory=list)

    def put(self, offset: int, data: bytes) -> None:
        if offset + len(data) > MOST_BYTES:
            raise SourceError(f"An initializer may set only the first {MOST_BYTES >> 20} MiB.")
        self.data += bytes(max(offset - len(self.data), 0))
        self.data[offset : offset + len(data)] = data

    def put_number(self, member: Member, value: Const) -> None:
        data = np.array(value.value, value.type.dtype).tobytes()
        if bits := member.bits:
            old = int.from_bytes(self.data[member.offset :][: bits.holder.size], "little")
            word = old | (int(value.value) % (1 << bits.width)) << bits.shift
            data = word.to_bytes(bits.holder.size, "little")
        self.put(member.offset, data)


def contents(cx: Unit, type: DataType, node: Node, is_static: bool) -> StaticContents:
    result = StaticContents()
    for item in _items(Member(type, 0), node):
        member, given, count = item
        if isinstance(member.type, Array) and given.bare.kind == "StringLiteral":
            room = fixed_size(member.type) if member.type.length is not None else None
            result.put(member.offset, (characters(given.bare) + b"\0")[:room])
        elif (
            is_static
            and given.bare.kind == "CompoundLiteralExpr"
            and not isinstance(member.type, Scalar)
        ):
            inner = contents(cx, member.type, given.bare.inner[0], is_static)
            result.put(start := member.offset, bytes(inner.data))
            result.pointers += [(start + at, link, offset) for at, link, offset in inner.pointers]
            result.rest += [(replace(x, offset=start + x.offset), y, n) for x, y, n in inner.rest]
        elif (
            count > 1
            or not isinstance(member.type, Scalar)
            or not _put_constant(cx, result, item, is_static)
        ):
            result.rest.append(item)
    return result


def _put_constant(cx: Unit, result: StaticContents, item: Item, is_static: bool) -> bool:
    member, node, _ = item
    if any(x.kind in ("LambdaExpr", "StmtExpr") for x in node.descendants()):
        return False
    with cx.inside(cx.scratch()) as scratch:
        try:
            found = conversions.converted(cx, cx.typed_value(node), member.type).expr
        except Unsupported:
            return False
    if isinstance(found, Const) and not scratch.block:
        result.put_number(member, found)
    elif is_static and not scratch.block and (target := _linked(found, scratch)):
        result.pointers.append((member.offset, *target))
    else:
        return False
    return True


def _linked(pointer: Expr, frame: Frame) -> tuple[str, int] | None:
    """The object and the offset, if the pointer is a constant for the linker."""
    match pointer:
        case Var() if pointer in frame.addresses:
            return frame.addresses[pointer], 0
        case Op(_, "add", (base, Op(_, "mul", (Const(_, index), Const(_, stride))))):
            found = _linked(base, frame)
            return found and (found[0], found[1] + int(index * stride))
    return None


def run_rest(cx: Unit, target: Place, found: StaticContents) -> None:
    for member, node, count in found.rest:
        first = target if member.type is target.type else places.part(cx, target, member)
        if count == 1:
            cx.into(node, first)
        else:
            objects.elements(cx, first, integer(count), partial(cx.into, node))


@INTO.of("InitListExpr", "StringLiteral")
def _braces(cx: Unit, node: Node, target: Place) -> None:
    if node.kind == "InitListExpr" and _is_transparent(target.type, node):
        cx.into(node.inner[0], target) if node.inner else zero(cx, target)
        return
    if isinstance(target.type, Vector):
        lanes = [places.pinned(cx, cx.value(lane)) for lane in node.inner]
        places.store(cx, target, intrinsics.of_lanes(cx, lanes, target.type))
        return
    if (size := fixed_size(target.type)) is None:
        raise Unsupported("An initializer of an array of variable length is not supported.")
    found = contents(cx, target.type, node, is_static=False)
    if (pieces := places.few_scalars(target.type)) is not None:
        data, later = (
            bytes(found.data).ljust(size, b"\0"),
            {x for x, _, count in found.rest if count == 1},
        )
        for piece in (x for x in pieces if x not in later):
            assert isinstance(piece.type, Scalar)
            type = piece.type.ir
            value = 0 if type.is_vector else np.frombuffer(data, type.dtype, 1, piece.offset).item()
            places.store(cx, places.part(cx, target, piece), Value(piece.type, Const(type, value)))
    else:
        zero(cx, target)
        if data := bytes(found.data.rstrip(b"\0")):
            both = (Value(BYTES, pointer) for pointer in (target.pointer, cx.string(data)))
            cx.library("memcpy", [*both, number(SIZE, len(data))], BYTES)
    run_rest(cx, target, found)


@PLACE.of("InitListExpr")
def _reference_in_braces(cx: Unit, node: Node) -> Place:
    return cx.place(node.inner[0])


@VALUE.of("InitListExpr")
def _value(cx: Unit, node: Node) -> Value:
    if node.inner and _is_transparent(type_of(node), node):
        return cx.value(node.inner[0])
    type = type_of(node)
    return (
        Value(type, Const(type.ir, 0))
        if isinstance(type, Scalar)
        else places.load(cx, cx.materialized(node))
    )


@PLACE.of("CompoundLiteralExpr")
def _compound_literal(cx: Unit, node: Node) -> Place:
    """Outside a function, it is a global of its own."""
    type, name = cx.type_of(node), "a compound literal"
    if node.owner.kind in FUNCTIONS:
        cx.into(node.inner[0], target := places.temporary(cx, type, name))
        return target
    link = f"{name}#{cx.file}@{node.position.line}@{node.index - node.parent.owner.index}"
    found = contents(cx, type, node.inner[0], is_static=True)
    if found.rest:
        raise Unsupported("A compound literal outside a function must be constant.")
    size, data = fixed_size(type) or 0, bytes(found.data)
    cx.image.globals[link] = Global(link, name, size, node.position, data, tuple(found.pointers))
    return places.of_symbol(cx, cx.image.symbol(link, name, type, node.position))


@INTO.of("ArrayInitLoopExpr")
def _copied_array(cx: Unit, node: Node, target: Place) -> None:
    """Copies an array, as a copy constructor that the compiler has made does."""
    assert isinstance(target.type, Array)
    item = node.inner[1]
    indices = [x for x in item.descendants() if x.kind == "ArrayInitIndexExpr"]
    own = [
        x
        for x in indices
        if next(y for y in x.ancestors() if y.kind == node.kind and y.inner[1] in (*x.ancestors(),))
        is node
    ]

    def copy(element: Place, index: Expr) -> None:
        cx.known |= dict.fromkeys(own, Value(LONG, index))
        cx.into(item, element)

    first = Place(target.type.of, target.pointer, target.text)
    places.each_element(cx, first, places.length_of(cx, target.type), copy)


@INTO.of("CXXStdInitializerListExpr")
def _initializer_list(cx: Unit, node: Node, target: Place) -> None:
    array, record = cx.place(node.inner[0]), record_of(target.type)
    assert record and isinstance(array.type, Array)
    values = places.address_of(cx, array), Value(LONG, places.length_of(cx, array.type))
    for member, value in zip(parts_of(record).fields.values(), values, strict=True):
        places.store(cx, places.part(cx, target, member), value)
