"""A scenario as it was written, and the changes that a command line or a sweep makes to it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from simphi.diagnostics import Position, refusal, suggest
from simphi.documents import Document
from simphi.scenario.built_program import is_built_program, read_built_program
from simphi.scenario.workload_files import bundled_workloads, is_source_file

DEFAULT_MACHINE = "knl-pcie"
VALIDATION_FOLDER = Path(str(files("simphi.scenarios"))) / "validation"

ScenarioSpec = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Draft:
    """A scenario that has not been validated."""

    document: Document
    folder: Path  # where its relative paths start

    def with_setting(self, key: str, value: Any, position: Position) -> "Draft":
        """A copy with a dotted key set. A mapping sets the keys that it has; None unsets a key."""
        document = self.document
        for leaf, leaf_value in leaves(key, value):
            document = _with_leaf(document, leaf, leaf_value, position)
        return Draft(document, self.folder)

    def folder_of(self, file: str, position: Position) -> Path:
        """The folder that a relative path starts from.

        That is the scenario's, unless the path was given from outside the scenario and is not found
        there; then it is the current folder.
        """
        from_outside = position.file != self.document.position().file
        return Path() if from_outside and not os.path.exists(self.folder / file) else self.folder


def leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Nested mappings as dotted keys. A machine that says what it extends is one value."""
    if isinstance(value, Mapping) and value and not (key == "machine" and "extends" in value):
        for inner, inner_value in value.items():
            yield from leaves(f"{key}.{inner}", inner_value)
    else:
        yield key, value


def bundled_scenarios() -> dict[str, Path]:
    folder = Path(str(files("simphi.scenarios")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}


def read_scenario(spec: ScenarioSpec) -> Draft:
    """A YAML file, a bundled scenario, a mapping, or a workload to run with the defaults.

    A built program has the machine that it was built for as its default.
    """
    draft = _as_written(spec)
    document = draft.document
    workload = document.data.get("workload") if isinstance(document.data, dict) else None
    path = draft.folder / workload if isinstance(workload, str | os.PathLike) else None
    if path and not document.data.get("machine") and is_built_program(path):
        machine = read_built_program(path).machine
        return draft.with_setting("machine", machine, document.position(("workload",)))
    return draft


def _as_written(spec: ScenarioSpec) -> Draft:
    if isinstance(spec, Mapping):
        return Draft(Document.of(spec, Position("scenario")), Path())
    text = os.fspath(spec)
    name = text.lower().replace("_", "-")
    is_file = os.path.exists(text) and not os.path.isdir(text)
    is_bundled = not is_file and name.replace("-", "_") in bundled_workloads()
    if is_source_file(text) or is_bundled or is_built_program(text):
        return Draft(Document.of({"workload": text}, Position(text)), Path())
    path = Path(text) if is_file else bundled_scenarios().get(name)
    if path is None:
        neighbours = [str(neighbour) for neighbour in Path(text).parent.glob("*.y*ml")]
        hint = suggest(text, [*bundled_scenarios(), *neighbours])
        message = f"This is neither a file nor a bundled scenario. {hint}"
        raise refusal("unknown-scenario", Position(text), message)
    return Draft(Document.read(path), path.parent)


def _with_leaf(document: Document, key: str, value: Any, position: Position) -> Document:
    *outer, last = key.split(".")
    machine = document.data.get("machine") or DEFAULT_MACHINE
    if outer[:1] == ["machine"] and not isinstance(machine, dict):
        document = document.with_value("machine.extends", machine, document.position(("machine",)))
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if key == "offload" and value is True and isinstance(document.data.get(key), dict):
        return document
    document = document.with_value(key, value, position)
    if value is None:
        holder = document.data  # `with_value` has copied each mapping on the way
        for name in outer:
            holder = holder[name]
        del holder[last]
    return document
