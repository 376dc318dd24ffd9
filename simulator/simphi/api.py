"""The functions that run simphi from Python: `run`, `sweep`, `advise` and `simulate`.

Each makes a `Study` of a scenario and the caller's overrides, as the command line does.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from simphi.diagnostics import Position, refusal
from simphi.scenario.draft import ScenarioSpec, leaves, read_scenario
from simphi.scenario.workload import Workload, python_function
from simphi.shown import Advice, Result, as_shown, shown
from simphi.sweeps.points import Sweep, compared
from simphi.sweeps.study import Study
from simphi.sweeps.values import is_several


def run(scenario: ScenarioSpec, /, **overrides: Any) -> Result | Sweep:
    """Run a scenario: a YAML file, a bundled name or a dict of its keys.

    Overrides may be nested, `params={"n": 1000}`, or dotted, `**{"params.n": 1000}`.
    A scenario with a sweep gives a `Sweep`. Bad input raises `InputError`.
    """
    return _run_with(Study(read_scenario(scenario)), overrides, Position("simphi.run"))


def sweep(
    scenario: ScenarioSpec, /, *, jobs: int = 1, scheduler: str | None = None, **keys: Any
) -> list[dict[str, Any]]:
    """A row for each point, as `pandas.DataFrame` takes them.

    A key that is given a list, a range or text such as "1..272" is swept, and any other is set.
    `jobs` local processes, or the Dask cluster at `scheduler`, can share the points.
    """
    from simphi.sweeps.rows import row
    from simphi.sweeps.workers import Route

    study, position = Study(read_scenario(scenario)), Position("simphi.sweep")
    if "sweep" in keys:
        study.set("sweep", keys.pop("sweep"), position)
    for key, value in (leaf for item in keys.items() for leaf in leaves(*item)):
        (study.grid.sweep if is_several(key, value) else study.set)(key, value, position)
    study.check()
    found = Sweep.of(compared(Route(jobs, scheduler).points(study), study.keys))
    return [row(point, study.keys) for point in found.points]


def advise(scenario: ScenarioSpec, /, *, tries: bool = True, **overrides: Any) -> Advice:
    """Run a scenario as `run` does, and survey each of its loops.

    With `tries`, changes that might speed it up are simulated too.
    """
    from simphi.advice import advise as advice

    study = Study(read_scenario(scenario))
    for key, value in overrides.items():
        study.set(key, value, Position("simphi.advise"))
    return as_shown(Advice, advice.advise(study.single(), tries=tries))


def simulate(function: Callable[..., Any], /, *args: Any, **settings: Any) -> Result | Sweep:
    """Simulate `function(*args)`. The settings are the keys of a scenario."""
    position = Position("simphi.simulate")
    if not inspect.isfunction(python_function(function)):
        message = f"The kernel must be a Python or numba function, not {type(function).__name__}."
        raise refusal("no-kernel", position, message)
    if "workload" in settings:
        raise refusal("unknown-key", position, "The function is the workload: remove 'workload'.")
    workload = Workload(function.__name__, function, given=args)
    study = Study(read_scenario({"workload": workload.name}), workload)
    return _run_with(study, settings, position)


def _run_with(study: Study, overrides: Mapping[str, Any], position: Position) -> Result | Sweep:
    for key, value in overrides.items():
        study.set(key, value, position)
    return shown(study.run())
