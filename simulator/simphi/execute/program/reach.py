"""Tells what a function can come to do, by itself or through all that it calls."""

from collections.abc import Iterator
from functools import cache, cached_property

from simphi.ir import walk
from simphi.ir.constructs import Offload, SharedOffload, Task
from simphi.ir.nodes import Call, Var, While
from simphi.ir.program import Function, Image
from simphi.optimize.waits import synchronises


class Reach:
    def __init__(self, image: Image) -> None:
        self._functions = image.functions
        self.offloads, self.waits = cache(self._offloads), cache(self._waits)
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

    @cached_property
    def spawns(self) -> bool:
        """Whether the program has Cilk's tasks, which need no team."""
        calls = (call for symbol in self._functions for call in self._calls(symbol))
        return any(isinstance(call.callee, Task) and call.callee.cilk for call in calls)
