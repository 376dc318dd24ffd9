"""C's types, with the sizes, alignments and conversions that they have on 64-bit Linux."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from simphi.frontend.c.problems import CError
from simphi.ir.types import Type

if TYPE_CHECKING:
    from simphi.frontend.c.context import Symbol

LARGEST_OBJECT = 2**40


@dataclass(frozen=True)
class Number:
    name: str = field(compare=False)
    ir: Type
    may_alias: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Void:
    def __str__(self) -> str:
        return "void"


@dataclass(frozen=True)
class Pointer:
    to: CType
    ir = Type.POINTER

    def __str__(self) -> str:
        return f"{self.to} *"


@dataclass(frozen=True)
class Array:
    of: CType
    length: int | Symbol | None  # a symbol holds a length that only the run knows

    def __str__(self) -> str:
        return f"array of {self.of}"


@dataclass(frozen=True)
class Member:
    name: str | None  # None: a struct or union whose members count as its owner's
    type: CType
    offset: int


@dataclass(eq=False)
class Struct:
    name: str
    is_union: bool
    members: list[Member] | None = None  # None until it is defined
    size: int = 0
    align: int = 1

    def __str__(self) -> str:
        return f"{'union' if self.is_union else 'struct'} {self.name}"

    def path(self, name: str) -> list[Member]:
        """The members that lead to one with this name; empty if there is none."""
        for member in self.members or ():
            if member.name == name:
                return [member]
            is_open = member.name is None
            if is_open and isinstance(member.type, Struct) and (inner := member.type.path(name)):
                return [member, *inner]
        return []


@dataclass(frozen=True)
class Signature:
    result: CType
    parameters: tuple[CType, ...] | None  # None: not declared
    variadic: bool = False
    references: frozenset[int] = frozenset()  # the parameters that are C++ references

    def __str__(self) -> str:
        return "function"


CType = Number | Void | Pointer | Array | Struct | Signature
Scalar = Number | Pointer

VOID, BOOL, CHAR = Void(), Number("_Bool", Type.BOOL), Number("char", Type.I8)
INT, UNSIGNED = Number("int", Type.I32), Number("unsigned", Type.U32)
LONG, SIZE = Number("long", Type.I64), Number("unsigned long", Type.U64)
FLOAT, DOUBLE = Number("float", Type.F32), Number("double", Type.F64)
BYTES = Pointer(VOID)

_BY_WORDS: dict[str, CType] = {
    **{"void": VOID, "_Bool": BOOL, "float": FLOAT, "double": DOUBLE, "double long": DOUBLE},
    **{"char": CHAR, "short": Number("short", Type.I16), "": INT, "long": LONG, "long long": LONG},
    "char unsigned": Number("unsigned char", Type.U8),
    "short unsigned": Number("unsigned short", Type.U16),
    **{"unsigned": UNSIGNED, "long unsigned": SIZE, "long long unsigned": SIZE, "size_t": SIZE},
}


def basic(words: list[str]) -> CType:
    """The type of specifiers such as `unsigned long int`."""
    key = " ".join(sorted(word for word in words if word not in ("int", "signed")))
    if key not in _BY_WORDS or words.count("int") > ("char" not in key and "double" not in key):
        raise CError(f"'{' '.join(words)}' is no type that is supported.")
    return _BY_WORDS[key]


def spelt(text: str) -> CType:
    """A type of the library's prototypes."""
    return Pointer(spelt(text[:-1])) if text.endswith("*") else basic(text.split())


def is_integer(type: CType) -> bool:
    return isinstance(type, Number) and not type.ir.is_float


def promoted(type: Number) -> Number:
    return INT if type.ir.size < 4 else type


def common(a: Number, b: Number) -> Number:
    """The usual arithmetic conversions."""
    return max(
        promoted(a), promoted(b), key=lambda t: (t.ir.is_float, t.ir.size, not t.ir.is_signed)
    )


def fixed_size(type: CType) -> int | None:
    """None if only the run knows it."""
    match type:
        case Number() | Pointer():
            return type.ir.size
        case Struct(members=None) | Array(length=None):
            raise CError(f"The size of this {type} is not known here.")
        case Struct():
            return type.size
        case Array(of, length):
            each = fixed_size(of)
            if each is None or not isinstance(length, int):
                return None
            if each * length > LARGEST_OBJECT:
                raise CError("This array is larger than the limit of 1 TiB.")
            return each * length
    return 1  # void and functions, as GNU C has it


def alignment(type: CType) -> int:
    if isinstance(type, Array):
        return alignment(type.of)
    return type.align if isinstance(type, Struct) else fixed_size(type) or 1


def scalars(type: CType, offset: int = 0) -> Iterator[tuple[int, Scalar | None]]:
    """Each one's offset and type. None stands for a union, or an array of unknown length."""
    match type:
        case Number() | Pointer():
            yield offset, type
        case Struct(is_union=False):
            for member in type.members or ():
                yield from scalars(member.type, offset + member.offset)
        case Array(of, int(length)) if size := fixed_size(of):
            for k in range(length):
                yield from scalars(of, offset + k * size)
        case _:
            yield offset, None
