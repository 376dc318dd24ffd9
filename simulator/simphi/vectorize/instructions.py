"""The instructions that a compiler would emit for each segment, and what they cost a core."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from math import ceil, log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.ir.nodes import Assign, Loop
from simphi.ir.outline import AnyLoop, Outline, Segment
from simphi.machine.schema import Core, Cost, Machine
from simphi.vectorize.accesses import Stride
from simphi.vectorize.carries import Role
from simphi.vectorize.graph import Graph, Node
from simphi.vectorize.vector_loop import VectorLoop

# The modelled compiler: it unrolls inner loops, and keeps several partial results of a reduction.
_UNROLL = 4
_LOOP_CONTROL = 2  # scalar instructions: a step, and a compare with its branch
_LOOP_ENTRY = 4  # scalar instructions that set up the pointers and the count
_VECTOR_ENTRY = 6  # further ones for the peel, the remainder and their masks
_OVERLAP_TEST = 4
_CALL = 6  # instructions: the call, the return, and registers saved and restored
_TIMED_ITERATIONS = 32

_FREE = {"given", "carried", "merge", "after"}
_FLOAT_ARITHMETIC = {"add", "sub", "mul"}
_SLOW_FLOAT = {
    **dict.fromkeys(["div", "floordiv", "mod", "fmod"], "divide"),
    **dict.fromkeys(["sqrt", "hypot"], "sqrt"),
    **dict.fromkeys(["exp", "exp2", "expm1"], "exp"),
    **dict.fromkeys(["log", "log2", "log10", "log1p"], "log"),
    **dict.fromkeys(["sin", "cos", "tan", "asin", "acos", "atan", "atan2"], "trig"),
    **dict.fromkeys(["sinh", "cosh", "tanh"], "trig"),
    **dict.fromkeys(["pow", "powi", "cbrt", "asinh", "acosh", "atanh"], "pow"),
    **dict.fromkeys(["erf", "erfc", "tgamma", "lgamma"], "special"),
}
_BY_CONSTANT = 4  # instructions for an integer division by a constant: a multiply and shifts


class Column(IntEnum):
    """What is counted for one run of a segment."""

    VECTOR = 0  # instructions on the vector units, which also do scalar floating point
    SCALAR = 1
    LOADS = 2
    FUSED = 3  # loads that are an operand of another instruction
    STORES = 4
    SLOW = 5  # cycles of operations that block the core
    FLOPS = 6
    BYTES = 7
    NARROW_LOADS = 8  # those of the loads that move one element
    NARROW_STORES = 9


@dataclass(frozen=True)
class VectorMove:
    """A vector load or store, whose cost also depends on the addresses that it meets."""

    site: int
    segment: int
    is_store: bool
    contiguous: bool
    lanes: int
    registers: int


@dataclass(frozen=True)
class Chain:
    """The longest dependence from one iteration of a loop to the next."""

    cycles: float
    loads: tuple[int, ...]  # sites on it whose addresses it decides


class Instructions:
    """`table[segment, column]` for one run of each segment, and each loop's chain."""

    def __init__(
        self,
        graph: Graph,
        outline: Outline,
        machine: Machine,
        recurrences: Mapping[int, tuple[int, int]],
    ) -> None:
        self.table = np.zeros((len(outline.segments), len(Column)))
        self.moves: list[VectorMove] = []
        self._graph, self._machine = graph, machine
        self._latency: dict[Node, float] = {}
        self.kinds: dict[Node, str] = {}  # of operation in the machine file, or "fma"
        self._absorbed: set[Node] = set()  # multiplications inside an FMA, and fused loads
        needed = [node for node in graph.nodes if node.needed and node.kind not in _FREE]
        for node in reversed(needed):  # a user decides what it absorbs before its inputs are seen
            row = np.zeros(len(Column))
            self._select(node, row)
            self.table[node.segment.number] += node.repeats * row
        for loop in outline.body:
            self._add_control(loop, outline)
        self.chains = {x: self._chain(x, body, recurrences) for x, body in outline.body.items()}

    def _select(self, node: Node, row: NDArray[np.float64]) -> None:
        if node.kind in ("load", "store"):
            self._move(node, row)
            return
        kind, count = self._operation(node)
        self.kinds[node] = "fma" if node in self._absorbed else kind
        if node.type.is_float and (node.kind in _FLOAT_ARITHMETIC or node.kind in _SLOW_FLOAT):
            row[Column.FLOPS] += 1
        if node in self._absorbed or not count:
            return
        cost = self._cost(kind, node)
        floats = node.kind != "call" and any(n.type.is_float for n in (node, *node.inputs))
        on_vector_unit = node.varying or floats
        count *= self._registers(node)
        self._latency[node] = cost.latency
        if kind in ("arithmetic", "simple") or cost.cost <= self._machine.core.vector_cost:
            row[Column.VECTOR if on_vector_unit else Column.SCALAR] += count
            self._absorb_operands(node)
        else:
            row[Column.SLOW] += count * cost.cost

    def _operation(self, node: Node) -> tuple[str, int]:
        """The kind of operation in the machine file, and how many of them it takes."""
        if node.kind == "cast":
            source = node.inputs[0].type
            if source.is_float or node.type.is_float:
                return "convert", 1
            return "simple", 0
        if node.kind == "call":
            return "simple", _CALL + len(node.inputs)
        if node.kind == "index" and not node.inputs:
            return "simple", int(node.varying)  # a scalar index is part of the loop's control
        if node.type.is_float:
            if _only_divides(node):
                return "reciprocal_root", 1
            by_reciprocal = node.kind == "div" and (
                node.inputs[1].depth < node.depth or _only_divides(node.inputs[1])
            )
            if (
                by_reciprocal
                and self._graph.constants.get(node.inputs[0]) == 1
                and node.inputs[1].kind == "sqrt"
            ):
                return "arithmetic", 0  # the reciprocal root is all of it
            if node.kind in _FLOAT_ARITHMETIC or by_reciprocal:
                return "arithmetic", 1
            return _SLOW_FLOAT.get(node.kind, "simple"), 1
        if node.kind in ("floordiv", "mod", "quot", "rem"):
            constant = node.inputs[1] in self._graph.constants
            return ("simple", _BY_CONSTANT) if constant else ("integer_divide", 1)
        return {"mul": ("multiply", 1), "powi": ("multiply", 4)}.get(node.kind, ("simple", 1))

    def _absorb_operands(self, node: Node) -> None:
        """An addition takes in one multiplication, and an instruction one load."""
        parts = [node]
        if self._machine.fma and node.type.is_float and node.kind in ("add", "sub"):
            parts += [product for product in _products(node) if product not in self._absorbed][:1]
        loads = [load for part in parts for load in _used_only_by(part, "load")]
        self._absorbed.update(parts[1:], loads[:1])

    def _move(self, node: Node, row: NDArray[np.float64]) -> None:
        is_store = node.kind == "store"
        registers = self._registers(node)
        row[Column.BYTES] += node.type.size
        self._latency[node] = 0 if is_store else next(iter(self._machine.caches.values())).latency
        if not node.stepped:
            row[Column.VECTOR if node.varying else Column.SCALAR] += len(node.address) // 3 - 1
        stride = node.form.stride if node.form and node.varying else Stride.INVARIANT
        contiguous = stride not in (Stride.CONSTANT, Stride.INDEXED)
        if contiguous:
            row[Column.STORES if is_store else Column.LOADS] += registers
            row[Column.NARROW_STORES if is_store else Column.NARROW_LOADS] += not node.varying
            row[Column.FUSED] += registers * (node in self._absorbed)
            row[Column.VECTOR] += registers * (stride in (Stride.REVERSED, Stride.PACKED))
        else:
            cost = self._cost("scatter" if is_store else "gather", node)
            row[Column.SLOW] += registers * cost.cost
            self._latency[node] = cost.latency
        vector = self._graph.vector_loop(node.segment)
        if vector and stride not in (Stride.INVARIANT, Stride.PACKED, Stride.PRIVATE):
            number = node.segment.number
            move = VectorMove(node.site, number, is_store, contiguous, vector.lanes, registers)
            self.moves.append(move)

    def _share_of_register(self, node: Node) -> float:
        """The node's width in vector registers. Integers are no wider than the loop's data."""
        vector = self._graph.vector_loop(node.segment)
        if not (vector and node.varying):
            return 0
        bits = 8 * min(_element_size(node), vector.widest)
        return vector.lanes * bits / self._machine.vector_bits

    def _registers(self, node: Node) -> int:
        return max(1, ceil(self._share_of_register(node)))

    def _cost(self, kind: str, node: Node) -> Cost:
        operation = self._machine.core.operations[kind]
        vector = self._graph.vector_loop(node.segment)
        narrow = _element_size(node) <= 4 or (node.varying and vector and vector.widest <= 4)
        scalar = operation.scalar32 if narrow else operation.scalar64
        full = operation.vector32 if narrow else operation.vector64
        share = min(self._share_of_register(node), 1)
        if not share:
            return scalar
        return Cost(cost=max(full.cost * share, min(scalar.cost, full.cost)), latency=full.latency)

    def _add_control(self, loop: AnyLoop, outline: Outline) -> None:
        body, entry = outline.body[loop], self.table[outline.segment[loop].number]
        innermost = not any(loop in other.loops[:-1] for other in outline.body.values())
        unroll = _unroll(loop) if innermost and isinstance(loop, Loop) else 1
        self.table[body.number, Column.SCALAR] += _LOOP_CONTROL / unroll
        entry[Column.SCALAR] += _LOOP_ENTRY
        vector = self._graph.vector_loop(body)
        if vector and not self._graph.vector_loop(outline.segment[loop]):
            entry[Column.SCALAR] += _VECTOR_ENTRY
            folds = 2 * log2(vector.lanes) + unroll - 1  # a shuffle and an operation a halving
            extremes = sum(carry.role is Role.EXTREME for carry in vector.lookahead.carries)
            entry[Column.VECTOR] += (len(vector.scalars.reductions) + 2 * extremes) * folds
            entry[Column.SCALAR] += _OVERLAP_TEST * len({d.absent_if for d in vector.tested})
            self.table[body.number, Column.VECTOR] += _across_lanes(vector, self._machine)

    def _chain(
        self, loop: AnyLoop, body: Segment, recurrences: Mapping[int, tuple[int, int]]
    ) -> Chain:
        """The pace that iterations settle to on a core of unlimited width."""
        nodes = [n for n in self._graph.nodes if n.needed and n.segment.loops[-1:] == (loop,)]
        stores = {node.site: node for node in nodes if node.kind == "store"}
        split = self._graph.partial_results(loop)
        lanes = vector.lanes if (vector := self._graph.vector_loop(body)) else 1
        history: list[dict[Node, float]] = []
        for _ in range(_TIMED_ITERATIONS):
            ready: dict[Node, float] = {}
            for node in nodes:
                waits = [ready.get(part, 0) for part in node.inputs + node.address]
                if node.final is not None:
                    back = _unroll(loop) if node in split else 1
                    waits = [history[-back].get(node.final, 0)] if len(history) >= back else []
                store, back = recurrences.get(node.site, (-1, 0))
                back = max(back * node.repeats // lanes, 1)
                if node.kind == "load" and store in stores and len(history) >= back:
                    waits.append(history[-back][stores[store]])
                ready[node] = max(waits, default=0) + node.repeats * self._latency.get(node, 0)
            history.append(ready)
        half = _TIMED_ITERATIONS // 2
        pace = {node: (history[-1][node] - history[half - 1][node]) / half for node in nodes}
        chased = [n.site for n in nodes if n.kind == "load" and _feeds_own_address(n)]
        return Chain(max(pace.values(), default=0), tuple(chased))


def _across_lanes(vector: VectorLoop, machine: Machine) -> float:
    """The instructions of a pass with which its lanes learn of each other."""
    ahead, halvings = vector.lookahead, log2(vector.lanes)
    is_packed = Stride.INDEXED not in {form.stride for form in vector.forms.values()}
    count = 3.0 * bool(ahead.exits)  # test the mask, find its first lane, and cut it there
    for carry in ahead.carries:
        is_plain = all(isinstance(statement, Assign) for statement in carry.probe.block)
        counts_mask = carry.role is Role.COUNTER and is_packed
        is_scan = not (is_plain or counts_mask or carry.role is Role.EXTREME)
        count += 2 * halvings if is_scan else 1 if is_plain else 2
    compares = 1 if machine.conflict_detection else 2 * vector.lanes  # or a broadcast for each lane
    return count + len(ahead.keys) * (compares + 3)


def _products(total: Node) -> list[Node]:
    """Its own or else, since a compiler may reorder a sum, the spare ones of the sums in it."""
    return _used_only_by(total, "mul") or _spare(total)


def _spare(total: Node) -> list[Node]:
    inner = (product for part in _used_only_by(total, "add") for product in _spare(part))
    return _used_only_by(total, "mul")[1:] or list(inner)


def _used_only_by(user: Node, kind: str) -> list[Node]:
    """An instruction can also broadcast the element that it loads."""
    alike = (
        n
        for n in user.inputs
        if n.segment is user.segment and (n.varying == user.varying or kind == "load")
    )
    return [node for node in alike if node.kind == kind and node.users == [user]]


def _only_divides(node: Node) -> bool:
    """Whether it is a square root that is used only as a divisor."""
    divisions = (user.kind == "div" and user.inputs[0] is not node for user in node.users)
    return node.kind == "sqrt" and bool(node.users) and all(divisions)


def _feeds_own_address(load: Node) -> bool:
    pending, seen = list(load.address), set()
    while pending and load not in seen:
        node = pending.pop()
        if node not in seen and node.segment.loops == load.segment.loops:
            seen.add(node)
            pending += [node.final] if node.final else [*node.inputs, *node.address]
    return load in seen


def _unroll(loop: AnyLoop) -> int:
    return (loop.directives.unroll if isinstance(loop, Loop) else 1) or _UNROLL


def _element_size(node: Node) -> int:
    return max(n.type.size for n in (node, *node.inputs))


CORE_LIMITS = ("vpu", "issue", "L1")
_MOSTLY = 0.8  # vector units this busy are named as the limit, though issue is a little fuller


def issue_cycles(counts: NDArray[np.float64], core: Core) -> tuple[Any, Any]:
    """Cycles for instructions counted along the last axis, and their index in CORE_LIMITS."""
    vector, scalar, loads, fused, stores, slow = (counts[..., column] for column in range(6))
    moves = loads - fused + stores
    issue = np.maximum((vector + scalar + moves) * core.issue_cost, scalar * core.scalar_cost)
    vpu = (vector + core.moves_use_vector_unit * moves) * core.vector_cost
    narrow_loads, narrow_stores = (
        counts[..., Column.NARROW_LOADS],
        counts[..., Column.NARROW_STORES],
    )
    load_one, store_one = (core.operations[kind].scalar64.cost for kind in ("gather", "scatter"))
    ports = np.maximum(
        (loads - narrow_loads) * core.load_cost + narrow_loads * load_one,
        (stores - narrow_stores) * core.store_cost + narrow_stores * store_one,
    )
    limit = np.maximum(np.maximum(issue, vpu), ports)
    on_vpu = vpu + slow >= _MOSTLY * (limit + slow)
    return limit + slow, np.where(on_vpu, 0, np.where(issue >= ports, 1, 2))
