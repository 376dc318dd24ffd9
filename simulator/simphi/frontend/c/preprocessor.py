"""Preprocesses a file with pcpp, held to limits of size and to the program's folders."""

import copy
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pcpp

from simphi.diagnostics import InputError, Position, suggest
from simphi.frontend.c.problems import CError, Problems, refused
from simphi.ir.program import LIBRARY_FILE
from simphi.libc import header

MOST_BYTES = 2**20  # of a file
DEEPEST_INCLUDE = 50
MOST_INCLUDES = 1000
DEEPEST_MACRO = 100
MOST_TOKENS = 1_000_000  # that one file's headers and macros may give, all told

# A pragma becomes an ordinary line between these two words, so that its macros are expanded.
PRAGMA, END_PRAGMA = "__begin_pragma", "__end_pragma"

_NUMBER = re.compile(r"\.?\d(?:[eEpP][-+]|[\w.])*")
_IGNORED_DIRECTIVES = ("line", "ident")


def read_source(path: Path, position: Position, problems: Problems) -> str:
    """Bytes that are no UTF-8 pass unchanged, as they do through a compiler."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise OSError(0, f"It is larger than the limit of {MOST_BYTES >> 20} MiB")
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        problems.say("error", "bad-file", position, f"Cannot read {path}: {error.strerror}.")
        raise problems.refusal() from None
    if "\0" in text:
        message = "This is not UTF-8 text. Save the file as UTF-8."
        problems.say("error", "bad-file", Position(str(path), 1), message)
        raise problems.refusal()
    return re.sub("[\f\v\x1a\x1c-\x1e\x85\u2028\u2029]", " ", text)  # pcpp would end lines at these


class Options(NamedTuple):
    """A command line's -D and -U, in their order and with None for the second, and its -I."""

    macros: Sequence[tuple[str, str | None]] = ()
    folders: Sequence[Path] = ()


NO_OPTIONS = Options()


