"""Compiles a source file into an object, and reads objects back from files and archives.

An object is one line of text: a mark, and JSON with the source as it is now. It has been parsed, so
it has no error that the parser can see. The lines stay whole in an archive that `ar` makes.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from simphi.diagnostics import Diagnostic, Position
from simphi.frontend.c.definitions import exported
from simphi.frontend.c.reading import expanded_text, read_file
from simphi.frontend.c.sources import Sources
from simphi.frontend.fortran.preprocessing import marked_macros
from simphi.frontend.lowering.problems import Problems
from simphi.ir.program import LIBRARY_FILE
from simphi.languages import is_fortran
from simphi.scenario.built_program import BuiltFile
from simphi.toolchain import CommandFailure
from simphi.toolchain.command_line import CompilerCall
from simphi.toolchain.computer import Computer, Macros

_FRAMES_OF_FPARSER = 12_000  # which takes about 25 for each operator of an expression
_MARK = b"simphi object 1: "
MODULE = "module "  # begins the name of one of Fortran's, where it is defined or used
_OBJECT = re.compile(rb"^%s(.*)$" % _MARK, re.MULTILINE)


@dataclass(frozen=True)
class Object:
    file: BuiltFile
    folder: str  # where its paths start
    defines: dict[str, str]  # each linker's name, with a word that its users need
    words: list[str]  # that its code has

    def as_bytes(self) -> bytes:
        return _MARK + json.dumps(asdict(self)).encode() + b"\n"

    def seen_from_here(self) -> BuiltFile:
        """Its file, with paths that start at the current folder."""

        def moved(path: str) -> str:
            return os.path.relpath(os.path.join(self.folder, path))

        return replace(
            self.file,
            path=moved(self.file.path),
            folders=[*map(moved, self.file.folders), moved(os.curdir)],
            included=list(map(moved, self.file.included)),
            texts={moved(path): text for path, text in self.file.texts.items()},
        )


def objects_in(data: bytes, name: str) -> list[Object]:
    try:
        listed = [json.loads(line) for line in _OBJECT.findall(data)]
        return [Object(**x | {"file": BuiltFile(**x["file"])}) for x in listed]
    except (ValueError, TypeError, KeyError):
        raise CommandFailure(f"ld: {name}: file not recognized: file truncated") from None


class Compilation:
    """The compilation of one source file, by one call of the compiler."""

    def __init__(self, path: str, call: CompilerCall, computer: Computer) -> None:
        command = shlex.join([call.name, *call.options])
        folders, included = (call.values.get(option, []) for option in ("I", "include"))
        path = os.path.normpath(path)
        self.file = BuiltFile(path, command, call.is_cpp, call.macros, folders, included, {})
        self._target, self._problems = _target_macros(call, computer), Problems()

    @contextmanager
    def _sources(self) -> Iterator[Sources]:
        """Afterwards, `file` has the texts that were read."""
        path = Path(self.file.path)
        with TemporaryDirectory() as stage:
            sources = Sources(Path(stage), [Path(), path.parent], self.file.reading(), ())
            sources.respelt = marked_macros if is_fortran(path) else str
            sources.add(path, sources.text_of(path, Position(str(path)), self._problems))
            yield sources
        real = sources.texts.keys() - sources.stand_ins
        texts = {os.path.relpath(name): sources.texts[name] for name in sorted(real)}
        self.file = replace(self.file, path=os.path.relpath(path), texts=texts)

    def warnings(self) -> tuple[Diagnostic, ...]:
        """The warnings and notes. If there are errors, it raises them instead."""
        return self._problems.warnings()

    def preprocessed(self) -> bytes:
        with self._sources() as sources:
            path = Path(self.file.path)
            if is_fortran(path):
                from simphi.frontend.fortran.parsing import reading

                text = reading.expanded_text(path, self._target, {}, sources, self._problems)
            else:
                text = expanded_text(path, self._target, sources, self._problems)
        return text.encode("latin-1")

    def _of_fortran(self) -> Object:
        from simphi.frontend.fortran.parsing import reading

        sys.setrecursionlimit(_FRAMES_OF_FPARSER)
        with self._sources() as sources:
            file = reading.read_file(
                Path(self.file.path), self._target, {}, sources, self._problems
            )
        scopes = [scope for unit in file.units for scope in unit.inner()]
        used = {MODULE + use.module for scope in scopes for use in scope.uses}
        names = {"program": "main", "module": MODULE + "{}", "block data": "block data {}"}
        defined = [names.get(x.kind, x.binding or "{}_").format(x.name) for x in file.units]
        defined += (x.binding for x in scopes if x.binding and not x.is_interface)
        words = {*file.words, *(f"{x}_" for x in file.words), *used, *(x.binding for x in scopes)}
        return Object(self.file, os.getcwd(), {x: x for x in defined}, sorted(words))

    def compiled(self) -> Object:
        if is_fortran(self.file.path):
            return self._of_fortran()
        with self._sources() as sources:
            tree = read_file(Path(self.file.path), self._target, {}, sources, self._problems)
        own = {x.text for x in tree.text.tokens if x.position.file != LIBRARY_FILE}
        return Object(self.file, os.getcwd(), exported(tree), sorted(filter(str.isidentifier, own)))


def _target_macros(call: CompilerCall, computer: Computer) -> Macros:
    if "-mmic" in call.options:
        return computer.macros["-mmic"]
    patterns = computer.target_options.items()
    named = {
        target for x in call.options for pattern, target in patterns if re.fullmatch(pattern, x)
    }
    return computer.macros[max(named | {"sse"}, key=list(computer.macros).index)]
