"""Decides which files clang may read, and hands it copies of them.

clang sees a virtual file system that holds only the sources, the headers that they name within the
program's folders, and simphi's own headers. So no #include can get any further.
"""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from simphi.diagnostics import InputError, Position, suggest
from simphi.frontend.c.clang import path_word
from simphi.frontend.lowering.problems import Problems, SourceError
from simphi.libc import HEADER_FOLDER, header_files, why_refused

MOST_BYTES = 2**20  # of a file

_DEFINED = re.compile(r"#[ \t]*define[ \t]+(\w+)")
_INCLUDE = re.compile(r'include(?:_next)?[\s(]*(?:"([^"\n]+)"|<([^>\n]+)>)')


class Options(NamedTuple):
    """What a command line says about reading a file. A macro of None is undefined."""

    macros: Sequence[tuple[str, str | None]] = ()
    folders: Sequence[Path] = ()
    included: Sequence[Path] = ()  # before its first line
    is_cpp: bool = False  # whatever its suffix
    # Whether each kind of pragma is heeded
    openmp: bool = True
    openmp_simd: bool = True
    offload: bool = True
    words: Sequence[str] = ()  # the compiler's options, of which some choose Fortran's dialect


def read_source(path: Path, position: Position, problems: Problems) -> str:
    """Bytes that are no UTF-8 pass unchanged, as they do through a compiler."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise OSError(0, f"It is larger than the limit of {MOST_BYTES >> 20} MiB")
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise problems.stop(
            "bad-file", position, f"Cannot read {path}: {error.strerror}."
        ) from None
    if "\0" in text:
        message = "This is not UTF-8 text. Save the file as UTF-8."
        raise problems.stop("bad-file", Position(str(path), 1), message)
    return text.replace("\x1a", " ")  # with which DOS ended a file


class Sources:
    """The files of one program, as copies in the folder `stage`."""

    def __init__(
        self,
        stage: Path,
        roots: Sequence[Path],
        options: Options,
        fixed: Collection[str],
        kept: Mapping[str, str] | None = None,
    ) -> None:
        """No file may change the `fixed` macros. With `kept` texts, the disk is never read."""
        self._kept = kept and {os.path.abspath(path): text for path, text in kept.items()}
        self._stage, self.options = stage, options
        self._roots = [Path(os.path.realpath(root)) for root in (*roots, *options.folders)]
        self._given = [*fixed, *(name.partition("(")[0] for name, _ in options.macros)]
        self._beside = list(dict.fromkeys(roots))
        names = "|".join(fixed) or "(?!)"
        self._overridden = re.compile(rf"(?m)^([ \t]*#[ \t]*(?:define|undef)[ \t]+)({names})\b")
        self.respelt: Callable[[str], str] = str  # a text, as clang is to get it
        self._copies: dict[str, Path] = {}  # by the absolute path that clang asks for
        self.texts: dict[str, str] = {}  # likewise
        self.stand_ins: set[str] = set()  # those of them that are empty, for missing headers
        self.lacking: set[str] = set()  # known headers that are included, and are empty here

    def text_of(self, path: Path, position: Position, problems: Problems) -> str:
        if self._kept:
            return self._kept[os.path.abspath(path)]
        return read_source(path, position, problems)

    def add(self, path: Path, text: str) -> None:
        """With the headers that it names, if they can be read."""
        first = (x for name in self.options.included for x in self._own(str(name), Path()))
        pending = [(path, text), *(each for found in first for each in self._read(found))]
        for path, text in pending:  # grows
            self._copy(path, text)
            for quoted, bracketed in _INCLUDE.findall(text):
                for found in self._own(quoted or bracketed, path.parent):
                    if os.path.abspath(found) not in self._copies:
                        self._copies[os.path.abspath(found)] = found
                        pending += self._read(found)

    def _read(self, path: Path) -> Iterator[tuple[Path, str]]:
        try:
            yield path, self.text_of(path, Position(""), Problems())
        except InputError:  # which matters only if the #include is reached
            self._copies.pop(os.path.abspath(path), None)

    def _copy(self, path: Path, text: str) -> None:
        key = os.path.abspath(path)
        self.texts[key] = text
        copy = self._copies[key] = self._stage / str(list(self.texts).index(key))
        text = self.respelt(self._overridden.sub(r"\1__overridden_\2", text))
        copy.write_text(text + "\n", encoding="utf-8", errors="surrogateescape")

    def _candidates(self, name: str, folder: Path) -> list[Path]:
        folders = folder, *self.options.folders, *self._beside
        return [Path(os.path.normpath(x / name.replace("\\", "/"))) for x in folders]

    def _is_inside(self, path: Path) -> bool:
        return any(Path(os.path.realpath(path)).is_relative_to(root) for root in self._roots)

    def _own(self, name: str, folder: Path) -> list[Path]:
        candidates = self._candidates(name, folder)
        if self._kept:
            return [x for x in candidates if os.path.abspath(x) in self._kept]
        return [x for x in candidates if self._is_inside(x) and os.path.isfile(x)]

    def included(self, name: str, position: Position, problems: Problems) -> Path | None:
        """The file of an `include` line of Fortran, which is then among the `texts`."""
        found = next(iter(self._own(name, Path(position.file).parent)), None)
        if found and os.path.abspath(found) not in self.texts:
            self.add(found, self.text_of(found, position, problems))
        return found

    def supply(self, name: str, position: Position, problems: Problems) -> None:
        """For a header that clang has not found: adds it, or else an empty file."""
        folder = Path(position.file).parent
        if found := [x for x in self._own(name, folder) if os.path.abspath(x) not in self.texts]:
            self.add(found[0], self.text_of(found[0], position, problems))
            return
        path = self._candidates(name, folder)[0]
        if why_refused(name) or why_refused(f"<{name}>"):
            self.lacking.add(name)
        else:
            problems.add(_missing(name, path, self._is_inside(path)), position)
        for place in (path, self._beside[0] / name) if self._beside else ():
            if not os.path.isdir(place):
                self.stand_ins |= {os.path.abspath(place)} - self.texts.keys()
                self._copy(place, self.texts.get(os.path.abspath(place), ""))

    def _shields(self) -> dict[str, Path]:
        """The C++ headers include these first and last, to set the program's macros aside."""
        defined = {*_DEFINED.findall("\n".join(self.texts.values())), *self._given}
        names = sorted(name for name in defined if name.isidentifier() and name[0] != "_")
        texts = {
            "__begin": (f'#pragma push_macro("{name}")\n#undef {name}\n' for name in names),
            "__end": (f'#pragma pop_macro("{name}")\n' for name in names),
        }
        for name, lines in texts.items():
            (self._stage / name).write_text("".join(lines), encoding="utf-8")
        return {str(HEADER_FOLDER / name): self._stage / name for name in texts}

    def arguments(self) -> list[str]:
        """The arguments that make clang see these files in place of the real ones."""
        files = {
            str(HEADER_FOLDER / name): path for name, path in header_files().items()
        } | self._copies
        files |= self._shields()
        entries = [
            {"type": "file", "name": name, "external-contents": str(path)}
            for name, path in files.items()
        ]
        overlay = {
            "version": 0,
            "use-external-names": False,
            "fallthrough": False,
            "roots": entries,
        }
        (path := self._stage / "overlay").write_text(
            json.dumps(overlay, ensure_ascii=False), encoding="utf-8", errors="surrogateescape"
        )
        return [
            *("-ivfsoverlay", str(path)),
            *(word for folder in self.options.folders for word in ("-I", path_word(folder))),
            *("-isystem", str(HEADER_FOLDER)),
            *(word for path in self.options.included for word in ("-include", path_word(path))),
            *(word for folder in self._beside for word in ("-idirafter", path_word(folder))),
        ]


def _missing(name: str, path: Path, is_inside: bool) -> SourceError:
    if not is_inside:
        message = (
            f"{name} is outside the program's folder. Copy it there, or name its folder by -I."
        )
        return SourceError(message, "forbidden-file")
    beside = [x.name for x in path.parent.glob("*.h*")] if os.path.isdir(path.parent) else []
    hint = suggest(name, [*beside, *header_files()])
    message = f"There is no header {name}, in the program's folders or in simphi's library."
    return SourceError(f"{message} {hint}" if hint.startswith("Did") else message, "missing-file")
