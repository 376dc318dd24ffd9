"""Translates the calls of intrinsics, and C's operators on vectors.

A vector is a struct around one register, so it is passed, copied and kept in a variable as any
small struct is. A call becomes the load, the operation and the store that the table gives for it.
"""

from collections.abc import Sequence
from dataclasses import replace

from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import type_of
from simphi.frontend.c.unit import Unit
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import (
    BYTES,
    DataType,
    Member,
    Number,
    Pointer,
    Vector,
)
from simphi.frontend.lowering.values import NOTHING, Place, Value, integer
from simphi.intrinsics import MASK_OF, Intrinsic, IntrinsicOperator, intrinsic, why_unavailable
from simphi.ir.constants import constant
from simphi.ir.nodes import (
    UNBOUNDED,
    Address,
    Assign,
    Const,
    Expr,
    Load,
    Op,
    Store,
    Subscript,
    Var,
    VectorAccess,
)
from simphi.ir.program import PREFETCH
from simphi.ir.types import Type

_OPERATIONS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "&": "and", "|": "or", "^": "xor"}
_OPERATIONS |= {"<<": "sllv", ">>": "srav"}


def register_of(cx: Unit, value: Value, may_be_unset: bool = False) -> Expr:
    assert isinstance(value.type, Vector)
    whole = Place(value.type, value.expr, value.text or "a vector")
    return places.load(cx, places.part(cx, whole, value.type.layout.members[0]), may_be_unset).expr


def made(cx: Unit, register: Expr, type: DataType) -> Value:
    assert isinstance(type, Vector)
    target, (member,) = places.temporary(cx, type), type.layout.members
    places.store(cx, places.part(cx, target, member), Value(member.type, register))
    return places.load(cx, target)


def call(
    cx: Unit, name: str, values: Sequence[Value], result: DataType, nodes: Sequence[Node]
) -> Value:
    """`nodes` has the arguments as they are written."""
    found, reason = intrinsic(name), why_unavailable(name, cx.image.extensions, cx.frame.name)
    refusal = Unsupported(reason or "", "intrinsic-unavailable")
    if not found:
        raise refusal
    if reason:  # the rest is still translated, so that an offload has the same variables everywhere
        cx.refuse_here(refusal)
    return _applied(cx, found, values, result, nodes)


def _applied(
    cx: Unit,
    found: Intrinsic,
    values: Sequence[Value],
    result: DataType,
    nodes: Sequence[Node] = (),
) -> Value:
    if len(values) != len(found.parameters):
        raise SourceError(
            f"{found.name}() takes {len(found.parameters)} arguments, not {len(values)}."
        )
    given = [_operand(cx, found, k, value) for k, value in enumerate(values)]
    if found.access:
        value = _through_memory(cx, found, given, nodes[found.access.pointer])
    elif found.result.kind == "void":
        message = f"{found.name} takes no time in the model, and changes no cache."
        cx.problems.say("note", "intrinsic-unpriced", cx.position, message)
        return cx.library("__sync_synchronize", [], result) if "fence" in found.name else NOTHING
    elif found.stage:
        value = Op(found.result.type, found.name, tuple(given), cx.position)
    else:
        value = given[0] if given else Const(found.result.type, 0)
    if value is None:
        return NOTHING
    if isinstance(result, Vector):
        return made(cx, value, result)
    return conversions.converted(cx, Value(Number("", value.type), value), result)


def _operand(cx: Unit, called: Intrinsic, place: int, value: Value) -> Expr:
    """The vector that supplies the lanes which an intrinsic leaves alone need not be set."""
    name, wanted, text = called.name, called.parameters[place], f"argument {place + 1}"
    if wanted.kind == "vector":
        if not (isinstance(value.type, Vector) and value.type.layout.size == wanted.type.size):
            raise conversions.mismatch(
                f"{name}() needs a {wanted.spelling} for {text}.", value.type
            )
        is_merged = called.access is not None or (called.stage and called.stage.mask == 1)
        return register_of(cx, value, may_be_unset=place == 0 and bool(is_merged))
    if wanted.kind == "pointer" and isinstance(value.type, Pointer):
        return value.expr
    found = conversions.converted(cx, value, Number(wanted.spelling, wanted.type)).expr
    if wanted.kind == "constant" and not isinstance(found, Const):
        raise SourceError(f"{name}() needs a constant for {text}, as part of its instruction.")
    if wanted.allowed and isinstance(found, Const) and found.value not in wanted.allowed:
        allowed = wanted.allowed
        listed = (
            f"0 to {len(allowed) - 1}"
            if isinstance(allowed, range)
            else ", ".join(map(str, allowed))
        )
        raise Unsupported(
            f"simphi has {name}() with {listed} for {text}, and not with {found.value}."
        )
    return found


