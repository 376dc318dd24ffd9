"""Turns shapes into types, and lays out structs and classes as compilers for 64-bit Linux do.

A class with virtual functions begins with the pointer to their table, which it shares with its
first base that has one. Its other bases follow, and then its own fields.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from simphi.frontend.c.names import Names, enumerators
from simphi.frontend.c.shapes import ELLIPSIS, Shape
from simphi.frontend.c.tokens import group_end
from simphi.frontend.c.tree import FUNCTIONS, RECORDS, Node, Tree
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import (
    BOOL,
    BYTES,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SIZE,
    UNSIGNED,
    VOID,
    Array,
    Bits,
    DataType,
    HeldLength,
    Layout,
    Member,
    Number,
    Opaque,
    Pointer,
    Signature,
    Struct,
    alignment,
    complex_of,
    fixed_size,
    vector_of,
)
from simphi.ir.types import Type
from simphi.libc import why_refused

Lengths = Callable[[str], int | HeldLength | None]  # of arrays, by the text of their expressions

_BASIC: dict[str, DataType] = {
    **{"void": VOID, "bool": BOOL, "float": FLOAT, "double": DOUBLE, "long double": DOUBLE},
    **{"int": INT, "wchar_t": INT, "unsigned int": UNSIGNED, "char32_t": UNSIGNED},
    **{"long": LONG, "long long": LONG, "unsigned long": SIZE, "unsigned long long": SIZE},
    **{name: Number(name, Type.I8) for name in ("char", "signed char")},
    **{name: Number(name, Type.U16) for name in ("unsigned short", "char16_t")},
    **{"short": Number("short", Type.I16), "unsigned char": Number("unsigned char", Type.U8)},
}
_HOLDERS = (Type.U8, Type.U16, Type.U32, Type.U64)
_LARGEST_ALIGN = 16  # what the attribute gives if it names none


@dataclass(frozen=True)
class RecordParts:
    """Where the bases and the fields of a record lie."""

    bases: tuple[Member, ...]
    fields: dict[Node, Member]
    layout: Layout


def traits(record: Node) -> dict[str, bool]:
    found: dict[str, bool] = record.get("definitionData") or {}
    return found


def is_trivial(record: Node, special: str) -> bool:
    """`special` is defaultCtor, copyCtor, moveCtor, copyAssign, moveAssign or dtor."""
    return not (record.get("definitionData") or {}).get(special, {}).get("nonTrivial")


def qualified_name(node: Node) -> str:
    """A lambda has the name of the function around it, and `lambda`."""
    if node.context.parent.kind == "LambdaExpr" and node.kind in FUNCTIONS:
        return qualified_name(node.context)
    own = "lambda" if node.parent.kind == "LambdaExpr" else node.name
    outer = qualified_name(node.context) if node.context.kind != "TranslationUnitDecl" else ""
    return "::".join(filter(None, (outer, own)))


class TypeTable:
    def __init__(self, tree: Tree) -> None:
        self.names, self._tree = Names(tree), tree
        self.struct, self.parts = cache(self._struct), cache(self._parts)

    def of(self, shape: Shape, lengths: Lengths = lambda text: None) -> DataType:
        """A reference is a pointer, and a pointer to a field is its offset."""
        match shape.kind:
            case "basic":
                return _BASIC.get(shape.detail) or Opaque(shape.detail)
            case "*" | "&" | "&&":
                return Pointer(self.of(shape.of, lengths))
            case "[]":
                length = lengths(shape.detail) if isinstance(shape.detail, str) else shape.detail
                return Array(self.of(shape.of, lengths), length)
            case "()":
                fixed = tuple(self.of(x) for x in shape.detail if x is not ELLIPSIS)
                return Signature(self.of(shape.of), fixed, ELLIPSIS in shape.detail)
            case "tag":
                return (
                    self.struct(shape.detail)
                    if shape.detail.kind in RECORDS
                    else self._enum(shape.detail)
                )
            case "member":
                return BYTES if shape.of.kind == "()" else LONG
            case "complex":
                part = self.of(shape.of)
                return complex_of(part) if part in (FLOAT, DOUBLE) else Opaque(f"complex {part}")
            case "vector":
                return vector_of(self.of(shape.of), shape.detail)
            case "const" | "restrict" | "may_alias":
                type = self.of(shape.of, lengths)
                is_marked = isinstance(type, Number) and shape.kind == "may_alias"
                return (
                    replace(type, may_alias=True)
                    if isinstance(type, Number) and is_marked
                    else type
                )
        return Opaque(str(shape.detail), why_refused(str(shape.detail)))

    def _enum(self, enum: Node) -> DataType:
        if enum.get("fixedUnderlyingType"):
            return self.of(self.names.shape(enum, "fixedUnderlyingType"))
        values = enumerators(enum).values()
        if min(values, default=0) < 0:
            return INT if all(value in INT.ir.values for value in values) else LONG
        return UNSIGNED if max(values, default=0) in UNSIGNED.ir.values else SIZE

    def _struct(self, record: Node) -> Struct:
        name = f"{record.get('tagUsed')} {qualified_name(record) or 'without a name'}"
        return Struct(name, record.get("tagUsed") == "union", partial(self._layout, record), record)

    def _layout(self, record: Node) -> Layout:
        return self.parts(record).layout

    def demanded_alignment(self, node: Node) -> int:
        """The alignment that the attributes of a declaration and its typedef ask for, or 0."""
        alias = self._tree.declarations.get((node.get("type") or {}).get("typeAliasDeclId", ""))
        attributes = (x for version in node.versions for x in version.parts("AlignedAttr"))
        own = (self._aligned_by(attribute) for attribute in attributes)
        return max([self.demanded_alignment(alias) if alias and alias is not node else 0, *own])

    def _aligned_by(self, attribute: Node) -> int:
        if attribute.inner and attribute.inner[0].get("value"):
            return int(attribute.inner[0].get("value"))
        tokens, start = self._tree.text.tokens, attribute.span.start + 1
        if tokens[start].text != "(":
            return _LARGEST_ALIGN
        text = " ".join(x.text for x in tokens[start + 1 : group_end(tokens, start) - 1])
        return alignment(self.of(self.names.of_type({"qualType": text}, attribute)))

    def _parts(self, record: Node) -> RecordParts:
        if not record.get("completeDefinition"):
            raise Unsupported(f"The size of {self.struct(record)} is not known here.")
        if any(base.get("isVirtual") for base in record.get("bases") or ()):
            raise Unsupported("Virtual base classes are not supported.")
        if len(base_records := self.names.bases(record)) != len(record.get("bases") or ()):
            raise Unsupported(f"A base class of {self.struct(record)} is not supported.")
        packer = _Packer(record)
        primary = next((x for x in base_records if traits(x).get("isPolymorphic")), None)
        if traits(record).get("isPolymorphic") and not primary:
            packer.place(BYTES.ir.size, BYTES.ir.size)
        offsets = {}
        for base in sorted(base_records, key=lambda x: x is not primary):
            layout = self.parts(base).layout
            is_empty = traits(base).get("isEmpty")
            offsets[base] = 0 if is_empty else packer.place(layout.data_size, layout.align)
        bases = tuple(Member(self.struct(base), offsets[base]) for base in base_records)
        fields = {field: self._field(field, packer) for field in record.parts("FieldDecl")}
        align = max(packer.align, self.demanded_alignment(record))
        size = _rounded(max(packer.end, self._tree.is_cpp), align)
        fields = {x: _in_holder(m, size) for x, m in fields.items() if x.name or not m.bits}
        is_plain = not self._tree.is_cpp or (traits(record).get("isPOD") and packer.end)
        layout = Layout((*bases, *fields.values()), size, align, size if is_plain else packer.end)
        return RecordParts(bases, fields, layout)

    def _field(self, field: Node, packer: "_Packer") -> Member:
        type = self.of(self.names.shape(field))
        is_open = isinstance(type, Array) and type.length is None
        size, is_packed = 0 if is_open else fixed_size(type) or 0, bool(field.parts("PackedAttr"))
        if field.get("isBitfield"):
            width = int(field.inner[0].get("value"))
            bit = packer.place_bits(width, size, is_packed, bool(field.name))
            return Member(type, bit // 8, Bits(Type.U64, bit % 8, width))
        natural = 1 if is_packed or packer.is_packed else alignment(type)
        return Member(type, packer.place(size, max(natural, self.demanded_alignment(field))))


class _Packer:
    """Gives out the offsets of one record, in bytes and bits."""

    def __init__(self, record: Node) -> None:
        self._is_union, self._bit = record.get("tagUsed") == "union", 0
        self._most_align = record.tree.text.tokens[record.span.stop - 1].pack
        self.is_packed = record.has_attribute("PackedAttr")
        self.align, self.end = 1, 0

    def _take(self, bit: int, width: int, align: int) -> int:
        self._bit = 0 if self._is_union else bit + width
        self.end, self.align = max(self.end, -(-(bit + width) // 8)), max(self.align, align)
        return bit

    def place(self, size: int, align: int) -> int:
        align = min(align, self._most_align or align)
        return self._take(_rounded(self._bit, 8 * align), 8 * size, align) // 8

    def place_bits(self, width: int, size: int, is_packed: bool, is_named: bool) -> int:
        """Unless it is packed, a bit-field does not cross a boundary of its type."""
        is_tight = is_packed or self.is_packed
        fits = is_tight or self._most_align or self._bit % (8 * size) + width <= 8 * size
        bit = self._bit if width and fits else _rounded(self._bit, 8 * size)
        return self._take(
            bit, width, min(size, self._most_align or size) if is_named and not is_tight else 1
        )


def _rounded(number: int, boundary: int) -> int:
    return -(-number // boundary) * boundary


def _in_holder(member: Member, size: int) -> Member:
    """A bit-field is reached through the smallest integer inside its record that holds it."""
    if not member.bits:
        return member
    for holder in (x for x in _HOLDERS if x.size <= size):
        offset = min(member.offset, size - holder.size)
        shift = member.bits.shift + 8 * (member.offset - offset)
        if shift + member.bits.width <= 8 * holder.size:
            return Member(member.type, offset, Bits(holder, shift, member.bits.width))
    return Member(Opaque("a packed bit-field of this width"), member.offset)


def table_of(tree: Tree) -> TypeTable:
    if tree.type_table is None:
        tree.type_table = TypeTable(tree)
    found: TypeTable = tree.type_table
    return found


def shape_of(node: Node, key: str = "type") -> Shape:
    return table_of(node.tree).names.shape(node, key)


def type_of(node: Node, key: str = "type") -> DataType:
    """The type that a node states, without the lengths that only the run knows."""
    table = table_of(node.tree)
    return table.of(table.names.shape(node, key))


def parts_of(record: Node) -> RecordParts:
    return table_of(record.tree).parts(record)


def struct_of(record: Node) -> Struct:
    return table_of(record.tree).struct(record)


def record_of(type: DataType) -> Node | None:
    """The class of an object, or of the elements of an array."""
    if isinstance(type, Array):
        return record_of(type.of)
    return type.declaration if isinstance(type, Struct) else None


def has_destructor(type: DataType) -> bool:
    record = record_of(type)
    return record is not None and not is_trivial(record, "dtor")
