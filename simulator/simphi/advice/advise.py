"""Runs a scenario, surveys its loops, and finds the changes that would make it faster.

The `*_fixes` modules propose changes from what the survey shows. Each is then simulated (see
`trials`), so a recommendation's gain comes from a run, not from a rule of thumb. The trials share
an allowance of work, in proportion to that of the first run.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import zip_longest

from simphi import effort
from simphi.advice.data_fixes import data_fixes
from simphi.advice.fix import NOTABLE, Fix, HotLoop, Subject
from simphi.advice.loop_fixes import loop_fixes
from simphi.advice.machine_fixes import machine_fixes
from simphi.advice.offload_fixes import offload_fixes
from simphi.advice.survey.loops import surveyed
from simphi.advice.survey.records import Recommendation, SurveyedResult, UntriedChange
from simphi.advice.trials import Trials, with_kept_inputs
from simphi.result.loops import source_loops
from simphi.runs.evidence import Evidence
from simphi.runs.simulator import Simulator
from simphi.scenario.scenario import Scenario


def advise(
    scenario: Scenario,
    progress: Callable[[int, int], None] = lambda done, count: None,
    tries: bool = True,
) -> SurveyedResult:
    """The run's result, its survey and the recommendations, best first.

    Without `tries` it is only the survey, which is far quicker.
    """
    if tries:
        progress(0, 1)
    scenario, evidence = with_kept_inputs(scenario), Evidence()
    with effort.limited() as first_run:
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
    advice = SurveyedResult(
        **vars(result),
        survey=tuple(x.survey for x in ranked),
        stepping=evidence.stepper.stepping() if evidence.stepper else None,
    )
    if not (tries and result.ok and result.warm_call_s):  # a wrong program is not made faster
        return advice
    hot = [x for x in ranked if x.survey.time_s >= NOTABLE * result.warm_call_s]
    subject = Subject(scenario, result, evidence, hot)
    fixes, trials, found = _proposals(subject), Trials(subject, first_run.spent), []
    for done, fix in enumerate(fixes, 1):
        progress(done, len(fixes) + 1)  # the first run was a step too
        if recommendation := trials.recommend(fix):
            found.append(recommendation)
    untried = (UntriedChange(x.id, x.position.file, x.position.line) for x in trials.unfinished)
    return replace(
        advice, recommendations=_best_first(found), untried=tuple(dict.fromkeys(untried))
    )


def _proposals(subject: Subject) -> list[Fix]:
    """Each change once. The kinds take turns, so that none of them uses up the allowance."""
    kinds = loop_fixes, data_fixes, machine_fixes, offload_fixes
    fixes: list[Fix] = []
    for turn in zip_longest(*(kind(subject) for kind in kinds)):
        fixes += [fix for fix in turn if fix and not any(map(fix.repeats, fixes))]
    return fixes


def _best_first(found: Iterable[Recommendation]) -> tuple[Recommendation, ...]:
    """Of those with one id at one line, only the best."""
    best: dict[Hashable, Recommendation] = {}
    for advice in sorted(found, key=lambda advice: -(advice.gain or 0)):
        best.setdefault((advice.id, advice.file, advice.line), advice)
    return tuple(best.values())
