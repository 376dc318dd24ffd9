"""Packs a sweep together with the user's files that it needs.

A bundle is what another computer is sent, and its fingerprint tells whether a sweep can be resumed.
The files are found by following whatever looks like a file's name or an import, starting from the
scenario.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from simphi.diagnostics import refusal
from simphi.documents import Document
from simphi.languages import language_of
from simphi.scenario.draft import Draft
from simphi.scenario.workload_files import split_spec
from simphi.sweeps.grid import Choice, Grid, values_of
from simphi.sweeps.study import Study
from simphi.units import format_bytes

MAX_BYTES = 256 * 2**20
_KEYS_OF_PATHS = "workload", "machine"
_QUOTED = r""""([^"\n]+)"(?!\s*,\s*"w)|'([^'\n]+)'"""  # but not a file that fopen writes
_INCLUDED = rf"include\s*<([^>\n]+)>|{_QUOTED}"
_MENTIONS = {
    "YAML": r"""\b(?:extends|host)\s*:\s*["']?([^"'\n,{}#]+)""",
    "C": _INCLUDED,
    "C++": _INCLUDED,
    "Fortran": _INCLUDED,
    "Python": _QUOTED,
}
_IMPORTS = r"(?m)^\s*(?:from\s+([\w.]+)\s+)?import\s+\(?([\w., ]+)"


def _bundled_folders() -> list[str]:
    return [str(files(f"simphi.{x}")) for x in ("workloads", "machine_models", "scenarios")]


@dataclass(frozen=True)
class Bundle:
    """A sweep and its files, with the sender's folders so that paths can be translated."""

    draft: Draft
    changes: Choice
    grid: Grid
    files: dict[str, bytes]  # by absolute path
    cwd: str
    home: str
    bundled: list[str]  # where simphi's own files are
    version: str

    @classmethod
    def of(cls, study: Study) -> "Bundle":
        """Packs a study with each file that its scenario names, and each that those name."""
        drafts = (study.at(whole) for _, whole in study.grid.samples())
        names = dict.fromkeys(name for draft in drafts for name in texts_in(draft.document.data))
        folders = study.draft.folder, Path()
        paths = [x / os.path.expanduser(split_spec(name)[0]) for name in names for x in folders]
        headers = [x for name in names for x in re.findall(r"(?<!\S)-I\s*(\S+)", name)]
        found: dict[str, bytes] = {}
        for path in paths:
            if (
                os.path.isfile(path)
                and os.access(path, os.R_OK)
                and os.path.abspath(path) not in found
            ):
                if path.stat().st_size + sum(map(len, found.values())) > MAX_BYTES:
                    message = (
                        f"With {path}, the sweep's files are more than {format_bytes(MAX_BYTES)}."
                    )
                    raise refusal("sweep-too-large", study.draft.document.position(), message)
                content = found[os.path.abspath(path)] = path.read_bytes()
                own = path.parent, *folders
                near = dict.fromkeys(x / name for x in own for name in ("", *headers))
                paths += (x / name for name in mentioned(path, content) for x in near)
        places = os.getcwd(), os.path.expanduser("~"), _bundled_folders()
        return cls(study.draft, study.changes, study.grid, found, *places, version("simphi"))

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes with any input, but not with where the files lie."""
        axes = {key: [given.value for given in axis] for key, axis in self.grid.axes.items()}
        listed = [values_of(point) for point in self.grid.listed]
        keys = self.version, self.draft.document.data, sorted(values_of(self.changes).items())
        digest = hashlib.sha256(ascii((keys, axes, listed)).encode())
        for content in self.files.values():
            digest.update(hashlib.sha256(content).digest())
        return digest.hexdigest()

    def study(self) -> Study:
        study = Study(self.draft)
        study.changes, study.grid = self.changes, self.grid
        return study


class Unpacked:
    """A bundle's files under a folder that stands for the root of the sender's file system."""

    def __init__(self, bundle: Bundle, root: str) -> None:
        self._bundle, self._root = bundle, root
        self.cwd = self._here(bundle.cwd)
        for folder in (self.cwd, self._here(os.path.join(bundle.cwd, bundle.draft.folder))):
            os.makedirs(folder, exist_ok=True)
        for name, content in bundle.files.items():
            os.makedirs(self._here(os.path.dirname(name)), exist_ok=True)
            Path(self._here(name)).write_bytes(content)

    def _here(self, path: str) -> str:
        path = re.sub(r"^~(?=/)", lambda _: self._bundle.home, path)
        return self._root + path if os.path.isabs(path) else path

    def _moved(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._moved(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self._moved, value))
        return self._here(os.fspath(value)) if isinstance(value, str | os.PathLike) else value

    def moved(self, draft: Draft) -> Draft:
        """The draft, with its paths leading to the unpacked files."""
        data = draft.document.data
        paths = {key: self._moved(data[key]) for key in _KEYS_OF_PATHS if key in data}
        document: Document = replace(draft.document, data=data | paths)
        return Draft(document, Path(self._here(str(draft.folder))))

    def as_sent(self, text: str) -> str:
        """The text with this computer's paths turned back into the sender's."""
        for here, there in zip(_bundled_folders(), self._bundle.bundled, strict=True):
            text = text.replace(here, there)
        return text.replace(self._root, "")


def texts_in(value: Any) -> Iterator[str]:
    """Each text in a scenario's data, any of which may be a file's name."""
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif isinstance(value, str | os.PathLike):
        yield os.fspath(value)


def mentioned(path: Path, content: bytes) -> Iterator[str]:
    """What may be the name of another file."""
    if language := language_of(path):
        found = re.finditer(_MENTIONS[language], content.decode(errors="replace"))
        yield from ("".join(match.groups("")).strip() for match in found)
    if language == "Python":
        for package, names in re.findall(_IMPORTS, content.decode(errors="replace")):
            for name in re.findall(r"[\w.]+", names):
                parts = [part for part in f"{package}.{name}".split(".") if part]
                for stem in ("/".join(parts[: k + 1]) for k in range(len(parts))):
                    yield from (f"{stem}.py", f"{stem}/__init__.py")
