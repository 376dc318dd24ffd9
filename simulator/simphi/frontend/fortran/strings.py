"""Translates what is done with strings. Each is a pointer and a length, or a constant's bytes."""

from dataclasses import replace

from simphi.frontend.fortran import scalars
from simphi.frontend.fortran.forms import spec_of
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.syntax import STAR
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import CHARACTER, ONE, ZERO, Scalar, known, scattered, string
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import CHAR, LONG, VOID, Array, DataType, Number
from simphi.frontend.lowering.values import Place, Value, integer
from simphi.ir.constructs import STACK
from simphi.ir.failures import Failure
from simphi.ir.nodes import Call, Const, Expr
from simphi.ir.types import Type

_BYTE = Number("character", Type.U8)


def place_of(cx: Unit, text: Scalar) -> Place:
    if text.type != CHARACTER:
        raise invalid(f"A string is wanted here, not a value of {text.type}.")
    return text.place or Place(CHAR, cx.string(text.text or b""), "a string")


def passed(cx: Unit, text: Scalar) -> tuple[Expr, Expr]:
    """A string as it is passed to a procedure: its pointer and its length."""
    return scalars.address(cx, place_of(cx, text)), text.length


def routine(cx: Unit, name: str, *arguments: Scalar | Expr, result: DataType = LONG) -> Expr:
    """Calls one of the library's. A string is two arguments there."""
    pairs = (passed(cx, x) if isinstance(x, Scalar) else (x,) for x in arguments)
    return cx.routine(f"__fortran_{name}", result, *(x for pair in pairs for x in pair))


def temporary(cx: Unit, length: Expr) -> Scalar:
    if isinstance(length, Const):
        pointer = places.temporary(cx, Array(CHAR, max(int(length.value), 1))).pointer
    else:
        length, pointer = cx.pinned(length), cx.variable(Type.POINTER, "&a temporary string")
        cx.emit(Call(STACK, (cx.op("max", length, ONE),), pointer, cx.position))
    return Scalar(CHARACTER, place=Place(CHAR, pointer, "a string"), length=length)


def code(cx: Unit, text: Scalar) -> Expr:
    """That of its first character."""
    if text.text:
        return Const(Type.U8, text.text[0])
    return places.load(cx, replace(place_of(cx, text), type=_BYTE, symbol=None)).expr


def of_code(cx: Unit, value: Expr) -> Scalar:
    if isinstance(value, Const):
        return string(bytes([int(value.value) % 256]))
    found = temporary(cx, ONE)
    places.store(
        cx, replace(place_of(cx, found), type=_BYTE), Value(_BYTE, cx.cast(value, _BYTE.ir))
    )
    return found


def fitted(text: bytes, length: int) -> bytes:
    return text[:length].ljust(length)


def store(cx: Unit, target: Scalar, value: Scalar) -> None:
    """Assigns a string, which is cut off or filled with blanks to fit."""
    if value.type == CHARACTER and known(target.length) == 1 and known(value.length):
        first = replace(place_of(cx, target), type=_BYTE, symbol=None)
        places.store(cx, first, Value(_BYTE, code(cx, value)))
    else:
        routine(cx, "copy", target, value, result=VOID)


def substring(cx: Unit, text: Scalar, start: Expr | None, stop: Expr | None) -> Scalar:
    first, last = cx.settled(start or ONE), cx.settled(stop or text.length)
    length = (
        ONE if first == last else cx.op("max", cx.op("add", cx.op("sub", last, first), ONE), ZERO)
    )
    if stop and first != last and text.storage and spec_of(text.storage.entity).length == STAR:
        with cx.only_if(cx.op("gt", last, text.length)):  # as in `if (name(1:9) == 'transpose')`
            routine(cx, "cut_substring", result=VOID)
        last = cx.op("min", last, text.length)
        length = cx.op("max", cx.op("add", cx.op("sub", last, first), ONE), ZERO)
    is_inside = cx.all_of([cx.op("ge", first, ONE), cx.op("le", last, text.length)])
    cx.require(cx.op("or", cx.op("eq", length, ZERO), is_inside), Failure.SUBSTRING)
    skipped = cx.op("sub", first, ONE)
    if text.text is not None and isinstance(skipped, Const) and isinstance(length, Const):
        return string(text.text[int(skipped.value) :][: int(length.value)])
    return replace(text, place=_after(cx, text, skipped), length=length, text=None, storage=None)


def _after(cx: Unit, text: Scalar, skipped: Expr) -> Place:
    whole = place_of(cx, text)
    pointer = places.moved(cx, whole.pointer, skipped, ONE)
    return replace(whole, type=CHAR, pointer=pointer, symbol=None)


def joined(cx: Unit, left: Scalar, right: Scalar) -> Scalar:
    if left.text is not None and right.text is not None:
        return string(left.text + right.text)
    found = temporary(cx, cx.op("add", left.length, right.length))
    store(cx, replace(found, length=left.length), left)
    store(cx, replace(found, place=_after(cx, found, left.length), length=right.length), right)
    return replace(found, uses=scattered(left, right))


def order(cx: Unit, left: Scalar, right: Scalar) -> Expr:
    """Below, at or above 0. The shorter one is filled with blanks."""
    if left.text is not None and right.text is not None:
        a, b = left.text.ljust(len(right.text)), right.text.ljust(len(left.text))
        return integer((a > b) - (a < b))
    if known(left.length) == known(right.length) == 1:
        return cx.op("sub", *(cx.cast(code(cx, x), Type.I64) for x in (left, right)))
    return routine(cx, "compare", left, right)


def trimmed_length(cx: Unit, text: Scalar) -> Expr:
    if text.text is not None:
        return integer(len(text.text.rstrip(b" ")))
    return routine(cx, "len_trim", text)
