"""Translates the library functions that become IR operators, and the compiler's built-ins."""

import math
from collections.abc import Callable

from pycparser import c_ast

from simphi.frontend.c import expressions, operators
from simphi.frontend.c.context import Context, Value, integer
from simphi.frontend.c.problems import CError
from simphi.frontend.c.syntax import Node
from simphi.frontend.c.types import (
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SIZE,
    VOID,
    Array,
    Number,
    Pointer,
    Signature,
    Struct,
    fixed_size,
)
from simphi.ir.constructs import LOCK, UNLOCK
from simphi.ir.failures import Failure
from simphi.ir.folding import constant
from simphi.ir.nodes import Assign, Call, Const, Expr, If, Var
from simphi.ir.operators import EXACT_FUNCTIONS, LIBRARY_FUNCTIONS
from simphi.ir.program import PREFETCH, THREAD, THREADS
from simphi.ir.types import Type


def _like(x: Expr, number: float) -> Const:
    return constant(x.type, number)


def _round(cx: Context, x: Expr) -> Expr:
    below_half = 0.5 - 2.0 ** (-25 if x.type is Type.F32 else -54)
    return cx.op("trunc", cx.op("add", x, cx.op("copysign", _like(x, below_half), x)))


def _extreme(operator: str) -> Callable[..., Expr]:
    return lambda cx, a, b: cx.op("select", cx.op("ne", a, a), b, cx.op(operator, a, b))


def _pow(cx: Context, x: Expr, y: Expr) -> Expr:
    return cx.op("mul", x, x) if y == _like(x, 2) else cx.op("pow", x, y)


def _operator(name: str) -> Callable[..., Expr]:
    return lambda cx, *operands: cx.op(name, *operands)


_MATH: dict[str, Callable[..., Expr]] = {
    **{name: _operator(name) for name in EXACT_FUNCTIONS | LIBRARY_FUNCTIONS},
    **{"fabs": _operator("abs"), "nearbyint": _operator("rint"), "round": _round, "pow": _pow},
    **{"fmin": _extreme("min"), "fmax": _extreme("max"), "lround": _round, "llround": _round},
    "lrint": _operator("rint"),
    "fma": lambda cx, a, b, c: cx.op("add", cx.op("mul", a, b), c),
    "fdim": lambda cx, a, b: cx.op("max", cx.op("sub", a, b), _like(a, 0)),
    "invsqrt": lambda cx, x: cx.op("div", _like(x, 1), cx.op("sqrt", x)),
    "exp10": lambda cx, x: cx.op("pow", _like(x, 10), x),
    "ldexp": lambda cx, x, n: cx.op("mul", x, cx.op("exp2", n)),
}
_OPERANDS = dict.fromkeys(["pow", "atan2", "hypot", "fmod", "copysign", "fmin", "fmax"], 2)
_OPERANDS |= {"fdim": 2, "ldexp": 2, "fma": 3}
_TESTS: dict[str, Callable[[Context, Expr], Expr]] = {
    "isnan": lambda cx, x: cx.op("ne", x, x),
    "isinf": lambda cx, x: cx.op("eq", cx.op("abs", x), _like(x, math.inf)),
    "isfinite": lambda cx, x: cx.op("lt", cx.op("abs", x), _like(x, math.inf)),
    "signbit": lambda cx, x: cx.op("lt", cx.op("copysign", _like(x, 1), x), _like(x, 0)),
}
_ABSOLUTE = {"abs": INT, "labs": LONG, "llabs": LONG}
_TEAM = {"omp_get_thread_num": THREAD, "__cilkrts_get_worker_number": THREAD}
_TEAM |= {"omp_get_num_threads": THREADS}


def _math(name: str) -> tuple[str, Number] | None:
    if name in _MATH:
        return name, DOUBLE
    return (
        (name[:-1], FLOAT if name[-1] == "f" else DOUBLE)
        if name[:-1] in _MATH and name[-1] in "fl"
        else None
    )


def signature(name: str) -> Signature | None:
    found = _math(name)
    return found and Signature(found[1], (found[1],) * _OPERANDS.get(found[0], 1))


