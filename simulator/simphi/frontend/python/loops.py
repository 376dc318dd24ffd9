"""Lowers `for` and `while` loops.

A body is lowered again until the types at its head, and the allocations that its arrays may point
into, no longer change.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace

from simphi.frontend.python.assignments import assign
from simphi.frontend.python.expressions import Expressions
from simphi.frontend.python.frame import CallFrame, Edge, JumpTarget, Names, OpenLoop
from simphi.frontend.python.headings import Heading, read_heading
from simphi.frontend.python.source import assigned_names
from simphi.frontend.python.threads import array_reductions
from simphi.frontend.python.values import FALSE, REFUSED, TRUE, integer
from simphi.ir.nodes import Block, Directives, Expr, If, Loop, Scope, Var, While
from simphi.ir.types import Type

LowerBlock = Callable[[Sequence[ast.stmt]], bool]  # tells whether the block's end can be reached


def lower_for(expressions: Expressions, node: ast.For, lower_block: LowerBlock) -> bool:
    """Emits a `for` loop, and tells whether control can reach what follows it."""
    frame, out = expressions.frame, expressions.frame.out
    heading = Heading(integer(0), lambda _: REFUSED)
    with frame.recovering(), frame.at(node.iter):
        heading = read_heading(expressions, node.iter)
    directives = heading.directives
    if directives.parallel and out.in_parallel:
        message = "This loop is inside another parallel loop, so each thread runs it serially."
        out.report("nested-parallel", "note", message)
        directives = replace(directives, parallel=False, schedule=None)
    trips, options = out.once(heading.trips), frame.source.options
    if heading.directives.parallel and options is not None and not out.has_threads:
        message = (
            "numba would run this loop on one thread, since its @njit lacks parallel=True. simphi "
            "shares it all the same. Add parallel=True, or write range."
        )
        out.report("one-thread-in-numba", "warning", message)
    if directives.parallel:
        with array_reductions(frame, node):
            return _lower_for(expressions, node, lower_block, replace(heading, trips=trips))
    return _lower_for(
        expressions, node, lower_block, replace(heading, trips=trips, directives=directives)
    )


def _lower_for(
    expressions: Expressions, node: ast.For, lower_block: LowerBlock, heading: Heading
) -> bool:
    frame, out, directives = expressions.frame, expressions.frame.out, heading.directives
    trips = out.once(heading.trips)
    label = node.target.id if isinstance(node.target, ast.Name) and heading.is_range else ""
    index = Var(Type.I64, f"{label}#{out.unique()}")
    if out.has_threads and replace(directives, statement=None) == Directives(parallel=True):
        out.fusable.add(index)

    def iteration() -> bool:
        bound = False
        with frame.recovering():
            if (item := heading.item(index)) is not REFUSED:
                assign(expressions, node.target, item)
                bound = True
        if not bound:
            frame.names.update(dict.fromkeys(assigned_names(node.target), REFUSED))
        counter, outer = frame.names.get(label), out.indices
        is_untouched = (
            label not in assigned_names(*node.body) and label not in frame.source.declared
        )
        if isinstance(counter, Var) and is_untouched:
            out.indices = outer | {counter: index}
        reaches_end = lower_block(node.body)
        out.indices = outer
        return reaches_end

    breaks = JumpTarget(out.unique())
    body = _lower_body(frame, node, iteration, breaks, directives.parallel)
    with out.nested() as block:
        name = out.function
        block.append(
            Loop(index, heading.start, heading.step, trips, body, directives, name, out.position)
        )
        if lower_block(node.orelse):
            frame.jump(breaks, frame.names)
    return _leave(frame, node, breaks, tuple(block))


def lower_while(expressions: Expressions, node: ast.While, lower_block: LowerBlock) -> bool:
    """Emits a `while` loop, and tells whether control can reach what follows it."""
    frame, out = expressions.frame, expressions.frame.out
    breaks = JumpTarget(out.unique())
    finished = JumpTarget(out.unique()) if node.orelse else breaks

    def iteration() -> bool:
        finished.edges.clear()
        ends: Expr = TRUE
        with frame.recovering():
            ends = out.op("not", expressions.condition(node.test))
        if ends != FALSE:
            with out.nested() as leave:
                frame.jump(finished, frame.names)
            out.block.append(If(ends, tuple(leave), (), out.position))
        return lower_block(node.body)

    body = _lower_body(frame, node, iteration, breaks, parallel=False)
    loop = While(body, out.function, out.position)
    if not node.orelse:
        return _leave(frame, node, breaks, (loop,))
    with out.nested() as block:
        block.append(Scope(finished.label, (loop,), out.position))
        if finished.edges and lower_block(node.orelse):
            frame.jump(breaks, frame.names)
    return _leave(frame, node, breaks, tuple(block))


def _leave(frame: CallFrame, node: ast.stmt, breaks: JumpTarget, block: Block) -> bool:
    frame.out.block.append(Scope(breaks.label, block, frame.out.position))
    frame.names = frame.join(breaks.edges, frame.live.after[node])
    return bool(breaks.edges)


def _lower_body(
    frame: CallFrame,
    node: ast.For | ast.While,
    iteration: Callable[[], bool],
    breaks: JumpTarget,
    parallel: bool,
) -> Block:
    """Emits what must precede the loop, and leaves the names as they are at its head."""
    out, entry, live = frame.out, frame.names, frame.live.at_head[node]
    changed = assigned_names(*node.body, *([node.target] if isinstance(node, ast.For) else []))
    head = {
        name: frame.common(name, [value], varies=True) if name in changed else value
        for name, value in entry.items()
        if name in live or name not in changed
    }
    outer = out.in_loop, out.in_parallel
    out.in_loop, out.in_parallel = True, out.in_parallel or parallel
    size, reported, returns = out.size, len(out.diagnostics), len(frame.returns.edges)
    conflicts, made = [], len(out.made)
    while True:
        continues = JumpTarget(out.unique())
        frame.loops.append(OpenLoop(breaks, continues, parallel))
        frame.names = dict(head)
        with out.nested() as body:
            if iteration():
                frame.jump(continues, frame.names)
        frame.loops.pop()
        lowered = len(out.diagnostics)
        widened = _widen(frame, head, continues.edges, changed & live)
        conflicts += out.diagnostics[lowered:]
        if widened == head:
            break
        head, out.size = widened, size
        del out.diagnostics[reported:], frame.returns.edges[returns:], breaks.edges[:]
        del out.made[made:]  # so that each place has the same name in every pass
    out.diagnostics += conflicts
    out.in_loop, out.in_parallel = outer
    for edge in (Edge(entry, out.block), *continues.edges):
        frame.conform(edge, head)
    refused = (n for edge in continues.edges for n, value in edge.names.items() if value is REFUSED)
    frame.names = dict.fromkeys(refused, REFUSED) | head
    return (Scope(continues.label, tuple(body), out.position),)


def _widen(frame: CallFrame, head: Names, back_edges: Sequence[Edge], carried: set[str]) -> Names:
    """The head, made able to hold what comes round again."""
    widened = dict(head)
    for name in sorted(carried):
        ways = (head, *(edge.names for edge in back_edges))
        values = [way[name] for way in ways if way.get(name, REFUSED) is not REFUSED]
        if values and head.get(name) is not REFUSED:
            widened[name] = REFUSED
            with frame.recovering():
                widened[name] = frame.common(name, values, varies=True)
    return widened
