"""Reads one file into its program units, through the preprocessor if its name or an option says so.

The preprocessor is clang's in its traditional mode, which keeps columns and `//`. That mode lacks
`#` and `##`, so macros get marks in their place, which are resolved in the output.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simphi.diagnostics import Position
from simphi.frontend.c.preprocessor import DEEPEST_INCLUDE, Macros, marked_file, preprocessed_text
from simphi.frontend.c.reading import all_macros, why_ignored
from simphi.frontend.c.sources import Options, Sources
from simphi.frontend.fortran.parsing.actions import stray_blank, without_stray_blanks
from simphi.frontend.fortran.parsing.lines import Line, SourceForm, statements
from simphi.frontend.fortran.parsing.structure import Structure
from simphi.frontend.fortran.preprocessing import is_preprocessed
from simphi.frontend.fortran.scopes import Scope
from simphi.frontend.lowering.problems import Problems
from simphi.languages import is_fixed_form

_MARKER = re.compile(r'# (\d+) "((?:\\.|[^"\\])*)"')
_INCLUDE = re.compile(r"""(?i)\s*(?:!\$\s)?\s*include\s*(['"])(.+?)\1\s*(!.*)?""")
# The headers that stand for one of simphi's modules
_HEADERS = {"omp_lib.h": "omp_lib", "mkl.fi": "mkl_service", "mkl_blas.fi": "mkl_service"}
_MOST_LINES = 200_000


@dataclass
class Dialect:
    """What a command line says about types and alignment."""

    integer: int = 4
    real: int = 4
    align: int = 0  # of allocated arrays
    saves: bool = False  # every local variable

    @classmethod
    def of(cls, words: Sequence[str]) -> "Dialect":
        text = f" {' '.join(words)} "
        align = re.search(r" -align array(\d+)byte ", text)
        return cls(
            8 if re.search(r" -(i8|fdefault-integer-8|integer-size[ =]64) ", text) else 4,
            8 if re.search(r" -(r8|fdefault-real-8|real-size[ =]64|autodouble) ", text) else 4,
            int(align[1]) if align else 0,
            bool(re.search(r" -(save|noauto|fno-automatic) ", text)),
        )


@dataclass
class FortranFile:
    units: list[Scope]
    dialect: Dialect = field(default_factory=Dialect)
    has_openmp: bool = False  # a directive of it
    words: set[str] = field(default_factory=set)


def expanded_text(
    path: Path, target: Macros, given: Macros, sources: Sources, problems: Problems
) -> str:
    """What the preprocessor makes of the file, with a character for each byte."""

    def quoted(found: re.Match[str]) -> str:
        text = re.sub(r"&\s*(# \d+ .*)?\s*&?", " ", found[1]).strip().replace('"', '""')
        return f'"{text}"'

    options = sources.options
    own = {"_OPENMP": "201511"} if options.openmp else {}
    own |= {"__INTEL_OFFLOAD": "1"} if options.offload else {}
    macros = {**own, **all_macros(target, given, options)}
    text = preprocessed_text(path, False, macros, sources, problems, (), ["-traditional-cpp"])
    return re.sub(r"(?s)@<(.*?)>@", quoted, text).replace("@@", "")


def _form(path: Path, options: Options) -> SourceForm:
    text = f" {' '.join(options.words)} "
    is_fixed = is_fixed_form(path) and not re.search(" -(free|ffree-form|FR) ", text)
    wide = re.search(r" -(?:extend[-_]source ?|ffixed-line-length-|(?=132 ))(\d{2,3})?", text)
    is_fixed |= bool(re.search(" -(fixed|ffixed-form|FI) ", text))
    return SourceForm(is_fixed, int(wide[1] or 132) if wide else 72, options.openmp)


def read_file(
    path: Path, target: Macros, given: Macros, sources: Sources, problems: Problems
) -> FortranFile:
    """`given` overrides the macros of the `target` and of the command line."""
    options, errors = sources.options, problems.errors
    if is_preprocessed(path, options):
        source = _by_markers(expanded_text(path, target, given, sources, problems), str(path))
    else:
        source = _numbered(sources.texts[os.path.abspath(path)], str(path))
    if problems.errors > errors:
        raise problems.refusal()
    form = _form(path, options)
    physical = _with_included(source, sources, problems, [0])
    lines = list(_heeded(statements(physical, form, problems), options, problems))
    for line in (x for x in lines if not x.sentinel):
        if form.is_fixed:
            line.text = without_stray_blanks(line.text)
        elif gap := stray_blank(line.text):
            message = f"An operator or a comma is missing in '{gap}'."
            problems.say("error", "syntax", line.position, message)
    words = {word for line in lines for word in re.findall(r"[a-z]\w*", line.text)}
    has_openmp = any(line.sentinel == "omp" for line in lines)
    units = Structure(lines, str(path), problems).units()
    return FortranFile(units, Dialect.of(options.words), has_openmp, words)


def read_text(text: str, file: str, problems: Problems) -> list[Scope]:
    """Reads the text of one of simphi's own modules, which are in free form."""
    lines = statements(_numbered(text, file), SourceForm(False, 0, False), problems)
    return Structure(lines, file, problems).units()


def _numbered(text: str, file: str) -> Iterator[tuple[str, Position]]:
    return ((line, Position(file, number)) for number, line in enumerate(text.split("\n"), 1))


def _by_markers(output: str, main: str) -> Iterator[tuple[str, Position]]:
    file, number = main, 1
    for line in output.split("\n"):
        if marker := _MARKER.match(line):
            file, number = marked_file(marker[2], main), int(marker[1])
            continue
        text = line.encode("latin-1").decode(errors="surrogateescape")
        yield "" if text.startswith("#pragma") else text, Position(file, number)
        number += 1


def _with_included(
    source: Iterable[tuple[str, Position]],
    sources: Sources,
    problems: Problems,
    count: list[int],
    depth: int = 0,
) -> Iterator[tuple[str, Position]]:
    """`count` holds the number of lines so far."""
    for text, position in source:
        count[0] += 1
        if depth > DEEPEST_INCLUDE or count[0] > _MOST_LINES:
            limits = f"{DEEPEST_INCLUDE} levels, or {_MOST_LINES:,} lines"
            message = f"Includes go beyond the limit of {limits}. Does a file include itself?"
            raise problems.stop("source-limit", position, message)
        if text.startswith("#"):
            message = "This line needs the preprocessor. Name the file .F90 or .F, or give -fpp."
            raise problems.stop("syntax", position, message)
        if not (found := _INCLUDE.fullmatch(text.rstrip())):
            yield from ((own, position) for own in text.split("\f"))
        elif path := sources.included(found[2], position, problems):
            own = _numbered(sources.texts[os.path.abspath(path)], str(path))
            yield from _with_included(own, sources, problems, count, depth + 1)
        elif found[2] in _HEADERS:
            yield f"      use {_HEADERS[found[2]]}", position
        else:
            message = f"There is no file {found[2]} in the program's folders."
            message = "MPI is not supported in Fortran." if found[2] == "mpif.h" else message
            raise problems.stop("missing-file", position, message)


def _heeded(lines: Iterable[Line], options: Options, problems: Problems) -> Iterator[Line]:
    """The lines without the directives that the command line has not turned on."""
    for line in lines:
        words = re.sub(r"^(omp (?=offload)|end ?)", "", line.text)
        start = f"{'omp ' * (line.sentinel == 'omp')}{words} "
        if not (reason := line.sentinel and why_ignored(start, options)):
            yield line
        elif not line.text.startswith("end"):
            problems.say("warning", "pragma-ignored", line.position, reason)
