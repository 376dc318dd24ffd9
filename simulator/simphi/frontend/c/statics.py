"""Defines global and static variables.

The constant part of an initializer is in the variable from the start. The rest runs before `main`
or, for a static variable of a function, when its declaration is first reached.
"""

from simphi.frontend.c import initializers, objects
from simphi.frontend.c.initializers import StaticContents
from simphi.frontend.c.tree import FUNCTIONS, Node
from simphi.frontend.c.type_table import has_destructor, record_of, traits
from simphi.frontend.c.unit import Unit
from simphi.frontend.c.variables import global_symbol
from simphi.frontend.lowering import conversions, functions, places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import BYTES, INT, VOID, Signature, fixed_size
from simphi.frontend.lowering.values import (
    ON_CARDS,
    THREAD_LOCAL,
    Frame,
    Place,
    Symbol,
    Value,
    number,
)
from simphi.ir.nodes import If, Scope
from simphi.ir.program import Global


def _contents(cx: Unit, node: Node, symbol: Symbol) -> StaticContents:
    given = next(filter(None, (x.initializer for x in reversed(node.versions))), None)
    return (
        initializers.contents(cx, symbol.type, given, is_static=True) if given else StaticContents()
    )


def define(cx: Unit, node: Node) -> str | None:
    """Defines a global, and returns the function that initializes it before `main`, if any."""
    symbol = global_symbol(cx, node)
    link, record = str(symbol.link), record_of(symbol.type)
    try:
        found, size = _contents(cx, node, symbol), fixed_size(symbol.type) or 0
    except Unsupported:  # a run that uses it is refused there
        found, size = StaticContents(), 0
    is_changed = found.rest or (record and traits(record).get("hasMutableFields"))
    symbol.is_const &= not (is_changed or has_destructor(symbol.type))
    size = max(size, len(found.data), *(offset + 8 for offset, _, _ in found.pointers))
    cx.image.globals[link] = Global(
        link, node.name, size, node.position, bytes(found.data), tuple(found.pointers)
    )
    if node.owner.kind in FUNCTIONS or not (found.rest or has_destructor(symbol.type)):
        return None
    if THREAD_LOCAL in symbol.attributes:
        message = f"'{node.name}' is thread-local, so it must have a constant as its initializer."
        cx.problems.add(Unsupported(message), node.position)
    with cx.inside(Frame(f"{link}#start", f"the initializer of {node.name}")) as frame:
        with cx.at(node.position):
            _start(cx, node, symbol, found)
        functions.finish(cx)
    return frame.symbol


def _start(cx: Unit, node: Node, symbol: Symbol, found: StaticContents) -> None:
    with cx.full_expression():
        initializers.run_rest(cx, places.of_symbol(cx, symbol), found)
    if has_destructor(symbol.type):
        with cx.inside(Frame(f"{symbol.link}#end", f"the destructor of {node.name}")) as frame:
            objects.end_life(cx, places.of_symbol(cx, symbol))
            functions.finish(cx)
        at_exit(cx, frame.symbol)


def at_exit(cx: Unit, link: str) -> None:
    function = cx.image.symbol(link, link.partition("#")[0], Signature(VOID), cx.position)
    cx.library("atexit", [Value(BYTES, places.of_symbol(cx, function).pointer)], INT)


def once(cx: Unit, link: str) -> Place:
    """A new flag, of which the host and each card have their own."""
    symbol = cx.image.symbol(link, "a flag of the library", INT, cx.position)
    symbol.attributes = {ON_CARDS, "library"}
    cx.image.globals[link] = Global(link, symbol.name, INT.ir.size, cx.position)
    return places.of_symbol(cx, symbol)


def start_local(cx: Unit, node: Node) -> None:
    symbol = global_symbol(cx, node)
    found = _contents(cx, node, symbol)
    if found.rest or has_destructor(symbol.type):
        flag = once(cx, f"{symbol.link}#started")
        cx.image.symbols[f"{symbol.link}#started"].attributes |= symbol.attributes & {THREAD_LOCAL}
        with cx.nested() as body:
            places.store(cx, flag, number(INT, 1))
            _start(cx, node, symbol, found)
        is_first = cx.op("not", conversions.truth(cx, places.load(cx, flag)))
        cx.emit(
            Scope(
                next(cx.numbers),
                (If(is_first, tuple(body), (), cx.position),),
                cx.position,
                "critical",
                lock=f"the initializer of {node.name}()",
            )
        )
