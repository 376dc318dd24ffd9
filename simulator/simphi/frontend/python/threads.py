"""Gives the threads of a parallel loop their numbers, and arrays of their own to reduce into.

A loop that uses `THREAD` becomes two: a parallel one over the threads, and inside it a serial one
over that thread's part of a static schedule. So races, strides and false sharing are those of the
threads, with no further analysis.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from simphi.frontend.python import arrays, elementwise, slices
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.outside import Outside
from simphi.frontend.python.source import own_nodes
from simphi.frontend.python.temporaries import SERIAL, Indices, allocate, dense_strides, fill, nest
from simphi.frontend.python.values import ArrayPart, integer
from simphi.frontend.signature import SHARING, THREADS
from simphi.ir import walk
from simphi.ir.build import op
from simphi.ir.nodes import Assign, Block, Directives, Expr, Loop, Statement, Var
from simphi.ir.outline import is_parallel
from simphi.ir.types import Type

THREAD = Var(Type.I64, "#thread")
_COMBINED_BY = {ast.Add: ast.Add, ast.Sub: ast.Add, ast.Mult: ast.Mult, ast.Div: ast.Mult}
_PADDING = 256  # bytes between threads' arrays, so that no cache line holds two


def _updates(loop: ast.For) -> Iterator[tuple[str, type[ast.operator], bool]]:
    """The names that the loop only updates, with the operator, and whether that is in place."""
    nodes = [inner for statement in loop.body for inner in own_nodes(statement)]
    found: dict[str, list[tuple[type[ast.operator] | None, bool]]] = {}
    for node in nodes:
        match node:
            case ast.AugAssign(ast.Name(name), operator):
                found.setdefault(name, []).append((_COMBINED_BY.get(type(operator)), True))
            case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(old), operator)) if old == name:
                found.setdefault(name, []).append((_COMBINED_BY.get(type(operator)), False))
    for name, updates in found.items():
        (combining, is_in_place), uses = (
            updates[0],
            sum(getattr(x, "id", "") == name for x in nodes),
        )
        if combining and len(set(updates)) == 1 and uses == len(updates) * (2 - is_in_place):
            yield name, combining, is_in_place


@contextmanager
def array_reductions(frame: CallFrame, loop: ast.For) -> Iterator[None]:
    """Inside, each array that the parallel loop reduces into is the thread's own."""
    out, opened = frame.out, []
    for name, combining, is_in_place in _updates(loop):
        if isinstance(total := frame.names.get(name), ArrayPart) and total.shape:
            with frame.recovering():
                partial = _partial_results(frame, total, combining is ast.Mult)
                frame.names[name] = replace(arrays.select(out, partial, [THREAD]), text=name)
                opened.append((name, total, partial, combining(), is_in_place))
    frame.reduced = {name for name, *_ in opened}
    yield
    frame.reduced = set()
    for name, total, partial, operator, is_in_place in opened:
        result = total if is_in_place else allocate(out, total.element, total.shape)
        _combine(frame, result, partial, operator)
        frame.names.pop(name, None)
        frame.bind(name, result)


def _partial_results(frame: CallFrame, total: ArrayPart, multiplies: bool) -> ArrayPart:
    """A row for each thread. The first starts from the total, and the others from 0 or 1."""
    out, element, start = frame.out, total.element, elementwise.of(frame.out, total)
    length = out.op("add", out.product(total.shape), integer(_PADDING // element.size))
    rows = allocate(out, element, [SHARING, length])
    strides = rows.strides[0], *dense_strides(out, element, total.shape)
    partial = replace(rows, shape=(SHARING, *total.shape), strides=strides)
    fill(out, partial, elementwise.of(out, integer(multiplies)), SERIAL)
    fill(out, arrays.select(out, partial, [integer(0)]), start, SERIAL)
    return partial


def _combine(
    frame: CallFrame, result: ArrayPart, partial: ArrayPart, operator: ast.operator
) -> None:
    out, has_threads = frame.out, frame.out.has_threads

    def add(k: Indices) -> None:
        row = arrays.select(out, partial, [out.op("add", k[0], integer(1))])
        slices.update(out, result, operator, row)

    out.has_threads = False
    fill(out, result, elementwise.of(out, arrays.select(out, partial, [integer(0)])), SERIAL)
    nest(out, [out.op("sub", SHARING, integer(1))], add)
    out.has_threads = has_threads


def with_thread_numbers(body: Block, outside: Outside, unique: Callable[[], int]) -> Block:
    def rebuilt(block: Block) -> Block:
        return tuple(map(changed, block))

    def changed(statement: Statement) -> Statement:
        if (
            isinstance(statement, Loop)
            and is_parallel(statement)
            and _reads(statement.body, THREAD)
        ):
            return _by_thread(statement, unique)
        return walk.map_blocks(statement, rebuilt)

    if not (_reads(body, THREAD) or _reads(body, SHARING)):
        return body
    return Assign(SHARING, outside.hidden(THREADS), body[0].position), *rebuilt(body)


def _reads(block: Block, variable: Var) -> bool:
    return any(variable in walk.reads(statement) for statement in walk.statements(block))


def _by_thread(loop: Loop, unique: Callable[[], int]) -> Loop:
    thread, start, trips = (Var(Type.I64, f"#{unique()}") for _ in range(3))
    size, longer = op("floordiv", loop.trips, SHARING), op("mod", loop.trips, SHARING)
    first = op("add", op("mul", thread, size), op("min", thread, longer))
    values: dict[Var, Expr] = {
        THREAD: thread,
        start: op("add", loop.start, op("mul", first, loop.step)),
        trips: op("add", size, op("select", op("lt", thread, longer), 1, 0)),
    }
    own = replace(loop.directives, parallel=False, schedule=None)
    body: Block = (
        *(Assign(variable, value, loop.position) for variable, value in values.items()),
        replace(loop, start=start, trips=trips, directives=own),
    )
    shared = Directives(parallel=True, schedule="static", statement=loop.directives.statement)
    return Loop(thread, integer(0), integer(1), SHARING, body, shared, loop.function, loop.position)
