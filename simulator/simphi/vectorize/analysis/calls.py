"""Analyses the calls that the modelled compiler does not inline.

In the IR such a call is a `Scope` around the callee's body. It runs in lanes if the callee has a
vector variant whose declaration fits the arguments, and otherwise lane by lane.
"""

from collections.abc import Iterator

from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Loop, Scope, Var
from simphi.vectorize.analysis.accesses import lane_steps


def calls_in(loop: Loop, kind: str) -> list[Scope]:
    """The loop's calls of one kind: "simd" if the callee is SIMD-enabled, and else "call"."""
    return [s for s in walk.statements(loop.body) if isinstance(s, Scope) and s.kind == kind]


def _arguments(call: Scope) -> Iterator[tuple[Assign, int | None]]:
    """The assignments of the arguments that the callee uses, each with its declared step."""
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
    """The sites in vector variants whose address depends on an argument with no declared step.

    The variant was compiled without its caller, so it must gather or scatter there.
    """
    for call in calls_in(loop, "simd"):
        unknown: set[Var] = {argument.target for argument, step in _arguments(call) if step is None}
        for access in walk.accesses(call.body):
            if flow.influences(call.body, flow.address_inputs(access.address)) & unknown:
                yield access.site
