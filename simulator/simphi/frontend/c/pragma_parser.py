"""Extends the parser with the grammar of pragmas.

A pragma becomes a `Directive` node that holds its clauses and the statement that it governs.
"""

from typing import Any

from pycparser import c_ast

from simphi.diagnostics import suggest
from simphi.frontend.c import pragmas
from simphi.frontend.c.parser import Parser
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Clause, Directive, Node

_END = "END_PRAGMA"
_TRANSFERS = ("in", "out", "inout", "nocopy")
_WORD_ONLY = ("default", "proc_bind", "defaultmap", "vectorlengthfor", "dist_schedule")
_WORD_FIRST = ("reduction", "map", "depend", "if")  # may start with `word:`


class PragmaParser(Parser):
    def _parse_external_declaration(self) -> list[Node]:
        if self._peek_type() == "PPPRAGMA":
            return [directive] if (directive := self._directive()) else []
        return list(super()._parse_external_declaration())

    def _parse_pppragma_directive_list(self) -> list[Node]:
        return []

    def _parse_pppragma_directive(self) -> Node:
        coord, directive = self._tok_coord(self._peek()), self._directive()
        ends = self._peek_type() in ("RBRACE", None) or self._starts_declaration()
        if directive is None:
            return c_ast.EmptyStatement(coord) if ends else self._parse_statement()
        if ends and not (
            pragmas.stands_alone(directive.words) or directive.words[0] in pragmas.HINTS
        ):
            self._blamed = self._all[coord.column]
            raise CError(f"#pragma {directive} needs a statement after it.", "bad-pragma")
        if not (ends or pragmas.stands_alone(directive.words)):
            directive.statement = self._parse_statement()
        return directive

    def _directive(self) -> Directive | None:
        """None if it has no effect."""
        first, position = self._advance(), self.here
        try:
            words = self._construct()
            clauses = self._clauses(words) if words else []
        except CError:
            self._blamed = first
            raise
        name = self._all[first.column + 1].value
        if name == "pack":
            self.problems.add(unsupported("#pragma pack is not supported."), position)
        elif not words and name not in pragmas.HARMLESS:
            hint = suggest(name, [*pragmas.INTEL, "omp", "offload_attribute"])
            message = f"#pragma {name} is ignored. {hint if hint.startswith('Did') else ''}"
            self.problems.say("warning", "unknown-pragma", position, message.strip())
        self._rest()
        self._expect(_END)
        return Directive(words, clauses, None, self._tok_coord(first)) if words else None

    def _rest(self) -> list[str]:
        words = []
        while self._peek_type() not in (_END, None):
            words.append(self._advance().value)
        return words

    def _construct(self) -> tuple[str, ...]:
        name = self._advance().value
        if name == "GCC" and self._peek() and self._peek().value in ("ivdep", "unroll"):
            name = self._advance().value
        if name != "omp":
            return (name,) if name in pragmas.INTEL or name == "offload_attribute" else ()
        start = self._mark()
        words = pragmas.openmp_construct(self._rest()[:6])
        self._reset(start + len(words))
        return ("omp", *words)

    def _clauses(self, words: tuple[str, ...]) -> list[Clause]:
        if words[0] in ("offload_attribute", "prefetch", "noprefetch") or "declare" in words:
            return [Clause(word) for word in self._rest()]
        if words[-1] in ("critical", "flush"):
            return []
        if words[0] == "unroll":
            return [] if self._peek_type() == _END else [Clause("unroll", "", self._expressions())]
        known, clauses = pragmas.clauses_of(words), []
        while self._peek_type() not in (_END, None):
            if not self._accept("COMMA"):
                clauses.append(self._clause(known, f"#pragma {' '.join(words)}"))
        return clauses

    def _clause(self, known: Any, owner: str) -> Clause:
        clause = Clause(self._advance().value)
        if clause.name not in known:
            hint = suggest(clause.name, known) if known else "It takes none."
            raise CError(f"'{clause.name}' is no clause of {owner}. {hint}", "bad-pragma")
        if clause.name in pragmas.FLAGS and self._peek_type() != "LPAREN":
            return clause
        self._expect("LPAREN")
        if clause.name in _WORD_ONLY:
            while self._peek_type() not in ("RPAREN", _END, None):
                clause.word += self._advance().value
        elif clause.name in ("target", "schedule"):
            self._word_and_number(clause)
        else:
            self._list(clause)
        self._expect("RPAREN")
        return clause

    def _word_and_number(self, clause: Clause) -> None:
        """`target(mic:n)` or `schedule(kind, n)`."""
        clause.word = self._advance().value
        if clause.word.endswith("monotonic") and self._accept("COLON"):
            clause.word = self._advance().value
        if self._accept("COLON" if clause.name == "target" else "COMMA"):
            clause.items = [self._parse_assignment_expression()]

    def _list(self, clause: Clause) -> None:
        if clause.name == "map" and self._peek() and self._peek().value == "always":
            clause.modifiers[self._advance().value] = Clause("always")
            self._accept("COMMA")
        if clause.name in _WORD_FIRST and self._peek_type(2) == "COLON":
            clause.word = self._advance().value
            self._advance()
        clause.items = self._expressions()
        if clause.name in _TRANSFERS and self._accept("COLON"):
            while self._peek_type() not in ("RPAREN", _END, None):
                if not (self._accept("COMMA") or self._accept("COLON")):
                    modifier = self._clause(pragmas.MODIFIERS, f"{clause.name}()")
                    clause.modifiers[modifier.name] = modifier
        elif clause.name in ("linear", "aligned"):
            while self._accept("COLON"):
                clause.step = self._parse_assignment_expression()
                clause.steps |= dict.fromkeys(clause.items[len(clause.steps) :], clause.step)
                clause.items += self._expressions() if self._accept("COMMA") else []

    def _expressions(self) -> list[Node]:
        items = [self._parse_assignment_expression()]
        while self._accept("COMMA"):
            items.append(self._parse_assignment_expression())
        return items
