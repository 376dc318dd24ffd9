"""Builds the tables of virtual functions, and the calls through them.

An object has a table for itself and for each base that does not lie at its start. A table begins
with the distance to the whole object, and a list of that object's bases for `dynamic_cast`. Then
come the functions: those of the first base, and then the class's new ones.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from simphi.frontend.c.casts import class_name
from simphi.frontend.c.names import definition
from simphi.frontend.c.shapes import Shape
from simphi.frontend.c.tree import METHODS, Node
from simphi.frontend.c.type_table import parts_of, record_of, shape_of, table_of, traits
from simphi.frontend.c.unit import Unit
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import BYTES, LONG, Array, Member, Number, Pointer, Signature
from simphi.frontend.lowering.values import ON_CARDS, Place, Symbol, Value, integer
from simphi.ir.program import Global

_WORD, _HEAD = 8, 2  # bytes, and words before the functions
_Key = tuple[str, tuple[Shape, ...], bool]


class _BasePart(NamedTuple):
    """A base of an object, with the classes that derive from it there, itself last."""

    chain: tuple[tuple[Node, int], ...]  # each with its offset
    has_own_table: bool


def _key(method: Node) -> _Key:
    """Equal for a function and those that override it."""
    if method.kind == "CXXDestructorDecl":
        return "~", (), False
    parameters = tuple(shape_of(x).bare for x in method.parts("ParmVarDecl"))
    return method.name, parameters, ") const" in method.data["type"]["qualType"]


def _bases(record: Node) -> list[Node]:
    return table_of(record.tree).names.bases(record)


def _all_keys(record: Node) -> set[_Key]:
    own = {_key(method) for method in record.parts(*METHODS) if method.get("virtual")}
    return own.union(*map(_all_keys, _bases(record)))


def is_virtual(method: Node) -> bool:
    record = definition(method.context) if method.kind in METHODS else None
    is_possible = (
        record and traits(record).get("isPolymorphic") and method.kind != "CXXConstructorDecl"
    )
    return bool(record and is_possible and _key(method.versions[0]) in _all_keys(record))


def is_dispatched(method: Node, name: Node, call: Node) -> bool:
    """Not if the call names the class, or the object's class is known."""
    if not is_virtual(method) or method.has_attribute("FinalAttr"):
        return False
    owner = (name.inner[0] if name.kind == "MemberExpr" else call.inner[1]).bare
    variable = owner.referenced if owner.kind == "DeclRefExpr" and not name.get("isArrow") else None
    is_exact = (
        variable
        and shape_of(variable).bare.kind == "tag"
        and shape_of(variable).bare.detail is definition(method.context)
    )
    after_owner = (
        name.tokens[0 if owner.get("implicit") else len(name.inner[0].tokens) :]
        if name.inner
        else ()
    )
    return not (is_exact or any(token.text == "::" for token in after_owner))


def _slots(record: Node) -> list[_Key]:
    first = next((x for x in _bases(record) if traits(x).get("isPolymorphic")), None)
    inherited = _slots(first) if first else []
    own = (_key(method) for method in record.parts(*METHODS) if is_virtual(method))
    return list(dict.fromkeys([*inherited, *own]))


def _entry(cx: Unit, this: Value, word: int, type: Pointer | Number) -> Value:
    table = places.load(cx, Place(BYTES, this.expr, "the object's class"), is_copied=True)
    whole = Place(Array(type, None), table.expr, "the table of virtual functions")
    return places.pinned(
        cx, places.load(cx, places.part(cx, whole, Member(type, _WORD * word)), True)
    )


def method_of(cx: Unit, this: Value, method: Node) -> Value:
    slot = _slots(definition(method.context)).index(_key(method.versions[0]))
    return _entry(cx, this, _HEAD + slot, Pointer(Signature(LONG)))


def whole_object(cx: Unit, this: Value) -> Value:
    return Value(
        BYTES, cx.pinned(places.moved(cx, this.expr, _entry(cx, this, 0, LONG).expr, integer(1)))
    )


def _parts(chain: tuple[tuple[Node, int], ...], has_own_table: bool) -> Iterator[_BasePart]:
    yield _BasePart(chain, has_own_table)
    record, offset = chain[-1]
    for base in parts_of(record).bases:
        own = record_of(base.type)
        assert own
        is_apart = bool(base.offset and traits(own).get("isPolymorphic"))
        yield from _parts((*chain, (own, offset + base.offset)), is_apart)


def set_tables(cx: Unit, this: Place, record: Node) -> None:
    """Makes the object one of this class, as its constructors and its destructor do."""
    parts = list(_parts(((record, 0),), True)) if traits(record).get("isPolymorphic") else []
    for part in (x for x in parts if x.has_own_table):
        table = places.of_symbol(cx, _table(cx, part, parts))
        pointer = places.part(cx, this, Member(BYTES, part.chain[-1][1]))
        places.store(cx, pointer, Value(BYTES, table.pointer))


def _table(cx: Unit, part: _BasePart, parts: list[_BasePart]) -> Symbol:
    (record, _), (base, offset) = part.chain[0], part.chain[-1]
    unique = f"{class_name(record).decode()}@{record.position}@{cx.file}@{offset}"
    link = f"the virtual functions of {record.name}#{unique}"
    is_new, slots = link not in cx.image.symbols, _slots(base)
    words = _HEAD + len(slots) + 2 * len(parts) + 1
    symbol = cx.image.symbol(link, link.partition("#")[0], Array(LONG, words), record.position)
    if is_new:
        symbol.is_const, symbol.attributes = True, {ON_CARDS, "library"}
        listed, data = _WORD * (_HEAD + len(slots)), [-offset, *[0] * (words - 1)]
        pointers = [(_WORD, link, listed)]
        for k, key in enumerate(slots):
            if function := _overrider(cx, part, parts, key):
                pointers.append((_WORD * (_HEAD + k), function, 0))
        for k, (each, at) in enumerate(x.chain[-1] for x in parts):
            name = cx.image.string(class_name(each), cx.position)
            pointers.append((listed + 2 * _WORD * k, str(name.link), 0))
            data[_HEAD + len(slots) + 2 * k + 1] = at
        contents = struct.pack(f"<{words}q", *data), tuple(pointers)
        cx.image.globals[link] = Global(
            link, symbol.name, _WORD * words, record.position, *contents
        )
    return symbol


def _overrider(cx: Unit, part: _BasePart, parts: list[_BasePart], key: _Key) -> str | None:
    """The one of the most derived class. None if it is pure."""
    offset = part.chain[-1][1]
    sharing = (
        x for x in parts if x.chain[: len(part.chain)] == part.chain and x.chain[-1][1] == offset
    )
    for record, at in (step for x in sharing for step in x.chain):
        for method in (x for x in record.parts(*METHODS) if x.kind != "CXXConstructorDecl"):
            if method.name.lstrip("~") and _key(method) == key:
                if not (defined := cx.linking.definitions.find(method)):
                    return None
                link = cx.linking.want(defined)
                if at != offset:
                    cx.linking.adjusters[adjuster := f"{link}#{at - offset}"] = link, at - offset
                return link if at == offset else adjuster
    return None
