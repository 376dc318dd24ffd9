"""Translates `do` loops, in the form that C's `for` has, so that one optimizer counts both."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.fortran import scalars
from simphi.frontend.fortran.designators import trips
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.syntax import Node, Range
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import ONE, ZERO, Data, Scalar, known, literal, made
from simphi.ir import walk
from simphi.ir.build import FALSE
from simphi.ir.nodes import Directives, Expr, While
from simphi.ir.types import Type

JUMPS = {"exit": "break", "cycle": "continue", "return": "return"}  # as directives know them


@contextmanager
def _named(cx: Unit, word: str, name: str) -> Iterator[None]:
    """What `exit` or `cycle` leaves, with or without the construct's name."""
    named = cx.leavable(f"{word} {name}") if name else nullcontext()
    with cx.leavable(JUMPS[word]), named:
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
    """Evaluates a condition, and ends the temporaries that it needed."""
    with cx.full_expression():
        kept = len(cx.frame.temporaries)
        found = scalars.truth(cx, cx.scalar(node))
        return cx.pinned(found) if cx.frame.temporaries[kept:] else found


def while_loop(
    cx: Unit, test: Node | None, body: Callable[[], None], hints: Directives, name: str
) -> None:
    _repeat(cx, partial(condition, cx, test) if test else None, body, None, hints, name)


def counted_loop(
    cx: Unit, range: Range, body: Callable[[], None], hints: Directives = NO_HINTS, name: str = ""
) -> None:
    """It counts in a variable of its own, since the user's may be in memory."""
    counter = cx.scalar(range.counter)
    if counter.is_variable and counter.type.category == "real":
        _real_loop(cx, counter, range, body, hints, name)
        return
    if not counter.is_variable or counter.type.category != "integer":
        raise invalid(f"The counter '{range.counter}' must be an integer variable.")
    type = Data("integer", max(counter.type.kind, 4))
    with cx.full_expression():
        start, stop, step = (_figure(cx, x, type) for x in (range.start, range.stop, range.step))
    if (size := known(step)) == 0:
        raise invalid("The step of a loop cannot be 0.")
    count = trips(cx, *(cx.cast(x, Type.I64) for x in (start, stop, step)))
    own = cx.assign(
        cx.variable(type.ir if size else Type.I64, str(range.counter)), start if size else ZERO
    )
    test = (
        cx.op("le" if size > 0 else "ge", own, stop) if size else cx.op("lt", own, cx.pinned(count))
    )
    is_left_early = False

    def after(steps: Expr) -> Scalar:
        return made(type, cx.op("add", start, cx.op("mul", cx.cast(steps, type.ir), step)))

    current = made(type, own) if size else after(own)

    def iteration() -> None:
        nonlocal is_left_early
        with cx.nested() as block:
            scalars.store(cx, counter, current)
            body()
        cx.emit(*block)
        is_left_early = bool(walk.escapes(tuple(block)))

    advance = partial(cx.assign, own, cx.op("add", own, step if size else ONE))
    _repeat(cx, lambda: test, iteration, advance, hints, name)
    scalars.store(cx, counter, current if is_left_early else after(count))


def _real_loop(
    cx: Unit, counter: Scalar, range: Range, body: Callable[[], None], hints: Directives, name: str
) -> None:
    """Fortran 77 allows it. Its trips are fixed at the start, and its step is added in each."""
    with cx.full_expression():
        given = range.start, range.stop, range.step
        start, stop, step = (_figure(cx, x, counter.type) for x in given)
    span = cx.op("add", cx.op("sub", stop, start), step)
    left = cx.assign(cx.variable(Type.I64), cx.cast(cx.op("div", span, step), Type.I64))
    scalars.store(cx, counter, made(counter.type, start))

    def advance() -> None:
        following = cx.op("add", scalars.parts(cx, counter)[0], step)
        scalars.store(cx, counter, made(counter.type, following))
        cx.assign(left, cx.op("sub", left, ONE))

    _repeat(cx, lambda: cx.op("gt", left, ZERO), body, advance, hints, name)


def _figure(cx: Unit, node: Node | None, type: Data) -> Expr:
    value = scalars.converted(cx, cx.scalar(node), type) if node else literal(type, 1)
    return scalars.held(cx, value).parts[0]
