"""Tells a file's language by its suffix, and chooses a message's words for that language.

`FILE_KINDS` is the one table of the suffixes that simphi reads. Capitals make no difference, but
for `.C`, which is C++. C and Fortran share most layers, so a message that names a construct of the
language picks its words with `worded` or `spelt_directive`, by the file that it is about.
"""

import re
from pathlib import PurePath
from typing import Literal, NamedTuple

Language = Literal["C", "C++", "Fortran", "Python", "YAML"]


class FileKind(NamedTuple):
    """What a suffix says about a file."""

    language: Language
    is_included: bool = False  # by other files, and never compiled by itself
    is_fixed_form: bool = False


FILE_KINDS = {
    ".c": FileKind("C"),
    **dict.fromkeys((".h", ".inc"), FileKind("C", is_included=True)),
    **dict.fromkeys((".C", ".cc", ".cpp", ".cxx", ".c++"), FileKind("C++")),
    **dict.fromkeys((".hh", ".hpp", ".hxx"), FileKind("C++", is_included=True)),
    **dict.fromkeys((".f90", ".f95", ".f03", ".f08"), FileKind("Fortran")),
    **dict.fromkeys(
        (".f", ".for", ".ftn", ".f77", ".fpp"), FileKind("Fortran", is_fixed_form=True)
    ),
    ".fi": FileKind("Fortran", is_included=True),
    ".py": FileKind("Python"),
    **dict.fromkeys((".yaml", ".yml"), FileKind("YAML")),
}


def _kind_of(path: str | PurePath) -> FileKind | None:
    suffix = PurePath(path).suffix
    return FILE_KINDS.get(suffix) or FILE_KINDS.get(suffix.lower())


def language_of(path: str | PurePath) -> Language | None:
    """The file's language, or None if it is neither a source nor a scenario."""
    kind = _kind_of(path)
    return kind.language if kind else None


def is_fortran(path: str | PurePath) -> bool:
    return language_of(path) == "Fortran"


def is_fixed_form(path: str | PurePath) -> bool:
    """Whether it is Fortran whose columns have fixed meanings."""
    kind = _kind_of(path)
    return kind is not None and kind.is_fixed_form


def is_program_source(path: str | PurePath) -> bool:
    """Whether it is C, C++ or Fortran. Headers are too."""
    return language_of(path) in ("C", "C++", "Fortran")


def is_compiled_alone(path: str | PurePath) -> bool:
    """Whether it is C, C++ or Fortran, and not a header."""
    kind = _kind_of(path)
    return kind is not None and is_program_source(path) and not kind.is_included


def worded(file: str, c: str, fortran: str) -> str:
    """The words for a message about this file: `fortran` if it is Fortran, and otherwise `c`."""
    return fortran if is_fortran(file) else c


def spelt_directive(file: str, words: str) -> str:
    """A directive as this file would have it: "omp for" is `#pragma omp for` or `!$omp do`."""
    if not is_fortran(file):
        return f"#pragma {words}"
    return "!$" + re.sub(r"\bfor\b", "do", words) if words.startswith("omp") else f"!dir$ {words}"


def unsupported_id(file: str) -> str:
    """The id of the refusal for something in this file that simphi lacks."""
    return worded(file, "unsupported-c", "unsupported-fortran")
