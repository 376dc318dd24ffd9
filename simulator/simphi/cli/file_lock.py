"""Keeps a second command from writing to a file while a sweep is filling it.

The lock is SQLite's, on an empty hidden file beside the real one. That is the standard library's
one lock that works on every system, and it ends with its process however that ends. The hidden file
stays, since to remove it would let two commands lock two different files.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from simphi.report.writing import unwritable


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Refuses a file that is in use. Where no lock can be made, as for a device, there is none."""
    with ExitStack() as stack:
        try:
            if os.path.isfile(path) or not os.path.exists(path):
                lock = stack.enter_context(closing(sqlite3.connect(_lock_of(path), timeout=0)))
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                reason = "a sweep is writing this file. Wait for its end, or name another file"
                raise unwritable(path, reason) from None
        yield


def refuse_if_locked(path: Path) -> None:
    if os.path.exists(_lock_of(path)):
        with locked(path):
            pass


def _lock_of(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.lock")
