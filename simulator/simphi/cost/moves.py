"""Prices the loads and stores of the value graph.

A vector of consecutive elements is one move, or two on a core that splits every vector that the
compiler does not know to be aligned. A small stride takes whole vectors and shuffles, if that is
cheaper than a gather. An instruction set without gathers goes lane by lane.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from math import ceil, log2

from simphi.cost.graph import Graph
from simphi.cost.issue import Column, Row
from simphi.cost.nodes import Node
from simphi.cost.prices import Prices
from simphi.cost.signs import unsure_indices
from simphi.ir.nodes import VectorAccess
from simphi.machine.schema import Machine
from simphi.vectorize.analysis.accesses import Stride
from simphi.vectorize.analysis.interleaving import Interleaved, interleaved
from simphi.vectorize.vector_loop import VectorLoop

_MANNERS = {None: "", "stream": ", streaming", "no-read": ", with no read", "half": ", one part"}


@dataclass(frozen=True)
class VectorMove:
    """A vector load or store, whose cost also depends on the addresses that it meets."""

    site: int
    segment: int
    is_store: bool
    contiguous: bool
    lanes: int
    registers: float
    bytes: float  # of each register
    is_permuted: bool = False  # its group moves whole vectors
    is_split: bool = False  # it is two instructions, wherever it lies


class Moves:
    """`vector_moves` grows as the nodes are priced."""

    def __init__(self, graph: Graph, machine: Machine, prices: Prices) -> None:
        self._graph, self._machine, self._prices = graph, machine, prices
        self.vector_moves: list[VectorMove] = []
        self.names: dict[Node, str] = {}
        self._addressed: set[Hashable] = set()
        self._groups: dict[int, tuple[Interleaved, float]] = {}  # by site, with its shuffles
        for vector in graph.vectors.values():
            groups = interleaved(vector.forms.values(), machine.compiler.largest_permuted_stride)
            rerolls = machine.compiler.optimizes and _are_alike(graph, groups)
            for group in groups:
                shuffles = 0 if rerolls else _shuffles(group)
                self._groups |= dict.fromkeys(group.places, (group, shuffles))

    def can_fuse(self, load: Node) -> bool:
        """Whether another instruction can take the load as its operand."""
        if load.vector and (load.vector.indices or load.vector.manner):
            return False
        return not (
            not load.needs_vector_register or self._is_split(load) or load.site in self._groups
        )

    def _is_split(self, node: Node) -> bool:
        vector = self._graph.vector_loop(node.segment)
        is_unsure = vector and node.varying and node.site not in vector.aligned_sites
        return bool(is_unsure and self._machine.core.splits_unaligned)

    def price(self, node: Node, row: Row, is_fused: bool) -> float:
        """Fills in the node's row, and returns its latency."""
        is_store, core = node.kind in ("store", "spill"), self._machine.core
        to_l1 = next(iter(self._machine.caches.values())).latency
        latency = max(core.forwarding - to_l1, 0) if is_store else to_l1
        if node.vector:
            return self._of_intrinsic(node, node.vector, row, is_fused, latency)
        if node.address and not node.stepped and self._is_new_address(node):
            row[Column.VECTOR if node.varying else Column.SCALAR] += len(node.address) // 3 - 1
        if core.wrap_instructions and node.address and not node.varying:
            row[Column.SCALAR] += core.wrap_instructions * unsure_indices(self._graph, node)
        self.names[node] = "store" if is_store else "load"
        vector = self._graph.vector_loop(node.segment)
        stride = node.form.stride if node.form and node.varying else Stride.INVARIANT
        if vector and stride in (Stride.CONSTANT, Stride.INDEXED):
            return self._apart(node, row, vector, latency)
        registers = self._prices.registers(node)
        row[Column.STORES if is_store else Column.LOADS] += registers
        row[Column.FUSED] += registers * is_fused
        row[Column.VECTOR] += registers * (stride in (Stride.REVERSED, Stride.PACKED))
        if not (node.varying or node.type.is_vector or node in self._prices.packs):
            row[Column.NARROW_STORES if is_store else Column.NARROW_LOADS] += 1
            row[
                Column.INTEGER_STORES if is_store else Column.INTEGER_LOADS
            ] += not node.type.is_float
        if vector and stride in (Stride.UNIT, Stride.REVERSED):
            self._note(node, row, vector, registers, contiguous=True)
        return latency

    def _of_intrinsic(
        self, node: Node, vector: VectorAccess, row: Row, is_fused: bool, latency: float
    ) -> float:
        """One move, or a gather. Half of an unaligned vector never lies across two lines."""
        is_store, name = node.kind == "store", node.kind
        if vector.indices:
            name = "scatter" if is_store else "gather"
            gather = self._prices.cost(name, node)
            row[[Column.SLOW, Column.UNBROKEN]] += gather.cost
            latency = gather.latency
        else:
            row[Column.STORES if is_store else Column.LOADS] += 1
            row[Column.FUSED] += is_fused
            if not node.stepped and self._is_new_address(node):
                row[Column.SCALAR] += len(node.address) // 3 - 1
        self.names[node] = name + _MANNERS[vector.manner]
        if vector.manner != "half":
            place, size = (node.site, node.segment.number, is_store), node.type.size
            self.vector_moves.append(VectorMove(*place, not vector.indices, vector.lanes, 1, size))
        return latency

    def _is_new_address(self, access: Node) -> bool:
        """Accesses a constant apart, such as a record's fields, share their address arithmetic."""
        place, _ = self._graph.place(access)
        is_new = place not in self._addressed or not access.is_optimized
        self._addressed.add(place)
        return is_new

    def _apart(self, node: Node, row: Row, vector: VectorLoop, latency: float) -> float:
        """An access whose lanes are not next to each other."""
        is_store, registers = node.kind == "store", self._prices.registers(node)
        column = Column.STORES if is_store else Column.LOADS
        gather = self._prices.cost("scatter" if is_store else "gather", node)
        shuffle, has_gathers = self._prices.cost("shuffle", node), self._machine.compiler.gathers
        group, shuffles = self._groups.get(node.site) or (None, 0)
        if group:
            moves, shuffles = (registers * x / group.members for x in (group.stride, shuffles))
            if not has_gathers or moves + shuffles * shuffle.cost <= self._gathered(node, group):
                self.names[node] = f"{node.kind}, shuffled" if shuffles else node.kind
                row[column] += moves
                self._prices.add(row, "shuffle", node, shuffles / registers)
                self._note(node, row, vector, moves, contiguous=False, is_permuted=True)
                return latency + shuffle.latency * bool(shuffles)
        if has_gathers:
            self.names[node] = "scatter" if is_store else "gather"
            row[[Column.SLOW, Column.UNBROKEN]] += registers * gather.cost
            self._note(node, row, vector, registers, contiguous=False)
            return gather.latency
        self.names[node] = f"{node.kind}, lane by lane"
        is_indexed = node.form is not None and node.form.stride is Stride.INDEXED
        row[[column, Column.NARROW_STORES if is_store else Column.NARROW_LOADS]] += vector.lanes
        row[Column.VECTOR] += (vector.lanes - 1) + vector.lanes * is_indexed
        return latency + shuffle.latency * log2(vector.lanes)

    def _gathered(self, node: Node, group: Interleaved) -> float:
        """The cycles of one member's gather or scatter."""
        core, is_store = self._machine.core, node.kind == "store"
        each_line = core.scatter_line_cost if is_store else core.gather_line_cost
        first = self._prices.cost("scatter" if is_store else "gather", node).cost
        return self._prices.registers(node) * (first + each_line * (group.stride - 1))

    def _note(
        self, node: Node, row: Row, vector: VectorLoop, registers: float, **how: bool
    ) -> None:
        is_store = node.kind == "store"
        is_split = self._is_split(node) and (how["contiguous"] or "is_permuted" in how)
        if is_split:
            row[Column.STORES if is_store else Column.LOADS] += registers
            self.names[node] += ", in two parts"
        size = vector.lanes * node.type.size / self._prices.registers(node)
        place = node.site, node.segment.number, is_store
        self.vector_moves.append(
            VectorMove(
                *place,
                how["contiguous"],
                vector.lanes,
                registers,
                size,
                "is_permuted" in how,
                is_split,
            )
        )


def _shuffles(group: Interleaved) -> float:
    """Of two sources each: member by member, or by halving the whole group again and again."""
    return min(group.members * (group.stride - 1), group.stride * ceil(log2(group.stride)))


def _are_alike(graph: Graph, groups: list[Interleaved]) -> bool:
    """Whether each place in the groups gets the same operations, as in a loop unrolled by hand.

    The elements can then stay in the order in which they lie.
    """
    if len({n for group in groups for n in (group.stride, group.members)}) != 1:
        return False
    of_site: Mapping[int, int] = {site: k for group in groups for site, k in group.places.items()}
    places: dict[Node, set[int]] = {}
    for node in (node for node in graph.nodes if node.needed and node.varying):
        own = {of_site[node.site]} if node.site in of_site else set()
        places[node] = own.union(*(places.get(part, ()) for part in node.inputs))
    kinds = [
        Counter(node.kind for node, own in places.items() if k in own)
        for k in range(groups[0].stride)
    ]
    return all(len(own) <= 1 for own in places.values()) and kinds == kinds[:1] * len(kinds)
