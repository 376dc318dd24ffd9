"""Finds the indices that a compiler of Python must be ready to count from the end of an array.

Such an index costs extra instructions, unless a lower bound of 0 follows from the constants and the
rising loop indices that it is made of.
"""

from math import inf

from simphi.cost.graph import Graph
from simphi.cost.nodes import Node
from simphi.ir.nodes import UNBOUNDED


def unsure_indices(graph: Graph, access: Node) -> int:
    """How many indices of a load or store change in its loop and may be negative."""
    return sum(
        index.depth == access.depth
        and graph.constants.get(extent) != UNBOUNDED.value
        and _lowest(graph, index) < 0
        for index, extent in zip(access.address[1::3], access.address[3::3], strict=True)
    )


def _lowest(graph: Graph, node: Node) -> float:
    if node in graph.constants:
        return graph.constants[node]
    if node in graph.rises_from:
        return _lowest(graph, graph.rises_from[node])
    if node.kind not in ("add", "sub", "mul", "min", "max"):
        return -inf
    left, right = (_lowest(graph, part) for part in node.inputs)
    return {
        "add": left + right,
        "sub": left - graph.constants.get(node.inputs[1], inf),
        "mul": left * right if min(left, right) >= 0 else -inf,
        "min": min(left, right),
        "max": max(left, right),
    }[node.kind]
