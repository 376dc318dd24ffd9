"""The text of `simphi list`: the bundled scenarios, workloads and machines, each described."""

import ast
from collections.abc import Mapping
from pathlib import Path

from simphi.diagnostics import Position
from simphi.machine.loading import bundled_machines, load_machine
from simphi.report.text import document, wrapped
from simphi.scenario.draft import bundled_scenarios
from simphi.scenario.workload_files import (
    bundled_compiled_programs,
    bundled_programs,
    bundled_workloads,
)


def listing() -> str:
    scenarios = {name: description(path) for name, path in bundled_scenarios().items()}
    in_c = {name: description(path) for name, path in bundled_compiled_programs().items()}
    workloads = {
        name: description(path) for name, path in bundled_workloads().items() if name not in in_c
    }
    programs = {name: workloads.pop(name) for name in bundled_programs()}
    machines = {
        name: load_machine(name, Position(name), Path()).description for name in bundled_machines()
    }
    return document(
        [
            _section("Scenarios: simphi run NAME", scenarios),
            _section("Workloads: `workload: NAME` in a scenario, or simphi run NAME", workloads),
            _section("Host programs: `workload: NAME` in a scenario", programs),
            _section(
                "C and Fortran programs: `workload: NAME` in a scenario, or simphi run NAME", in_c
            ),
            _section("Machines: `machine: NAME` in a scenario, or --set machine=NAME", machines),
        ]
    )


def _section(title: str, descriptions: Mapping[str, str]) -> list[str]:
    width = max(map(len, descriptions))
    entries = (wrapped(text, f"  {name:<{width}}  ") for name, text in descriptions.items())
    return [title, *(line for lines in entries for line in lines)]


def description(path: Path) -> str:
    """The start of a bundled file's docstring, or its first comment."""
    if path.suffix == ".py":
        return (ast.get_docstring(ast.parse(path.read_bytes())) or path.stem).partition("\n\n")[0]
    return path.read_text(encoding="utf-8").partition("\n")[0].strip("#/*! ")
