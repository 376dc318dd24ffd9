"""Calls that are not inlined: through a function's vector variant, or lane by lane."""

from collections.abc import Iterator

from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Loop, Scope, Var
from simphi.vectorize.analysis.accesses import lane_steps


def calls_in(loop: Loop, kind: str) -> list[Scope]:
    return [s for s in walk.statements(loop.body) if isinstance(s, Scope) and s.kind == kind]


def _arguments(call: Scope) -> Iterator[tuple[Assign, int | None]]:
    """Those that the callee uses, each with its declared step."""
    steps = dict(call.parameters)
    for statement in call.body[: len(steps)]:
        if isinstance(statement, Assign) and str(statement.target) in steps:
            yield statement, steps.pop(str(statement.target))


def unmatched(loop: Loop) -> dict[Scope, str]:
    """The calls whose arguments are not what the vector variant was declared for, and how."""
    calls = calls_in(loop, "simd")
    actual = lane_steps(loop) if calls else {}
    how = {True: "linear, with another step", False: "uniform, but varies"}
    return {
        call: f"'{argument.target}' is declared {how[bool(step)]}"
        for call in calls
        for argument, step in _arguments(call)
        if step is not None and actual.get(argument, step) != step
    }


def gathered_sites(loop: Loop) -> Iterator[int]:
    """A vector variant knows nothing of an argument that is neither uniform nor linear."""
    for call in calls_in(loop, "simd"):
        unknown: set[Var] = {argument.target for argument, step in _arguments(call) if step is None}
        for access in walk.accesses(call.body):
            if flow.influences(call.body, flow.address_inputs(access.address)) & unknown:
                yield access.site
