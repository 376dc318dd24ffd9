"""Parses the words of a directive into its construct and its clauses.

An expression in a clause is not parsed. It is cut out at the next comma, colon or parenthesis that
is its own, and stays a list of the front end's tokens.
"""

from collections.abc import Collection, Sequence
from typing import Protocol

from simphi.diagnostics import Position, suggest
from simphi.frontend.directives import tables
from simphi.frontend.directives.directive import Clause, Directive, Node
from simphi.frontend.lowering.problems import SourceError, Unsupported, bad_pragma
from simphi.languages import spelt_directive

_TRANSFERS = ("in", "out", "inout", "nocopy")
_WORD_ONLY = ("default", "proc_bind", "defaultmap", "vectorlengthfor")
_WORD_FIRST = ("reduction", "map", "depend", "if")  # may start with `word:`


class DirectiveWord(Protocol):
    @property
    def text(self) -> str: ...


def parse(words: Sequence[DirectiveWord], position: Position) -> Directive | None:
    """`words` follow `#pragma`. None if the directive is unknown."""
    parser = _Parser(words, position.file)
    construct: tuple[str, ...] = ()
    try:
        construct = parser.construct()
        return Directive(construct, parser.clauses(construct), position) if construct else None
    except Unsupported as error:
        return Directive(construct or ("omp", words[1].text), [], position, refusal=error.message)


class _Parser:
    def __init__(self, words: Sequence[DirectiveWord], file: str) -> None:
        self._words, self._file, self._place = words, file, 0

    def _peek(self, ahead: int = 0) -> str:
        place = self._place + ahead
        return self._words[place].text if place < len(self._words) else ""

    def _next(self) -> str:
        self._place += 1
        return self._peek(-1)

    def _accept(self, text: str) -> bool:
        self._place += (found := self._peek() == text)
        return found

    def _wanted(self, what: str) -> SourceError:
        found = repr(self._peek()[:40]) if self._peek() else "the directive's end"
        return SourceError(f"Expected {what} before {found}.", "syntax")

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._wanted(f"'{text}'")

    def _rest(self) -> list[str]:
        return [word.text for word in self._words[self._place :]]

    def construct(self) -> tuple[str, ...]:
        name = self._next()
        if name == "GCC" and self._peek() in ("ivdep", "unroll"):
            name = self._next()
        if name != "omp":
            return (name,) if name in tables.INTEL or name == "offload_attribute" else ()
        words = tables.openmp_construct(self._rest()[:6], self._file)
        self._place += len(words)
        return ("omp", *words)

    def clauses(self, words: tuple[str, ...]) -> list[Clause]:
        if {"offload_attribute", "prefetch", "noprefetch", "declare", "threadprivate"} & {*words}:
            return [Clause(word) for word in self._rest()]
        if words[-1] == "critical" and self._accept("("):
            return [Clause("name", self._next())]
        if words[-1] in ("critical", "flush", "cancel", "cancellation"):
            return []
        if words[0] == "unroll":
            return [Clause("unroll", "", self._expressions())] if self._peek() else []
        known, clauses = tables.clauses_of(words), []
        owner = spelt_directive(self._file, " ".join(words))
        while self._peek():
            if not self._accept(","):
                clauses.append(self._clause(known, owner, is_openmp=words[0] == "omp"))
        return clauses

    def _clause(self, known: Collection[str], owner: str, is_openmp: bool = False) -> Clause:
        clause = Clause(self._next())
        if clause.name not in known:
            if clause.name in tables.LACKING_CLAUSES and is_openmp:
                raise Unsupported(f"The clause {clause.name} of {owner} is not supported.")
            hint = suggest(clause.name, known) if known else "It takes none."
            raise bad_pragma(f"'{clause.name}' is no clause of {owner}. {hint}")
        if clause.name in tables.FLAGS and self._peek() != "(":
            return clause
        self._expect("(")
        if clause.name in _WORD_ONLY:
            while self._peek() not in (")", ""):
                clause.word += self._next()
        elif clause.name in ("target", "schedule", "dist_schedule"):
            self._word_and_number(clause)
        else:
            self._list(clause)
        self._expect(")")
        return clause

    def _word_and_number(self, clause: Clause) -> None:
        """`target(mic:n)` or `schedule(kind, n)`."""
        clause.word = self._next()
        while clause.word.endswith(("monotonic", "simd")) and self._peek() in (":", ","):
            _, clause.word = self._next(), self._next()
        if self._accept(":" if clause.name == "target" else ","):
            clause.items = [self._expression()]

    def _list(self, clause: Clause) -> None:
        if clause.name == "map" and self._accept("always"):
            clause.modifiers["always"] = Clause("always")
            self._accept(",")
        if clause.name == "depend" and self._accept("source"):
            clause.word = "source"
            return
        while clause.name == "if" and self._peek(1) in ("enter", "exit", "data", "update"):
            self._next()  # of `if (target enter data: ...)`
        if clause.name in _WORD_FIRST and self._peek(1) == ":":
            clause.word, _ = self._next(), self._next()
        clause.items = self._expressions()
        if clause.name == "extent" and self._accept(":"):
            clause.items.append(self._expression())
        if clause.name in _TRANSFERS and self._accept(":"):
            while self._peek() not in (")", ""):
                if not (self._accept(",") or self._accept(":")):
                    modifier = self._clause(tables.MODIFIERS, f"{clause.name}()")
                    clause.modifiers[modifier.name] = modifier
        while clause.name in ("linear", "aligned") and self._accept(":"):
            waiting = len(clause.items) - len(clause.steps)
            clause.has_one_step_for_many |= waiting > 1
            clause.steps += [self._expression()] * waiting
            clause.items += self._expressions() if self._accept(",") else []

    def _expressions(self) -> list[Node]:
        items = [self._expression()]
        while self._accept(","):
            items.append(self._expression())
        return items

    def _expression(self) -> Node:
        start, depth, choices = self._place, 0, 0
        while (text := self._peek()) and (
            depth or not (text in (",", ")") or (text == ":" and not choices))
        ):
            depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
            choices += 0 if depth else (text == "?") - (text == ":")
            self._place += 1
        if self._place == start or depth:
            raise self._wanted("')'" if depth else "an expression")
        return list(self._words[start : self._place])
