"""Translates statements. The IR is structured, so every jump becomes an exit from a scope."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile

from simphi.frontend.c import complex_numbers, notation
from simphi.frontend.c.gotos import LABELS, Gotos, cases_of
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import has_destructor
from simphi.frontend.c.unit import STATEMENT, VALUE, Unit, kind_of, unsupported_node
from simphi.frontend.directives import constructs, tables
from simphi.frontend.directives.directive import Directive
from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import BYTES, SIZE, Number, promoted
from simphi.frontend.lowering.values import NOTHING, Jump, Value, integer, number
from simphi.ir.build import FALSE
from simphi.ir.constants import constant
from simphi.ir.nodes import Assign, Const, Directives, Exit, Expr, If, Scope, Var, While
from simphi.ir.types import Type

Item = Node | Directive

LOOPS = ("ForStmt", "WhileStmt", "DoStmt", "CXXForRangeStmt")
_SEEK = Var(Type.I64, "#label")  # the number of the label that is being sought, or 0
_WITHOUT_EFFECT = re.compile(r"(?:\s|;|\\[nt]|nop|pause|rep|cpuid|[lms]fence)*")


def as_item(node: Item) -> Item:
    """A directive's marker becomes the directive, with any statement that the marker holds."""
    if isinstance(node, Directive):
        return node
    is_prefix = node.kind == "IfStmt" and len(node.inner) == 3
    marker, items = (node.inner[0] if is_prefix else node).bare.marker
    if not isinstance(marker, Directive):
        return node
    return replace(
        marker.mapped(items.__getitem__), statement=as_item(node.inner[2]) if is_prefix else None
    )


def items_of(nodes: Sequence[Node]) -> list[Item]:
    """With each label followed by its statement, and each directive holding the next one."""
    found: list[Item] = []
    for item in map(as_item, reversed(list(_flat(nodes)))):
        is_open = isinstance(item, Directive) and not (item.statement or tables.stands_alone(item))
        if isinstance(item, Directive) and is_open and found and not _is_no_statement(found[-1]):
            item.statement = found.pop()
        found.append(item)
    return found[::-1]


def _is_no_statement(item: Item) -> bool:
    is_section = isinstance(item, Directive) and item.words == ("omp", "section")
    return is_section or (isinstance(item, Node) and item.kind in ("DeclStmt", *LABELS))


