"""Lists the instructions of one iteration of a loop, for a reader who asks what bounds it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simphi.cost.instructions import Instructions
from simphi.cost.issue import Column, issue_cycles, issued
from simphi.cost.nodes import Node
from simphi.ir.operators import COMPARISONS
from simphi.ir.outline import AnyLoop
from simphi.machine.schema import Core

_NAMES = {
    **dict.fromkeys(COMPARISONS, "compare"),
    **{"sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negate", "cast": "convert"},
    **{"quot": "divide", "floordiv": "divide", "rem": "remainder", "mod": "remainder"},
    **{"shl": "shift", "shr": "shift", "index": "lane numbers", "lane": "lane move"},
}


@dataclass(frozen=True)
class ModelledInstruction:
    """One operation of an iteration, or of a vector pass. Times are in cycles."""

    name: str
    type: str  # of its elements
    lanes: int
    line: int
    count: float  # of the instructions that it takes; a slow operation counts as one
    cost: float  # for which it would hold the core by itself
    latency: float
    on_chain: bool  # of the longest dependence from one iteration to the next
    conditional: bool  # some iterations skip it


def listing(code: Instructions, loop: AnyLoop, core: Core) -> Iterator[ModelledInstruction]:
    """In the order of the source, without inner loops. An absorbed load is named by its user."""
    nodes = [n for n in code.bodies[loop] if n in code.rows and n not in code.absorbed]
    control = code.overheads[loop].control
    rows = np.array([*(code.rows[node] for node in nodes), control])
    costs = np.round(issue_cycles(rows, core)[0], 2).tolist()
    for node, row, cost in zip(nodes, rows, costs, strict=False):
        if issued(row) or row[Column.SLOW]:
            vector = code.graph.vector_loop(node.segment)
            yield ModelledInstruction(
                name=_name(code, node),
                type=str(node.inputs[0].type if node.kind in COMPARISONS else node.element),
                lanes=vector.lanes
                if vector and node.varying
                else code.prices.packs.get(node, node.lanes),
                line=node.line,
                count=round(float(issued(row)) + bool(row[Column.SLOW]), 2),
                cost=cost,
                latency=round(code.latency.get(node, 0), 2),
                on_chain=node in code.chains[loop].nodes,
                conditional=node.segment.conditional,
            )
    if costs[-1]:
        line, count = loop.position.line, round(float(issued(control)), 2)
        yield ModelledInstruction(
            "loop control", "int64", 1, line, count, costs[-1], 0, False, False
        )


def _name(code: Instructions, node: Node) -> str:
    if node in code.move_names:
        return code.move_names[node]
    name, kind = _NAMES.get(node.kind, node.kind), code.kinds[node]
    if node.stage and node.kind == "intrinsic":
        name = node.stage.name
    elif kind == "reciprocal_root":
        name = "reciprocal root"
    elif node.kind == "div" and kind == "arithmetic":
        name = "multiply by the reciprocal"
    taken = [part for part in node.inputs if part in code.absorbed]
    products = [part for part in taken if part.kind == "mul"]
    loads = [
        x
        for part in (node, *products)
        for x in part.inputs
        if x in code.absorbed and x.kind != "mul" and not x.stage
    ]
    return ("multiply-add" if products else name) + ", from memory" * bool(loads)