def on_values(cx: Context, name: str, values: list[Value]) -> Value | None:
    def operands(type: Number, wanted: int) -> list[Expr]:
        if len(values) != wanted:
            raise CError(f"{name}() takes {wanted} arguments, not {len(values)}.")
        return [operators.converted(cx, value, type).expr for value in values]

    first = values[0].type if values else VOID
    if cx.is_cpp and name == "abs" and first in (FLOAT, DOUBLE):
        name = "fabs"
    if found := _math(name):
        stem, type = found
        overloaded = cx.is_cpp and all(value.type == FLOAT for value in values)
        type = FLOAT if overloaded else type
        result = Value(type, _MATH[stem](cx, *operands(type, _OPERANDS.get(stem, 1))))
        return operators.converted(
            cx, result, LONG if stem in ("lround", "llround", "lrint") else type
        )
    if name in _TESTS:
        return operators.of_truth(
            cx, _TESTS[name](cx, *operands(FLOAT if first == FLOAT else DOUBLE, 1))
        )
    if name in _ABSOLUTE:
        return Value(_ABSOLUTE[name], cx.op("abs", *operands(_ABSOLUTE[name], 1)))
    if name in _TEAM:
        operands(INT, 0)
        return Value(INT, _TEAM[name])
    if name in (LOCK, UNLOCK):
        cx.emit(Call(name, (), None, cx.position))
        return expressions.NOTHING
    if name == "__builtin_expect" and values:
        return values[0]
    if name not in ("_mm_prefetch", "__builtin_prefetch"):
        return None
    if isinstance(first, Pointer):
        wanted = Var(Type.POINTER, PREFETCH + cx.variable(Type.POINTER).name)
        cx.emit(Assign(wanted, values[0].expr, cx.position))
    return expressions.NOTHING


def _count(nodes: list[Node], wanted: int) -> list[Node]:
    if len(nodes) != wanted:
        raise CError(f"This takes {wanted} arguments, not {len(nodes)}.")
    return nodes


def _require(cx: Context, condition: Expr, failure: Failure) -> Value:
    fails = Assign(cx.variable(Type.I64), failure.expression(cx.position), cx.position)
    cx.emit(If(cx.op("not", condition), (fails,), (), cx.position))
    return expressions.NOTHING


def _assert(cx: Context, nodes: list[Node]) -> Value:
    return _require(cx, expressions.condition(cx, *_count(nodes, 1)), Failure.ASSERTION)


def _assume(cx: Context, nodes: list[Node]) -> Value:
    return _require(cx, expressions.condition(cx, *_count(nodes, 1)), Failure.ASSUMPTION)


def promise_aligned(cx: Context, node: Node, boundary: Expr) -> Value:
    pointer = expressions.value(cx, node)
    if not isinstance(pointer.type, Pointer):
        raise CError(f"Only a pointer or an array is aligned, not a value of {pointer.type}.")
    offset = cx.op("and", cx.cast(pointer.expr, Type.I64), cx.op("sub", boundary, integer(1)))
    _require(cx, cx.op("eq", offset, integer(0)), Failure.ALIGNMENT)
    return pointer


def _assume_aligned(cx: Context, nodes: list[Node]) -> Value:
    pointer, boundary = _count(nodes, 2)
    return promise_aligned(cx, pointer, expressions.whole_number(cx, boundary, "An alignment"))


def _offsetof(cx: Context, nodes: list[Node]) -> Value:
    def find(type: Struct, node: Node) -> tuple[int, object]:
        if isinstance(node, c_ast.ArrayRef):
            offset, array = find(type, node.name)
            if isinstance(array, Array):
                index = expressions.constant(cx, node.subscript, "An index")
                return offset + index * (fixed_size(array.of) or 0), array.of
        else:
            is_first = isinstance(node, c_ast.ID)
            offset, owner = (0, type) if is_first else find(type, node.name)
            if isinstance(owner, Struct) and (
                path := owner.path((node if is_first else node.field).name)
            ):
                return offset + sum(member.offset for member in path), path[-1].type
        raise CError(f"offsetof names no member of the {type}.")

    whole = expressions.type_of(cx, nodes[0])
    if not isinstance(whole, Struct):
        raise CError(f"offsetof needs a struct, not the type {whole}.")
    return Value(SIZE, constant(Type.U64, find(whole, nodes[1])[0]))


ON_SYNTAX: dict[str, Callable[[Context, list[Node]], Value]] = {
    "__assert": _assert,
    "__assume": _assume,
    "__assume_aligned": _assume_aligned,
    "__builtin_assume_aligned": _assume_aligned,
    "offsetof": _offsetof,
}
