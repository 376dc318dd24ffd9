"""Translates `do` loops, in the form that C's `for` has, so that one optimizer counts both."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.fortran import scalars
from simphi.frontend.fortran.designators import trips
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.syntax import Node, Range
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import ONE, ZERO, Data, known, made
from simphi.ir.build import FALSE
from simphi.ir.constants import constant
from simphi.ir.nodes import Directives, Expr, While
from simphi.ir.types import Type


@contextmanager
def _named(cx: Unit, word: str, name: str) -> Iterator[None]:
    """What `exit` or `cycle` leaves, with or without the construct's name."""
    with cx.leavable({"exit": "break", "cycle": "continue"}[word]):
        with cx.leavable(f"{word} {name}") if name else nullcontext():
            yield


def _repeat(
    cx: Unit,
    goes_on: Callable[[], Expr] | None,
    body: Callable[[], None],
    step: Callable[[], object] | None,
    hints: Directives,
    name: str,
) -> None:
    with _named(cx, "exit", name):
        with cx.nested() as iteration:
            with cx.only_if(cx.op("not", goes_on()) if goes_on else FALSE):
                if goes_on:
                    cx.jump("break")
            with _named(cx, "cycle", name):
                body()
            if step:
                step()
        cx.emit(While(tuple(iteration), cx.frame.name, cx.position, hints, bool(step)))


def condition(cx: Unit, node: Node) -> Expr:
    """With its temporaries ended."""
    with cx.full_expression():
        kept = len(cx.frame.temporaries)
        found = scalars.truth(cx, cx.scalar(node))
        return cx.pinned(found) if cx.frame.temporaries[kept:] else found


def while_loop(
    cx: Unit, test: Node | None, body: Callable[[], None], hints: Directives, name: str
) -> None:
    _repeat(cx, test and (lambda: condition(cx, test)), body, None, hints, name)


def counted_loop(
    cx: Unit, range: Range, body: Callable[[], None], hints: Directives = NO_HINTS, name: str = ""
) -> None:
    """It counts in a variable of its own, since the user's may be in memory."""
    counter = cx.scalar(range.counter)
    if not counter.is_variable or counter.type.category != "integer":
        raise invalid(f"The counter '{range.counter}' must be an integer variable.")
    type = Data("integer", max(counter.type.kind, 4))
    with cx.full_expression():
        start, stop, step = (
            cx.pinned(scalars.parts(cx, scalars.converted(cx, cx.scalar(x), type))[0])
            if x
            else constant(type.ir, 1)
            for x in (range.start, range.stop, range.step)
        )
    if known(step) == 0:
        raise invalid("The step of a loop cannot be 0.")
    if known(step):
        own, stride, relation = (
            cx.variable(type.ir, str(range.counter)),
            step,
            "le" if (known(step) or 0) > 0 else "ge",
        )
        value: Expr = cx.assign(own, start)
    else:
        stop = cx.pinned(trips(cx, *(cx.cast(x, Type.I64) for x in (start, stop, step))))
        own, stride, relation = (
            cx.assign(cx.variable(Type.I64, str(range.counter)), ZERO),
            ONE,
            "lt",
        )
        value = cx.op("add", start, cx.op("mul", cx.cast(own, type.ir), step))

    def iteration() -> None:
        scalars.store(cx, counter, made(type, value))
        body()

    _repeat(
        cx,
        lambda: cx.op(relation, own, stop),
        iteration,
        lambda: cx.assign(own, cx.op("add", own, stride)),
        hints,
        name,
    )
    scalars.store(cx, counter, made(type, value))
