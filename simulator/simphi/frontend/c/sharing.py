"""Translates OpenMP's data-sharing clauses: a thread's own copies, and how they go back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from pycparser import c_ast

from simphi.frontend.c import expressions, operators, places
from simphi.frontend.c.context import Context, Place, Symbol, Value, integer
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Directive, Node, text_of
from simphi.frontend.c.types import Array, CType, Number, Scalar, Signature
from simphi.ir.folding import constant
from simphi.ir.nodes import Const, Directives, Expr, If, Loop, Scope, Var
from simphi.ir.types import Type

_STARTS = {"+": 0, "-": 0, "|": 0, "^": 0, "||": 0, "*": 1, "&&": 1, "&": -1}


def own_copy(cx: Context, symbol: Symbol) -> Place:
    """Hides a variable behind a new one."""
    if isinstance(symbol.type, Signature):
        raise CError(f"'{symbol.name}' is a function, and cannot be private.")
    copy = cx.declare(places.new_variable(cx, symbol.name, symbol.type))
    copy.restricted = symbol.restricted
    if isinstance(symbol.type, Scalar):
        places.store(cx, places.of_symbol(cx, copy), Value(symbol.type, Const(symbol.type.ir, 0)))
    return places.of_symbol(cx, copy)


def first_private(cx: Context, symbol: Symbol) -> None:
    if not symbol.constant:
        places.copy(cx, own_copy(cx, symbol), places.of_symbol(cx, symbol))


@contextmanager
def runtime_work(cx: Context) -> Iterator[None]:
    with cx.nested() as block:
        yield
    if block:
        cx.emit(Scope(next(cx.numbers), tuple(block), cx.position, "combine"))


@contextmanager
def privatized(cx: Context, node: Directive, ran_last: Var | None = None) -> Iterator[None]:
    """`ran_last` will say whether this thread's values are those of `lastprivate`."""

    def symbols(*names: str) -> dict[Symbol, None]:
        return dict.fromkeys(expressions.symbol_of(cx, item) for item in node.items(*names))

    symbols("shared")
    first, last = symbols("firstprivate"), symbols("lastprivate")
    others = [s for s in symbols("private", "lastprivate") if s not in first]
    reductions = [(c.word, _reduced(cx, item)) for c in node.all("reduction") for item in c.items]
    with cx.scope():
        for symbol in others:
            own_copy(cx, symbol)
        for symbol in first:
            first_private(cx, symbol)
        partial = [own_copy(cx, symbol) for _, symbol in reductions]
        for (operator, _), copy in zip(reductions, partial, strict=True):
            _each(cx, [copy], lambda p, o=operator: places.store(cx, p, start(o, p.type)))
        copies = {symbol: cx.lookup(symbol.name) or symbol for symbol in last}
        yield
        with runtime_work(cx):
            for (operator, symbol), copy in zip(reductions, partial, strict=True):
                both = [places.of_symbol(cx, symbol), copy]
                _each(cx, both, lambda a, b, o=operator: combine(cx, o, a, places.load(cx, b)))
            with cx.nested() as back:
                for symbol, own in copies.items():
                    places.copy(cx, places.of_symbol(cx, symbol), places.of_symbol(cx, own))
            if back and ran_last:
                cx.emit(If(ran_last, tuple(back), (), cx.position))


def _reduced(cx: Context, item: Node) -> Symbol:
    """A section stands for its whole array, whose other elements a thread must leave alone."""
    node = item
    while isinstance(node, c_ast.ArrayRef):
        node = node.name
    symbol = expressions.symbol_of(cx, node)
    if node is not item and not isinstance(symbol.type, Array):
        raise unsupported(f"A reduction needs a number or an array, not {text_of(item)}.")
    return symbol


def _each(cx: Context, wholes: list[Place], action: Callable[..., None]) -> None:
    """Acts on numbers, or on the elements of arrays that are alike."""
    type = wholes[0].type
    if not isinstance(type, Array):
        action(*wholes)
        return
    index, size = cx.variable(Type.I64), places.size_of(cx, type.of)
    trips = cx.assign(cx.variable(Type.I64), places.length_of(cx, type))
    with cx.nested() as body:
        parts = [Place(type.of, places.moved(cx, w.pointer, index, size), w.text) for w in wholes]
        _each(cx, parts, action)
    zero, one = integer(0), integer(1)
    cx.emit(Loop(index, zero, one, trips, tuple(body), Directives(), cx.frame.name, cx.position))


def start(operator: str, type: CType) -> Value:
    """The value that changes nothing in a reduction."""
    if not isinstance(type, Number):
        raise CError(f"A reduction needs a number, not a variable of the type {type}.")
    if operator in _STARTS:
        return Value(type, constant(type.ir, _STARTS[operator]))
    if operator not in ("min", "max"):
        known = " ".join([*_STARTS, "min", "max"])
        raise CError(f"A reduction starts with one of {known} and a colon.", "bad-pragma")
    low, high = (-np.inf, np.inf) if type.ir.is_float else (0, 1)
    if type.ir.is_integer:
        low, high = np.iinfo(type.ir.dtype).min, np.iinfo(type.ir.dtype).max
    return Value(type, constant(type.ir, high if operator == "min" else low))


def combine(cx: Context, operator: str, total: Place, part: Value) -> None:
    so_far = places.load(cx, total)
    if operator in ("&&", "||"):
        both: list[Expr] = [operators.truth(cx, value) for value in (so_far, part)]
        result = operators.of_truth(cx, cx.op("and" if operator == "&&" else "or", *both))
    else:
        result = operators.binary(cx, "+" if operator == "-" else operator, so_far, part)
    places.store(cx, total, result)
