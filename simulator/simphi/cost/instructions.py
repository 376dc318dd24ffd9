"""Selects the instructions that a compiler would emit for each segment, and prices them.

Each needed node of the value graph becomes a row of counts: vector and scalar instructions, loads,
stores, and the cycles of slow operations. Nodes are visited from users to inputs, so that an
addition can absorb a multiplication as an FMA, and an operation a load as its operand. Loop
control, unrolling, spills and the setting up of loops are added for each loop. The rows of a
segment add up to its row of `Instructions.table`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log2

import numpy as np
from numpy.typing import NDArray

from simphi.cost import schedule, unrolling
from simphi.cost.branches import guessed_branches, guessed_ends
from simphi.cost.graph import Graph, Node
from simphi.cost.issue import Column, issue_cycles
from simphi.cost.signs import unsure_indices
from simphi.ir import walk
from simphi.ir.nodes import Assign, Op
from simphi.ir.outline import AnyLoop, Outline, Segment
from simphi.machine.schema import Cost, Machine
from simphi.vectorize.analysis.accesses import Stride
from simphi.vectorize.analysis.carries import Role
from simphi.vectorize.vector_loop import VectorLoop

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
_ON_DIVIDER = {"divide", "sqrt", "reciprocal_root"}
_ROUTINES = {"exp", "log", "trig", "pow", "special", "integer_divide"}


def rough_cost(op: Op, machine: Machine) -> float:
    """What one operation costs by itself, with a simple one as 1."""
    kind = _SLOW_FLOAT.get(op.operator) if op.type.is_float else None
    return machine.core.operations[kind].scalar64.cost if kind else 1


@dataclass(frozen=True)
class VectorMove:
    """A vector load or store, whose cost also depends on the addresses that it meets."""

    site: int
    segment: int
    is_store: bool
    contiguous: bool
    lanes: int
    registers: int


class Instructions:
    """A kernel's code, either all scalar or with its vector loops.

    `table[segment, column]` counts what one run of a segment issues, and `chains` has each loop's
    longest dependence from one iteration to the next. `recurrences` gives, for the site of a load,
    the store whose value it reads and how many iterations earlier that ran.
    """

    def __init__(
        self,
        graph: Graph,
        outline: Outline,
        machine: Machine,
        recurrences: Mapping[int, tuple[int, int]],
    ) -> None:
        self.table = np.zeros((len(outline.segments), len(Column)))
        self.moves: list[VectorMove] = []
        self._graph, self._outline, self._machine = graph, outline, machine
        self._compiler = machine.compiler
        self._latency: dict[Node, float] = {}
        self._figures: dict[Node, str] = {}  # under `core.operations` in the machine file
        self.kinds: dict[Node, str] = {}  # of operation in the machine file, or "fma"
        self._absorbed: set[Node] = set()  # multiplications inside an FMA, and fused loads
        self._bodies: dict[AnyLoop, list[Node]] = {loop: [] for loop in outline.body}
        for node in (node for node in graph.nodes if node.needed and node.depth):
            self._bodies[node.segment.loops[-1]].append(node)
        self._whole = {
            x: unrolling.whole_passes(graph, outline, x, n, machine.compiler)
            for x, n in self._bodies.items()
        }
        self._in_registers: set[Node] = set()
        for loop in filter(self._whole.get, self._bodies):
            self._in_registers |= unrolling.in_registers(
                graph, self._bodies[loop], self._whole[loop], machine
            )
        self._rows = {
            n: np.zeros(len(Column)) for n in graph.nodes if n.needed and n.kind not in _FREE
        }
        for node, row in reversed(self._rows.items()):  # a user decides what it absorbs
            self._select(node, row)
            row *= node.repeats
            self.table[node.segment.number] += row
        self._copies: dict[AnyLoop, int] = {}
        self._stalls: dict[int, NDArray[np.float64]] = {}
        self._drains = np.zeros(len(outline.segments))
        self._entries = np.zeros_like(self.table)  # what sets up the loops that start in a segment
        self._setups: dict[str, NDArray[np.float64]] = {}  # those, by their key under `compiler`
        for loop in outline.body:
            self._add_control(loop)
        self.table += self._entries
        self.chains = {loop: self._chain(loop, recurrences) for loop in outline.body}
        self.guessed_branches = list(guessed_branches(graph, outline, machine.compiler))
        self.guessed_ends = list(guessed_ends(graph, outline))

    def stalls(self, window: int) -> NDArray[np.float64]:
        """For each segment, the cycles that a thread with this window waits within one run."""
        if window not in self._stalls:
            shares = {loop: self._stall_share(loop, window) for loop in self._bodies}
            each = [shares[s.loops[-1]] if s.loops else 0 for s in self._outline.segments]
            cycles = issue_cycles(self.table - self._entries, self._machine.core)[0]
            self._stalls[window] = cycles * each + self._drains
        return self._stalls[window]

    @cached_property
    def cycles(self) -> NDArray[np.float64]:
        """For each segment, the cycles that a core takes to issue one run of it."""
        return np.asarray(issue_cycles(self.table, self._machine.core)[0])

    @cached_property
    def setup_cycles(self) -> dict[str, NDArray[np.float64]]:
        """The part of `cycles` that sets up loops, by its key under `compiler`."""
        return {
            key: self.cycles - issue_cycles(self.table - own, self._machine.core)[0]
            for key, own in self._setups.items()
        }

    def slow_cycles(self, runs: NDArray[np.float64]) -> Counter[str]:
        """The cycles of slow operations in so many runs of each segment, by their machine key."""
        cycles: Counter[str] = Counter()
        for node, figure in self._figures.items():
            cycles[figure] += runs[node.segment.number] * self._rows[node][Column.SLOW]
        return cycles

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
            row[Column.SCALAR_FLOATS] += count * (floats and not node.varying)
            self._absorb_operands(node)
            if kind == "arithmetic":
                self._latency[node] = self._unfused_latency(node) or cost.latency
        else:
            row[Column.SLOW] += count * cost.cost
            row[Column.DIVIDER] += count * cost.cost * (kind in _ON_DIVIDER)

    def _unfused_latency(self, node: Node) -> float | None:
        """Some cores finish a plain sum or product sooner than an FMA."""
        core = self._machine.core
        if node.kind not in ("add", "sub"):
            return core.product_latency
        is_fused = any(part.kind == "mul" and part in self._absorbed for part in node.inputs)
        return None if is_fused else core.add_latency

    def _operation(self, node: Node) -> tuple[str, float]:
        """The kind of operation in the machine file, and how many of them it takes."""
        compiler = self._compiler
        if node.kind == "cast":
            source = node.inputs[0].type
            if source.is_float or node.type.is_float:
                return "convert", 1
            return "simple", 0
        if node.kind == "call":
            return "simple", compiler.call + len(node.inputs)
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
            power = self._graph.constants.get(node.inputs[-1]) if node.kind == "pow" else None
            if power is not None and abs(power) <= compiler.largest_expanded_power:
                if power % 1 == 0.5:
                    return "sqrt", 1
                if power % 1 == 0:
                    return ("divide", 1) if power < 0 else ("arithmetic", int(power).bit_length())
            if node.kind in _FLOAT_ARITHMETIC or by_reciprocal:
                return "arithmetic", 1
            return _SLOW_FLOAT.get(node.kind, "simple"), 1
        if node.kind in ("floordiv", "mod", "quot", "rem"):
            constant = node.inputs[1] in self._graph.constants
            return ("simple", compiler.division_by_constant) if constant else ("integer_divide", 1)
        if node.kind == "powi":
            return "multiply", compiler.integer_power
        return "multiply" if node.kind == "mul" else "simple", 1

    def _absorb_operands(self, node: Node) -> None:
        """An addition takes in one multiplication, and an instruction one load."""
        parts = [node]
        if self._machine.fma and node.type.is_float and node.kind in ("add", "sub"):
            parts += [product for product in _products(node) if product not in self._absorbed][:1]
        loads = [load for part in parts for load in _used_only_by(part, "load")]
        loads = [load for load in loads if load not in self._in_registers]
        self._absorbed.update(parts[1:], loads[:1])

    def _move(self, node: Node, row: NDArray[np.float64]) -> None:
        is_store = node.kind == "store"
        registers = self._registers(node)
        row[Column.BYTES] += node.type.size
        if node in self._in_registers:
            return
        self._latency[node] = 0 if is_store else next(iter(self._machine.caches.values())).latency
        if not node.stepped:
            row[Column.VECTOR if node.varying else Column.SCALAR] += len(node.address) // 3 - 1
        if (wrapping := self._machine.core.wrap_instructions) and not node.varying:
            row[Column.SCALAR] += wrapping * unsure_indices(self._graph, node)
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
        self._figures[node] = f"{kind}.{'vector' if share else 'scalar'}{32 if narrow else 64}"
        if not share:
            return scalar
        return Cost(cost=max(full.cost * share, min(scalar.cost, full.cost)), latency=full.latency)

    def _add_control(self, loop: AnyLoop) -> None:
        body, around = self._outline.body[loop], self._outline.segment[loop]
        row, entry, core = self.table[body.number], self._entries[around.number], self._machine.core
        nodes, is_rolled, compiler = self._bodies[loop], not self._whole[loop], self._compiler
        size = sum(self._slots(node) for node in nodes)
        copies = self._copies[loop] = self._whole[loop] or unrolling.copies(loop, size, compiler)
        merged = next(filter(self._whole.get, walk.loops(loop.body)), None)
        if merged and self._outline.segment[merged] is body:  # it shares the issue slots there
            self.table[self._outline.body[merged].number, Column.SCALAR] += (
                is_rolled * compiler.loop_control / self._whole[merged]
            )
        else:
            row[Column.SCALAR] += is_rolled * compiler.loop_control / copies
        row[[Column.LOADS, Column.STORES]] += unrolling.spills(nodes, core.vector_registers)
        self._add_setup(around, "loop_entry", is_rolled)
        vector = self._graph.vector_loop(body)
        if vector and not self._graph.vector_loop(around):
            self._add_setup(around, "vector_entry", is_rolled)
            folds = 2 * log2(vector.lanes) + copies - 1  # a shuffle and an operation a halving
            extremes = sum(carry.role is Role.EXTREME for carry in vector.lookahead.carries)
            results = len(vector.scalars.reductions) + 2 * extremes
            entry[Column.VECTOR] += results * folds
            self._add_setup(around, "overlap_test", len({d.absent_if for d in vector.tested}))
            row[Column.VECTOR] += _across_lanes(vector, self._machine)
            waiting = core.operations["arithmetic"].vector32.latency - results * core.issue_gap
            self._drains[around.number] += bool(results) * folds * max(waiting, 0)

    def _add_setup(self, segment: Segment, key: str, times: int) -> None:
        """Charges a segment so many times the scalar instructions of a key under `compiler`."""
        own = self._setups.setdefault(key, np.zeros_like(self.table))
        for table in (own, self._entries):
            table[segment.number, Column.SCALAR] += times * getattr(self._compiler, key)

    def _slots(self, node: Node) -> float:
        """A node's entries in the window. A routine fills all the slots that it lasts."""
        if (row := self._rows.get(node)) is None:
            return 0
        plain = row[[Column.VECTOR, Column.SCALAR, Column.LOADS, Column.STORES]].sum()
        is_long = self.kinds.get(node) in _ROUTINES
        slow = (
            row[Column.SLOW] / self._machine.core.vector_cost if is_long else row[Column.SLOW] > 0
        )
        return float(plain - row[Column.FUSED] + slow)

    def _stall_share(self, loop: AnyLoop, window: int) -> float:
        """The cycles that a thread waits for each that it keeps the core busy."""
        nodes, core = self._bodies[loop], self._machine.core
        rows = np.array([self._rows.get(node, np.zeros(len(Column))) for node in nodes])
        if not nodes or not (busy := float(issue_cycles(rows.sum(axis=0), core)[0])):
            return 0
        alone = issue_cycles(rows, core)[0] * [node not in self._absorbed for node in nodes]
        place = {node: k for k, node in enumerate(nodes)}
        body = [
            schedule.Instruction(
                [place[part] for part in node.inputs + node.address if part in place],
                cycles * core.issue_gap * busy / (alone.sum() or 1),
                self._latency.get(node, 0) * (window > 1 or node not in self._absorbed),
                self._slots(node),
                self.kinds.get(node) in _ROUTINES,
            )
            for node, cycles in zip(nodes, alone.tolist(), strict=True)
        ]
        in_lanes = self._graph.vector_loop(self._outline.body[loop])
        copies = (
            min(self._copies[loop], self._compiler.interleaved_copies)
            if in_lanes or self._whole[loop]
            else 1
        )
        return max(round(schedule.pace(body, copies, window) / busy - core.issue_gap, 9), 0)

    def _chain(self, loop: AnyLoop, recurrences: Mapping[int, tuple[int, int]]) -> schedule.Chain:
        nodes, split = self._bodies[loop], self._graph.partial_results(loop)
        stores = {node.site: node for node in nodes if node.kind == "store"}
        kept = {node.address: node for node in stores.values() if node in self._in_registers}
        vector = self._graph.vector_loop(self._outline.body[loop])
        carried = {n: (n.final, self._copies[loop] if n in split else 1) for n in nodes if n.final}
        for load in (node for node in nodes if node.kind == "load"):
            site, back = recurrences.get(load.site, (-1, 0))
            if site in stores:
                lanes = vector.lanes if vector else 1
                carried[load] = stores[site], max(back * load.repeats // lanes, 1)
            elif load.address in kept:  # by the next iteration of the loop around it
                carried[load] = kept[load.address], self._whole[loop]
        return schedule.chain(nodes, self._latency, carried)


def _across_lanes(vector: VectorLoop, machine: Machine) -> float:
    """The instructions of a pass with which its lanes learn of each other."""
    ahead, halvings = vector.lookahead, log2(vector.lanes)
    is_packed = Stride.INDEXED not in {form.stride for form in vector.forms.values()}
    count = machine.compiler.exit_test * bool(ahead.exits)
    for carry in ahead.carries:
        is_plain = all(isinstance(statement, Assign) for statement in carry.probe.block)
        counts_mask = carry.role is Role.COUNTER and is_packed
        is_scan = not (is_plain or counts_mask or carry.role is Role.EXTREME)
        count += 2 * halvings if is_scan else 1 if is_plain else 2
    compares = 1 if machine.conflict_detection else 2 * vector.lanes  # or a broadcast for each lane
    return count + len(ahead.keys) * (compares + machine.compiler.conflict_test)


def _products(total: Node) -> list[Node]:
    """The multiplications that an addition could fuse with.

    They are its own or else, since a compiler may reorder a sum, the spare ones of the sums in it.
    """
    return _used_only_by(total, "mul") or _spare(total)


def _spare(total: Node) -> list[Node]:
    inner = (product for part in _used_only_by(total, "add") for product in _spare(part))
    return _used_only_by(total, "mul")[1:] or list(inner)


def _used_only_by(user: Node, kind: str) -> list[Node]:
    """The inputs of this kind that nothing else uses, so that `user` may absorb them.

    A scalar load counts for a vector instruction too, which can broadcast the element.
    """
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


def _element_size(node: Node) -> int:
    return max(n.type.size for n in (node, *node.inputs))
