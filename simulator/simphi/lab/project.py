"""A scenario's files as they stand in the editor, with the history of their changes."""

import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from simphi.course.exercise import Exercise
from simphi.diagnostics import InputError, Position, refusal
from simphi.lab import scenario_text
from simphi.lab.files import MOST_BYTES, File, on_disk
from simphi.lab.jobs import Job
from simphi.lab.neighbours import neighbours
from simphi.languages import language_of

MOST_FILES = 40  # in the editor
MOST_CHANGES = 200  # that can be undone


class UndoStep(NamedTuple):
    """What undoes a change: the texts that its files had."""

    label: str
    texts: dict[str, str]


@dataclass(eq=False)
class Project:
    """The names of its files start at `folder`, where Save writes them."""

    name: str
    home: Path  # the lab's folder
    folder: Path
    scenario: str
    files: dict[str, File]
    exercise: Exercise | None = None
    hidden: dict[str, File] = field(default_factory=dict)  # saved, but not shown
    hints_shown: int = 0
    done: list[UndoStep] = field(default_factory=list)
    undone: list[UndoStep] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.files[self.scenario].text

    @property
    def edited(self) -> list[str]:
        return [name for name, file in self.files.items() if file.is_edited]

    @property
    def values(self) -> dict[str, str] | None:
        """The keys of the point that runs. None: the scenario cannot be read."""
        own = scenario_text.spellings(self.text)
        return None if own is None else scenario_text.first_of_sweep(self.text) | own

    @property
    def has_offload(self) -> bool:
        """Whether the scenario has the key, with whatever value."""
        return "offload" in (scenario_text.data_of(self.text) or {})

    @property
    def settings(self) -> dict[str, str]:
        """What makes one run of a scenario that has a sweep."""
        has_sweep = (scenario_text.data_of(self.text) or {}).get("sweep")
        return {"sweep": "null", **scenario_text.first_of_sweep(self.text)} if has_sweep else {}

    @property
    def command(self) -> str:
        """It repeats the run in the lab's folder, once the files are saved."""
        path = os.path.relpath(self.folder / self.scenario, self.home)
        options = (x for key, value in self.settings.items() for x in ("--set", f"{key}={value}"))
        return shlex.join(["simphi", "run", f"./{path}" if path[0] == "-" else path, *options])

    def job(self) -> Job:
        """What a worker is to run. It also opens the sources that the files have come to name."""
        data, copied = scenario_text.data_of(self.text) or {}, {}
        for name in neighbours(self.folder, data, self._contents()):
            with suppress(OSError, InputError):
                status = (self.folder / name).stat()
                fits = status.st_size <= MOST_BYTES and len(self.files) < MOST_FILES
                if fits and language_of(name):
                    self.files[name] = File.of(on_disk(self.folder / name) or b"")
                else:
                    copied[name] = status.st_mtime_ns, status.st_size
        others = repr({key: x for key, x in data.items() if key != "threads"})
        return Job(self.folder, self.scenario, self._contents(), copied, self.settings, others)

    def _contents(self) -> dict[str, bytes]:
        return {name: file.content for name, file in self.files.items()}

    def with_keys(self, values: Mapping[str, str | None]) -> dict[str, str]:
        """The scenario's text with these keys set, under its name."""
        text = self.text
        for key, value in values.items():
            text = scenario_text.with_key(text, key, value)
        return {self.scenario: text}

    def change(self, label: str, texts: Mapping[str, str], merges: bool = False) -> None:
        """One that `merges` is undone together with those of its label just before it."""
        old = self._swap(texts)
        if old and not (merges and self.done and self.done[-1].label == label and not self.undone):
            self.done = [*self.done[1 - MOST_CHANGES :], UndoStep(label, old)]
        if old:
            self.undone = []

    def undo(self) -> None:
        self._move(self.done, self.undone)

    def redo(self) -> None:
        self._move(self.undone, self.done)

    def _move(self, source: list[UndoStep], target: list[UndoStep]) -> None:
        if source:
            label, texts = source.pop()
            target.append(UndoStep(label, self._swap(texts)))

    def _swap(self, texts: Mapping[str, str]) -> dict[str, str]:
        old = {
            name: self.files[name].text for name in texts if self.files[name].text != texts[name]
        }
        for name in old:
            self.files[name].text = texts[name]
        return old

    def add(self, name: str) -> None:
        """Opens a file of the folder, or begins a new one."""
        position = Position(name or "The name")
        if not re.fullmatch(r"\w[\w.+-]{0,99}", name) or not language_of(name):
            message = "Give a plain name that ends in .py, .c, .cpp, .h, .f90 or .yaml."
            raise refusal("bad-file", position, message)
        stored = on_disk(self.folder / name)
        if len(self.files) >= MOST_FILES or len(stored or b"") > MOST_BYTES:
            message = f"The editor takes {MOST_FILES} files, each of {MOST_BYTES >> 10} KiB."
            raise refusal("bad-file", position, message)
        self.files.setdefault(name, File("") if stored is None else File.of(stored))

    def take_from_disk(self, names: list[str]) -> None:
        """Undo brings the editor's texts back, and they may then be saved."""
        texts = {}
        for name in names:
            stored, own = on_disk(self.folder / name), self.files[name].text
            self.files[name] = File(own) if stored is None else File.of(stored)
            texts[name], self.files[name].text = self.files[name].text, own
        self.change("loading from the disk", texts)
