"""Applies the directives that only tell the compiler about a loop, and checks their promises."""

from collections.abc import Iterator
from dataclasses import replace

from simphi.frontend.directives import tables
from simphi.frontend.directives.directive import Directive, Node
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering.problems import SourceError, bad_pragma
from simphi.frontend.lowering.types import (
    Pointer,
    is_integer,
)
from simphi.frontend.lowering.values import Value, integer
from simphi.ir.failures import Failure
from simphi.ir.nodes import Assign, Const, Directives, Expr, If
from simphi.ir.program import LIBRARY_FILE
from simphi.ir.types import Type

_LONGEST_VECTOR = 64
_SIZES = {"char": 1, "short": 2, "int": 4, "float": 4, "long": 8, "double": 8}
_OPERATORS = {"+": "add", "-": "add", "*": "mul", "&": "and", "|": "or", "^": "xor"}
_OPERATORS |= {"min": "min", "max": "max", "&&": "and", "||": "or", "==": "eq"}
_VECTOR_BYTES = 64  # what `aligned` promises if it names no boundary


def require(cx: Language, condition: Expr, failure: Failure) -> None:
    """Stops the run unless a condition holds."""
    fails = Assign(cx.variable(Type.I64), failure.expression(cx.position), cx.position)
    cx.emit(If(cx.op("not", condition), (fails,), (), cx.position))


def promise_aligned(cx: Language, pointer: Value, boundary: Expr) -> None:
    if not isinstance(pointer.type, Pointer):
        raise SourceError(f"Only a pointer or an array is aligned, not a value of {pointer.type}.")
    offset = cx.op("and", cx.cast(pointer.expr, Type.I64), cx.op("sub", boundary, integer(1)))
    require(cx, cx.op("eq", offset, integer(0)), Failure.ALIGNMENT)


def loop_under(cx: Language, node: Node, hints: Directives) -> tuple[Node, Directives]:
    """The statement behind any further hints."""
    while isinstance(node, Directive) and node.words[0] in tables.HINTS:
        node, hints = node.statement, with_hint(cx, node, hints)
    return node, hints


def with_hint(cx: Language, node: Directive, hints: Directives) -> Directives:
    if node.words[0] in ("ivdep", "vector"):
        hints = replace(hints, position=hints.position or node.position)
    if node.words[0] == ("novector" if hints.simd else "simd" if hints.simd is False else None):
        raise bad_pragma("A loop cannot have both the directives simd and novector.")
    match node.words[0]:
        case "ivdep":
            return replace(hints, ivdep=True)
        case "__tuned_product" if cx.file == LIBRARY_FILE:
            return replace(hints, library="product")
        case "__tuned_product":
            raise bad_pragma("Only the library may use this directive.")
        case "novector":
            return replace(hints, simd=False)
        case "vector":
            return replace(
                hints,
                always=hints.always
                or not node.clauses
                or bool(node.all("always", "aligned", "unaligned")),
                aligned=hints.aligned or bool(node.get("aligned")),
                nontemporal=hints.nontemporal or bool(node.get("nontemporal")),
            )
        case "unroll":
            return replace(hints, unroll=positive(cx, node, "unroll", least=0) or hints.unroll or 4)
        case "nounroll":
            return replace(hints, unroll=1)
        case "prefetch" | "noprefetch":
            is_on = node.words[0] == "prefetch"
            named = tuple((x.name, is_on) for x in node.clauses if x.name.isidentifier())
            if named:
                return replace(hints, prefetched_names=hints.prefetched_names + named)
            return replace(hints, prefetch=is_on)
    return with_simd(cx, node, hints)


def with_simd(cx: Language, node: Directive, hints: Directives) -> Directives:
    for clause in node.all("aligned"):
        for item in clause.items:
            given = clause.step_of(item)
            boundary = cx.whole_number(given, "An alignment") if given else integer(_VECTOR_BYTES)
            promise_aligned(cx, cx.value(item), boundary)
    wish = positive(cx, node, "simdlen")  # which OpenMP lets a compiler depart from
    length = positive(cx, node, "vectorlength")
    length = length or (wish and min(1 << wish.bit_length() - 1, _LONGEST_VECTOR))
    if length and (length.bit_count() != 1 or length > _LONGEST_VECTOR):
        message = f"A vector length must be a power of two up to {_LONGEST_VECTOR}, not {length}."
        raise bad_pragma(message)
    if length and length > (positive(cx, node, "safelen") or length):
        raise bad_pragma("simdlen must not be more than safelen.")
    reductions = ((cx.text(x), c.word) for c in node.all("reduction") for x in c.items)
    return replace(
        hints,
        simd=True,
        vector_length=length or _length_for(node),
        safelen=positive(cx, node, "safelen"),
        private=tuple(map(cx.text, node.items("private", "lastprivate"))),
        linear=tuple(_constant_steps(cx, node)),
        reductions=tuple((name, _operator(word)) for name, word in reductions),
        position=node.position,
    )


def _length_for(node: Directive) -> int | None:
    if not (clause := node.get("vectorlengthfor")):
        return None
    if clause.word not in _SIZES:
        raise bad_pragma(f"vectorlengthfor takes one of {', '.join(_SIZES)}.")
    return _VECTOR_BYTES // _SIZES[clause.word]


def _operator(word: str) -> str:
    if word not in _OPERATORS:
        raise bad_pragma(f"reduction needs an operator such as +, not '{word}'.")
    return _OPERATORS[word]


def _constant_steps(cx: Language, node: Directive) -> Iterator[tuple[str, int]]:
    """The constant steps of the `linear` integers. The vectorizer finds other steps for itself."""
    for clause in node.all("linear"):
        is_ambiguous = node.words[0] == "simd" and clause.has_one_step_for_many
        for item in () if is_ambiguous else clause.items:  # Intel's `a, b:2` is not OpenMP's
            given = clause.step_of(item)
            step = cx.whole_number(given, "A step") if given else integer(1)
            if is_integer(cx.tried(item).type) and isinstance(step, Const):
                yield cx.text(item), int(step.value)


def positive(cx: Language, node: Directive, name: str, least: int = 1) -> int | None:
    """The largest number in a clause."""
    numbers = [cx.constant(item, f"The argument of {name}") for item in node.items(name)]
    if any(number < least for number in numbers):
        raise bad_pragma(f"The argument of {name} must be at least {least}.")
    return max(max(numbers), 1) if numbers else None
