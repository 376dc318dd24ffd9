"""Runs a scenario, surveys its loops, and finds the changes that would make it faster.

The `*_fixes` modules propose changes from what the survey shows. Each is then simulated (see
`trials`), so a recommendation's gain comes from a run, not from a rule of thumb.
"""

from collections.abc import Callable, Hashable

from simphi.advice.data_fixes import data_fixes
from simphi.advice.fix import NOTABLE, HotLoop, Subject
from simphi.advice.loop_fixes import loop_fixes
from simphi.advice.machine_fixes import machine_fixes
from simphi.advice.offload_fixes import offload_fixes
from simphi.advice.survey.loops import surveyed
from simphi.advice.survey.records import Recommendation, SurveyedResult
from simphi.advice.trials import Trials
from simphi.result.loops import source_loops
from simphi.runs.evidence import Evidence
from simphi.runs.simulator import Simulator
from simphi.scenario.scenario import Scenario

_MOST_LOOPS = 8  # for which changes are tried


def advise(
    scenario: Scenario,
    progress: Callable[[int, int], None] = lambda done, count: None,
    tries: bool = True,
) -> SurveyedResult:
    """The run's result, its survey and the recommendations, best first.

    Without `tries` it is only the survey, which is far quicker.
    """
    evidence = Evidence()
    result = Simulator(evidence).run(scenario)
    shown = {(loop.file, loop.line) for loop in result.loops}
    loops: dict[Hashable, HotLoop] = {}
    for account in evidence.accounts:
        for key, copies in source_loops(account, evidence.calls).items():
            plan, loop, *_ = copies[0]
            if (loop.position.file, loop.position.line) in shown and key not in loops:
                survey = surveyed(
                    copies, account, evidence.calls, evidence.recordings, scenario.machine
                )
                loops[key] = HotLoop(plan, loop, survey)
    ranked = sorted(loops.values(), key=lambda hot: -hot.survey.self_time_s)
    found: list[Recommendation] = []
    if tries and result.ok and result.warm_call_s:  # a wrong program is not made faster
        hot = [x for x in ranked if x.survey.time_s >= NOTABLE * result.warm_call_s][:_MOST_LOOPS]
        subject = Subject(scenario, result, evidence, hot)
        kinds = loop_fixes, data_fixes, machine_fixes, offload_fixes
        fixes, trials = [fix for kind in kinds for fix in kind(subject)], Trials(subject)
        for done, fix in enumerate(fixes):
            progress(done, len(fixes))
            found += filter(None, [trials.recommend(fix)])
    found.sort(key=lambda advice: -(advice.gain or 0))
    best = {(advice.id, advice.file, advice.line): advice for advice in reversed(found)}
    recommendations = tuple(advice for advice in found if advice in best.values())
    return SurveyedResult(
        **vars(result),
        survey=tuple(x.survey for x in ranked),
        recommendations=recommendations,
        stepping=evidence.stepper.stepping() if evidence.stepper else None,
    )
