"""Translates the statements of control, and hands every other one to its own module."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from simphi.frontend.directives.directive import Directive
from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.fortran import (
    allocation,
    arrays,
    assignments,
    callees,
    calls,
    constructs,
    expressions,
    jumps,
    loops,
    masked,
    operators,
    overlap,
    scalars,
    strings,
    syntax,
    transfers,
    variables,
)
from simphi.frontend.fortran.arguments import Actual
from simphi.frontend.fortran.constructors import counter_of
from simphi.frontend.fortran.designators import OPEN_END, anchored, anchored_array
from simphi.frontend.fortran.forms import form_of, variable_type
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.scopes import Entity
from simphi.frontend.fortran.syntax import Arm, Item, Node, Triplet
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import CHARACTER, Array, Operand, Scalar, literal, string
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import LONG, VOID
from simphi.frontend.lowering.values import Value, integer
from simphi.ir.build import TRUE
from simphi.ir.nodes import Const, Directives, Expr, If


def sequence(cx: Unit, items: Sequence[Item]) -> None:
    jumps.sequence(cx, items, partial(statement, cx))


def statement(cx: Unit, item: Item, hints: Directives = NO_HINTS) -> None:
    """`hints` are for the loop that it is, or for those of its arrays."""
    with cx.at(item.position), cx.full_expression():
        match item:
            case Directive():
                constructs.translate(cx, item, hints)
            case syntax.Do(None, test, body, name):
                loops.while_loop(cx, test, partial(sequence, cx, body), hints, name)
            case syntax.Do(syntax.Range() as range, _, body, name):
                _check_counter(range, body)
                loops.counted_loop(cx, range, partial(sequence, cx, body), hints, name)
            case syntax.Forall(is_concurrent=True):
                _concurrent(cx, item, hints)
            case syntax.Forall():
                masked.forall(cx, item, hints)
            case syntax.Where():
                masked.where(cx, item, hints)
            case syntax.Assignment():
                _assignment(cx, item, hints)
            case _:
                if hints != NO_HINTS:
                    cx.warn(
                        "directive-ignored",
                        "This directive has no effect, since no loop follows it.",
                    )
                _PLAIN[type(item)](cx, item)


def _check_counter(range: syntax.Range, body: Sequence[Item]) -> None:
    for part in syntax.walk(body):
        is_set = isinstance(part, syntax.Assignment) and part.target == range.counter
        if is_set or (
            isinstance(part, syntax.Do) and part.range and part.range.counter == range.counter
        ):
            raise invalid(
                f"Line {part.position.line} changes '{range.counter}', which counts this loop."
            )


def _assignment(cx: Unit, node: syntax.Assignment, hints: Directives) -> None:
    value, target = cx.designated(node.value), cx.designated(node.target)
    root = cx.names.find(str(syntax.root_of(node.target)))
    is_followed = target.uses and target.uses[0].followed is not None
    if not target.is_variable or (
        isinstance(root, Entity) and root.has("intent(in)") and not is_followed
    ):
        raise invalid(
            f"{node.target} cannot be assigned to: it is a constant, a function or `intent(in)`."
        )
    actuals = [Actual(node.target, target), Actual(node.value, value)]
    if cx.names.specifics("=") and (procedure := callees.specific(cx, "=", actuals)):
        if target.uses and overlap.meets(cx, target.uses[0], value.uses):
            copy = assignments.copied(cx, assignments.with_values(cx, value))
            actuals[1] = Actual(node.value, copy)
        calls.call(cx, procedure, actuals, is_function=False)
        return
    if not (isinstance(value, Array) and value.fill):
        value = assignments.with_values(cx, value)
    if isinstance(target, Array) and OPEN_END in target.extents:
        assignments.with_values(cx, target)
    assignments.assign(cx, target, value, hints)


def _concurrent(cx: Unit, node: syntax.Forall, hints: Directives) -> None:
    """Its counters are its own, and its innermost loop is as under `ivdep`."""
    body = node.body
    if node.mask:
        body = [
            syntax.Branch([Arm((node.mask,), body, position=node.position)], position=node.position)
        ]
    own, name = replace(hints, sections=True), node.name
    action = partial(sequence, cx, body)
    with cx.scope():
        for range in masked.innermost_first(node.ranges, node.body):
            entity = counter_of(cx, range)
            cx.declare(
                places.new_variable(cx, entity.name, variable_type(cx, form_of(cx, entity)), entity)
            )
            action, own, name = (
                partial(loops.counted_loop, cx, range, action, own, name),
                NO_HINTS,
                "",
            )
        action()


def _arms(cx: Unit, arms: Sequence[Arm], test: Callable[[Sequence[Node]], Expr]) -> None:
    if not arms:
        return
    condition: Expr = TRUE
    with cx.at(arms[0].position):
        condition = test(arms[0].tests) if arms[0].tests else TRUE
    with cx.nested() as then:
        sequence(cx, arms[0].body)
    with cx.nested() as otherwise:
        _arms(cx, arms[1:], test)
    if isinstance(condition, Const):
        cx.emit(*(then if condition.value else otherwise))
    else:
        cx.emit(If(condition, tuple(then), tuple(otherwise), arms[0].position))


def _leavable(cx: Unit, name: str, word: str = "exit") -> AbstractContextManager[object]:
    return cx.leavable(f"{word} {name}") if name else nullcontext()


def _branch(cx: Unit, node: syntax.Branch) -> None:
    with _leavable(cx, node.name):
        _arms(cx, node.arms, lambda tests: loops.condition(cx, tests[0]))


def _select(cx: Unit, node: syntax.Select) -> None:
    value = scalars.held(cx, cx.scalar(node.value))

    def matches(case: Node) -> Expr:
        ends = (
            ((">=", case.start), ("<=", case.stop))
            if isinstance(case, Triplet)
            else (("==", case),)
        )
        return cx.all_of(
            [
                scalars.truth(cx, operators.applied(cx, x, value, cx.scalar(end)))
                for x, end in ends
                if end
            ]
        )

    with _leavable(cx, node.name):
        arms = sorted(node.arms, key=lambda arm: not arm.tests)
        _arms(cx, arms, lambda cases: reduce(partial(cx.op, "or"), map(matches, cases)))


def _by_number(cx: Unit, number: Expr, labels: Sequence[int]) -> None:
    number = cx.pinned(number)
    for place, label in enumerate(labels, 1):
        with cx.only_if(cx.op("eq", number, integer(place))):
            jumps.go_to(cx, label)


def _goto(cx: Unit, node: syntax.Goto) -> None:
    if node.value is None:
        jumps.go_to(cx, node.labels[0])
    elif not node.is_arithmetic:
        _by_number(cx, scalars.index_of(cx, node.value), node.labels)
    else:
        value = scalars.held(cx, cx.scalar(node.value))
        for relation, label in zip(("<", "=="), node.labels, strict=False):
            with cx.only_if(
                scalars.truth(
                    cx, operators.applied(cx, relation, value, literal(cx.default_integer, 0))
                )
            ):
                jumps.go_to(cx, label)
        jumps.go_to(cx, node.labels[2])


def _call(cx: Unit, node: syntax.Call) -> None:
    found = expressions.called(cx, node.name, node.arguments, is_function=False)
    if node.labels:
        if not isinstance(found, Scalar):
            raise invalid(f"No source file gives {node.name} alternate returns.")
        _by_number(cx, scalars.index(cx, found), node.labels)


def _leave(cx: Unit, node: syntax.Leave) -> None:
    if node.alternative:
        if not (cx.frame.result and "alternate returns" in cx.names.unit.attributes):
            raise invalid("Only a subroutine with `*` among its dummies has alternate returns.")
        places.store(cx, cx.frame.result, Value(LONG, scalars.index_of(cx, node.alternative)))
    name = f"{node.word} {node.name}" if node.name else loops.JUMPS[node.word]
    if name not in cx.frame.jumps:
        raise invalid(
            f"This `{node.word}` has no construct to leave, or would leave a directive's."
        )
    cx.jump(name)


def _stop(cx: Unit, node: syntax.Stop) -> None:
    """A number is the status. A string goes to the standard error."""
    code, status = node.code and cx.scalar(node.code), integer(node.is_error)
    if code and code.type == CHARACTER:
        text = strings.joined(cx, string(b"ERROR STOP " if node.is_error else b"STOP "), code)
        strings.routine(cx, "complain", text, result=VOID)
    cx.routine("exit", VOID, scalars.index(cx, code) if code and code.type != CHARACTER else status)


def _block(cx: Unit, node: syntax.Block) -> None:
    with _leavable(cx, node.name, node.left_by), cx.scope(), cx.within(node.scope or cx.names):
        if node.scope:
            variables.declare_all(cx, node.scope)
        sequence(cx, node.body)


def _associate(cx: Unit, node: syntax.Associate) -> None:
    if any(
        isinstance(x, Directive) and x.words[0] in ("omp", "offload") for x in syntax.walk(node)
    ):
        raise unsupported("An OpenMP or offload directive inside `associate`")

    def fixed(value: Operand) -> Operand:
        if not value.is_variable or (isinstance(value, Array) and not value.strides):
            return assignments.copied(cx, value)
        if isinstance(value, Array):
            arrays.check_ends(cx, value)
            return anchored_array(cx, value)
        is_whole = value.place and value.place.symbol  # so it may stay in a register
        return replace(value, storage=None) if is_whole else anchored(cx, value)

    scope = node.block.scope
    bound = {scope.entities[name]: fixed(cx.evaluated(x)) for name, x in node.selectors.items()}
    with cx.within(cx.names, bound):
        _block(cx, node.block)


_PLAIN: dict[type, Callable[[Unit, Any], None]] = {
    syntax.Allocation: allocation.statement,
    syntax.Associate: _associate,
    syntax.Block: _block,
    syntax.Branch: _branch,
    syntax.Call: _call,
    syntax.Goto: _goto,
    syntax.Label: lambda cx, node: None,
    syntax.Leave: _leave,
    syntax.PointerAssignment: allocation.pointer_assignment,
    syntax.Select: _select,
    syntax.Stop: _stop,
    syntax.Transfer: transfers.statement,
}
