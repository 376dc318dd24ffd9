"""Writing to standard output, and to the files that a command is asked for."""

import errno
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from simphi.cli.file_lock import refuse_if_locked
from simphi.languages import language_of
from simphi.report.writing import unwritable

_STDOUT, _STDERR = 1, 2
_CLOSED_PIPE = errno.EPIPE, errno.EINVAL  # Windows gives the second
_BAR = 30  # columns


def show(text: str) -> None:
    """Print `text`. A reader that has stopped listening, such as `head`, is no fault."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        # What is still buffered would fail again when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in _CLOSED_PIPE:
            raise unwritable("standard output", error.strerror) from error


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False) + "\n"


@contextmanager
def counter(doing: str, always: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Yields `progress(done, count)`, which draws a bar on a terminal and clears it at the end.

    With `always`, standard error gets a line for each tenth even if it is no terminal.
    """
    shown = -1

    def progress(done: int, count: int) -> None:
        nonlocal shown
        share = done / max(count, 1)
        step = int(share * (100 if sys.stderr.isatty() else 10))
        if step != shown and sys.stderr.isatty():
            bar = "#" * round(_BAR * share)
            print(f"{doing} [{bar:<{_BAR}}] {share:.0%}", end="\r", file=sys.stderr, flush=True)
        elif step != shown and always:
            print(f"{doing}: {share:.0%}", file=sys.stderr, flush=True)
        shown = step

    try:
        yield progress
    finally:
        if shown >= 0 and sys.stderr.isatty():
            print(" " * (len(doing) + _BAR + 8), end="\r", file=sys.stderr, flush=True)


def check_output_path(path: Path) -> None:
    """Refuse a path that cannot or should not be written, before the work is done."""
    if language_of(path) or language_of(os.path.realpath(path)):
        raise unwritable(path, "it has the name of a scenario or source file. End it in .csv")
    check_writable(path)
    refuse_if_locked(path)


def check_writable(path: Path) -> None:
    """Refuses a path at which no file can be written."""
    folder = Path(os.path.realpath(path)).parent
    if os.path.isdir(path):
        problem = "it is a folder. Name a file"
    elif not os.path.isdir(folder):
        problem = f"there is no folder {path.parent}"
    elif not os.access(path if os.path.exists(path) else folder, os.W_OK):
        problem = "permission is denied"
    else:
        return
    raise unwritable(path, problem)


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keep what the user's files print, and any program that they start, out of the report."""
    saved = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, _STDOUT)
        os.close(saved)
