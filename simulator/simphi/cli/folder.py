"""Writes the folder of `--out` without replacing any file of the user's.

A hidden list in the folder has the checksum of each file that simphi wrote. A file is replaced or
removed only while it still has that checksum.
"""

import hashlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from simphi.report.writing import replace_file, unwritable

_LIST = ".simphi-files"
_FIGURES = "timeline", "roofline", "roofline-classic", "causes", "chip", "scaling", "heat-map"
_NAMES = (
    "result.json",
    "trace.json",
    "report.html",
    "sweep.csv",
    *(f"{figure}.{kind}" for figure in _FIGURES for kind in ("svg", "png")),
)


class OutputFolder:
    """A folder for a run's files, which is checked before the run and written after it."""

    def __init__(self, path: Path) -> None:
        """Refuses a folder that cannot be used, before the work is done."""
        self._path = path
        nearest = next(x for x in (path, *path.absolute().parents) if os.path.lexists(x))
        if not os.path.isdir(nearest):
            raise unwritable(path, f"{nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise unwritable(path, "permission is denied")
        self._own_files()

    def write(self, files: Mapping[str, bytes]) -> None:
        """Writes the files, and removes those of an earlier run that this one does not have."""
        old = self._own_files()
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            # The list comes first and keeps the old files, in case the writing is interrupted.
            entries = sorted({*old.values(), *(_entry(*file) for file in files.items())})
            replace_file(self._path / _LIST, "\n".join(entries).encode())
            for name in old.keys() - files.keys():
                (self._path / name).unlink()
        except OSError as error:
            raise unwritable(self._path, error.strerror) from error
        for name, content in files.items():
            replace_file(self._path / name, content)
        print(f"Wrote {self._path / 'report.html'} and the files beside it.", file=sys.stderr)

    def _own_files(self) -> dict[str, str]:
        """The list's entry for each file that is there."""
        own = {}
        listed = _content(self._path / _LIST).decode(errors="replace").splitlines()
        for name in _NAMES:
            if os.path.lexists(path := self._path / name):
                own[name] = _entry(name, _content(path))
                if own[name] not in listed or path.is_symlink():
                    reason = "simphi did not write this file, or it was edited since"
                    raise unwritable(path, f"{reason}. Move it, or name another folder")
        return own


def _content(path: Path) -> bytes:
    return path.read_bytes() if os.path.isfile(path) and os.access(path, os.R_OK) else b""


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"
