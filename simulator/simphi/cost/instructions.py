"""Selects the instructions that a compiler would emit for each segment, and prices them.

Each needed node of the value graph becomes a row of counts: vector and scalar instructions, loads,
stores, and the cycles of slow operations. Nodes are visited from users to inputs, so that an
addition can absorb a multiplication as an FMA, and an operation a load as its operand. Each loop
adds its `overheads`. The rows of a segment add up to its row of `Instructions.table`.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simphi.cost import schedule, unrolling
from simphi.cost.branches import guessed_branches, guessed_ends
from simphi.cost.graph import Graph
from simphi.cost.issue import Column, Row, empty_row, idle_cycles, issue_cycles, issued
from simphi.cost.moves import Moves
from simphi.cost.nodes import Node
from simphi.cost.operations import FLOAT_ARITHMETIC, SLOW_FLOAT, Operations
from simphi.cost.overheads import Overheads, overheads
from simphi.cost.packing import find_packs
from simphi.cost.prices import ROUTINES, Prices
from simphi.cost.recurrences import Recurrences
from simphi.ir import walk
from simphi.ir.outline import AnyLoop, Outline
from simphi.machine.schema import Machine

_FREE = {"given", "carried", "merge", "after"}
_MOVES = {"load", "store", "reload", "spill"}

_CALLS = ("call", "allocate", "seed", "draw")  # whose instructions are no one chain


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
        packs_statements: bool,
    ) -> None:
        self.table = np.zeros((len(outline.segments), len(Column)))
        self.graph, self._outline, self._machine = graph, outline, machine
        self.latency: dict[Node, float] = {}
        self.kinds: dict[Node, str] = {}  # of operation in the machine file, or "fma"
        self.absorbed: set[Node] = set()  # multiplications inside an FMA, and fused loads
        # The nodes of each loop without its inner ones, and under None those outside all loops
        self.bodies: dict[AnyLoop | None, list[Node]] = {x: [] for x in (None, *outline.body)}
        for node in (node for node in graph.nodes if node.needed):
            self.bodies[node.segment.loops[-1] if node.depth else None].append(node)
        self._whole = {
            x: unrolling.whole_passes(graph, outline, x, self.bodies[x], machine.compiler)
            for x in outline.body
        }
        self._recurrences = Recurrences(graph, self.bodies, self._whole, recurrences, machine)
        packs = find_packs(graph, machine) if packs_statements else []
        self.prices = Prices(graph, machine, {pack[0]: len(pack) for pack in packs})
        self._unpaid = self._recurrences.in_registers.union(*(pack[1:] for pack in packs))
        self._operations, self._moves = (
            Operations(graph, machine),
            Moves(graph, machine, self.prices),
        )
        self.rows = {n: empty_row() for n in graph.nodes if n.needed and n.kind not in _FREE}
        for node, row in reversed(self.rows.items()):  # a user decides what it absorbs
            self._select(node, row)
            row *= node.repeats
            self.table[node.segment.number] += row
        self.moves, self.move_names = self._moves.vector_moves, self._moves.names
        self.copies: dict[AnyLoop, int] = {}
        self.overheads = {loop: self._add_overheads(loop) for loop in outline.body}
        self.chains = {
            loop: self._recurrences.chain(loop, self.copies[loop], self.latency)
            for loop in outline.body
        }
        self.guessed_branches = list(guessed_branches(graph, outline, machine, self.latency))
        self.guessed_ends = list(guessed_ends(graph, outline))
        self._stalls: dict[int, NDArray[np.float64]] = {}

    def stalls(self, window: int) -> NDArray[np.float64]:
        """For each segment, the cycles that a thread with this window waits within one run."""
        if window not in self._stalls:
            shares = {loop: self._stall_share(loop, window) for loop in self.bodies}
            each = [shares[s.loops[-1] if s.loops else None] for s in self._outline.segments]
            self._stalls[window] = self.cycles * each
        return self._stalls[window]

    @cached_property
    def cycles(self) -> NDArray[np.float64]:
        """For each segment, the cycles that a core takes to issue one run of it."""
        return np.asarray(issue_cycles(self.table, self._machine.core)[0])

    def slow_cycles(self, runs: NDArray[np.float64]) -> Counter[str]:
        """The cycles of slow operations in so many runs of each segment, by their machine key."""
        cycles: Counter[str] = Counter()
        for node, own in self.prices.slow.items():
            times = runs[node.segment.number] * node.repeats
            cycles.update({figure: times * each for figure, each in own.items()})
        return cycles

    def _select(self, node: Node, row: Row) -> None:
        if node.kind in ("load", "store"):
            is_half = node.vector and node.vector.manner == "half"
            row[Column.BYTES] += node.type.size / (2 if is_half else 1)
        elif node.stage:
            row[Column.FLOPS] += node.stage.flops
        elif node.type.is_float and (node.kind in FLOAT_ARITHMETIC or node.kind in SLOW_FLOAT):
            row[Column.FLOPS] += 1
        if node in self._unpaid:
            return
        if node.kind in _MOVES:
            self.latency[node] = self._moves.price(node, row, node in self.absorbed)
            return
        steps = self._operations.steps(node)
        is_fused = _first_step(node) == "fma" or (node in self.absorbed and node.kind == "mul")
        self.kinds[node] = "fma" if is_fused else steps[0][0]
        if node in self.absorbed or not (steps := [step for step in steps if step[1]]):
            return
        gap = self._machine.core.issue_gap  # a thread issues nothing that depends on it sooner
        for kind, count in steps:
            self.prices.add(row, kind, node, count)
        in_turn = (n * self.prices.cost(kind, node).latency for kind, n in steps)
        self.latency[node] = gap if node.kind in _CALLS else max(sum(in_turn), gap)
        if not row[Column.SLOW]:
            self._absorb_operands(node)
        if (
            steps[0] == ("arithmetic", 1)
            and not is_fused
            and (sooner := self._unfused_latency(node))
        ):
            self.latency[node] += sooner - self.prices.cost("arithmetic", node).latency

    def _unfused_latency(self, node: Node) -> float | None:
        """Some cores finish a plain sum or product sooner than an FMA."""
        core = self._machine.core
        if node.kind not in ("add", "sub"):
            return core.product_latency
        is_fused = any(part.kind == "mul" and part in self.absorbed for part in node.inputs)
        return None if is_fused else core.add_latency

    def _absorb_operands(self, node: Node) -> None:
        """An addition takes in one multiplication, and an instruction one load or swizzle."""
        parts, compiler = [node], self._machine.compiler
        if (
            self._machine.fma
            and compiler.fma
            and node.element.is_float
            and node.kind in ("add", "sub")
        ):
            products = _products(node) if compiler.reorders_sums else _used_only_by(node, "mul")
            parts += [product for product in products if product not in self.absorbed][:1]
        loads = [
            x for part in parts for kind in ("load", "reload") for x in _used_only_by(part, kind)
        ]
        loads = [load for load in loads if load not in self._unpaid and self._moves.can_fuse(load)]
        swizzles = [
            x
            for part in parts * bool(node.stage and _first_step(node) != "swizzle")
            for x in part.inputs
            if _first_step(x) == "swizzle"
            and x.stage
            and x.stage.mask is None
            and {*x.users} == {part}
        ]
        self.absorbed.update(parts[1:], (loads + swizzles)[:1])

    def _add_overheads(self, loop: AnyLoop) -> Overheads:
        body, nodes = self._outline.body[loop], self.bodies[loop]
        size, whole = sum(map(self.slots, nodes)), self._whole[loop]
        self.copies[loop] = whole or unrolling.copies(loop, size, self._machine.compiler)
        own = overheads(self.graph, loop, nodes, self.copies[loop], bool(whole), self._machine)
        merged = next(filter(self._whole.get, walk.loops(loop.body)), None)
        if merged and self._outline.segment[merged] is body:  # it shares the issue slots there
            self.table[self._outline.body[merged].number] += own.control / self._whole[merged]
        else:
            self.table[body.number] += own.control
        self.table[self._outline.segment[loop].number] += own.entry
        return own

    def slots(self, node: Node) -> float:
        """A node's entries in the window. A routine fills all the slots that it lasts."""
        if (row := self.rows.get(node)) is None:
            return 0
        is_long = self.kinds.get(node) in ROUTINES
        slow = (
            row[Column.SLOW] / self._machine.core.vector_cost if is_long else row[Column.SLOW] > 0
        )
        return float(issued(row) + slow)

    def _stall_share(self, loop: AnyLoop | None, window: int) -> float:
        """The cycles that a thread waits for each that it keeps the core busy."""
        nodes, core = self.bodies[loop], self._machine.core
        rows = np.array([self.rows.get(node, empty_row()) for node in nodes])
        if not nodes or not (busy := float(issue_cycles(rows.sum(axis=0), core)[0])):
            return 0
        alone = issue_cycles(rows, core)[0] * [node not in self.absorbed for node in nodes]
        alone = alone + idle_cycles(rows, alone, core)
        issuing = busy + float(idle_cycles(rows.sum(axis=0), busy, core))
        place = {node: k for k, node in enumerate(nodes)}
        body = [
            schedule.Instruction(
                tuple(place[part] for part in node.inputs + node.address if part in place),
                cycles * issuing / (alone.sum() or 1),
                self.latency.get(node, 0) * (window > 1 or node not in self.absorbed),
                self.slots(node),
                self.kinds.get(node) in ROUTINES,
            )
            for node, cycles in zip(nodes, alone.tolist(), strict=True)
        ]
        calls = [node for node in nodes if node.kind == "call"]
        is_called = loop is None or bool(calls)
        drains = loop is None or any(not call.segment.conditional for call in calls)
        copies = 1
        in_lanes = loop and self.graph.vector_loop(self._outline.body[loop])
        if loop and (in_lanes or self._whole[loop] or any(node.lanes > 1 for node in nodes)):
            copies = (
                1
                if is_called
                else min(self.copies[loop], self._machine.compiler.interleaved_copies)
            )
        pace = schedule.pace(tuple(body), copies, window, drains and core.calls_drain)
        return max(round((pace - issuing) / busy, 9), 0)


def _first_step(node: Node) -> str | None:
    return node.stage.steps[0][0] if node.stage and node.stage.steps else None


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
    return [node for node in alike if node.kind == kind and {*node.users} == {user}]
