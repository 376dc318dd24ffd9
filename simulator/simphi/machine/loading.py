"""Loads a machine from its YAML files.

Each value is first tied to its provenance. A file is then laid over the one that it `extends`, key
by key, and a card's host is loaded in the same way. What is still missing comes from
families/defaults.yaml. Only the finished machine is checked, so one file need not be complete.
"""

import os
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from simphi.diagnostics import Diagnostic, InputError, Position, refusal, suggest
from simphi.documents import Document
from simphi.machine.consistency import conflicts
from simphi.machine.notation import attach_provenance, detach_provenance
from simphi.machine.schema import Machine

MAX_FILES_DEEP = 16
_BUNDLED = Path(str(resources.files("simphi.machine_models")))
_OPTIONAL_SECTIONS = ("tlb", "offload")  # which the defaults complete, but do not add


@dataclass(frozen=True)
class _Draft:
    """Values with their provenance, not yet checked, and the sources that they may cite."""

    document: Document
    sources: dict[str, str] = field(default_factory=dict)


def bundled_machines() -> list[str]:
    """The names of the machines that come with simphi."""
    return sorted(path.stem for path in _BUNDLED.glob("*.yaml"))


def load_machine(spec: str | Document, position: Position, folder: Path) -> Machine:
    """A bundled machine, one in a file, or one written in place. Paths start at `folder`."""
    if isinstance(spec, Document):
        return _checked(_from_document(spec, folder, ()))
    if spec.strip().lower() in bundled_machines():
        return _bundled_machine(spec.strip().lower())
    return _checked(_from_name(spec, position, folder, ()))


@cache
def _bundled_machine(name: str) -> Machine:
    return _checked(_bundled_draft(name))


@cache
def _bundled_draft(name: str) -> _Draft:
    return _from_file(_BUNDLED / f"{name}.yaml", ())


def _from_name(name: object, position: Position, folder: Path, chain: tuple[Path, ...]) -> _Draft:
    """The machine that `name` refers to. `chain` holds the files that led here."""
    if not isinstance(name, str):
        raise refusal("bad-value", position, "A machine's name or path is needed here.")
    if name.strip().lower() in bundled_machines():
        return _bundled_draft(name.strip().lower())
    path = folder / os.path.expanduser(name) if name.isprintable() else folder
    if not os.path.isfile(path):
        message = (
            f"{name!r} is neither a bundled machine nor a file in {folder.absolute()}. "
            f"{suggest(name, bundled_machines())}"
        )
        raise refusal("unknown-machine", position, message)
    if any(map(path.samefile, chain)):
        circle = " -> ".join(file.name for file in (*chain, path))
        raise refusal("machine-cycle", position, f"These files depend on themselves: {circle}.")
    if len(chain) == MAX_FILES_DEEP:
        message = f"The limit is {MAX_FILES_DEEP} machine files that extend one another."
        raise refusal("yaml-limit", position, message)
    return _from_file(path, chain)


def _from_file(path: Path, chain: tuple[Path, ...]) -> _Draft:
    document = Document.read(path)
    named = Document({"name": path.stem} | document.data, document.positions)
    return _from_document(named, path.parent, (*chain, path))


def _from_document(
    document: Document, folder: Path, chain: tuple[Path, ...], base: _Draft | None = None
) -> _Draft:
    """`document` laid over what it extends or, if it extends nothing, over `base`."""
    if "extends" in document.data:
        base = _from_name(document.data["extends"], document.position(("extends",)), folder, chain)
    base = base or _Draft(Document.of({}, document.position()))
    sources = base.sources | {k: str(v) for k, v in document.child("sources").data.items()}
    own = attach_provenance(document, sources)
    if "name" not in own and (own or "host" in document.data):
        inherited = str(base.document.data.get("name", "unnamed")).removesuffix(" (modified)")
        own["name"] = f"{inherited} (modified)"
    merged = base.document.merged(Document(own, document.positions))
    if "host" in document.data:
        merged = _with_host(merged, document, folder, chain, sources)
    return _Draft(merged, sources)


def _with_host(
    machine: Document,
    document: Document,
    folder: Path,
    chain: tuple[Path, ...],
    sources: dict[str, str],
) -> Document:
    """`machine` with the host that `document` names, or with its changes to the inherited one."""
    spec, position = document.data["host"], document.position(("host",))
    hostless = machine.with_value("host", None, position)
    if spec is None:
        return hostless
    if isinstance(spec, dict):
        inherited = _Draft(machine.child("host"), sources)
        host = _from_document(document.child("host"), folder, chain, inherited).document
    else:
        host = _from_name(spec, position, folder, chain).document
    if host.data.get("host") or host.data.get("link"):
        raise refusal("bad-machine", position, "A card cannot be a host. Try xeon-e5-2670.")
    positions = {("host", *path): at for path, at in host.positions.items()}
    nested = Document({"host": host.data}, positions | {(): machine.position()})
    return hostless.merged(nested)


@cache
def _defaults() -> dict[str, Any]:
    document = Document.read(_BUNDLED / "families" / "defaults.yaml")
    return attach_provenance(document, document.data["sources"])


def _completed(own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """`own` with the defaults that it lacks. Those under "*" are for each of its entries."""
    data = dict(own)
    for key, default in (
        dict.fromkeys(own, defaults["*"]) if "*" in defaults else defaults
    ).items():
        if not isinstance(default, dict):
            data.setdefault(key, default)
        elif isinstance(section := own.get(key, None if key in _OPTIONAL_SECTIONS else {}), dict):
            data[key] = _completed(section, default)
    return data


def _checked(draft: _Draft) -> Machine:
    own = draft.document
    if not {"core", "caches", "memories"} & own.data.keys():
        message = "This machine extends none and is not complete. Add, say, 'extends: knl-7250'."
        raise refusal("missing-key", own.position(), message)
    data = _completed(own.data, _defaults())
    if isinstance(data.get("host"), dict):
        data["host"] = _completed(data["host"], _defaults())
    document = Document(detach_provenance(data), own.positions)
    machine = document.validate(Machine)
    problems = [
        Diagnostic("bad-machine", "error", _blamed(document, keys), message)
        for keys, message in conflicts(machine)
    ]
    if problems:
        raise InputError(*problems)
    return machine


def _blamed(document: Document, keys: list[str]) -> Position:
    """Where the first of `keys` that the user wrote is."""
    positions = [document.position(tuple(key.split("."))) for key in keys]
    return min(positions, key=lambda at: Path(at.file).is_relative_to(_BUNDLED))
