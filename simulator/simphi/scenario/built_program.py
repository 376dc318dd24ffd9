"""The format of what `icc` links in `simphi shell`: a script that holds the program's sources.

Its first lines start simphi on the file itself. Its last line is JSON, with each source file and
its headers as they were when it was compiled, and with that file's options.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from simphi.diagnostics import Position, refusal
from simphi.frontend.c.sources import Options

FORMAT_VERSION = 1
_HEAD = b"#!/bin/sh\n# A program for a simulated Xeon Phi, built by simphi.\n"
# Python must not take modules from the user's folder.
_START = "import sys; del sys.path[0]; from simphi.toolchain import main; main()"


@dataclass(frozen=True)
class BuiltFile:
    """One source file, compiled. Paths start at the folder in which it was compiled or linked."""

    path: str
    command: str  # the compiler and its options, without macros, folders and files
    is_cpp: bool
    macros: list[tuple[str, str | None]]
    folders: list[str]
    included: list[str]  # before its first line
    texts: dict[str, str]  # its own and its headers'

    @property
    def options(self) -> list[str]:
        return shlex.split(self.command)[1:]

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, option) for option in self.options)

    def reading(self, more: Sequence[tuple[str, str | None]] = ()) -> Options:
        """The options with which this file is read, with `more` macros added."""
        openmp = self.has(r"-[fq]?openmp(=\w+)?")
        return Options(
            [*self.macros, *more],
            [Path(folder) for folder in self.folders],
            [Path(path) for path in self.included],
            self.is_cpp,
            openmp,
            openmp_simd=openmp or self.has("-[fq]?openmp-simd"),
            offload=not self.has(r"-mmic|-q?no-offload|-q?offload=none"),
            words=self.options,
        )


@dataclass(frozen=True)
class BuiltProgram:
    machine: str  # a bundled name, or an absolute path
    instruction_set: str  # of that machine
    files: list[BuiltFile]  # the one with `main` first

    @property
    def is_for_card(self) -> bool:
        return "-mmic" in self.files[0].options

    @property
    def needs_avx512(self) -> bool:
        return any(x.has(r"(?i)-x.*(AVX.?512|knl).*|-mavx512\w+|-march=knl") for x in self.files)

    def as_script(self) -> bytes:
        start = f'exec {python_command()} run "$0" "$@"\n'
        data = json.dumps({"version": FORMAT_VERSION, **asdict(self)})
        return _HEAD + os.fsencode(start) + f"{data}\n".encode()


def python_command() -> str:
    """The command by which a shell runs the tool that the next word names."""
    return shlex.join([sys.executable, "-c", _START])


def is_built_program(path: str | Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(_HEAD)) == _HEAD


def read_built_program(path: str | Path) -> BuiltProgram:
    try:
        data: dict[str, Any] = json.loads(Path(path).read_bytes().splitlines()[-1])
        if data.pop("version") > FORMAT_VERSION:
            message = "A later simphi has built this program. Build it again."
            raise refusal("bad-file", Position(str(path)), message)
        files = [BuiltFile(**file) for file in data.pop("files")]
        return BuiltProgram(files=files, **data)
    except (ValueError, TypeError, KeyError, AttributeError):
        message = "This program is damaged. Build it again."
        raise refusal("bad-file", Position(str(path)), message) from None
