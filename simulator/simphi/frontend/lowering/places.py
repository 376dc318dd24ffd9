"""Makes objects in memory, and emits the loads, stores and copies of their values."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import islice

from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.conversions import converted, mismatch
from simphi.frontend.lowering.types import (
    BYTES,
    SIZE,
    Array,
    Bits,
    DataType,
    Member,
    Number,
    Opaque,
    Pointer,
    Register,
    Scalar,
    Signature,
    Struct,
    Vector,
    alignment,
    fixed_size,
    scalars,
)
from simphi.frontend.lowering.values import (
    ON_CARDS,
    SHARED,
    THREAD_LOCAL,
    Place,
    Symbol,
    Value,
    integer,
)
from simphi.ir import walk
from simphi.ir.constants import constant
from simphi.ir.constructs import STACK
from simphi.ir.nodes import (
    UNBOUNDED,
    Address,
    Bound,
    Call,
    Const,
    Directives,
    Expr,
    Load,
    Loop,
    Op,
    Scope,
    Store,
    Subscript,
    VectorAccess,
)
from simphi.ir.program import ANY_TYPE, Local
from simphi.ir.types import Type

_FEW = 16  # scalars of an object that is copied one by one, and not by memcpy
_LINE = 64  # arrays of this size or more start on such a boundary, as Intel's compiler put them


def size_of(cx: Context, type: DataType) -> Expr:
    if (size := fixed_size(type)) is not None:
        return integer(size)
    assert isinstance(type, Array)
    return cx.op("mul", length_of(cx, type), size_of(cx, type.of))


def length_of(cx: Context, type: Array) -> Expr:
    if isinstance(type.length, Symbol):
        return load(cx, of_symbol(cx, type.length)).expr
    fixed_size(type)
    assert isinstance(type.length, int)
    return integer(type.length)


def new_variable(
    cx: Context, name: str, type: DataType, key: Hashable = None, align: int = 1
) -> Symbol:
    """A local one, which no scope has yet."""
    symbol = cx.new_symbol(name, type, key)
    symbol.frame = cx.frame
    cx.image.origins.variables[symbol.pointer] = symbol
    if (size := fixed_size(type)) is None:
        cx.emit(Call(STACK, (size_of(cx, type),), symbol.pointer, cx.position))
    else:
        align = max(align, alignment(type), _LINE * (isinstance(type, Array) and size >= _LINE))
        cx.frame.locals.append(Local(symbol.pointer, name, size, align, cx.position))
    return symbol


def leave_unset(cx: Context, symbol: Symbol) -> None:
    """A scalar is still set to 0, so that no value seems to pass from one iteration to the next."""
    if isinstance(symbol.type, Scalar):
        address = location(cx, of_symbol(cx, symbol), symbol.type)
        zero = Const(symbol.type.ir, 0)
        cx.emit(Store(address, zero, next(cx.numbers), cx.position, is_setting=False))
    if cx.checks:
        cx.emit(marker := Scope(next(cx.numbers), (), cx.position))
        cx.frame.unset[marker] = symbol


def reference(cx: Context, name: str, target: Place, key: Hashable) -> Symbol:
    """Declares another name for an object."""
    symbol = cx.declare(cx.new_symbol(name, target.type, key))
    symbol.frame, symbol.escapes = cx.frame, True
    cx.assign(symbol.pointer, address_of(cx, target).expr)
    return symbol


def temporary(cx: Context, type: DataType, name: str = "a temporary") -> Place:
    return of_symbol(cx, new_variable(cx, name, type))


def of_symbol(cx: Context, symbol: Symbol) -> Place:
    """An offload takes a global that the cards lack along, as it does a local."""
    frame = cx.frame
    if symbol.link and not _travels(cx, symbol):
        frame.addresses[symbol.pointer] = symbol.link
        is_data = not (isinstance(symbol.type, Signature) or "library" in symbol.attributes)
        if frame.kind == "offload" and is_data:
            frame.captured[symbol] = None
    elif symbol.frame is not frame:
        frame.captured[symbol] = None
    return Place(symbol.type, symbol.pointer, symbol.name, symbol=symbol)


def _travels(cx: Context, symbol: Symbol) -> bool:
    frame = cx.frame
    while frame.parent and frame.kind != "offload":
        frame = frame.parent
    is_there = {ON_CARDS, SHARED, THREAD_LOCAL} & symbol.attributes
    return frame.kind == "offload" and not (is_there or isinstance(symbol.type, Signature))


def address_of(cx: Context, target: Place) -> Value:
    if target.symbol:
        target.symbol.escapes = True
    return Value(Pointer(target.type), cx.pinned(target.pointer))


def moved(cx: Context, pointer: Expr, index: Expr, stride: Expr) -> Expr:
    """`pointer + index * stride`, in the shape that `location` takes apart again."""
    if all(isinstance(part, Const) for part in (pointer, index, stride)):
        return cx.op("add", pointer, cx.op("mul", index, stride))
    offset = Op(Type.I64, "mul", (index, stride), cx.position)
    return Op(Type.POINTER, "add", (pointer, offset), cx.position)


def part(cx: Context, whole: Place, member: Member, text: str = "") -> Place:
    in_union = whole.in_union or (isinstance(whole.type, Struct) and whole.type.is_union)
    pointer = moved(cx, whole.pointer, integer(member.offset), integer(1))
    text = text or whole.text
    return Place(member.type, pointer, text, in_union, bits=member.bits, bounds=whole.bounds)


def each_element(
    cx: Context, first: Place, count: Expr, action: Callable[[Place, Expr], None]
) -> None:
    """Emits a loop over `count` objects like the `first`. `action` also gets the index."""
    index, size = cx.variable(Type.I64), size_of(cx, first.type)
    trips = count if isinstance(count, Const) else cx.assign(cx.variable(Type.I64), count)
    start = cx.pinned(first.pointer)
    with cx.nested() as body:
        action(Place(first.type, moved(cx, start, index, size), first.text), index)
    if body:
        zero, one, name = integer(0), integer(1), cx.frame.name
        cx.emit(Loop(index, zero, one, trips, tuple(body), Directives(), name, cx.position))


def location(cx: Context, place: Place, type: Scalar) -> Address:
    """A vector of integers may lie over anything, and one of floats over those."""
    if isinstance(type, Register):
        lanes, element = type.ir.size // type.element.size, type.element
        first = location(cx, place, Number("", element, may_alias=not element.is_float))
        return replace(first, vector=VectorAccess(element, lanes, alignment=type.ir.size))
    base, subscripts = place.pointer, list[Subscript]()
    pending, bounds = list(place.bounds), list[Bound]()  # whose axes count from the end, at first
    while isinstance(base, Op) and base.operator == "add":
        base, offset = base.operands
        assert isinstance(offset, Op)
        index, stride = offset.operands
        is_after_bound = bounds and bounds[0].axis == -len(subscripts)
        if pending and pending[-1][0] is offset:
            bounds.insert(0, pending.pop()[1]._replace(axis=-len(subscripts) - 1))
        elif subscripts and subscripts[0].stride == stride and not is_after_bound:
            index = cx.op("add", index, subscripts.pop(0).index)
        subscripts.insert(0, Subscript(index, stride, UNBOUNDED))
    subscripts = subscripts or [Subscript(integer(0), integer(type.ir.size), UNBOUNDED)]
    puns = place.in_union or type.ir.size == 1 or (isinstance(type, Number) and type.may_alias)
    names = cx.image.origins.placeholder(base, ANY_TYPE if puns else str(type.ir).lstrip("u"))
    own = tuple(bound._replace(axis=bound.axis + len(subscripts)) for bound in bounds)
    return Address(base, tuple(subscripts), names, place.text, bounds=own)


def load(cx: Context, place: Place, is_copied: bool = False) -> Value:
    """An array or a function becomes a pointer. What `is_copied` need not have been set."""
    match place.type:
        case Number() if place.bits:
            return _load_bits(cx, place, place.type, place.bits)
        case Number() | Pointer():
            address, is_checked = location(cx, place, place.type), cx.checks and not is_copied
            found = Load(place.type.ir, address, next(cx.numbers), cx.position, is_checked)
            return Value(place.type, found)
        case Array(of):
            return Value(Pointer(of), place.pointer)
        case Signature():
            return Value(Pointer(place.type), place.pointer)
        case Opaque():
            fixed_size(place.type)
        case Vector():
            return Value(place.type, place.pointer, place.text)
    return Value(place.type, place.pointer)


def store(cx: Context, place: Place, value: Value) -> None:
    type = place.type
    if isinstance(type, Struct) and isinstance(value.type, Struct):
        copy(cx, place, Place(type, value.expr, value.text or place.text))
    elif isinstance(type, Scalar):
        expr = converted(cx, value, type).expr
        if place.bits:
            _store_bits(cx, place, expr, place.bits)
            return
        if place.symbol:
            cx.image.origins.stored(place.symbol, expr)
        cx.emit(Store(location(cx, place, type), expr, next(cx.numbers), cx.position))
    else:
        message = f"{place.text} is a {type}, and cannot take a value of {value.type}."
        raise mismatch(message, type, value.type)


def _holder(place: Place, bits: Bits) -> Place:
    return replace(place, type=Number("bits", bits.holder), bits=None, in_union=True)


def _load_bits(cx: Context, place: Place, type: Number, bits: Bits) -> Value:
    """It shifts the field to the top of 64 bits and back, which extends its sign."""
    wide = Type.I64 if type.ir.is_signed else Type.U64
    word = cx.cast(load(cx, _holder(place, bits), is_copied=True).expr, wide)
    word = cx.op("shl", word, Const(wide, 64 - bits.shift - bits.width))
    return Value(type, cx.cast(cx.op("shr", word, Const(wide, 64 - bits.width)), type.ir))


def _store_bits(cx: Context, place: Place, value: Expr, bits: Bits) -> None:
    holder, mask = _holder(place, bits), (1 << bits.width) - 1 << bits.shift
    own = cx.op("shl", cx.cast(value, bits.holder), Const(bits.holder, bits.shift))
    others = cx.op("and", load(cx, holder, is_copied=True).expr, constant(bits.holder, ~mask))
    word = cx.op("or", others, cx.op("and", own, constant(bits.holder, mask)))
    store(cx, holder, Value(holder.type, word))


def few_scalars(type: DataType) -> list[Member] | None:
    found = list(islice(scalars(type), _FEW + 1))
    known = [Member(scalar, offset) for offset, scalar in found if scalar]
    return known if len(known) == len(found) <= _FEW else None


def data_size(cx: Context, type: DataType) -> Value:
    size = integer(type.layout.data_size) if isinstance(type, Struct) else size_of(cx, type)
    return Value(SIZE, cx.cast(size, Type.U64))


def copy(cx: Context, target: Place, source: Place) -> None:
    if isinstance(target.type, Scalar):
        store(cx, target, load(cx, source, is_copied=True))
    elif (pieces := few_scalars(target.type)) is not None:
        values = [pinned(cx, load(cx, part(cx, source, x), is_copied=True)) for x in pieces]
        if walk.own_accesses(target.pointer):  # as in `p->next[0] = s`, a store may change it
            target = replace(target, pointer=cx.pinned(target.pointer))
        for piece, value in zip(pieces, values, strict=True):
            store(cx, part(cx, target, piece), value)
    else:
        pointers = (Value(BYTES, place.pointer) for place in (target, source))
        cx.library("memcpy", [*pointers, data_size(cx, target.type)], BYTES)


def pinned(cx: Context, value: Value) -> Value:
    return replace(value, expr=cx.pinned(value.expr))