def _through_memory(cx: Unit, found: Intrinsic, given: list[Expr], written: Node) -> Expr | None:
    access = found.access
    assert access
    pointer = given[access.pointer]
    if access.kind == "prefetch":
        assert access.indices is not None
        wanted = Op(Type.POINTER, "add", (pointer, given[access.indices]), cx.position)
        cx.emit(
            Assign(
                Var(Type.POINTER, PREFETCH + cx.variable(Type.POINTER).name), wanted, cx.position
            )
        )
        return None
    pairs = zip(found.parameters, given, strict=True)
    shape = access.shape(
        *(int(x.value) for p, x in pairs if p.kind == "constant" and isinstance(x, Const))
    )
    # Only half a vector depends on where it lies.
    given[access.pointer] = cx.cast(pointer, Type.I64) if shape.manner == "half" else integer(0)
    if access.offset:
        pointer = places.moved(cx, pointer, integer(access.offset), integer(1))
    address = _address(
        cx, found, shape, Place(_element(shape, written), pointer, written.text), given
    )
    type = shape.element if shape.lanes == 1 else Type.of_bytes(shape.lanes * shape.element.size)
    if access.kind == "store":
        value = Op(type, found.name, tuple(given), cx.position) if found.stage else given[-1]
        cx.emit(Store(address, value, next(cx.numbers), cx.position))
        return None
    loaded = Load(type, address, next(cx.numbers), cx.position, cx.checks)
    return (
        Op(found.result.type, found.name, (loaded, *given), cx.position) if found.stage else loaded
    )


def _element(shape: VectorAccess, pointer: Node) -> Number:
    """It may lie over anything, unless it is the float that the pointer was written for."""
    while "Cast" in pointer.kind and type_of(pointer) == BYTES:
        pointer = pointer.inner[-1]
    own = Number("", shape.element)
    return replace(own, may_alias=not shape.element.is_float or type_of(pointer) != Pointer(own))


def _address(
    cx: Unit, found: Intrinsic, shape: VectorAccess, first: Place, given: Sequence[Expr]
) -> Address:
    access, more = found.access, []
    assert access and isinstance(first.type, Number)
    if access.indices is not None and access.scale is not None:
        more.append(
            Subscript(given[access.indices], cx.cast(given[access.scale], Type.I64), UNBOUNDED)
        )
    if shape.masked:
        assert found.memory_mask
        operands = _for_mask(found.memory_mask, given)
        mask = Op(Type.I64, found.name + MASK_OF, operands, cx.position)
        more.append(Subscript(mask, integer(0), UNBOUNDED))
    address = places.location(cx, first, first.type)
    vector = shape if shape.lanes > 1 else None
    return replace(address, subscripts=(*address.subscripts, *more), vector=vector)


def _for_mask(stage: IntrinsicOperator, given: Sequence[Expr]) -> tuple[Expr, ...]:
    """It does not wait for the vectors that are no mask."""
    pairs = enumerate(zip(stage.parameters, given, strict=True))
    return tuple(
        Const(x.type, 0) if wanted.kind == "vector" and k != stage.mask else x
        for k, (wanted, x) in pairs
    )


# GNU C's vectors, which Intel's compiler had too


def _operation(cx: Unit, name: str, type: Vector, values: Sequence[Value]) -> Value:
    """A compiler has a way to do it, whether the processor has that intrinsic or not."""
    element, bits = type.element.ir, 8 * type.layout.size
    suffix = {Type.F32: "ps", Type.F64: "pd"}.get(element, f"epi{8 * element.size}")
    if name in ("and", "or", "xor"):
        suffix = f"si{bits}"
    elif not element.is_float:
        name = {"mul": "mullox" if element.size == 8 else "mullo"}.get(name, name)
        if not element.is_signed:
            name, suffix = (
                name.replace("sra", "srl"),
                suffix.replace("i", "u" if name == "div" else "i"),
            )
        suffix += "x" * (name.startswith("set") and element.size == 8 and bits < 512)
    if not (found := intrinsic(f"_mm{bits if bits > 128 else ''}_{name}_{suffix}")):
        raise Unsupported(f"This operator is not supported on a {type}. Use an intrinsic.")
    return _applied(cx, found, values, type)


def converted(cx: Unit, value: Value, type: DataType) -> Value:
    """A vector keeps its bits. A number goes to every lane."""
    if isinstance(type, Vector) and isinstance(value.type, Number):
        return _operation(cx, "set1", type, [value])
    if not (isinstance(type, Vector) and isinstance(value.type, Vector)):
        raise Unsupported(f"A value of the type {value.type} cannot be converted to {type}.")
    return value if value.type is type else made(cx, register_of(cx, value), type)


def binary(cx: Unit, operator: str, left: Value, right: Value) -> Value:
    type = left.type if isinstance(left.type, Vector) else right.type
    assert isinstance(type, Vector)
    both = [converted(cx, value, type) for value in (left, right)]
    return _operation(cx, _OPERATIONS.get(operator, operator), type, both)


def unary(cx: Unit, operator: str, value: Value) -> Value:
    assert isinstance(value.type, Vector)
    element = value.type.element
    if operator == "+":
        return value
    other = {"-": -0.0 if element.ir.is_float else 0, "~": -1}.get(operator, 0)
    name = "^" if operator == "~" or (operator == "-" and element.ir.is_float) else operator
    return binary(cx, name, Value(element, constant(element.ir, other)), value)


def lane(cx: Unit, whole: Place, index: Value, text: str) -> Place:
    assert isinstance(whole.type, Vector)
    element, offset = whole.type.element, conversions.index(cx, index)
    first = places.part(cx, whole, Member(element, 0))
    pointer = places.moved(cx, first.pointer, offset, integer(element.ir.size))
    return Place(element, pointer, text, in_union=True)


def of_lanes(cx: Unit, values: Sequence[Value], type: Vector) -> Value:
    """Makes a vector of the numbers in braces. The lanes beyond them are 0."""
    zero = Value(type.element, Const(type.element.ir, 0))
    return _operation(cx, "set", type, [*values, *[zero] * (type.lanes - len(values))][::-1])
