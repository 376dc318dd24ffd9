"""Looks up what an operation costs for one node: scalar or vector, and of 32 bits or 64.

An operation of up to a cycle is an ordinary instruction. A longer one holds the core.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import ceil

from simphi.cost.graph import Graph
from simphi.cost.issue import Column, Row
from simphi.cost.nodes import Node
from simphi.cost.operations import element_size
from simphi.machine.schema import Cost, Machine

ROUTINES = {"exp", "exp2", "log", "trig", "pow", "special", "integer_divide", "unsigned_divide"}
_ONE_INSTRUCTION = {"multiply", "high_multiply", "integer_divide", "unsigned_divide"}
_ONE_INSTRUCTION |= {"exact_divide", "locked"}  # if they are scalar


class Prices:
    """`packs` has the first node of each pack of neighbouring statements, with its lanes."""

    def __init__(self, graph: Graph, machine: Machine, packs: Mapping[Node, int]) -> None:
        self._graph, self._machine, self.packs = graph, machine, packs
        # The cycles of each node's slow operations, by their key under `core.operations`
        self.slow: dict[Node, Counter[str]] = defaultdict(Counter)

    def _bits(self, node: Node) -> int:
        """Of all its lanes, or 0 for a scalar. Integers are no wider than the loop's data."""
        if node.lanes > 1:
            return 8 * node.lanes * node.element.size
        vector = self._graph.vector_loop(node.segment)
        if vector and node.varying:
            return 8 * vector.lanes * min(element_size(node), vector.widest)
        return 8 * self.packs.get(node, 0) * element_size(node)

    def registers(self, node: Node) -> int:
        return max(1, ceil(self._bits(node) / self._register_bits(node)))

    def _register_bits(self, node: Node) -> int:
        """An intrinsic is not bound by what the compiler builds its own code for."""
        return self._machine.vector_bits if node.lanes > 1 else self._machine.built_bits

    def _form(self, kind: str, node: Node) -> str:
        vector = self._graph.vector_loop(node.segment)
        is_vector = self._bits(node) or (kind == "copy" and node.type.is_float)
        narrow = element_size(node) <= 4 or (node.varying and vector and vector.widest <= 4)
        return f"{'vector' if is_vector else 'scalar'}{32 if narrow else 64}"

    def cost(self, kind: str, node: Node) -> Cost:
        """The cost of an operation on one register.

        A narrow vector costs its share of a full one, if a scalar does.
        """
        if kind == "mask":
            return self._machine.core.operations["simple"].scalar32
        machine, form = self._machine, self._form(kind, node)
        operation = machine.core.operations[machine.core.priced_kind(kind)]
        own: Cost = getattr(operation, form)
        if not self._bits(node):
            return own
        share = min(self._bits(node), self._register_bits(node)) / machine.vector_bits
        scalar = getattr(operation, f"scalar{form[-2:]}").cost
        return Cost(cost=max(own.cost * share, min(scalar, own.cost)), latency=own.latency)

    def add(self, row: Row, kind: str, node: Node, count: float) -> None:
        """Enters so many operations on all the node's lanes in a row of counts."""
        if kind == "mask":  # on mask registers, beside the vector units
            row[Column.SCALAR] += count
            return
        core, cost = self._machine.core, self.cost(kind, node).cost
        is_vector, count = bool(self._bits(node)), count * self.registers(node)
        floats = node.kind != "call" and any(n.element.is_float for n in (node, *node.inputs))
        usual = core.vector_cost if is_vector or floats else core.scalar_cost
        if kind in ("arithmetic", "simple") or cost <= max(usual, 1):
            row[Column.VECTOR if is_vector or floats else Column.SCALAR] += count
            row[Column.SCALAR_FLOATS] += count * (floats and not is_vector)
            is_scarce = kind not in ("arithmetic", "simple") and cost > usual
            row[Column.ONE_PORT] += count * cost * is_scarce
            return
        row[Column.SLOW] += count * cost
        is_divider = kind.endswith(("divide", "sqrt", "root"))
        is_divider &= kind not in ROUTINES or not is_vector
        row[Column.DIVIDER] += count * cost * is_divider
        priced = core.priced_kind(kind)
        row[Column.UNBROKEN] += count * cost * (priced in _ONE_INSTRUCTION and not is_vector)
        self.slow[node].update({f"{priced}.{self._form(kind, node)}": count * cost})
