"""Translates OpenMP's data-sharing clauses: a thread's own copies, and how they go back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from simphi.frontend.directives.directive import Directive, Node
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.problems import SourceError, Unsupported, bad_pragma
from simphi.frontend.lowering.types import (
    Array,
    DataType,
    Number,
    Signature,
    Struct,
    is_complex,
)
from simphi.frontend.lowering.values import Place, Symbol, Value
from simphi.ir.folding import constant
from simphi.ir.nodes import Expr, If, Scope, Var

_STARTS = {"+": 0, "-": 0, "|": 0, "^": 0, "||": 0, "*": 1, "&&": 1, "&": -1}


def _hidden(cx: Language, symbol: Symbol) -> Symbol:
    """Hides a variable behind a new one."""
    if isinstance(symbol.type, Signature):
        raise SourceError(f"'{symbol.name}' is a function, and cannot be private.")
    copy = cx.declare(places.new_variable(cx, symbol.name, symbol.type, symbol.key))
    copy.restricted = symbol.restricted
    return copy


def own_copy(cx: Language, symbol: Symbol) -> Place:
    """A private variable, which has no value yet."""
    place = places.of_symbol(cx, copy := _hidden(cx, symbol))
    if not cx.begin_life(place, None):
        places.leave_unset(cx, copy)
    return place


def first_private(cx: Language, symbol: Symbol) -> None:
    original, own = places.of_symbol(cx, symbol), places.of_symbol(cx, _hidden(cx, symbol))
    if not cx.begin_life(own, original):
        places.copy(cx, own, original)


@contextmanager
def runtime_work(cx: Language) -> Iterator[None]:
    with cx.nested() as block:
        yield
    if block:
        cx.emit(Scope(next(cx.numbers), tuple(block), cx.position, "combine"))


@contextmanager
def privatized(cx: Language, node: Directive, ran_last: Var | None = None) -> Iterator[None]:
    """`ran_last` will say whether this thread's values are those of `lastprivate`."""

    def symbols(*names: str) -> dict[Symbol, None]:
        return dict.fromkeys(cx.symbol(item) for item in node.items(*names))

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
            _each(cx, operator, [copy], lambda p, o=operator: places.store(cx, p, start(o, p.type)))
        copies = {symbol: cx.lookup(symbol.key) or symbol for symbol in last}
        yield
        with runtime_work(cx):
            for (operator, symbol), copy in zip(reductions, partial, strict=True):
                both = [places.of_symbol(cx, symbol), copy]
                _each(
                    cx,
                    operator,
                    both,
                    lambda a, b, o=operator: combine(cx, o, a, places.load(cx, b)),
                )
            with cx.nested() as back:
                for symbol, own in copies.items():
                    cx.assign_object(places.of_symbol(cx, symbol), places.of_symbol(cx, own))
            if back and ran_last:
                cx.emit(If(ran_last, tuple(back), (), cx.position))


def _reduced(cx: Language, item: Node) -> Symbol:
    """A section stands for its whole array, whose other elements a thread must leave alone."""
    symbol, subscripts = cx.designator(item)
    if subscripts and not isinstance(symbol.type, Array):
        raise Unsupported(f"A reduction needs a number or an array, not {cx.text(item)}.")
    return symbol


def _each(cx: Language, operator: str, wholes: list[Place], action: Callable[..., None]) -> None:
    """Acts on numbers, or on the elements of arrays that are alike."""
    type = wholes[0].type
    if isinstance(type, Struct) and is_complex(type) and operator in ("+", "-"):
        for member in type.layout.members:
            action(*(places.part(cx, whole, member) for whole in wholes))
        return
    if not isinstance(type, Array):
        action(*wholes)
        return
    size = places.size_of(cx, type.of)

    def on_elements(_: Place, index: Expr) -> None:
        parts = [Place(type.of, places.moved(cx, w.pointer, index, size), w.text) for w in wholes]
        _each(cx, operator, parts, action)

    first = Place(type.of, wholes[0].pointer, wholes[0].text)
    places.each_element(cx, first, places.length_of(cx, type), on_elements)


def start(operator: str, type: DataType) -> Value:
    """The value that changes nothing in a reduction."""
    if not isinstance(type, Number):
        kind = Unsupported if isinstance(type, Struct) else SourceError
        raise kind(f"A reduction needs a number, not a variable of the type {type}.")
    if operator in _STARTS:
        return Value(type, constant(type.ir, _STARTS[operator]))
    if operator not in ("min", "max"):
        known = " ".join([*_STARTS, "min", "max"])
        raise bad_pragma(f"A reduction starts with one of {known} and a colon.")
    low, high = (-np.inf, np.inf) if type.ir.is_float else (0, 1)
    if type.ir.is_integer:
        low, high = np.iinfo(type.ir.dtype).min, np.iinfo(type.ir.dtype).max
    return Value(type, constant(type.ir, high if operator == "min" else low))


def combine(cx: Language, operator: str, total: Place, part: Value) -> None:
    so_far = places.load(cx, total)
    if operator in ("&&", "||"):
        both: list[Expr] = [conversions.truth(cx, value) for value in (so_far, part)]
        result = conversions.of_truth(cx, cx.op("and" if operator == "&&" else "or", *both))
    else:
        result = operators.binary(cx, "+" if operator == "-" else operator, so_far, part)
    places.store(cx, total, result)