def _flat(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        while node.kind in (*LABELS, "AttributedStmt"):
            yield from [node] * (node.kind in LABELS)
            node = node.inner[-1]
        yield node


def statement(cx: Unit, item: Item, hints: Directives = NO_HINTS) -> None:
    item = as_item(item)
    with cx.at(item.position), cx.full_expression():
        if isinstance(item, Directive):
            constructs.translate(cx, item, hints)
        elif item.kind in LOOPS:
            _loop(cx, item, hints)
        elif notation.applies_to(item):
            notation.statement(cx, item, hints)
        else:
            if hints != NO_HINTS:
                cx.warn(
                    "directive-ignored", "This directive has no effect, since no loop follows it."
                )
            if "valueCategory" in item.data:
                cx.effect(item)
            elif item.kind in STATEMENT:
                STATEMENT[item.kind](cx, item)
            else:
                raise unsupported_node(item)


# Blocks and labels


def _is_sought(cx: Unit, numbers: Sequence[int]) -> Expr:
    found: Expr = FALSE
    for label in numbers:
        found = cx.op("or", found, cx.op("eq", _SEEK, integer(label)))
    return found


@contextmanager
def _unless_seeking(cx: Unit, node: Node) -> Iterator[None]:
    """What is emitted inside is skipped on the way to a label in the statement."""
    if node not in cx.gotos.sought:
        yield
        return
    with cx.nested() as block:
        yield
    cx.emit(If(cx.op("eq", _SEEK, integer(0)), tuple(block), (), cx.position))


def sequence(
    cx: Unit, items: Sequence[Item], opening: Callable[[], dict[Node, int]] = dict
) -> None:
    """Each label ends a scope that began with the block. A switch's `opening` gives its cases'."""
    frame, start = cx.frame, len(cx.frame.block)
    ends: dict[Item, list[int]] = {case: [label] for case, label in opening().items()}
    jumps: dict[Item, Jump] = {}
    for node in (x for x in items if isinstance(x, Node)):
        if node in cx.gotos.sought:
            ends.setdefault(node, []).append(label := next(cx.numbers))
            leave = Exit(label, cx.position)
            cx.emit(If(_is_sought(cx, cx.gotos.sought[node]), (leave,), (), cx.position))
        if node.kind == "LabelStmt" and node not in cx.gotos.numbers:
            jumps[node] = frame.jumps[_goto(node)] = cx.new_jump()
    for item in items:
        for jump in jumps.values():
            jump.cleanups = len(frame.cleanups)
        if item in jumps and (jump := jumps.pop(item)).is_used:
            ends.setdefault(item, []).append(jump.label)
        for label in ends.get(item, ()):
            frame.block[start:] = [Scope(label, tuple(frame.block[start:]), item.position)]
        if isinstance(item, Directive) or item.kind not in LABELS:
            statement(cx, item)
        elif item in cx.gotos.numbers:
            cx.emit(Assign(_SEEK, integer(0), item.position))


def _goto(label: Node) -> str:
    return f"goto {label.get('declId')}"


def block(cx: Unit, node: Node, opening: Callable[[], dict[Node, int]] = dict) -> None:
    with cx.scope():
        block_items(
            cx, node, items_of(node.inner if node.kind == "CompoundStmt" else [node]), opening
        )


def block_items(
    cx: Unit, node: Node, items: Sequence[Item], opening: Callable[[], dict[Node, int]] = dict
) -> None:
    """A block that a jump starts anew is a loop."""
    if not (labels := cx.gotos.owned.get(node)):
        sequence(cx, items, opening)
        return
    again, done, at = next(cx.numbers), next(cx.numbers), cx.position
    cx.frame.jumps |= {_goto(label): Jump(again, len(cx.frame.cleanups)) for label in labels}
    with cx.nested() as body:
        sequence(cx, items, opening)
    cx.emit(
        Scope(done, (While((Scope(again, (*body, Exit(done, at)), at),), cx.frame.name, at),), at)
    )


@STATEMENT.of("GotoStmt")
def _goto_statement(cx: Unit, node: Node) -> None:
    label = cx.gotos.labels[node.get("targetLabelDeclId")]
    if label in cx.gotos.numbers:
        cx.emit(Assign(_SEEK, integer(cx.gotos.numbers[label]), cx.position))
    cx.jump(_goto(label))


@VALUE.of("AddrLabelExpr")
def _label_address(cx: Unit, node: Node) -> Value:
    """A label's address, which is its number.

    A static table of them is filled outside its function.
    """
    assert node.owner.body
    gotos = Gotos(node.owner.body)
    return Value(BYTES, Const(Type.POINTER, gotos.numbers[gotos.labels[node.get("labelDeclId")]]))


@STATEMENT.of("IndirectGotoStmt")
def _computed_goto(cx: Unit, node: Node) -> None:
    cx.emit(Assign(_SEEK, cx.cast(cx.value(node.inner[0]).expr, Type.I64), cx.position))
    cx.jump(_goto(cx.gotos.addressed[0]))


@VALUE.of("StmtExpr")
def _statement_expression(cx: Unit, node: Node) -> Value:
    """GNU C's `({ ...; value; })`."""
    items = items_of(node.inner[0].inner)
    last = (
        items[-1]
        if items and isinstance(items[-1], Node) and "valueCategory" in items[-1].data
        else None
    )
    with cx.scope():
        block_items(cx, node.inner[0], items[:-1] if last else items)
        return places.pinned(cx, cx.value(last)) if isinstance(last, Node) else NOTHING


# Branches


def _test(cx: Unit, node: Node) -> Expr:
    return complex_numbers.truth(cx, cx.value(node))


@STATEMENT.of("IfStmt")
def _if(cx: Unit, node: Node) -> None:
    """A declaration may come before the condition."""
    arms = 1 + bool(node.get("hasElse"))
    *before, condition = node.inner[:-arms]
    with cx.scope():
        sought = _is_sought(cx, _inside(cx, node.inner[-arms])) if node in cx.gotos.sought else None
        chosen = cx.assign(cx.variable(Type.BOOL), sought) if sought else None
        with _unless_seeking(cx, node):
            for declaration in before:
                statement(cx, declaration)
            test = cx.assign(chosen, _test(cx, condition)) if chosen else _test(cx, condition)
        then, otherwise = (*(cx.block(arm) if arm else () for arm in node.inner[-arms:]), ())[:2]
        cx.emit(If(test, then, otherwise, cx.position))


def _inside(cx: Unit, node: Node) -> list[int]:
    return [cx.gotos.numbers[x] for x in node.descendants() if x in cx.gotos.numbers]


@STATEMENT.of("SwitchStmt")
def _switch(cx: Unit, node: Node) -> None:
    *before, condition, body = node.inner
    labels = {case: next(cx.numbers) for case in cases_of(node) if case not in cx.gotos.numbers}

    def go_to(case: Node | None) -> tuple[Assign | Exit, ...]:
        if case in cx.gotos.numbers:
            return Assign(_SEEK, integer(cx.gotos.numbers[case]), cx.position), Exit(
                chosen, cx.position
            )
        return (Exit(labels[case] if case else end.label, cx.position),)

    def choose() -> None:
        found = cx.value(condition)
        assert isinstance(found.type, Number)
        key, otherwise = (
            cx.pinned(conversions.converted(cx, found, promoted(found.type)).expr),
            None,
        )
        for case in cases_of(node):
            ends = [constant(key.type, cx.constant(x, "A case")) for x in case.inner[:-1]]
            if len(ends) == 2:
                within = cx.op("and", cx.op("ge", key, ends[0]), cx.op("le", key, ends[1]))
                cx.emit(If(within, go_to(case), (), case.position))
            elif ends:
                cx.emit(If(cx.op("eq", key, ends[0]), go_to(case), (), case.position))
            else:
                otherwise = case
        cx.emit(*go_to(otherwise))

    def opening() -> dict[Node, int]:
        with cx.nested() as tests, _unless_seeking(cx, body if body in cx.gotos.owned else node):
            choose()
        cx.emit(Scope(chosen, tuple(tests), cx.position))
        return labels

    chosen = next(cx.numbers)
    with cx.scope():
        for declaration in before:
            statement(cx, declaration)
        with cx.leavable("break") as end:
            end.is_used = True
            block(cx, body, opening)


# Loops


def _loop(cx: Unit, node: Node, hints: Directives) -> None:
    def test(condition: Node) -> None:
        inner = condition.bare if condition.kind == "ParenExpr" else condition
        if (
            kind_of(inner) == "BinaryOperator" and inner.get("opcode") == "&&"
        ):  # the first may count
            test(inner.inner[0])
            test(inner.inner[1])
        elif condition:
            ends = cx.op("not", _test(cx, condition))
            with cx.nested() as leaves:
                cx.jump("break")
            cx.emit(If(ends, tuple(leaves), (), cx.position))

    def begin_iteration() -> None:
        for declaration in declared:
            statement(cx, declaration)
        test(condition)
        for declaration in element:
            statement(cx, declaration)

    first, declared, condition, step, element, body = _loop_parts(node)
    with cx.scope():
        with _unless_seeking(cx, node):
            for part in first:
                statement(cx, part)
        with cx.leavable("break"):
            with cx.nested() as iteration, cx.scope():
                if node.kind != "DoStmt":
                    with _unless_seeking(cx, node):
                        begin_iteration()
                with cx.leavable("continue"):
                    cx.statement(body)
                if node.kind == "DoStmt":
                    test(condition)
                with cx.nested() as steps:
                    for part in step:
                        statement(cx, part)
                cx.emit(*operators.unchecked_block(tuple(steps)))
            cx.emit(
                While(tuple(iteration), cx.frame.name, cx.position, hints, bool(step and condition))
            )


def _loop_parts(node: Node) -> tuple[list[Node], list[Node], Node, list[Node], list[Node], Node]:
    """The start, the test's declaration, the test, the step, a range's element, and the body."""
    parts = node.inner
    if node.kind == "DoStmt":
        return [], [], parts[1], [], [], parts[0]
    if node.kind == "WhileStmt":
        return [], parts[:-2], parts[-2], [], [], parts[-1]
    if node.kind == "ForStmt":
        first, declared, step = ([part] if part else [] for part in (parts[0], parts[1], parts[3]))
        return first, declared, parts[2], step, [], parts[4]
    return list(filter(None, parts[:4])), [], parts[4], parts[5:6], parts[6:7], parts[7]


# The rest


STATEMENT.of("CompoundStmt", "AttributedStmt", *LABELS)(block)
STATEMENT.of("NullStmt")(lambda cx, node: None)
STATEMENT.of("BreakStmt")(lambda cx, node: cx.jump("break"))
STATEMENT.of("ContinueStmt")(lambda cx, node: cx.jump("continue"))
STATEMENT.of("CXXTryStmt")(lambda cx, node: statement(cx, node.inner[0]))  # a throw ends the run


@STATEMENT.of("ReturnStmt")
def _return(cx: Unit, node: Node) -> None:
    result = cx.frame.result
    for given in node.inner:
        named = (x.referenced for x in given.descendants() if x.kind == "DeclRefExpr")
        is_there = (
            result and has_destructor(result.type) and any(x and x.get("nrvo") for x in named)
        )
        if not result:
            cx.effect(given)
        elif not (is_there and given.bare.kind == "CXXConstructExpr"):
            cx.into(given, result)
    cx.jump("return")


@STATEMENT.of("GCCAsmStmt")
def _assembly(cx: Unit, node: Node) -> None:
    """Only a reading of the time stamp counter, and what merely orders instructions."""
    words = [token.text for token in node.tokens]
    code = "".join(word[1:-1] for word in takewhile(lambda x: x[0] != ":", words) if word[0] == '"')
    others, readings = re.subn(r"rdtscp?|\.byte 0x0f, ?0x31", "", code.lower())
    registers = [word.strip('"=&') for word in words if word.startswith('"=')]
    if not _WITHOUT_EFFECT.fullmatch(others) or (registers and not readings):
        raise Unsupported("Assembly is not supported, but for rdtsc and barriers.")
    ticks = cx.library("__rdtsc", [], SIZE) if readings else NOTHING
    for register, operand in zip(registers, node.inner, strict=False):
        parts = {"a": ("&", 2**32 - 1), "A": ("&", 2**32 - 1), "d": (">>", 32)}
        operator, amount = parts.get(register, ("&", 0))
        places.store(
            cx, cx.place(operand), operators.binary(cx, operator, ticks, number(SIZE, amount))
        )
