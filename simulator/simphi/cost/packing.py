"""Finds neighbouring scalar statements that a compiler packs into one vector.

It starts from stores to consecutive elements in one segment, and follows their operands back. They
pack if they are the same operation throughout, down to loads of consecutive elements, constants,
or one value that all share. The first of each pack then stands for all. Only the time changes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from simphi.cost.graph import Graph
from simphi.cost.nodes import Node
from simphi.machine.schema import Machine

Pack = tuple[Node, ...]

_PACKABLE = {"add", "sub", "mul", "neg", "abs", "min", "max", "and", "or", "xor", "div", "sqrt"}


def find_packs(graph: Graph, machine: Machine) -> list[Pack]:
    stores = [n for n in graph.nodes if n.kind == "store" and not graph.vector_loop(n.segment)]
    stores = [store for store in stores if not store.vector]
    packs: list[Pack] = []
    for run in _consecutive(graph, stores):
        size = max(run[0].type.size, machine.narrowest_lane_bits // 8)
        lanes = min(1 << (len(run).bit_length() - 1), machine.built_bits // 8 // size)
        for start in range(0, len(run) - lanes + 1, lanes):
            tree: list[Pack] = []
            if _follow(graph, tuple(run[start : start + lanes]), tree) and _is_whole(graph, tree):
                packs += tree
    return packs


def _consecutive(graph: Graph, stores: Sequence[Node]) -> Iterator[list[Node]]:
    rows: dict[Hashable, dict[int, Node]] = defaultdict(dict)
    for store in stores:
        row, offset = graph.place(store)
        rows[row][offset] = store
    for row_stores in rows.values():
        while row_stores:
            offset, run = min(row_stores), list[Node]()
            while offset in row_stores:
                run.append(row_stores.pop(offset))
                offset += run[0].type.size
            yield from [run] * (len(run) > 1)


def _follow(graph: Graph, nodes: Pack, tree: list[Pack]) -> bool:
    """Whether the nodes and their operands can be vectors. It adds their packs to the tree."""
    first = nodes[0]
    is_given = bool(tree) and all(
        node in graph.constants or node.depth < tree[0][0].depth for node in nodes
    )
    if is_given or nodes in tree or len(set(nodes)) == 1:
        return True
    if len({(node.kind, node.type, node.segment) for node in nodes}) > 1:
        return False
    tree.append(nodes)
    if first.kind == "load":
        places = [graph.place(node) for node in nodes]
        return all(a == b and y - x == first.type.size for (a, x), (b, y) in pairwise(places))
    operands = zip(*(node.inputs for node in nodes), strict=True)
    is_packable = first.kind == "store" or first.kind in _PACKABLE
    return is_packable and all(_follow(graph, alike, tree) for alike in operands)


def _is_whole(graph: Graph, tree: list[Pack]) -> bool:
    """Whether no value is needed outside, and no load may read what one of the stores wrote."""
    members, stores = {node for pack in tree for node in pack}, tree[0]
    loads = (pack[0] for pack in tree if pack[0].kind == "load")
    rivals = (x for x in loads if graph.allocations[x] & graph.allocations[stores[0]])
    is_inside = all(user in members for node in members - {*stores} for user in node.users)
    return is_inside and all(graph.place(x) == graph.place(stores[0]) for x in rivals)
