"""Makes objects in memory, and emits the loads, stores and copies of their values."""

from itertools import islice

from simphi.frontend.c import calls, operators
from simphi.frontend.c.context import Context, Place, Symbol, Value, integer
from simphi.frontend.c.problems import CError
from simphi.frontend.c.types import (
    BYTES,
    SIZE,
    Array,
    CType,
    Number,
    Pointer,
    Scalar,
    Signature,
    Struct,
    alignment,
    fixed_size,
    scalars,
)
from simphi.ir.constructs import STACK
from simphi.ir.nodes import UNBOUNDED, Address, Call, Const, Expr, Load, Op, Store, Subscript
from simphi.ir.program import ANY_TYPE, Local
from simphi.ir.types import Type

_FEW = 16  # scalars of an object that is copied one by one, and not by memcpy
_LINE = 64  # arrays of this size or more start on such a boundary, as Intel's compiler put them


def size_of(cx: Context, type: CType) -> Expr:
    if (size := fixed_size(type)) is not None:
        return integer(size)
    assert isinstance(type, Array)
    return cx.op("mul", length_of(cx, type), size_of(cx, type.of))


def length_of(cx: Context, type: Array) -> Expr:
    if isinstance(type.length, Symbol):
        return load(cx, of_symbol(cx, type.length)).expr
    if type.length is None:
        raise CError("The length of this array is not known here.")
    return integer(type.length)


def new_variable(cx: Context, name: str, type: CType, align: int = 1) -> Symbol:
    """A local one, which no scope has yet."""
    symbol = cx.new_symbol(name, type)
    symbol.frame = cx.frame
    cx.linker.origins.variables[symbol.pointer] = symbol
    if (size := fixed_size(type)) is None:
        cx.emit(Call(STACK, (size_of(cx, type),), symbol.pointer, cx.position))
    else:
        align = max(align, alignment(type), _LINE * (isinstance(type, Array) and size >= _LINE))
        cx.frame.locals.append(Local(symbol.pointer, name, size, align, cx.position))
    return symbol


def temporary(cx: Context, type: CType, name: str = "a temporary") -> Place:
    return of_symbol(cx, new_variable(cx, name, type))


def of_symbol(cx: Context, symbol: Symbol) -> Place:
    """An offload takes a global that the cards lack along, as it does a local."""
    frame = cx.frame
    if symbol.link:
        cx.linker.used(symbol, cx.position)
    if symbol.link and not _travels(cx, symbol):
        frame.addresses[symbol.pointer] = symbol.link
        if frame.kind == "offload" and not isinstance(symbol.type, Signature):
            frame.captured[symbol] = None
    elif symbol.frame is not frame:
        frame.captured[symbol] = None
    return Place(symbol.type, symbol.pointer, symbol.name, symbol=symbol)


def _travels(cx: Context, symbol: Symbol) -> bool:
    frame = cx.frame
    while frame.parent and frame.kind != "offload":
        frame = frame.parent
    is_there = {"target", "_Cilk_shared"} & symbol.attributes.keys()
    return frame.kind == "offload" and not (is_there or isinstance(symbol.type, Signature))


def moved(cx: Context, pointer: Expr, index: Expr, stride: Expr) -> Expr:
    """`pointer + index * stride`, in the shape that `_address` takes apart again."""
    offset = Op(Type.I64, "mul", (index, stride), cx.position)
    return Op(Type.POINTER, "add", (pointer, offset), cx.position)


def part(cx: Context, whole: Place, offset: int, type: CType, text: str = "") -> Place:
    in_union = whole.in_union or (isinstance(whole.type, Struct) and whole.type.is_union)
    pointer = moved(cx, whole.pointer, integer(offset), integer(1))
    return Place(type, pointer, text or whole.text, in_union)


def _address(cx: Context, place: Place, type: Scalar) -> Address:
    base, subscripts = place.pointer, list[Subscript]()
    while isinstance(base, Op) and base.operator == "add":
        base, offset = base.operands
        assert isinstance(offset, Op)
        index, stride = offset.operands
        if subscripts and subscripts[0].stride == stride:
            index = cx.op("add", index, subscripts.pop(0).index)
        subscripts.insert(0, Subscript(index, stride, UNBOUNDED))
    subscripts = subscripts or [Subscript(integer(0), integer(type.ir.size), UNBOUNDED)]
    puns = place.in_union or type.ir.size == 1 or (isinstance(type, Number) and type.may_alias)
    names = cx.linker.origins.placeholder(base, ANY_TYPE if puns else str(type.ir).lstrip("u"))
    return Address(base, tuple(subscripts), names, place.text)


def load(cx: Context, place: Place) -> Value:
    """An array or a function becomes a pointer."""
    match place.type:
        case Number() | Pointer():
            address = _address(cx, place, place.type)
            return Value(place.type, Load(place.type.ir, address, next(cx.numbers), cx.position))
        case Array(of):
            return Value(Pointer(of), place.pointer)
        case Signature():
            return Value(Pointer(place.type), place.pointer)
    return Value(place.type, place.pointer)


def store(cx: Context, place: Place, value: Value) -> None:
    if isinstance(place.type, Struct):
        if not (isinstance(value.type, Struct) and value.type.size == place.type.size):
            raise CError(
                f"{place.text} is a {place.type}, and cannot take a value of {value.type}."
            )
        copy(cx, place, Place(value.type, value.expr, place.text))
    elif isinstance(place.type, Scalar):
        expr = operators.converted(cx, value, place.type).expr
        if place.symbol:
            cx.linker.origins.stored(place.symbol, expr)
        cx.emit(Store(_address(cx, place, place.type), expr, next(cx.numbers), cx.position))
    else:
        raise CError(f"{place.text} cannot be assigned: its type is {place.type}.")


def few_scalars(type: CType) -> list[tuple[int, Scalar]] | None:
    found = list(islice(scalars(type), _FEW + 1))
    known = [(offset, scalar) for offset, scalar in found if scalar]
    return known if len(known) == len(found) <= _FEW else None


def copy(cx: Context, target: Place, source: Place) -> None:
    if isinstance(target.type, Scalar):
        store(cx, target, load(cx, source))
    elif (pieces := few_scalars(target.type)) is not None:
        values = [pinned(cx, load(cx, part(cx, source, *piece))) for piece in pieces]
        for piece, value in zip(pieces, values, strict=True):
            store(cx, part(cx, target, *piece), value)
    else:
        size = Value(SIZE, cx.cast(size_of(cx, target.type), Type.U64))
        calls.named(cx, "memcpy", [Value(BYTES, p.pointer) for p in (target, source)] + [size])


def pinned(cx: Context, value: Value) -> Value:
    return value if isinstance(value.expr, Const) else Value(value.type, cx.pinned(value.expr))
