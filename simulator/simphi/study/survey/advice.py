"""A run with the survey of its loops, and what that suggests."""

from collections.abc import Hashable, Iterator

from simphi.study.evidence import Evidence
from simphi.study.loops import source_loops
from simphi.study.scenario import Scenario
from simphi.study.simulator import Simulator
from simphi.study.survey.loops import surveyed
from simphi.study.survey.records import Advice, Recommendation, SurveyedLoop

_MUCH_PEELING = 0.05  # of the iterations
_GATHER_FIXES = {
    "invariant": "never moves. Read it before the loop, or declare its index uniform",
    "uniform": "is the same in all lanes. Declare its index uniform",
    "vertical invariant": "uses the same elements in every vector. Make them private",
    "unit": "uses consecutive elements. Index it directly, or declare its index linear",
    "constant": "has a constant stride. Use a structure of arrays, or interchange the loops",
}


def advise(scenario: Scenario) -> Advice:
    evidence = Evidence()
    result = Simulator(evidence).run(scenario)
    shown = {(loop.file, loop.line) for loop in result.loops}
    loops: dict[Hashable, SurveyedLoop] = {}
    for account in evidence.accounts:
        for key, copies in source_loops(account).items():
            position = copies[0].loop.position
            if (position.file, position.line) in shown and key not in loops:
                loops[key] = surveyed(copies, account, evidence.recordings)
    survey = tuple(sorted(loops.values(), key=lambda loop: -loop.self_time_s))
    suggested = (found for loop in survey for found in _recommendations(loop))
    return Advice(**vars(result), survey=survey, recommendations=tuple(dict.fromkeys(suggested)))


def _recommendations(loop: SurveyedLoop) -> Iterator[Recommendation]:
    is_unreal = all(d.status == "assumed" and d.watched == 1 for d in loop.dependences)
    if loop.reason.startswith("assumed dependence") and loop.dependences and is_unreal:
        message = (
            "The dependence that keeps this loop scalar did not occur with this input. If it never "
            "can, say so with ivdep or restrict."
        )
        yield Recommendation("unreal-dependence", loop.file, loop.line, message)
    if loop.parts and (share := loop.parts.peel + loop.parts.remainder) > _MUCH_PEELING:
        message = (
            f"{share:.0%} of the iterations run in a peel or a remainder. Align the data, and make "
            f"each row and each thread's chunk a multiple of {loop.vector_length} elements."
        )
        yield Recommendation("peel-and-remainder", loop.file, loop.line, message)
    for access in loop.accesses:
        if fix := _GATHER_FIXES.get(access.gather or ""):
            kind = "gather" if access.kind == "load" else "scatter"
            yield Recommendation(
                "needless-gather", loop.file, access.line, f"The {kind} {access.text} {fix}."
            )
