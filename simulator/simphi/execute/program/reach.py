"""Tells what a function can come to do, by itself or through all that it calls."""

from collections.abc import Iterator
from functools import cache, cached_property

from simphi.ir import walk
from simphi.ir.constructs import BARRIER, Offload, Parallel, SharedOffload, Task
from simphi.ir.nodes import Call, Var, While
from simphi.ir.outline import is_parallel
from simphi.ir.program import Function, Image
from simphi.optimize.waits import synchronises


class CallReach:
    def __init__(self, image: Image) -> None:
        self._functions = image.functions
        self.offloads, self.waits = cache(self._offloads), cache(self._waits)
        self.shares, self.has_thread_locals = cache(self._shares), cache(self._has_thread_locals)
        self._thread_locals = {x for x, found in image.globals.items() if found.is_thread_local}
        self._has_teams = cache(lambda symbol: any(map(_is_of_team, self.calls(symbol))))
        self._calls = cache(lambda symbol: walk.calls(self._functions[symbol].body))
        self._synchronises = cache(lambda x: any(synchronises(f.body) for f in self.functions(x)))

    def functions(self, symbol: str) -> Iterator[Function]:
        """A function and all that it may call. A call through a pointer may lead to any."""
        functions, pending, seen = self._functions, [symbol], {symbol}
        for current in (x for x in pending if x in functions):  # grows
            yield functions[current]
            for call in self._calls(current):
                pending += (targets := self.targets(call) - seen)
                seen |= targets

    def targets(self, call: Call) -> set[str]:
        if isinstance(call.callee, Var):
            return {link for f in self._functions.values() for link in f.addresses.values()}
        return {call.callee if isinstance(call.callee, str) else call.callee.body or ""}

    def calls(self, symbol: str) -> Iterator[Call]:
        return (
            call for function in self.functions(symbol) for call in self._calls(function.symbol)
        )

    def _offloads(self, symbol: str) -> bool:
        return any(isinstance(call.callee, Offload | SharedOffload) for call in self.calls(symbol))

    def _has_thread_locals(self, symbol: str) -> bool:
        used = (function.addresses.values() for function in self.functions(symbol))
        return bool(self._thread_locals) and not all(map(self._thread_locals.isdisjoint, used))

    def _waits(self, symbol: str) -> bool:
        """Whether it can reach a `while` loop that synchronises, by itself or in a callee."""
        loops = (x for function in self.functions(symbol) for x in walk.loops(function.body))
        return any(
            synchronises(loop.body)
            or any(
                self._synchronises(x) for call in walk.calls(loop.body) for x in self.targets(call)
            )
            for loop in loops
            if isinstance(loop, While) and not loop.is_counting
        )

    def _shares(self, symbol: str) -> bool:
        """Whether it has a barrier or a shared loop of its caller's team."""
        pending = [symbol] * (symbol in self._functions)
        for current in pending:  # grows
            if any(map(is_parallel, walk.loops(self._functions[current].body))):
                return True
            callees = {x.callee for x in self._calls(current) if isinstance(x.callee, str)}
            if BARRIER in callees:
                return True
            pending += (x for x in callees if x in self._functions and x not in pending)
        return False

    def has_teams(self, call: Call) -> bool:
        """Whether it can lead to a parallel region or a barrier."""
        return _is_of_team(call) or any(map(self._has_teams, self.targets(call)))

    @cached_property
    def team_bodies(self) -> set[str]:
        callees = (call.callee for symbol in self._functions for call in self._calls(symbol))
        return {callee.body for callee in callees if isinstance(callee, Parallel)}

    @cached_property
    def spawns(self) -> bool:
        """Whether the program has Cilk's tasks, which need no team."""
        calls = (call for symbol in self._functions for call in self._calls(symbol))
        return any(isinstance(call.callee, Task) and call.callee.cilk for call in calls)


def _is_of_team(call: Call) -> bool:
    return isinstance(call.callee, Parallel) or call.callee == BARRIER
