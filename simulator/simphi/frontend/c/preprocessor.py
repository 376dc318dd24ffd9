"""Has clang preprocess a file, and cuts its output into tokens that know their lines.

Microsoft's extensions are on, because with them clang expands the macros inside every pragma.
"""

import codecs
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from simphi.diagnostics import Position, Severity
from simphi.frontend.c import clang
from simphi.frontend.c.complaints import Complaint, read_complaints
from simphi.frontend.c.sources import Sources
from simphi.frontend.c.tokens import END_PRAGMA, PRAGMA, TOKEN, Token, decoded
from simphi.frontend.lowering.problems import Problems, SourceError
from simphi.ir.program import LIBRARY_FILE
from simphi.libc import HEADER_FOLDER

DEEPEST_INCLUDE = 50
MOST_INCLUDES = 1000
DEEPEST_MACRO = 100
MOST_TOKENS = 1_000_000  # of one file, with its headers and macros
_BYTES_A_TOKEN = 16

Macros = Mapping[str, str | None]  # None: it is not defined

_PIECE = re.compile(
    r'(?P<marker>^\# (?P<line>\d+) "(?P<file>(?:\\.|[^"\\])*)"(?P<flags>[ \d]*)$)'
    r"|(?P<pragma>^[ \t]*\#pragma\b)|(?P<ignored>^\#ident.*)|\n",
    re.MULTILINE,
)
_WORDS = re.compile(r"[A-Za-z_]\w*")
_DEFINITION = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)((?:.*\\\n)*.*)", re.MULTILINE)
_OPTIONS = ("-E", "-W#warnings", "-Wmacro-redefined")
_FOR_C = ("-fms-extensions", "-include", str(HEADER_FOLDER / "prelude.h"))


@dataclass
class Preprocessed:
    tokens: list[Token] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)  # those of simphi's library that it includes
    lacking: set[str] = field(default_factory=set)  # and those that the library does not have


def preprocess(
    path: Path,
    is_cpp: bool,
    macros: Macros,
    sources: Sources,
    problems: Problems,
    added: Iterable[str] = (),
) -> Preprocessed:
    """The `added` headers come before the file."""
    found = _tokens(
        preprocessed_text(path, is_cpp, macros, sources, problems, added), str(path), problems
    )
    found.lacking = sources.lacking
    return found


def preprocessed_text(
    path: Path,
    is_cpp: bool,
    macros: Macros,
    sources: Sources,
    problems: Problems,
    added: Iterable[str] = (),
    dialect: Iterable[str] = _FOR_C,
) -> str:
    """The file as the preprocessor leaves it, with one character for each byte."""
    given = [f"-U{name}" if text is None else f"-D{name}={text}" for name, text in macros.items()]
    given += (word for name in added for word in ("-include", str(HEADER_FOLDER / name)))
    start, asked = Position(str(path), 1), set()
    file = ("" if path.anchor else "./") + clang.path_word(path)  # or `-x.c` would be an option
    _check_macros(sources, start, problems)
    while True:
        options = [*_OPTIONS, *dialect, *given, *sources.arguments(), file]
        try:
            answer = clang.run(options, is_cpp, _BYTES_A_TOKEN * MOST_TOKENS)
        except clang.TooLarge:
            raise _too_many_tokens(start, problems) from None
        complaints = read_complaints(answer.complaints)
        missing = [
            (x, m[1]) for x in complaints if (m := re.match("'(.*)' file not found", x.text))
        ]
        if not missing or (key := (_position(missing[0][0]), missing[0][1])) in asked:
            break
        asked.add(key)
        sources.supply(decoded(key[1]), key[0], problems)
    for complaint in complaints:
        _report(complaint, start, problems)
    return answer.output


def _too_many_tokens(position: Position, problems: Problems) -> Exception:
    message = f"Macros and headers expand beyond the limit of {MOST_TOKENS:,} tokens."
    return problems.stop("source-limit", position, message)


