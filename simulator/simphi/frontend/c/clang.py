"""Runs the clang that the ziglang package brings, held to limits of output, memory and time.

It always compiles for 64-bit Linux, whatever this computer is, and never makes any code.
"""

import shutil
import subprocess
import threading
from collections.abc import Sequence
from functools import cache
from importlib import resources
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

DEEPEST_TEMPLATE = 256
_MOST_MEMORY = 2**31
_MOST_SECONDS = 60  # of the processor's time
_LOOK_EVERY = 0.1  # seconds

_COMMON = (
    *("-triple", "x86_64-linux-gnu", "-mlong-double-64", "-fgnuc-version=4.8.5", "-fno-builtin"),
    *("-fno-caret-diagnostics", "-fdiagnostics-show-category", "name", "-ferror-limit", "300"),
    "-Wno-everything",
)
_C = ("-x", "c", "-std=gnu11")
# C++17 leaves out the copies that every real compiler did. Templates are parsed only if used.
_CPP = (
    *("-x", "c++", "-std=gnu++17", "-fcxx-exceptions", "-fexceptions"),
    *("-fdelayed-template-parsing", f"-ftemplate-depth={DEEPEST_TEMPLATE}"),
)


class TooLarge(Exception):
    """clang was stopped at a limit, or has run out of stack."""


class Answer(NamedTuple):
    """What clang has written, with one character for each byte."""

    output: str
    complaints: str


@cache
def _program() -> str:
    return str(shutil.which("zig", path=str(resources.files("ziglang"))))


def path_word(path: Path) -> str:
    """A path as an argument. On Windows, clang's virtual file system needs slashes and a drive."""
    return (path.absolute() if path.root else path).as_posix()


def run(options: Sequence[str], is_cpp: bool, most_bytes: int, text: str = "") -> Answer:
    """`text` is its standard input."""
    command = [_program(), "clang", "-cc1", *_COMMON, *(_CPP if is_cpp else _C), *options]
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as complaints:
        given.write(text.encode("latin-1"))
        given.seek(0)
        has_ended = threading.Event()
        with subprocess.Popen(command, stdin=given, stdout=output, stderr=complaints) as process:
            limits = process, (output, complaints), most_bytes, has_ended
            threading.Thread(target=_watch, args=limits, daemon=True).start()
            try:
                process.wait()
            finally:
                has_ended.set()
                process.kill()
        if process.returncode not in (0, 1) or output.tell() > most_bytes:
            raise TooLarge
        return Answer(_written(output), _written(complaints))


def _written(file: IO[bytes]) -> str:
    """On Windows clang ends its lines as Windows does."""
    file.seek(0)
    return file.read().decode("latin-1").replace("\r\n", "\n")


def _watch(
    process: subprocess.Popen[bytes],
    files: Sequence[IO[bytes]],
    most_bytes: int,
    has_ended: threading.Event,
) -> None:
    while not has_ended.wait(_LOOK_EVERY):
        import psutil

        try:
            used = psutil.Process(process.pid)
            is_over = used.memory_info().rss > _MOST_MEMORY or used.cpu_times().user > _MOST_SECONDS
            if is_over or any(file.tell() > most_bytes for file in files):
                process.kill()
        except (psutil.Error, ValueError):  # it has just ended
            return
