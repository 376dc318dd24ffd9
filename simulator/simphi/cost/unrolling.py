"""Decides how the modelled compiler unrolls loops, and what it keeps in registers.

An innermost loop gets a few copies of its body, which share their loop control. A short loop of
constant length is unrolled whole. Each element that it touches then has a fixed place, and can stay
in a register throughout the loop around it, as in a register-blocked matrix product.
"""

from collections.abc import Sequence
from itertools import accumulate

from simphi.cost.graph import Graph
from simphi.cost.nodes import Node, sources
from simphi.ir import walk
from simphi.ir.nodes import Loop
from simphi.ir.outline import AnyLoop, Outline, is_parallel
from simphi.machine.schema import Machine, ModelledCompiler


def copies(loop: AnyLoop, instructions: float, compiler: ModelledCompiler) -> int:
    """The copies of a body of so many instructions. A reduction has a partial result in each."""
    if not isinstance(loop, Loop) or walk.loops(loop.body) or not compiler.optimizes:
        return 1
    fitting = 1 if walk.escapes(loop.body) or walk.calls(loop.body) else compiler.unroll_copies
    while fitting > 1 and fitting * instructions > compiler.unroll_instructions:
        fitting //= 2
    return loop.directives.unroll or fitting


def whole_passes(
    graph: Graph, outline: Outline, loop: AnyLoop, nodes: Sequence[Node], compiler: ModelledCompiler
) -> int:
    """The passes of a short inner loop of constant length, which is unrolled whole. Else 0."""
    trips = graph.constants.get(graph.trips[loop]) if loop in graph.trips else None
    if not trips or walk.loops(loop.body) or walk.escapes(loop.body) or is_parallel(loop):
        return 0
    is_outermost_in_lanes = not graph.vector_loop(outline.segment[loop])
    vector = graph.vector_loop(outline.body[loop])
    passes = -(-int(trips) // (vector.lanes if vector and is_outermost_in_lanes else 1))
    if loop.directives.unroll and compiler.optimizes:
        return passes * (passes <= loop.directives.unroll)
    is_small = passes * len(nodes) <= compiler.whole_unroll_operations
    return passes * (passes <= compiler.whole_unroll_passes and is_small)


def in_registers(graph: Graph, nodes: Sequence[Node], passes: int, machine: Machine) -> set[Node]:
    """The loads and stores of a wholly unrolled loop that move out of the loop around it."""
    moves = [node for node in nodes if node.kind in ("load", "store")]
    if not moves or (depth := moves[0].depth) < 2 or is_parallel(moves[0].segment.loops[-2]):
        return set()
    outer = moves[0].segment.loops[-2]
    around = [n for n in graph.nodes if n.needed and outer in n.segment.loops]
    if any(node.kind == "call" for node in around):
        return set()

    def stays(move: Node) -> bool:
        parts = sources(move.address, depth - 1)
        if move.segment.conditional or not move.stepped or any(n.depth < depth for n in parts):
            return False
        reach = graph.allocations[move]
        rivals = (n for n in around if n.address != move.address and n in graph.allocations)
        return not any(
            reach & graph.allocations[n] and "store" in (n.kind, move.kind) for n in rivals
        )

    staying = sorted(filter(stays, moves), key=lambda move: move.kind != "store")
    places = list(dict.fromkeys(move.address for move in staying))
    free = machine.core.vector_registers - machine.compiler.spare_registers
    kept = places[: max(free, 0) // passes]
    return {move for move in staying if move.address in kept}


def spills(nodes: Sequence[Node], registers: int) -> int:
    """The values of a loop's body, in its order, that find no vector register.

    Invariants need none, since an instruction can take an operand from memory.
    """
    place = {node: k for k, node in enumerate(nodes)}
    finals = {node.final for node in nodes}
    changes = [0] * (len(nodes) + 1)
    for node in (node for node in nodes if node.needs_vector_register):
        uses = [place[user] for user in node.users if user in place and user.kind != "carried"]
        last = len(nodes) if node in finals else max(uses, default=place[node])
        changes[place[node]] += 1
        changes[last] -= 1
    return max(max(accumulate(changes)) - registers, 0)