def _check_macros(sources: Sources, position: Position, problems: Problems) -> None:
    """Follows, level by level, the macros that the code names."""
    text = "\n".join(sources.texts.values())
    if len(bodies := dict(_DEFINITION.findall(text))) <= DEEPEST_MACRO:
        return
    level, seen = set(_WORDS.findall(_DEFINITION.sub("", text))), set[str]()
    for _ in range(DEEPEST_MACRO + 1):
        seen |= (level := (level - seen) & bodies.keys())
        if not level:
            return
        level = {word for name in level for word in _WORDS.findall(bodies[name])}
    message = f"Macros are nested beyond the limit of {DEEPEST_MACRO}."
    raise problems.stop("source-limit", position, message)


@cache
def _file(name: str) -> str:
    is_library = name.startswith("<") or Path(name).is_relative_to(HEADER_FOLDER.parent)
    return LIBRARY_FILE if is_library else os.path.normpath(name)


def marked_file(escaped: str, main: str) -> str:
    """The one that a line marker of the output names."""
    name = os.fsdecode(codecs.decode(escaped, "unicode_escape").encode("latin-1"))
    return main if _file(name) == _file(main) != LIBRARY_FILE else _file(name)


def _position(complaint: Complaint) -> Position:
    return Position(_file(complaint.file), complaint.line)


def _report(complaint: Complaint, start: Position, problems: Problems) -> None:
    position, text = _position(complaint), decoded(complaint.text)
    position = start if position.file == LIBRARY_FILE else position
    if "User-Defined" in complaint.category or "#warnings" in complaint.category:
        severity: Severity = "error" if complaint.is_error else "warning"
        problems.say(severity, "preprocessor", position, f"#{severity} {text}".strip())
    elif complaint.is_error:
        problems.add(complaint.error, position)
    elif any(note.file == "<command line>" for note in complaint.notes):
        name = text.split("'")[1]
        if not name.startswith("_"):
            message = f"This overrides -D{name}. Put it under #ifndef {name}, or use `params`."
            problems.say("warning", "preprocessor", position, message)


def _tokens(text: str, main: str, problems: Problems) -> Preprocessed:
    found, position = Preprocessed(), Position(main, 1)
    tokens, in_pragma, place, open_files, includes = found.tokens, False, 0, [], 0
    while match := _PIECE.search(text, place):
        end = match.start()
        for token in TOKEN.finditer(text, place, len(text) if 'R"' in text[place:end] else end):
            if token.start() >= end:
                break
            tokens.append(Token(token[0], position))
            place = token.end()
            if not (in_pragma or token[0].isascii()) or token[0] in "\"'":
                _check_stray(token[0], position, in_pragma, problems)
        if place > end:  # a raw string has gone on over several lines
            position = Position(position.file, position.line + text.count("\n", end, place))
            continue
        place = match.end()
        if len(tokens) > MOST_TOKENS:
            raise _too_many_tokens(position, problems)
        if match["marker"]:
            file = marked_file(match["file"], main)
            if "1" in match["flags"]:
                open_files.append(file)
                includes += file != LIBRARY_FILE
                found.headers |= {Path(match["file"]).name} if file == LIBRARY_FILE else set()
                _check_includes(open_files, includes, position, problems)
            elif "2" in match["flags"]:
                del open_files[-1:]
            position = Position(file, int(match["line"]) - 1)
        elif match["pragma"]:
            tokens.append(Token(PRAGMA, position))
            in_pragma = True
        elif not match["ignored"]:
            tokens += [Token(END_PRAGMA, position)] * in_pragma
            position, in_pragma = Position(position.file, position.line + 1), False
    return found


def _check_includes(
    open_files: list[str], includes: int, position: Position, problems: Problems
) -> None:
    if (
        len(open_files) - open_files.count(LIBRARY_FILE) > DEEPEST_INCLUDE
        or includes > MOST_INCLUDES
    ):
        limits = f"{DEEPEST_INCLUDE} levels, or {MOST_INCLUDES:,} in all"
        message = f"Includes go beyond the limit of {limits}. Does a header include itself?"
        raise problems.stop("source-limit", position, message)


def _check_stray(text: str, position: Position, in_pragma: bool, problems: Problems) -> None:
    if in_pragma or (len(text) > 1 and text[-1] in "\"'") or decoded(text).isidentifier():
        return
    message = f"This {text} is never closed."
    if not text.isascii():
        message = (
            f"{decoded(text)[:40]!a} is no C token. Was it pasted from a slide? Type it again."
        )
    problems.add(SourceError(message), position)
