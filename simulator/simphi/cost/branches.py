"""Finds the branches that a core has to guess, because data decide them.

A branch on loop indices alone is taken to be predicted. One in lanes becomes a mask, and a small
one that only assigns becomes conditional moves, so neither can be guessed wrongly.
"""

from collections.abc import Iterator, Mapping

from simphi.cost.graph import Graph
from simphi.cost.nodes import Node, sources
from simphi.cost.schedule import ready_after
from simphi.ir import walk
from simphi.ir.nodes import Assign, If
from simphi.ir.outline import Outline, Segment
from simphi.machine.schema import Machine, ModelledCompiler


def guessed_branches(
    graph: Graph, outline: Outline, machine: Machine, latency: Mapping[Node, float]
) -> Iterator[tuple[Segment, Segment, float]]:
    """For each `if` that is guessed: the segment that holds it, one of its arms, and a miss's cost.

    A core that runs ahead learns of a miss only when the condition is ready. `branch_miss` is for
    a condition that compares a loaded value.
    """
    core, usual = machine.core, next(iter(machine.caches.values())).latency + 1
    for branch, condition in graph.conditions.items():
        segment, arms = outline.segment[branch], [b for b in walk.blocks(branch) if b]
        is_guessed = not condition.varying and _follows_data(condition, segment)
        if arms and is_guessed and not is_selected(branch, graph, machine.compiler):
            late = max(ready_after(condition, latency) - usual, 0) * (core.window > 1)
            yield (
                segment,
                outline.segment[arms[0][0]],
                core.branch_miss + late * bool(core.branch_miss),
            )


def guessed_ends(graph: Graph, outline: Outline) -> Iterator[Segment]:
    """The segment around each loop whose length changes with the data."""
    for loop, trips in graph.trips.items():
        if _follows_data(trips, outline.segment[loop]):
            yield outline.segment[loop]


def _follows_data(value: Node, segment: Segment) -> bool:
    parts = sources([value], max(len(segment.loops), 1))
    return any(node.kind in ("load", "call", "carried", "after") for node in parts)


def is_selected(branch: If, graph: Graph, compiler: ModelledCompiler) -> bool:
    """Whether it is small enough to become conditional moves. It may load nothing anew."""
    inside = [statement for block in walk.blocks(branch) for statement in walk.statements(block)]
    computed = [node for node in graph.guarded[branch] if node.kind not in ("given", "merge")]
    return (
        compiler.optimizes
        and all(isinstance(statement, Assign | If) for statement in inside)
        and not any(node.kind == "load" and node.segment.conditional for node in computed)
        and len(computed) + len(inside) <= compiler.largest_selected_branch
    )
