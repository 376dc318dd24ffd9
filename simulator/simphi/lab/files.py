"""A file in the editor, and the saving of such files.

A file remembers the bytes that the disk had. It is saved only while the disk still has those.
"""

import codecs
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from simphi.diagnostics import Position, refusal
from simphi.report.writing import replace_file, unwritable

MOST_BYTES = 512 * 2**10  # of a file in the editor


@dataclass
class File:
    """A file in the editor. Its text has plain newlines, whatever those on the disk are."""

    text: str
    stored: bytes | None = None  # None: it is not on the disk
    encoding: str = "utf-8"
    newline: str = "\n"

    def __post_init__(self) -> None:
        self.original = self.text  # as it was opened, or last saved

    @classmethod
    def of(cls, stored: bytes) -> "File":
        encoding = "utf-8-sig" if stored.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            text = stored.decode(encoding)
        except UnicodeError:
            text, encoding = stored.decode("latin-1"), "latin-1"
        newline = "\r\n" if "\r\n" in text else "\n"
        return cls(text.replace("\r\n", "\n").replace("\r", "\n"), stored, encoding, newline)

    @property
    def is_edited(self) -> bool:
        return self.text != self.original

    @property
    def is_unsaved(self) -> bool:
        return self.is_edited or self.stored is None

    @property
    def content(self) -> bytes:
        """What Save writes, and what runs."""
        if self.stored is not None and not self.is_edited:
            return self.stored
        text = self.text.replace("\n", self.newline)
        try:
            return text.encode(self.encoding)
        except UnicodeError:
            return text.encode(errors="replace")


def on_disk(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if os.path.isfile(path) else None
    except OSError as error:
        message = f"Cannot read this file: {error.strerror}."
        raise refusal("unreadable-file", Position(str(path)), message) from None


def changed_outside(files: Mapping[str, File], folder: Path) -> list[str]:
    """The files that something else has changed, made or removed since the lab read them."""
    return [
        x for x, file in files.items() if on_disk(folder / x) not in (file.stored, file.content)
    ]


def save(files: Mapping[str, File], folder: Path, home: Path) -> list[str]:
    """Writes those that are unsaved, and returns their names. If one is refused, none is written.

    The names start at `folder`, and nothing is written outside `home`.
    """
    unsaved = {name: file for name, file in files.items() if file.is_unsaved}
    for name in changed_outside(unsaved, folder):
        message = "It was changed outside the lab, so nothing has been saved."
        raise refusal("changed-outside", Position(name), message)
    for name in unsaved:
        path = Path(os.path.realpath(folder / name))
        if not path.is_relative_to(home.resolve()):
            raise unwritable(name, f"it lies outside the lab's folder, {home}")
        if os.path.lexists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
            raise unwritable(name, "it is read-only, or no plain file")
    for name, file in unsaved.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(name, error.strerror) from None
        replace_file(folder / name, file.content)
        file.stored, file.original = file.content, file.text
    return list(unsaved)
