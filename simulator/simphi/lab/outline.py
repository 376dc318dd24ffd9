"""Works out which controls suit a scenario, and their ranges."""

import re

from simphi.lab.jobs import ScenarioOutline
from simphi.languages import is_fortran
from simphi.report.text import setting_text
from simphi.runs.setup import teams_of
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.scenario import Scenario
from simphi.timing.memory.modes import modes

_NUMBER = r"-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_MACRO = re.compile(rf"(?m)^[ \t]*#[ \t]*define[ \t]+([A-Za-z]\w*)[ \t]+({_NUMBER})\s*(?:/[/*]|$)")
_CONSTANTS = re.compile(r"(?im)^[^!\n]*\bparameter\b[^!\n]*?(?:::|\()([^!\n]*)")
_CONSTANT = re.compile(rf"(?:^|,)\s*([A-Za-z]\w*)\s*=\s*({_NUMBER})\s*(?=,|\)|$)")


def outline(scenario: Scenario, offloads: bool) -> ScenarioOutline:
    machine, teams = scenario.machine, teams_of(scenario, offloads)
    reserved = machine.offload.reserved_cores if machine.offload and teams.offload else 0
    return ScenarioOutline(
        scenario.settings.threads or len(teams.placement().cores),
        machine.cores - reserved,
        machine.threads_per_core,
        tuple(modes(machine)),
        bool(machine.link) and not scenario.workload.is_program,
        _params(scenario),
    )


def _params(scenario: Scenario) -> dict[str, str]:
    """A Python function's defaults, or the macros and named constants that are plain numbers."""
    workload = scenario.workload
    if not isinstance(workload, CWorkload):
        defaults = workload.defaults.items()
        return {name: setting_text(x) for name, x in defaults if isinstance(x, int | float | str)}
    found: list[tuple[str, str]] = []
    for path in workload.files:
        found += _MACRO.findall(text := workload.text_of(path))
        for declared in _CONSTANTS.findall(text) if is_fortran(path) else ():
            found += _CONSTANT.findall(declared)
    values = dict(found)
    return values | {name: "" for name, value in found if value != values[name]}
