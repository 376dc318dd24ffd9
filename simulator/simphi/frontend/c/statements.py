"""Translates statements. The IR is structured, so every jump becomes an exit from a scope."""

from collections.abc import Iterator
from contextlib import contextmanager

from pycparser import c_ast

from simphi.frontend.c import declarations, directives, expressions, notation, operators, places
from simphi.frontend.c.context import Context, Jump
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Directive, Node
from simphi.frontend.c.types import Number, is_integer, promoted
from simphi.ir.folding import constant
from simphi.ir.nodes import Block, Directives, Exit, If, Scope, Statement, While

_DECLARATIONS = (c_ast.Decl, c_ast.Typedef, c_ast.StaticAssert)
LOOPS = (c_ast.For, c_ast.While, c_ast.DoWhile)
_LABELS = (c_ast.Label, c_ast.Case, c_ast.Default)
_JUMPS = {c_ast.Break: "break", c_ast.Continue: "continue", c_ast.Return: "return"}
_OTHERS = (c_ast.Compound, c_ast.If, c_ast.Switch, c_ast.Goto, c_ast.EmptyStatement, Directive)
NO_DIRECTIVES = Directives()


def is_expression(node: Node) -> bool:
    return not isinstance(node, (*_DECLARATIONS, *LOOPS, *_LABELS, *_JUMPS, *_OTHERS))


def _flat(items: list[Node]) -> Iterator[Node]:
    """With each label followed by its statements, not holding them."""
    for item in items:
        yield item
        if isinstance(item, _LABELS):
            yield from _flat([item.stmt] if isinstance(item, c_ast.Label) else item.stmts or [])


def sequence(cx: Context, items: list[Node], cases: dict[Node, int] | None = None) -> None:
    """A label ends a scope that began with the block. `cases` has the scopes of a switch."""
    frame, number = cx.frame, next(cx.numbers)
    start = len(frame.block) - (cases is not None)  # a switch has emitted its choice
    frame.blocks.append(number)
    for item in _flat(items):
        with cx.at(item):
            if not isinstance(item, _LABELS):
                statement(cx, item)
            elif (label := _label(cx, item, number, cases or {})) is not None:
                frame.block[start:] = [Scope(label, tuple(frame.block[start:]), cx.position)]
    frame.blocks.pop()


def _label(cx: Context, node: Node, block: int, cases: dict[Node, int]) -> int | None:
    if not isinstance(node, c_ast.Label):
        if node not in cases:
            raise unsupported("A case must stand directly in the block of its switch.")
        return cases[node]
    jump = cx.frame.jumps.get(f"{node.name}:")
    if jump is None or not all(block in blocks for _, blocks in jump.origins):
        return None
    return cx.frame.jumps.pop(f"{node.name}:").label


def block(cx: Context, node: Node) -> Block:
    with cx.nested() as found, cx.scope():
        if node is not None:
            sequence(cx, (node.block_items or []) if isinstance(node, c_ast.Compound) else [node])
    return tuple(found)


def statement(cx: Context, node: Node, hints: Directives = NO_DIRECTIVES) -> None:
    if isinstance(node, Directive):
        directives.directive(cx, node, hints)
    elif isinstance(node, LOOPS):
        _loop(cx, node, hints)
    elif notation.applies_to(node):
        notation.statement(cx, node, hints)
    else:
        if hints != NO_DIRECTIVES:
            cx.warn("directive-ignored", "This directive has no effect, since no loop follows it.")
        _plain(cx, node)


def _plain(cx: Context, node: Node) -> None:
    match node:
        case c_ast.Compound() | c_ast.Label():
            cx.emit(*block(cx, node))
        case c_ast.If():
            test = expressions.condition(cx, node.cond)
            cx.emit(If(test, block(cx, node.iftrue), block(cx, node.iffalse), cx.position))
        case c_ast.Switch():
            _switch(cx, node)
        case c_ast.Goto():
            cx.frame.jumps.setdefault(f"{node.name}:", Jump(next(cx.numbers)))
            cx.jump(f"{node.name}:")
        case c_ast.Break() | c_ast.Continue() | c_ast.Return():
            _jump(cx, node, _JUMPS[type(node)])
        case _ if isinstance(node, _DECLARATIONS):
            declarations.declare(cx, node)
        case _ if is_expression(node):
            expressions.effect(cx, node)


