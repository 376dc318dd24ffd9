"""Hands each pragma in a function to the module that translates it, and applies loop hints."""

from collections.abc import Iterator
from dataclasses import replace

from simphi.frontend.c import builtins, cilk, expressions, offloads, openmp, pragmas, statements
from simphi.frontend.c.context import Context, integer
from simphi.frontend.c.problems import CError
from simphi.frontend.c.syntax import Directive, Node, text_of, where
from simphi.frontend.c.types import is_integer
from simphi.ir.nodes import Const, Directives
from simphi.ir.program import LIBRARY_FILE

_LONGEST_VECTOR = 64
_SIZES = {"char": 1, "short": 2, "int": 4, "float": 4, "long": 8, "double": 8}
_OPERATORS = {"+": "add", "-": "add", "*": "mul", "&": "and", "|": "or", "^": "xor"}
_OPERATORS |= {"min": "min", "max": "max", "&&": "and", "||": "or"}
_VECTOR_BYTES = 64  # what `aligned` promises if it names no boundary


def directive(cx: Context, node: Directive, hints: Directives) -> None:
    if node.words[0] in pragmas.HINTS:
        hints = with_hint(cx, node, hints)
        if node.statement is None:
            cx.warn("directive-ignored", f"#pragma {node} has no effect, since no loop follows it.")
        else:
            governed(cx, node.statement, hints)
    elif node.words[0] == "offload_attribute" or "declare" in node.words:
        attribute(cx, node)
    elif node.words[0] == "omp":
        openmp.construct(cx, node, node.words[1:], hints)
    elif node.words[0] == "_Cilk_for":
        cilk.loop(cx, node.statement, hints)
    elif node.words[0] == "_Cilk_offload":
        cilk.offloaded_loop(cx, node, hints)
    else:
        offloads.pragma(cx, node)


def governed(cx: Context, node: Node, hints: Directives) -> None:
    with cx.at(node), cx.scope():
        statements.statement(cx, node, hints)


def attribute(cx: Context, node: Directive) -> None:
    """Pragmas that mark the declarations after them."""
    words = [clause.name for clause in node.clauses]
    if "end" in node.words or "pop" in words:
        if not cx.pushed:
            raise CError(f"#pragma {node} ends nothing that was begun.", "bad-pragma")
        cx.pushed.pop()
    elif node.words[-1] == "simd":
        cx.variant = (words, cx.position)
    elif node.words[-1] == "target" and words:
        for name in words:
            if symbol := cx.lookup(name):
                symbol.attributes["target"] = 1
    elif node.words[-1] == "target" or ("push" in words and "target" in words):
        cx.pushed.append("none" if "none" in words else "target")
    elif "push" in words and "_Cilk_shared" in words:
        cx.pushed.append("_Cilk_shared")
    else:
        message = "offload_attribute takes (push, target(mic)), (push, _Cilk_shared) or (pop)."
        raise CError(message, "bad-pragma")


def loop_under(cx: Context, node: Node, hints: Directives) -> tuple[Node, Directives]:
    """The statement behind any further hints."""
    while isinstance(node, Directive) and node.words[0] in pragmas.HINTS:
        node, hints = node.statement, with_hint(cx, node, hints)
    return node, hints


def with_hint(cx: Context, node: Directive, hints: Directives) -> Directives:
    if node.words[0] in ("ivdep", "vector"):
        hints = replace(hints, position=hints.position or where(node))
    if node.words[0] == ("novector" if hints.simd else "simd" if hints.simd is False else None):
        raise CError("A loop cannot have both #pragma simd and #pragma novector.", "bad-pragma")
    match node.words[0]:
        case "ivdep":
            return replace(hints, ivdep=True)
        case "__tuned_product" if cx.file == LIBRARY_FILE:
            return replace(hints, library="product")
        case "__tuned_product":
            raise CError("Only the library may use this pragma.", "bad-pragma")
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


def with_simd(cx: Context, node: Directive, hints: Directives) -> Directives:
    for item in node.items("private", "firstprivate", "lastprivate", "linear", "reduction"):
        expressions.type_of(cx, item)
    for clause in node.all("aligned"):
        for item in clause.items:
            boundary = clause.step and expressions.whole_number(cx, clause.step, "An alignment")
            builtins.promise_aligned(cx, item, boundary or integer(_VECTOR_BYTES))
    length = positive(cx, node, "vectorlength") or positive(cx, node, "simdlen")
    if length and (length.bit_count() != 1 or length > _LONGEST_VECTOR):
        message = f"A vector length must be a power of two up to {_LONGEST_VECTOR}, not {length}."
        raise CError(message, "bad-pragma")
    if length and length > (positive(cx, node, "safelen") or length):
        raise CError("simdlen must not be more than safelen.", "bad-pragma")
    reductions = ((text_of(x), c.word) for c in node.all("reduction") for x in c.items)
    return replace(
        hints,
        simd=True,
        vector_length=length or _length_for(node),
        safelen=positive(cx, node, "safelen"),
        private=tuple(map(text_of, node.items("private", "lastprivate"))),
        linear=tuple(_constant_steps(cx, node)),
        reductions=tuple((name, _operator(word)) for name, word in reductions),
        position=where(node),
    )


def _length_for(node: Directive) -> int | None:
    if not (clause := node.get("vectorlengthfor")):
        return None
    if clause.word not in _SIZES:
        raise CError(f"vectorlengthfor takes one of {', '.join(_SIZES)}.", "bad-pragma")
    return _VECTOR_BYTES // _SIZES[clause.word]


def _operator(word: str) -> str:
    if word not in _OPERATORS:
        raise CError(f"reduction needs an operator such as +, not '{word}'.", "bad-pragma")
    return _OPERATORS[word]


def _constant_steps(cx: Context, node: Directive) -> Iterator[tuple[str, int]]:
    """Of the linear integers. The vectorizer finds other steps for itself."""
    for clause in node.all("linear"):
        is_ambiguous = node.words[0] == "simd" and len({*clause.steps.values()}) < len(clause.steps)
        for item in () if is_ambiguous else clause.items:  # Intel's `a, b:2` is not OpenMP's
            given = clause.steps.get(item)
            step = expressions.whole_number(cx, given, "A step") if given else integer(1)
            if is_integer(expressions.type_of(cx, item)) and isinstance(step, Const):
                yield text_of(item), int(step.value)


def positive(cx: Context, node: Directive, name: str, least: int = 1) -> int | None:
    """The largest number in a clause."""
    numbers = [
        expressions.constant(cx, item, f"The argument of {name}") for item in node.items(name)
    ]
    if any(number < least for number in numbers):
        raise CError(f"The argument of {name} must be at least {least}.", "bad-pragma")
    return max(max(numbers), 1) if numbers else None
