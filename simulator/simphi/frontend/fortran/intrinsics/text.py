"""The intrinsic functions of strings."""

from dataclasses import replace
from functools import partial

from simphi.frontend.fortran import scalars, strings
from simphi.frontend.fortran.intrinsics.table import count, elemental, intrinsic, single
from simphi.frontend.fortran.operators import applied
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import ZERO, Operand, Scalar, known, string
from simphi.frontend.lowering.types import VOID
from simphi.frontend.lowering.values import integer
from simphi.ir.build import FALSE

_MOST_REPEATED = 2**16  # characters that are repeated while compiling

elemental("len_trim", "string kind?")(
    lambda cx, x, kind: count(cx, strings.trimmed_length(cx, x), kind)
)
elemental("ichar iachar", "c kind?")(lambda cx, c, kind: count(cx, strings.code(cx, c), kind))
elemental("char achar", "i kind?")(lambda cx, i, kind: strings.of_code(cx, scalars.index(cx, i)))
intrinsic("new_line", "a", "inquiry")(lambda cx, a: string(b"\n"))
for _name, _operator in {"lge": ">=", "lgt": ">", "lle": "<=", "llt": "<"}.items():
    elemental(_name, "string_a string_b")(lambda cx, a, b, own=_operator: applied(cx, own, a, b))


@intrinsic("len", "string kind?", "inquiry")
def _length(cx: Unit, text: Operand, kind: Operand | None) -> Scalar:
    return count(cx, text.length, kind)


@intrinsic("trim", "string")
def _trim(cx: Unit, given: Operand) -> Scalar:
    if (text := single(given)).text is not None:
        return string(text.text.rstrip(b" "))
    return replace(text, length=strings.trimmed_length(cx, text), storage=None, is_variable=False)


def _adjusted(side: str, cx: Unit, text: Scalar) -> Scalar:
    if (own := text.text) is not None:
        return string(
            own.lstrip(b" ").ljust(len(own)) if side == "l" else own.rstrip(b" ").rjust(len(own))
        )
    strings.routine(
        cx, f"adjust{side}", found := strings.temporary(cx, text.length), text, result=VOID
    )
    return found


elemental("adjustl", "string")(partial(_adjusted, "l"))
elemental("adjustr", "string")(partial(_adjusted, "r"))


@intrinsic("repeat", "string ncopies")
def _repeat(cx: Unit, given: Operand, copies: Operand) -> Scalar:
    text, times = single(given), cx.op("max", scalars.index(cx, single(copies)), ZERO)
    length = cx.op("mul", text.length, times)
    if text.text is not None and known(length) in range(_MOST_REPEATED):
        return string(text.text * (known(times) or 0) if text.text else b"")
    strings.routine(cx, "repeat", found := strings.temporary(cx, length), text, result=VOID)
    return found


def _search(
    name: str, cx: Unit, text: Scalar, other: Scalar, back: Scalar | None, kind: Scalar | None
) -> Scalar:
    from_end = scalars.truth(cx, back) if back else FALSE
    if text.text is not None and other.text is not None and known(from_end) is not None:
        own, wanted = text.text, other.text
        hits = (
            k + 1
            for k in range(len(own) + (name == "index"))
            if (
                own.startswith(wanted, k)
                if name == "index"
                else (own[k] in wanted) == (name == "scan")
            )
        )
        return count(cx, integer((max if known(from_end) else min)(hits, default=0)), kind)
    return count(cx, strings.routine(cx, name, text, other, from_end), kind)


elemental("index", "string substring back? kind?")(partial(_search, "index"))
elemental("scan", "string set back? kind?")(partial(_search, "scan"))
elemental("verify", "string set back? kind?")(partial(_search, "verify"))