def _jump(cx: Context, node: Node, name: str) -> None:
    if name not in cx.frame.jumps:
        raise CError(f"This {name} is outside any loop, or would leave an OpenMP or offload block.")
    if name == "return" and node.expr is not None:
        if cx.frame.result:
            places.store(cx, cx.frame.result, expressions.value(cx, node.expr))
        else:
            expressions.effect(cx, node.expr)
    cx.jump(name)


@contextmanager
def leavable(cx: Context, name: str) -> Iterator[Jump]:
    """What is emitted inside is a scope that `break` or `continue` leaves."""
    jumps, jump = cx.frame.jumps, Jump(next(cx.numbers))
    outer, jumps[name] = jumps.get(name), jump
    try:
        with cx.nested() as body:
            yield jump
    finally:
        del jumps[name]
        jumps |= {name: outer} if outer else {}
    cx.emit(*([Scope(jump.label, tuple(body), cx.position)] if jump.origins else body))


@contextmanager
def closed(cx: Context) -> Iterator[None]:
    """No jump may leave what is emitted inside."""
    frame = cx.frame
    jumps, blocks, frame.jumps, frame.blocks = frame.jumps, frame.blocks, {}, []
    try:
        yield
    finally:
        for name, jump in frame.jumps.items():
            for position, _ in jump.origins:
                cx.problems.add(CError(f"goto cannot leave this block for '{name}'."), position)
        frame.jumps, frame.blocks = jumps, blocks


def _loop(cx: Context, node: Node, hints: Directives) -> None:
    def test(condition: Node) -> None:
        if isinstance(condition, c_ast.BinaryOp) and condition.op == "&&":  # the first may count
            test(condition.left)
            test(condition.right)
        elif condition is not None:
            ends = cx.op("not", expressions.condition(cx, condition))
            with cx.nested() as leaves:
                cx.jump("break")
            cx.emit(If(ends, tuple(leaves), (), cx.position))

    with cx.scope():
        if isinstance(node, c_ast.For):
            initialize(cx, node.init)
        with leavable(cx, "break"):
            with cx.nested() as body:
                if not isinstance(node, c_ast.DoWhile):
                    test(node.cond)
                with leavable(cx, "continue"):
                    cx.emit(*block(cx, node.stmt))
                if isinstance(node, c_ast.DoWhile):
                    test(node.cond)
                elif getattr(node, "next", None) is not None:
                    expressions.effect(cx, node.next)
            cx.emit(While(tuple(body), cx.frame.name, cx.position, hints))


def initialize(cx: Context, first: Node) -> None:
    """The first part of a `for`."""
    if isinstance(first, c_ast.DeclList):
        for declaration in first.decls:
            declarations.declare(cx, declaration)
    elif first is not None:
        expressions.effect(cx, first)


def _switch(cx: Context, node: Node) -> None:
    chosen = expressions.value(cx, node.cond)
    if not (isinstance(chosen.type, Number) and is_integer(chosen.type)):
        raise CError(f"A switch needs an integer, not a value of the type {chosen.type}.")
    key = cx.pinned(operators.converted(cx, chosen, promoted(chosen.type)).expr)
    items = (node.stmt.block_items or []) if isinstance(node.stmt, c_ast.Compound) else [node.stmt]
    cases = {n: next(cx.numbers) for n in _flat(items) if isinstance(n, c_ast.Case | c_ast.Default)}
    with cx.scope(), leavable(cx, "break") as end:
        tests: list[Statement] = []
        seen, otherwise = set(), end.label
        for case, label in cases.items():
            with cx.at(case):
                number = None
                if isinstance(case, c_ast.Case):
                    number = constant(key.type, expressions.constant(cx, case.expr, "A case"))
                    leave = Exit(label, cx.position)
                    tests.append(If(cx.op("eq", key, number), (leave,), (), cx.position))
                if number in seen:
                    raise CError("This switch has the same case twice.")
                seen.add(number)
                otherwise = label if number is None else otherwise
        end.origins.append((cx.position, ()))
        cx.emit(Scope(next(cx.numbers), (*tests, Exit(otherwise, cx.position)), cx.position))
        sequence(cx, items, cases)
