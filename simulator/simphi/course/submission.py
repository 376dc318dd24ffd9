"""Sets a student's work among the exercise's own files and settings.

Only the student's sources, answers and permitted choices are taken. All else is the exercise's
copy, so editing the driver or shrinking the problem changes no grade.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from simphi.course.exercise import ANSWERS, SCENARIO, Exercise, sources
from simphi.diagnostics import Position, refusal
from simphi.documents import Document
from simphi.scenario.draft import Draft, leaves

MAX_FILES = 100
MAX_FILE_BYTES = 2**20
_SEED_BYTES = 6


def submitted_files(exercise: Exercise, folder: Path) -> list[Path]:
    """The files that count. If the work was packed inside another folder, that one is used."""
    if not folder.is_dir():
        message = "A submission is a folder. Unpack this if it is an archive."
        raise refusal("bad-submission", Position(folder.name), message)
    inner = [path for path in folder.glob("[!._]*") if path.is_dir() and not path.is_symlink()]
    if not sources(folder) and len(inner) == 1:
        folder = inner[0]
    given = {path.name for path in exercise.given}
    found = [path for path in sources(folder) if path.name not in given]
    found += [folder / name for name in (SCENARIO, ANSWERS) if os.path.isfile(folder / name)]
    for path in exercise.starter:
        if folder / path.name not in found:
            raise refusal("missing-file", Position(path.name), "The submission lacks this file.")
    if len(found) > MAX_FILES:
        message = f"The limit is {MAX_FILES} source files."
        raise refusal("bad-submission", Position(folder.name), message)
    for path in found:
        if path.is_symlink() or path.stat().st_size > MAX_FILE_BYTES:
            message = f"This must be no link, and have at most {MAX_FILE_BYTES >> 20} MiB."
            raise refusal("bad-submission", Position(path.name), message)
    return found


def seed_of(files: Sequence[Path]) -> int:
    """A seed from the files: the same work always gets the same inputs, but cannot know them."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()
    return int.from_bytes(digest[:_SEED_BYTES])


def assemble(exercise: Exercise, files: Sequence[Path], folder: Path) -> None:
    """Makes a folder with these files and the exercise's given ones."""
    folder.mkdir()
    for path in (*files, *exercise.given):
        shutil.copyfile(path, folder / path.name)


def graded_draft(exercise: Exercise, folder: Path) -> Draft:
    """The exercise's scenario, with the choices that the scenario in `folder` makes."""
    draft = Draft(exercise.document.child("scenario"), folder)
    if (folder / SCENARIO).exists():
        own = Document.read(folder / SCENARIO)
        for key in exercise.keys.choices:
            position = own.position(tuple(key.split(".")))
            draft = draft.with_setting(key, None, position)
            draft = draft.with_setting(key, _value(own.data, key), position)
    return draft


def ignored_keys(exercise: Exercise, folder: Path) -> Iterator[str]:
    """The keys that the scenario in `folder` changes, but that are not the student's to choose."""
    if (folder / SCENARIO).exists():
        written = Document.read(folder / SCENARIO).data.items()
        for key, value in (leaf for item in written for leaf in leaves(*item)):
            is_chosen = any(f"{key}.".startswith(f"{x}.") for x in exercise.keys.choices)
            if not is_chosen and value != _value(exercise.keys.scenario, key):
                yield key


def _value(data: Any, dotted_key: str) -> Any:
    for key in dotted_key.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data
