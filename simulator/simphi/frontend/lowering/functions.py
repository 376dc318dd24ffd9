"""Begins and finishes functions, and outlines statements into functions of their own.

A parallel region, a task or an offload is outlined. The variables that it uses become its
parameters: by value if it only reads them and their address is never taken, or else by pointer.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from simphi.frontend.lowering import places
from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import INT, DataType, Scalar, Struct, Void, fixed_size
from simphi.frontend.lowering.unset import with_unset_checks
from simphi.frontend.lowering.values import Frame, Place, Symbol
from simphi.ir.nodes import Block, Expr, Load, Scope, Statement, Var
from simphi.ir.program import MOST_ARGUMENTS, Function
from simphi.ir.registers import InRegisters, plain_accesses, register
from simphi.ir.types import Type


def start(cx: Context, type: DataType) -> tuple[list[Var], Var | None]:
    """Makes room for the result. It returns the hidden parameters, and the result's variable."""
    if isinstance(type, Void):
        return [], None
    fixed_size(type)
    if isinstance(type, Struct):
        target = cx.variable(Type.POINTER)
        cx.frame.result = Place(type, target, "the result")
        return [target], None
    cx.frame.result = places.temporary(cx, type, "")
    assert isinstance(cx.frame.result.pointer, Var) and isinstance(type, Scalar)
    return [], register(cx.frame.result.pointer, 0, type.ir)


def finish(
    cx: Context, parameters: Sequence[Var] = (), result: Var | None = None, **traits: Any
) -> None:
    """Adds the current frame to the image, with what can leave memory moved to variables."""
    frame = cx.frame
    if len(parameters) > MOST_ARGUMENTS:
        raise SourceError(f"A function or a construct may take at most {MOST_ARGUMENTS} variables.")
    traits = {"on_cards": True, "has_accessors": cx.has_accessors, **traits}
    body = tuple(frame.block)
    plain = plain_accesses(body, {local.pointer: local.size for local in frame.locals})
    unset = {symbol.pointer for symbol in frame.unset.values()}
    cx.image.functions[frame.symbol] = Function(
        frame.symbol,
        frame.name,
        tuple(parameters),
        InRegisters(plain).block(with_unset_checks(body, frame.unset, plain, cx.numbers)),
        result,
        cx.position,
        tuple(
            replace(local, is_unset=local.pointer in unset)
            for local in frame.locals
            if local.pointer not in plain
        ),
        frame.addresses,
        frozenset(s.pointer for s in frame.captured if s.pointer in parameters),
        cx.file,
        **traits,
    )


def child(cx: Context, kind: str) -> Frame:
    """A frame for a statement that is to become a function of its own."""
    if cx.frame.kind == "scratch":
        raise Unsupported("A construct cannot stand inside this expression.")
    symbol = cx.image.new_link(f"{cx.frame.symbol}@{cx.position.line}")
    return Frame(symbol, cx.frame.name, kind, cx.frame)


def only_read(body: Block, symbols: list[Symbol]) -> list[Symbol]:
    """The scalars among them that the block only loads."""
    sizes = {s.pointer: s.type.ir.size for s in symbols if isinstance(s.type, Scalar)}
    uses = plain_accesses(body, sizes)
    return [
        symbol
        for symbol in symbols
        if symbol.pointer in uses and all(isinstance(use, Load) for use in uses[symbol.pointer])
    ]


def outline(
    cx: Context,
    kind: str,
    lower: Callable[[], None],
    given: list[Expr] | None = None,
    may_copy: Callable[[Symbol], bool] = lambda symbol: not symbol.escapes,
) -> tuple[str, list[Expr]]:
    """A function of what `lower` emits, and its arguments. `given` has variables that it uses."""
    with cx.inside(child(cx, kind)) as frame:
        with cx.scope():
            lower()
        by_value = only_read(tuple(frame.block), list(filter(may_copy, frame.captured)))
        frame.block = list(_ByValue(s.pointer for s in by_value).block(tuple(frame.block)))
        passed = [variable for variable in dict.fromkeys(given or ()) if isinstance(variable, Var)]
        parameters = [
            register(s.pointer, 0, _scalar_type(s)) if s in by_value else s.pointer
            for s in frame.captured
        ]
        finish(cx, parameters + passed)
    outer = [places.of_symbol(cx, symbol) for symbol in frame.captured]
    arguments = [
        places.load(cx, p, is_copied=True).expr if p.symbol in by_value else p.pointer
        for p in outer
    ]
    return frame.symbol, [*arguments, *passed]


class _ByValue(InRegisters):
    """It leaves the empty scopes that mark declarations as they are, so they can be found."""

    def statement(self, statement: Statement) -> Block:
        is_marker = isinstance(statement, Scope) and not statement.body
        return (statement,) if is_marker else super().statement(statement)


def _scalar_type(symbol: Symbol) -> Type:
    return symbol.type.ir if isinstance(symbol.type, Scalar) else INT.ir
