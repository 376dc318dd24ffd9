"""Writes a file whole or not at all, by way of a temporary one beside it."""

import os
import shutil
from pathlib import Path

from simphi.diagnostics import InputError, Position, refusal


def replace_file(path: Path, content: bytes) -> None:
    """Write all of `content`, or leave the file as it was."""
    try:
        if path.exists() and not path.is_file():  # a pipe or device, which cannot be replaced
            path.write_bytes(content)
        else:
            _swap_in(path.resolve(), content)
    except OSError as error:
        raise unwritable(path, error.strerror) from error


def unwritable(file: Path | str, reason: str | None) -> InputError:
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
