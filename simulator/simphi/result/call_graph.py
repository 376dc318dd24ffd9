"""Shares out the time that the timer has charged to loops and functions among their callers.

The timer knows only self times. Here each becomes the time of a spot: one loop, or the code outside
the loops, of one function, perhaps inlined. A callee's time goes to the spots that called it, in
proportion to the operations that it ran for each. So the time of a function or a loop with its
callees is every spot's time, times the chance that a walk up the calls from that spot meets it.
Those chances solve one linear system, and recursion counts no second twice.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simphi.cost.operations import rough_cost
from simphi.cost.plan import Plan
from simphi.ir import walk
from simphi.ir.constructs import Offload, SharedOffload
from simphi.ir.nodes import Call, Load, Op, Statement
from simphi.ir.outline import AnyLoop
from simphi.ir.program import InlinedCall
from simphi.timing.account import Account
from simphi.trace.calls import CallCount, CallsMade
from simphi.trace.counts import Array, runs

_LEAK = 1e-13  # of each step of a walk, so that a circle of calls without a way in still ends

Callee = Plan | str  # a compiled function, or the name of a library routine


class Spot(NamedTuple):
    """Code that has the same loops and the same inlined calls around it."""

    function: Callee
    loops: tuple[AnyLoop, ...] = ()
    inlined: InlinedCall | None = None  # the innermost


class CallEdge(NamedTuple):
    """The calls from one statement to one callee."""

    caller: Spot
    call: Call
    callee: Callee
    made: CallCount


class CallGraph:
    """The call graph of the work in some accounts.

    An offload's body counts only if its account is among them.
    """

    def __init__(self, accounts: Sequence[Account], made: CallsMade) -> None:
        self.tallies = {plan: own for x in accounts for plan, own in x.tallies.items()}
        self.seconds: Counter[Spot] = Counter()
        self._plans: dict[str, list[Plan]] = defaultdict(list)
        for account in accounts:
            for plan, tallies in account.tallies.items():
                self._plans[plan.kernel.name].append(plan)
                self.seconds.update(_self_times(plan, tallies, account))
            self.seconds.update({Spot(x): s for x, s in account.seconds.items() if type(x) is str})
        self._routines = {spot.function for spot in self.seconds if isinstance(spot.function, str)}
        self.edges = [edge for plan in self.tallies for edge in self._edges(plan, made)]
        callees: dict[Callee, None] = dict.fromkeys([*self.tallies, *sorted(self._routines)])
        self._number = {callee: number for number, callee in enumerate(callees)}
        self._to = np.array([self._number[edge.callee] for edge in self.edges], int)
        self._from = np.array([self._number[edge.caller.function] for edge in self.edges], int)
        weights = np.array([sum(edge.made) for edge in self.edges], float)
        self._shares = (1 - _LEAK) * weights / np.bincount(self._to, weights)[self._to]

    def _edges(self, plan: Plan, made: CallsMade) -> Iterator[CallEdge]:
        times = runs(self.tallies[plan])
        for call in walk.calls(plan.kernel.body):
            segment = plan.outline.segment[call]
            if not (calls := round(times[segment.number])):
                continue
            caller = Spot(plan, segment.loops, inlined_call(call))
            named = getattr(call.callee, "body", call.callee)
            counts = made.counts.get((plan, call)) or {str(named): CallCount(calls, 0)}
            is_offload = isinstance(call.callee, Offload | SharedOffload)
            for symbol, count in counts.items():
                plans = self._plans.get(symbol, [])
                own_side = [x for x in plans if x.machine is plan.machine]
                callees: Sequence[Callee] = plans if is_offload else own_side
                for callee in callees or [symbol] * (symbol in self._routines):
                    yield CallEdge(caller, call, callee, count)

    def seconds_with_callees(self, is_inside: Callable[[Spot], bool]) -> float:
        """Of the spots for which `is_inside` holds, and of all that is called from them."""
        return self.seconds_with(is_inside, self.called_from(is_inside))

    def seconds_with(self, is_inside: Callable[[Spot], bool], called: dict[Callee, float]) -> float:
        """The same, for a caller that has `called_from` already."""
        return float(
            sum(
                seconds * (is_inside(spot) or called.get(spot.function, 0))
                for spot, seconds in self.seconds.items()
            )
        )

    def called_from(self, is_inside: Callable[[Spot], bool]) -> dict[Callee, float]:
        """The share of each callee's work that those spots ask for, directly or not."""
        inside = np.array([is_inside(edge.caller) for edge in self.edges], bool)
        if not inside.any():
            return {}
        size, outside = len(self._number), ~inside
        steps = np.eye(size)
        np.subtract.at(steps, (self._to[outside], self._from[outside]), self._shares[outside])
        meets = np.linalg.solve(steps, np.bincount(self._to, self._shares * inside, size))
        return {callee: min(meets[k], 1) for callee, k in self._number.items() if meets[k] > 0}


def inlined_call(node: Statement | Op | Load) -> InlinedCall | None:
    """The innermost inlined call that some code came with."""
    found = node.position.inlined
    return found if isinstance(found, InlinedCall) else None


def _self_times(plan: Plan, tallies: Array, account: Account) -> Counter[Spot]:
    """A loop's time is divided among what was inlined in it, by the cost of their operations."""
    weights: dict[tuple[AnyLoop, ...], Counter[InlinedCall | None]] = defaultdict(Counter)
    times = runs(tallies)
    for statement, segment in plan.outline.segment.items():
        if times[segment.number]:
            weights[segment.loops][inlined_call(statement)] += times[segment.number]
            for node in walk.expressions(statement):
                if isinstance(node, Op | Load):
                    cost = rough_cost(node, plan.machine) if isinstance(node, Op) else 1
                    weights[segment.loops][inlined_call(node)] += times[segment.number] * cost
    seconds: Counter[Spot] = Counter()
    for loops in ((), *(segment.loops for segment in plan.outline.body.values())):
        own = account.seconds[loops[-1] if loops else plan]
        parts = weights.get(loops) or {inlined_call(loops[-1]) if loops else None: 1}
        total = sum(parts.values())
        seconds.update({Spot(plan, loops, x): own * part / total for x, part in parts.items()})
    return seconds
