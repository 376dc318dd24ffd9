"""Makes the scenario in which a built program is translated, or run."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from simphi.diagnostics import Position
from simphi.documents import Document
from simphi.ir.program import Program
from simphi.runs import compiling
from simphi.runs.large_stack import with_large_stack
from simphi.scenario.built_program import BuiltProgram
from simphi.scenario.c_workload import CWorkload, built_workload
from simphi.scenario.draft import Draft
from simphi.scenario.scenario import Scenario, ScenarioBuilder
from simphi.toolchain.settings import with_settings


def scenario_of(
    name: str, program: BuiltProgram, keys: Mapping[str, Any], settings: list[str]
) -> Scenario:
    """`settings` are those of the shell, as KEY=VALUE. The `keys` override them."""
    draft = Draft(
        Document.of({"workload": name, "machine": program.machine}, Position(name)), Path()
    )
    draft = with_settings(draft, settings)
    for key, own in keys.items():
        draft = draft.with_setting(key, own, Position(name))
    return ScenarioBuilder(built_workload(name, program, Path())).build(draft)


def translated(program: BuiltProgram, is_part: bool = False) -> tuple[Scenario, Program]:
    scenario = scenario_of(program.files[0].path, program, {}, [])
    assert isinstance(scenario.workload, CWorkload)
    translate = partial(compiling.compiled, scenario, scenario.workload, is_part=is_part)
    return scenario, with_large_stack(lambda interrupted: translate())
