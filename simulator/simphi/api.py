"""The functions that run simphi from Python: `run`, `sweep`, `advise` and `simulate`.

Each makes a `Study` of a scenario and the caller's overrides, as the command line does.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from simphi.diagnostics import Position, refusal
from simphi.scenario.draft import ScenarioSpec, leaves, read_scenario
from simphi.scenario.settings import Settings
from simphi.scenario.workload import Workload, python_function
from simphi.shown import Advice, Result, as_shown, shown
from simphi.sweeps.points import Sweep, compared
from simphi.sweeps.study import Study
from simphi.sweeps.values import is_several

Function = Callable[..., Any]


def run(scenario: ScenarioSpec, /, **overrides: Any) -> Result | Sweep:
    """Run a scenario: a YAML file, a bundled name or a dict of its keys.

    Overrides may be nested, `params={"n": 1000}`, or dotted, `**{"params.n": 1000}`.
    A scenario with a sweep gives a `Sweep`. Bad input raises `InputError`.
    """
    return _run_with(Study(read_scenario(scenario)), overrides, Position("simphi.run"))


def sweep(
    scenario: ScenarioSpec | Function,
    /,
    *args: Any,
    jobs: int = 1,
    scheduler: str | None = None,
    **keys: Any,
) -> list[dict[str, Any]]:
    """A row for each point, as `pandas.DataFrame` takes them.

    A key that is given a list, a range or text such as "1..272" is swept, and any other is set.
    `jobs` local processes, or the Dask cluster at `scheduler`, can share the points of a scenario.
    A function and its arguments may stand in for the scenario, as in `simulate`.
    """
    from simphi.sweeps.rows import row
    from simphi.sweeps.workers import Route

    position = Position("simphi.sweep")
    study, keys = _study(scenario, args, keys, position)
    if callable(scenario) and (jobs != 1 or scheduler):
        message = "Other processes cannot get a function. Put it in a file, and name that."
        raise refusal("bad-option", position, message)
    if "sweep" in keys:
        study.set("sweep", keys.pop("sweep"), position)
    for key, value in (leaf for item in keys.items() for leaf in leaves(*item)):
        (study.grid.sweep if is_several(key, value) else study.set)(key, value, position)
    study.check()
    found = Sweep.of(compared(Route(jobs, scheduler).points(study), study.keys))
    return [row(point, study.keys) for point in found.points]


def advise(
    scenario: ScenarioSpec | Function, /, *args: Any, tries: bool = True, **overrides: Any
) -> Advice:
    """Run a scenario as `run` does, or a function as `simulate` does, and survey its loops.

    With `tries`, changes that might speed it up are simulated too.
    """
    from simphi.advice import advise as advice

    position = Position("simphi.advise")
    study, overrides = _study(scenario, args, overrides, position)
    for key, value in overrides.items():
        study.set(key, value, position)
    return as_shown(Advice, advice.advise(study.single(), tries=tries))


def simulate(function: Function, /, *args: Any, **settings: Any) -> Result | Sweep:
    """Simulate `function(*args)`. Keywords are more of its arguments, or the keys of a scenario."""
    position = Position("simphi.simulate")
    return _run_with(*_of_function(function, args, settings, position), position)


def _study(
    source: ScenarioSpec | Function, args: tuple[Any, ...], keys: dict[str, Any], position: Position
) -> tuple[Study, dict[str, Any]]:
    """The study of a scenario or a function, and the keys that are still to be set in it."""
    if callable(source):
        return _of_function(source, args, keys, position)
    if args:
        message = "Only a function takes arguments. Give a scenario's as params={...}."
        raise refusal("extra-argument", position, message)
    return Study(read_scenario(source)), keys


def _of_function(
    function: Function, args: tuple[Any, ...], keys: dict[str, Any], position: Position
) -> tuple[Study, dict[str, Any]]:
    """A keyword that is also a scenario's key is an argument only if the call needs it."""
    from simphi.frontend.ufuncs import as_kernel

    function = as_kernel(function)
    if not inspect.isfunction(python_function(function)):
        message = f"The kernel must be a Python or numba function, not {type(function).__name__}."
        raise refusal("no-kernel", position, message)
    if "workload" in keys:
        raise refusal("unknown-key", position, "The function is the workload: remove 'workload'.")
    settings, named = dict(keys), {}
    for k, (name, own) in enumerate(
        inspect.signature(python_function(function)).parameters.items()
    ):
        is_needed = k >= len(args) and own.default is own.empty
        if name in keys and (is_needed or name not in (*Settings.model_fields, "machine", "sweep")):
            if isinstance(value := settings.pop(name), list | range | str):
                settings[f"params.{name}"] = value
            else:
                named[name] = value
    workload = Workload(function.__name__, function, given=args, named=named)
    return Study(read_scenario({"workload": workload.name}), workload), settings


def _run_with(study: Study, overrides: Mapping[str, Any], position: Position) -> Result | Sweep:
    for key, value in overrides.items():
        study.set(key, value, position)
    return shown(study.run())
