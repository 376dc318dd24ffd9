"""The report on each function of a program.

It speaks of the source's functions. The copies on the host and on the cards, the inlined ones, and
the bodies of a function's parallel regions, tasks and offloads all count as that function. So do
the helpers of a library routine.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.nodes import Load, Op, Var
from simphi.ir.program import LIBRARY_FILE, Function, InlinedCall
from simphi.libc import source_of
from simphi.result.call_graph import CallGraph, Spot, inlined_call
from simphi.result.record import FunctionReport
from simphi.trace.calls import CallsMade
from simphi.trace.counts import runs


class _Source(NamedTuple):
    """A function as the user knows it."""

    name: str
    file: str
    line: int


def function_reports(graph: CallGraph, made: CallsMade) -> tuple[FunctionReport, ...]:
    """Of those that ran, the one with the most time of its own first."""
    sources, helpers = _sources(made), _library_helpers(made)

    @cache
    def stack(spot: Spot) -> tuple[_Source, ...]:
        """The functions that the spot is in, the innermost first."""
        function, inlined = spot.function, spot.inlined
        if inlined:
            return sources[inlined.symbol], *stack(Spot(function, (), inlined.within))
        if isinstance(function, str):
            return (_Source(function, LIBRARY_FILE, 0),)
        kernel = function.kernel
        return (sources.get(kernel.name) or _Source(kernel.name, *_place(kernel.position)),)

    own, calls = Counter[_Source](), Counter[_Source]()
    for spot, seconds in graph.seconds.items():
        own.update({stack(spot)[0]: seconds})
    called = {edge.callee for edge in graph.edges}
    for edge in graph.edges:
        callee = stack(Spot(edge.callee))[0]
        is_call = isinstance(edge.call.callee, str | Var) and edge.call.callee not in helpers
        if is_call or callee != stack(edge.caller)[0]:
            calls[callee] += edge.made.calls
    for plan, tallies in graph.tallies.items():
        times = runs(tallies).round().astype(int).tolist()
        if plan not in called:
            calls[stack(Spot(plan))[0]] += times[0]
        for inlined, count in _inlined_calls(plan, times):
            calls[sources[inlined.symbol]] += count * (inlined.symbol not in helpers)
    reports = (
        FunctionReport(
            *source,
            calls=calls[source],
            time_s=graph.seconds_with_callees(lambda spot: source in stack(spot)),  # noqa: B023
            self_time_s=float(own[source]),
        )
        for source in own | calls
    )
    return tuple(sorted(reports, key=lambda x: (-x.self_time_s, x.file, x.line, x.name)))


def _place(position: Position) -> tuple[str, int]:
    return position.file, 0 if position.file == LIBRARY_FILE else position.line


def _sources(made: CallsMade) -> dict[str, _Source]:
    """Where each symbol's function is in the source.

    An outlined body has the name and the unit of its function, and a later line.
    """
    first: dict[tuple[str, str], Function] = {}
    for function in sorted(made.functions.values(), key=lambda x: x.position.line):
        first.setdefault((function.name, function.unit), function)
    sources = {
        symbol: _Source(x.name, *_place(first[x.name, x.unit].position))
        for symbol, x in made.functions.items()
    }
    return sources | {helper: sources[user] for helper, user in _library_helpers(made).items()}


def _library_helpers(made: CallsMade) -> dict[str, str]:
    """The library's static functions that serve one routine, each with that routine's symbol."""
    library = {s: x for s, x in made.functions.items() if x.unit == LIBRARY_FILE}
    helpers = {symbol for symbol, x in library.items() if not source_of(x.name)}
    users: dict[str, dict[str, str]] = defaultdict(dict)  # by name, which outlined bodies share
    for routine in library.keys() - helpers:
        reached = [routine]
        for symbol in reached:  # grows
            callees = (call.callee for call in walk.calls(library[symbol].body))
            called = {str(getattr(x, "body", x)) for x in callees} & helpers
            reached += called.difference(reached)
        for helper in reached[1:]:
            users[helper][library[routine].name] = routine
    return {helper: own.popitem()[1] for helper, own in users.items() if len(own) == 1}


def _inlined_calls(plan: Plan, times: list[int]) -> Iterator[tuple[InlinedCall, int]]:
    """Each was made as often as the most frequent of its code that is in no loop of its own."""
    most: dict[InlinedCall, int] = {}
    for statement, segment in plan.outline.segment.items():
        nodes = (x for x in walk.expressions(statement) if isinstance(x, Op | Load))
        for inlined in {inlined_call(x) for x in (statement, *nodes)}:
            while inlined:
                if len(segment.loops) <= inlined.depth:
                    most[inlined] = max(most.get(inlined, 0), times[segment.number])
                inlined = inlined.within
    yield from most.items()
