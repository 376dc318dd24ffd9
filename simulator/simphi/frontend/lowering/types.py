"""The types of objects in memory, with their sizes and alignments on 64-bit Linux."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.ir.types import Type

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
class Opaque:
    """A type that simphi cannot hold. A pointer to it can still be passed around."""

    name: str
    reason: str | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def refusal(self) -> Unsupported:
        return Unsupported(self.reason or f"The type '{self}' is not supported.")


@dataclass(frozen=True)
class Pointer:
    to: DataType
    ir = Type.POINTER

    def __str__(self) -> str:
        return f"{self.to} *"


class HeldLength:
    """A variable that holds an array's length, which only the run knows."""


@dataclass(frozen=True)
class Array:
    of: DataType
    length: int | HeldLength | None

    def __str__(self) -> str:
        return f"array of {self.of}"


class Bits(NamedTuple):
    """Where a bit-field lies in the unsigned integer that holds it."""

    holder: Type
    shift: int
    width: int


@dataclass(frozen=True)
class Member:
    type: DataType
    offset: int
    bits: Bits | None = None


@dataclass(frozen=True)
class Layout:
    members: tuple[Member, ...]
    size: int
    align: int
    data_size: int  # without the padding at its end that a derived class may use


@dataclass(eq=False)
class Struct:
    """A struct, union, class or complex number. It is laid out when its layout is first needed."""

    name: str
    is_union: bool
    lay_out: Callable[[], Layout]
    declaration: Any = None  # the front end's own; None for a complex number or a vector

    @cached_property
    def layout(self) -> Layout:
        return self.lay_out()

    def __str__(self) -> str:
        return self.name


class Vector(Struct):
    """Such as `__m512`: a struct whose one member is a register."""

    def __init__(self, element: Number, lanes: int) -> None:
        size = lanes * element.ir.size
        register = Register(f"vector of {lanes} {element}", Type.of_bytes(size), element=element.ir)
        layout = Layout((Member(register, 0),), size, size, size)
        super().__init__(register.name, False, lambda: layout)
        self.element, self.lanes = element, lanes


@dataclass(frozen=True)
class Register(Number):
    element: Type = Type.I32


@dataclass(frozen=True)
class Signature:
    result: DataType
    parameters: tuple[DataType, ...] = ()
    variadic: bool = False

    def __str__(self) -> str:
        return "function"


DataType = Number | Void | Opaque | Pointer | Array | Struct | Signature
Scalar = Number | Pointer

VOID, BOOL, CHAR = Void(), Number("bool", Type.BOOL), Number("char", Type.I8)
INT, UNSIGNED = Number("int", Type.I32), Number("unsigned", Type.U32)
LONG, SIZE = Number("long", Type.I64), Number("unsigned long", Type.U64)
FLOAT, DOUBLE = Number("float", Type.F32), Number("double", Type.F64)
BYTES = Pointer(VOID)


@cache
def complex_of(part: Number) -> Struct:
    size = part.ir.size
    layout = Layout((Member(part, 0), Member(part, size)), 2 * size, size, 2 * size)
    return Struct(f"complex {part}", False, lambda: layout)


@cache
def vector_of(element: DataType, lanes: int) -> DataType:
    if isinstance(element, Number) and lanes * element.ir.size in (16, 32, 64):
        return Vector(element, lanes)
    reason = "A vector must have 128, 256 or 512 bits. MMX's __m64 is not supported."
    return Opaque(f"vector of {lanes} {element}", reason)


def is_complex(type: DataType) -> bool:
    return isinstance(type, Struct) and type.declaration is None and not isinstance(type, Vector)


def is_integer(type: DataType) -> bool:
    return isinstance(type, Number) and not type.ir.is_float


def promoted(type: Number) -> Number:
    return INT if type.ir.size < 4 else type


def common(a: Number, b: Number) -> Number:
    """The usual arithmetic conversions."""
    return max(
        promoted(a), promoted(b), key=lambda t: (t.ir.is_float, t.ir.size, not t.ir.is_signed)
    )


def fixed_size(type: DataType) -> int | None:
    """The bytes of an object of this type, or None if only the run knows them."""
    match type:
        case Number() | Pointer():
            return type.ir.size
        case Opaque():
            raise type.refusal
        case Array(length=None):
            raise Unsupported(f"The size of this {type} is not known here.")
        case Struct():
            return type.layout.size
        case Array(of, length):
            each = fixed_size(of)
            if each is None or not isinstance(length, int):
                return None
            if each * length > LARGEST_OBJECT:
                raise SourceError("This array is larger than the limit of 1 TiB.")
            return each * length
    return 1  # void and functions, as GNU C has it


def alignment(type: DataType) -> int:
    if isinstance(type, Array):
        return alignment(type.of)
    return type.layout.align if isinstance(type, Struct) else fixed_size(type) or 1


def scalars(type: DataType, offset: int = 0) -> Iterator[tuple[int, Scalar | None]]:
    """Each one's offset and type. None stands for a union, a bit-field or an open array."""
    match type:
        case Number() | Pointer():
            yield offset, type
        case Struct(is_union=False):
            for member in type.layout.members:
                yield from scalars(VOID if member.bits else member.type, offset + member.offset)
        case Array(of, int(length)) if size := fixed_size(of):
            for k in range(length):
                yield from scalars(of, offset + k * size)
        case _:
            yield offset, None
