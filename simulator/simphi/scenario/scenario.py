"""Turns a draft into a valid scenario: settings, with the machine and workload they are for."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from simphi.diagnostics import Position
from simphi.documents import Document
from simphi.machine.compilers import CommandLine, built_for, parse_command
from simphi.machine.loading import load_machine
from simphi.machine.schedule import Schedule
from simphi.machine.schema import Machine
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.draft import DEFAULT_MACHINE, Draft
from simphi.scenario.settings import Settings
from simphi.scenario.workload import Workload
from simphi.scenario.workload_files import load_workload, split_spec

_PathAsText = BeforeValidator(lambda v: os.fspath(v) if isinstance(v, os.PathLike) else v)

# The keys of the modelled compiler that a command line cannot change if a setting is given.
_OVERRIDDEN_BY_WIDTH = (
    *("vector_bits", "masks", "reorders_sums", "vector_math", "math_errno"),
    *("searches", "masked_conflicts", "permutes_any_stride", "vector_division"),
)


class ScenarioKeys(Settings):
    """A simphi scenario."""

    workload: Annotated[str | list[str], _PathAsText] = Field(
        description="A bundled name, FILE.py:FUNCTION, FILE.py, FILE.c or a list of C files"
    )
    machine: Annotated[str | dict[str, Any] | None, _PathAsText] = Field(
        DEFAULT_MACHINE, description="A bundled name, a path, or {extends: NAME, ...overrides}"
    )
    sweep: dict[str, Any] | list[dict[str, Any]] | None = Field(
        None, description="Dotted keys, each with a list or a range of values; or a list of points"
    )


@dataclass(frozen=True)
class Scenario:
    """Everything that one run needs, and the document that says where each key was written."""

    settings: Settings
    machine: Machine
    workload: Workload | CWorkload
    document: Document = field(repr=False)
    swept: tuple[str, ...] = ()  # keys, if it is a point of a sweep

    @property
    def written(self) -> dict[str, Any]:
        """The scenario's keys as they were given, without `sweep`."""
        return {key: value for key, value in self.document.data.items() if key != "sweep"}

    @property
    def command(self) -> CommandLine:
        text = self.settings.compiler
        return parse_command(text, self.position("compiler")) if text else CommandLine()

    @property
    def commands(self) -> dict[str, CommandLine]:
        """The command line of each file of a built program.

        The scenario's `compiler` replaces them all.
        """
        built = self.workload.built if isinstance(self.workload, CWorkload) else None
        position, is_replaced = self.position("workload"), self.document.data.get("compiler")
        return {
            file.path: self.command if is_replaced else parse_command(file.command, position)
            for file in (built.files if built else ())
        }

    def built(self, machine: Machine, command: CommandLine | None = None) -> Machine:
        """The scenario's machine, or its host, with the compiler that builds the code for it."""
        if not self.settings.compiler:
            return machine
        written, has_width = self.document.data, isinstance(self.settings.simd, int)
        reset = ("streaming_stores",) * ("streaming_stores" in written)
        reset += ("vectorizes", "heeds_simd") * ("simd" in written or has_width)
        return built_for(machine, command or self.command, reset + _OVERRIDDEN_BY_WIDTH * has_width)

    def position(self, dotted_key: str) -> Position:
        """Where the key was written or, if it was not, the scenario itself."""
        return self.document.position(tuple(dotted_key.split(".")))


class ScenarioBuilder:
    """Validates drafts. Those that name the same machine or workload get the same object."""

    def __init__(self, workload: Workload | CWorkload | None = None) -> None:
        """`workload`, if given, stands in for whichever the drafts name."""
        self._given = workload
        self._machines: dict[str, Machine] = {}
        self._workloads: dict[str, Workload | CWorkload] = {}

    def build(self, draft: Draft) -> Scenario:
        """Validates a draft, and loads its machine and its workload."""
        document = draft.document
        keys = validated(document)
        machine, workload = self.machine(draft), self.workload(draft, keys.workload)
        values = {name: getattr(keys, name) for name in Settings.model_fields}
        for key in ("params", "check"):
            if isinstance(values[key], dict):
                values[key] = workload.typed_params(values[key], positions_under(key, document))
        if isinstance(workload, CWorkload) and workload.built:
            values["compiler"] = values["compiler"] or workload.built.files[0].command
            if {"DDR", "MCDRAM"} <= machine.memories.keys() and not machine.link:
                values["memory"] = values["memory"] or "ddr"  # as Linux does without numactl
        return Scenario(Settings.model_construct(**values), machine, workload, document)

    def machine(self, draft: Draft) -> Machine:
        spec = draft.document.data.get("machine") or DEFAULT_MACHINE
        if repr(spec) not in self._machines:
            document = draft.document
            file = str(spec.get("extends") if isinstance(spec, dict) else spec)
            folder = draft.folder_of(file, document.position(("machine", "extends")))
            self._machines[repr(spec)] = load_machine(
                document.child("machine") if isinstance(spec, dict) else file,
                document.position(("machine",)),
                folder,
            )
        return self._machines[repr(spec)]

    def workload(self, draft: Draft, spec: str | list[str]) -> Workload | CWorkload:
        if self._given:
            return self._given
        position = draft.document.position(("workload",))
        if repr(spec) not in self._workloads:
            first = split_spec(spec if isinstance(spec, str) else "".join(spec[:1]))[0]
            self._workloads[repr(spec)] = load_workload(
                spec, position, draft.folder_of(first, position)
            )
        return self._workloads[repr(spec)]


def validated(document: Document) -> ScenarioKeys:
    """The keys, checked as far as they can be without their machine and workload."""
    keys = document.validate(ScenarioKeys)
    if keys.schedule is not None:
        Schedule.parse(keys.schedule, document.position(("schedule",)))
    if keys.compiler:
        parse_command(keys.compiler, document.position(("compiler",)))
    return keys


def positions_under(key: str, document: Document) -> Callable[[str], Position]:
    return lambda name: document.position((key, name))
