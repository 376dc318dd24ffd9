"""Gives each place that allocates as many blocks as it can have arrays in use at once.

A new array takes over its place's block. But in `x = step(x)` inside a loop, the last one is still
needed. So a place has one more block than there are live pointers that may lead to its arrays, and
picks one that none of them points into. Nothing else has to be counted or freed.
"""

from collections.abc import Iterator
from dataclasses import replace

from simphi.ir import flow, walk
from simphi.ir.build import all_of, op
from simphi.ir.nodes import Assign, Block, Expr, Kernel, Made, Statement, Var
from simphi.ir.types import Type


def _holders(kernel: Kernel) -> dict[Made, set[Var]]:
    """For each block, the variables that may point into it."""
    moves = tuple(
        x
        for x in walk.statements(kernel.body)
        if isinstance(x, Assign) and x.target.type is Type.POINTER
    )
    return {made: flow.dependents(moves, {made.pointer}) - {made.pointer} for made in kernel.made}


def _takings(block: Block, made: Made) -> Iterator[Assign]:
    return (x for x in walk.statements(block) if isinstance(x, Assign) and x.value == made.pointer)


def with_generations(kernel: Kernel) -> Kernel:
    """Gives each place that allocates its blocks, and drops the blocks that no code takes."""
    if not kernel.made:
        return kernel
    live, loops = flow.Liveness.of(kernel), tuple(walk.loops(kernel.body))
    repeated, blocks, changed = (
        set(walk.statements(loops)),
        list[Made](),
        dict[Statement, Statement](),
    )
    for made, holders in _holders(kernel).items():
        for taking in _takings(kernel.body, made):
            rivals = sorted(holders & live.before[taking], key=repr) * (taking in repeated)
            others = [Var(Type.POINTER, f"{made.pointer.name}.{k}") for k in range(len(rivals))]
            choice: Expr = made.pointer
            for other in others:
                choice = op("select", all_of(op("apart", other, x) for x in rivals), other, choice)
            blocks += [made, *(replace(made, pointer=other) for other in others)]
            changed[taking] = replace(taking, value=choice)

    def rebuilt(block: Block) -> Block:
        return tuple(changed.get(x) or walk.map_blocks(x, rebuilt) for x in block)

    return replace(kernel, body=rebuilt(kernel.body), made=tuple(blocks))


def together(kernel: Kernel) -> tuple[frozenset[str], ...]:
    """At each allocation, the names of the new arrays that are in use, its own among them."""
    if not kernel.made:
        return ()
    live, holders = flow.Liveness.of(kernel), _holders(kernel)

    def in_use(statement: Statement) -> frozenset[str]:
        return frozenset(x.name for x, own in holders.items() if own & live.before[statement])

    return tuple({in_use(x) for x in walk.statements(kernel.body) if walk.effect(x)})
