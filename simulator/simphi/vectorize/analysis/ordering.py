"""Finds an order of a loop's statements in which each can run for all lanes before the next.

The statements are the nodes of a graph, and each dependence is an edge. Without a cycle, a
topological order serves. Making each load a node of its own breaks some cycles (node splitting).
The statements on a cycle that remains can run lane by lane, while the others run in lanes
(distribution).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from simphi.ir import walk
from simphi.ir.build import FALSE, TRUE
from simphi.ir.nodes import Block, If, Load, Loop, Statement, Var
from simphi.vectorize.analysis.accesses import Form
from simphi.vectorize.analysis.dependences import Dependence, may_conflict, never_passed

_MOST_STEPS = 150
Matrix = NDArray[np.bool_]  # [i, j]: step i must come before step j


@dataclass(frozen=True)
class MaskedStatement:
    """A statement under the masks of the branches around it, or a part of one."""

    statement: Statement
    guards: tuple[tuple[If, bool], ...] = ()
    load: Load | None = None  # only this is done, and its value kept
    is_test: bool = False  # only its condition is evaluated

    @property
    def block(self) -> Block:
        """What it runs as a whole."""
        return () if self.load or self.is_test else (self.statement,)

    @property
    def reads(self) -> set[Var]:
        return walk.reads(self.load or self.statement).union(
            *map(walk.reads, walk.statements(self.block))
        )


@dataclass(frozen=True)
class StatementOrder:
    """The steps of a loop's body, in the order in which a vector pass runs them."""

    steps: tuple[MaskedStatement, ...]
    tested: tuple[Dependence, ...]  # it is right only if these are absent
    serial: frozenset[Statement] = frozenset()  # on a cycle, so run lane by lane

    @property
    def splits_nodes(self) -> bool:
        return any(step.load for step in self.steps)


class Orderer:
    """Orders one loop. `blockers` are the dependences that the source's order would break."""

    def __init__(
        self, loop: Loop, forms: list[Form], blockers: list[Dependence], lanes: int
    ) -> None:
        self._loop, self._blockers = loop, blockers
        self._forward = [
            Dependence(a, b, None, test)
            for a, b in combinations(forms, 2)
            if may_conflict(a, b) and (test := never_passed(loop, a, b, lanes, True)) != TRUE
        ]

    def reordered(self) -> StatementOrder | None:
        """An order with no cycle, if moving statements, or else their loads too, gives one."""
        for splits in (False, True):
            steps = list(_flattened(self._loop.body, (), splits))
            if len(steps) <= _MOST_STEPS and not (before := _closed(self._edges(steps))).trace():
                return self._order(steps, before)
        return None

    def distributed(
        self, recurrences: set[Var], is_work: Callable[[Statement], bool]
    ) -> StatementOrder | None:
        """An order whose cycles run lane by lane, if any work remains for the lanes.

        A statement that reads a scalar from a cycle joins that cycle.
        """
        steps = [MaskedStatement(statement) for statement in self._loop.body]
        if len(steps) > _MOST_STEPS:
            return None
        before = self._edges(steps)
        writes = [walk.assigned(step.block) for step in steps]
        feeds = np.array([[bool(changed & step.reads) for step in steps] for changed in writes])
        for variable in recurrences:
            uses = [
                variable in step.reads | changed
                for step, changed in zip(steps, writes, strict=True)
            ]
            before |= np.outer(uses, uses)
        before = _closed(before)
        while (missing := (np.triu(feeds) & before.diagonal()[:, None]).T & ~before).any():
            before = _closed(before | missing)
        order = self._order(steps, before)
        in_lanes = tuple(s for s in self._loop.body if s not in order.serial)
        return order if any(map(is_work, walk.statements(in_lanes))) else None

    def _edges(self, steps: list[MaskedStatement]) -> Matrix:
        before = np.zeros((len(steps), len(steps)), bool)
        reads, writes = [s.reads for s in steps], [walk.assigned(s.block) for s in steps]
        for (i, a), (j, b) in combinations(enumerate(steps), 2):
            shares = writes[i] & (reads[j] | writes[j]) or reads[i] & writes[j]
            is_operand = (
                a.load
                and a.statement is b.statement
                and (not b.load or a.load in walk.expressions(b.load))
            )
            is_guard = a.is_test and any(a.statement is branch for branch, _ in b.guards)
            before[i, j] = bool(shares or is_operand or is_guard)
        place = _places(steps)
        for found in self._blockers:
            before[place[found.source.access.site], place[found.sink.access.site]] = True
        for found in self._forward:
            i, j = place[found.source.access.site], place[found.sink.access.site]
            before[i, j] |= i != j and found.absent_if == FALSE
        return before

    def _order(self, steps: list[MaskedStatement], before: Matrix) -> StatementOrder:
        """The topological order nearest to the source's, with the steps of a cycle together."""
        chosen: list[int] = []
        waiting, together = (
            np.ones(len(steps), bool),
            before & before.T | np.eye(len(steps), dtype=bool),
        )
        while waiting.any():
            ready = waiting & ~(before & ~together)[waiting].any(axis=0)
            chosen += np.flatnonzero(cycle := together[ready.argmax()]).tolist()
            waiting &= ~cycle
        ordered = [steps[k] for k in chosen]
        place = _places(ordered)
        swapped = (
            d for d in self._forward if place[d.source.access.site] > place[d.sink.access.site]
        )
        serial = frozenset(steps[k].statement for k in np.flatnonzero(before.diagonal()))
        return StatementOrder(tuple(ordered), tuple(swapped), serial)


def _flattened(
    block: Block, guards: tuple[tuple[If, bool], ...], splits: bool
) -> Iterator[MaskedStatement]:
    for statement in block:
        for load in walk.own_accesses(statement) if splits else ():
            yield from [MaskedStatement(statement, guards, load)] if isinstance(load, Load) else []
        yield MaskedStatement(statement, guards, is_test=isinstance(statement, If))
        if isinstance(statement, If):
            yield from _flattened(statement.then, (*guards, (statement, True)), splits)
            yield from _flattened(statement.otherwise, (*guards, (statement, False)), splits)


def _places(steps: list[MaskedStatement]) -> dict[int, int]:
    """The step in which each site is accessed."""
    places: dict[int, int] = {}
    for k, step in enumerate(steps):
        own = (
            [step.load]
            if step.load
            else walk.own_accesses(step.statement) + walk.accesses(step.block)
        )
        places = {access.site: k for access in own} | places
    return places


def _closed(before: Matrix) -> Matrix:
    """The transitive closure, in which a step on a cycle comes before itself."""
    before = before.copy()
    for k in range(len(before)):
        before |= np.outer(before[:, k], before[k])
    return before
