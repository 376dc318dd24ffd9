"""Writing to standard output, and to the files that a command is asked for."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from simphi.diagnostics import InputError, Position, refusal

_INPUT_SUFFIXES = (".yaml", ".yml", ".py", ".c", ".h")


def show(text: str) -> None:
    """Print `text`. A reader that has stopped listening, such as `head`, is no fault."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        # What is still buffered would fail again when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise _unwritable("standard output", error.strerror) from error


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False) + "\n"


@contextmanager
def counter() -> Iterator[Callable[[int, int], None]]:
    """Counts points on one line of a terminal, and clears it afterwards."""

    def status(text: str) -> None:
        if sys.stderr.isatty():
            print(f"{text:<30}", end="\r", file=sys.stderr, flush=True)

    try:
        yield lambda done, count: status(f"Point {done + 1:,} of {count:,}")
    finally:
        status("")


def check_output_path(path: Path) -> None:
    """Refuse a path that cannot or should not be written, before the work is done."""
    folder = Path(os.path.realpath(path)).parent
    if path.suffix.lower() in _INPUT_SUFFIXES:
        problem = "it has the name of a scenario or source file. End it in .csv"
    elif os.path.isdir(path):
        problem = "it is a folder. Name a file"
    elif not os.path.isdir(folder):
        problem = f"there is no folder {path.parent}"
    elif not os.access(path if os.path.exists(path) else folder, os.W_OK):
        problem = "permission is denied"
    else:
        return
    raise _unwritable(path, problem)


def replace_file(path: Path, content: bytes) -> None:
    """Write all of `content`, or leave the file as it was."""
    try:
        if path.exists() and not path.is_file():  # a pipe or device, which cannot be replaced
            path.write_bytes(content)
        else:
            _swap_in(path.resolve(), content)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def _unwritable(file: Path | str, reason: str | None) -> InputError:
    return refusal("unwritable-file", Position(str(file)), f"Cannot write here: {reason}.")


def _swap_in(path: Path, content: bytes) -> None:
    partial = path.with_name(f".simphi-{os.getpid()}.part")
    try:
        partial.write_bytes(content)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