class Preprocessor(pcpp.Preprocessor):
    def __init__(
        self,
        fixed: Mapping[str, str],
        roots: Sequence[Path],
        problems: Problems,
        options: Options = NO_OPTIONS,
    ) -> None:
        """The source cannot change the `fixed` macros, nor include files outside the `roots`."""
        super().__init__()
        self._fixed, self._problems, self._options = fixed, problems, options
        self._roots = [Path(os.path.realpath(root)) for root in (*roots, *options.folders)]
        self._here = self._included_at = Position("")
        self._tokens = self._includes = self._nesting = 0
        self.words: set[str] = set()  # every name in the user's files, in skipped lines too
        self.rewrite_paths: list[str] = []
        for name, value in {"__DATE__": '"Jan  1 1970"', "__TIME__": '"00:00:00"', **fixed}.items():
            self.define(f"{name} {value}")

    def run(self, text: str, file: str) -> Iterator[tuple[str, Position]]:
        """The text of each token."""
        self._included_at = Position(file, 1)
        try:
            yield from self._words(self._system_header("prelude.h"))
            for name, value in (x for x in self._options.macros if x[0] not in self._fixed):
                self.undef(name) if value is None else self.define(f"{name} {value}")
            yield from self._words(self.parsegen(text, file, file))
        except InputError:
            raise
        except Exception:  # pcpp takes every directive to be well formed
            self._stop("This preprocessor line is malformed.", "invalid-c")

    def _words(self, tokens: Any) -> Iterator[tuple[str, Position]]:
        visible = (token for token in tokens if token.type not in self.t_WS)
        for token in visible:
            is_system = token.source.startswith("<") and token.source != LIBRARY_FILE
            position = self._included_at if is_system else Position(token.source, token.lineno)
            if token.value != "_Pragma":
                yield str(token.value), position
                continue
            _, text, _ = (next(visible) for _ in range(3))
            line = "#pragma " + re.sub(r'\\(["\\])', r"\1", text.value[1:-1])
            inner = self.expand_macros(next(self.group_lines(line, token.source)))
            yield from ((word, position) for word, _ in self._words(inner))

    def _stop(self, message: str, id: str = "source-limit") -> None:
        self._problems.say("error", id, self._here, message)
        raise self._problems.refusal()

    def _count(self, tokens: int) -> None:
        self._tokens += tokens
        if self._tokens > MOST_TOKENS:
            self._stop(f"Macros and headers expand beyond the limit of {MOST_TOKENS:,} tokens.")

    def group_lines(self, text: str, source: str) -> Iterator[list[Any]]:
        for line in super().group_lines(text, source):
            self._here = Position(source, line[0].lineno)
            self._count(len(line) * (self.include_depth > 1))
            line = _joined(line)
            words = [t for t in line if t.type not in (*self.t_WS, *self.t_COMMENT)]
            if not source.startswith("<"):
                self.words.update(t.value for t in words if t.type == self.t_ID)
            match [word.value for word in words[:3]]:
                case ["#", "pragma", name] if name != "once":
                    words[1].value, words[2].expanded_from = PRAGMA, [name]
                    end = copy.copy(words[1])
                    end.value = END_PRAGMA
                    line = [*line[line.index(words[1]) : -1], end, line[-1]]
                case ["#", "pragma"]:
                    continue
                case ["#", "define" | "undef", name] if name in self._fixed:
                    continue
            yield line

    def define(self, tokens: Any) -> None:
        name = None if isinstance(tokens, str) else tokens[0].value  # text is no file's
        if name in self.macros and dict(self._options.macros).get(name or "") is not None:
            message = f"This overrides -D{name}. Put it under #ifndef {name}, or use `params`."
            self._problems.say("warning", "preprocessor", self._here, message)
        super().define(tokens)

    def expand_macros(self, tokens: list[Any], expanding_from: Sequence[str] = ()) -> Any:
        if not self._nesting:
            return self._nested(tokens, expanding_from)
        if self._nesting == 1 and self.linemacro:
            self._here = Position(self._here.file, self.linemacro)
        if self._nesting > DEEPEST_MACRO:
            self._stop(f"Macros are nested beyond the limit of {DEEPEST_MACRO}.")
        expanded = self._nested(tokens, expanding_from)
        self._count(len(expanded) + 1)
        return expanded

    def _nested(self, tokens: list[Any], expanding_from: Sequence[str]) -> Any:
        self._nesting += 1
        expanded = super().expand_macros(tokens, list(expanding_from))
        self._nesting -= 1
        return expanded

    def evalexpr(self, tokens: list[Any]) -> Any:
        if not tokens:
            self._stop("#if needs a condition.", "invalid-c")
        return super().evalexpr(tokens)

    def include(self, tokens: list[Any], line: list[Any]) -> Iterator[Any]:
        position = self._here = Position(line[0].source, line[0].lineno)
        spelling = re.match(r'"(.+?)"|<(.+?)>', "".join(token.value for token in tokens))
        if not spelling:
            self._stop('#include needs "a file" or <a header>.', "invalid-c")
            return
        self._includes += 1
        if self.include_depth > DEEPEST_INCLUDE or self._includes > MOST_INCLUDES:
            limits = f"{DEEPEST_INCLUDE} levels, or {MOST_INCLUDES:,} in all"
            self._stop(f"Includes go beyond the limit of {limits}. Does a header include itself?")
        name = spelling[1] or spelling[2]
        folders = Path(position.file).parent, *self._options.folders
        paths = [Path(os.path.normpath(folder / name.replace("\\", "/"))) for folder in folders]
        path = next(filter(os.path.isfile, paths), paths[0])
        is_own = any(Path(os.path.realpath(path)).is_relative_to(root) for root in self._roots)
        if header(name) is not None and (spelling[2] or not os.path.isfile(path)):
            self._included_at = position
            yield from self._system_header(name)
        elif not (is_own and os.path.isfile(path)):
            self._problems.add(refused(name) or _missing(name, path, is_own), position)
        elif str(path) not in self.include_once:
            text = read_source(path, position, self._problems)
            yield from self.parsegen(text, name, str(path))

    def _system_header(self, name: str) -> Iterator[Any]:
        text = header(name) or ""
        key = f"<{hash(text)}>"  # several names may stand for one header
        if key not in self.include_once:
            self.include_once |= {key: None} if "#pragma once" in text else {}
            yield from self.parsegen(text, name, f"<{name}>")

    def on_error(self, file: str, line: int, message: str) -> None:
        message = "This condition cannot be evaluated" if "evaluat" in message else message.strip()
        self._problems.say(
            "error", "invalid-c", Position(file or self._here.file, line), f"{message}."
        )

    def on_directive_unknown(self, directive: Any, tokens: list[Any], *_: Any) -> bool:
        position, name = Position(directive.source, directive.lineno), directive.value
        text = f"#{name} {''.join(token.value for token in tokens)}"
        if name == "warning":
            self._problems.say("warning", "preprocessor", position, text)
        elif name == "error":
            self._problems.say("error", "preprocessor", position, text)
        elif name not in _IGNORED_DIRECTIVES and not name.isdigit():
            known = ("define", "include", "pragma", "ifdef", "ifndef", "endif", "undef")
            self._problems.add(CError(f"#{name} is no directive. {suggest(name, known)}"), position)
        return True


def _missing(name: str, path: Path, is_own: bool) -> CError:
    if not is_own:
        return CError(f"{name} is outside the program's folder.", "forbidden-file")
    return CError(f"There is no header {name}, in the library or as {path}.", "missing-file")


def _joined(line: list[Any]) -> list[Any]:
    """With the tokens that pcpp cuts up made whole: numbers such as 1.E5, `...` and `^=`."""
    result: list[Any] = []
    for token in line:
        both = result[-1].value + token.value if result and token.value else ""
        if both in ("..", "...", "^=") or _NUMBER.fullmatch(both):
            result[-1].value = both
        else:
            result.append(token)
    return result
