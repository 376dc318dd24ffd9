"""Respells what clang does not know as C that it does, so that it types every expression.

A pragma, a section, a Cilk keyword or a function of array notation becomes `__marker(n, ...)`: n is
its place in a table, and the other arguments are its expressions. An unknown attribute, and a
pragma that applies to declarations, are taken out and leave an `IntelAttribute` on the tokens that
follow.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from simphi.diagnostics import Position, suggest
from simphi.frontend.c.declared_reductions import DeclaredReductions
from simphi.frontend.c.tokens import (
    END_PRAGMA,
    PRAGMA,
    IntelAttribute,
    Token,
    group_end,
    made,
    spelt,
    split,
)
from simphi.frontend.directives import parser, tables
from simphi.frontend.directives.directive import Clause, Directive
from simphi.frontend.lowering.problems import Problems, SourceError, Unsupported, bad_pragma
from simphi.frontend.lowering.values import LINKED, ON_CARDS, SHARED, THREAD_LOCAL

MARKER = "__marker"
VECTOR = "vector"  # the mark of a SIMD-enabled function

_ATTRIBUTES = ("__attribute__", "__attribute", "__declspec", "_declspec")
_OFFLOADS = ("_Cilk_offload", "_Cilk_offload_to")
# For these, prelude.h has templates that make clang instantiate what a private object needs.
_COPYING = ("private", "firstprivate", "lastprivate", "reduction", "copyin", "copyprivate")
_DECLARATIVE = {"declare", "threadprivate", "offload_attribute"}
_IN_CPP = {"restrict": "__restrict", "_Bool": "bool", "_Alignof": "alignof"}
_BEFORE_A_BODY = {"const", "noexcept", "override", "mutable", "try", "volatile"}


class SectionMarker(NamedTuple):
    """`start:length:stride`. Its expressions are the parts that are given."""

    given: tuple[bool, ...]


class NotationMarker(NamedTuple):
    """A function such as `__sec_reduce_add`. A comma and its first argument may follow."""

    name: str


class CilkMarker(NamedTuple):
    """A comma and the call follow. Its expression is the card, if it names one."""

    spawns: bool
    offloads: bool


class LengthMarker(NamedTuple):
    """The length of a variable-length array, which clang's tree has only as text."""

    owner: Token
    text: str


class Listing(NamedTuple):
    attribute: str
    position: Position
    is_in_code: bool


Marker = Directive | SectionMarker | NotationMarker | CilkMarker | LengthMarker


class Markers:
    def __init__(self, is_cpp: bool, problems: Problems) -> None:
        self._is_cpp, self._problems = is_cpp, problems
        self.table: list[Marker] = []
        # The names in `declare target` and `threadprivate` lists, each with an attribute.
        self.listed: dict[str, list[Listing]] = defaultdict(list)
        self._reductions = DeclaredReductions()
        self.has_marks = self.has_notation = False
        self._pushed: list[IntelAttribute] = []
        self._waiting: list[IntelAttribute] = []  # for the next token
        self._packs = [0]
        self._braces: list[bool] = []  # whether each open one holds code

    def call(self, marker: Marker, items: Iterable[Sequence[Token]], at: Position) -> list[Token]:
        """Each item is cast to void, so that it may have any type."""
        self.table.append(marker)
        self.has_notation |= isinstance(marker, SectionMarker)
        tokens = made(f"{MARKER}({len(self.table) - 1}", at)
        for item in items:
            tokens += [*made(", ((void)(", at), *self.rewritten(item), *made("), 0)", at)]
        return tokens + made(")", at)

    def rewritten(self, tokens: Sequence[Token]) -> list[Token]:
        result: list[Token] = []
        place = 0
        while place < len(tokens):
            token, start = tokens[place], len(result)
            try:
                place = self._rewrite(tokens, place, result)
            except SourceError as error:
                self._problems.add(error, token.position)
                place = _pragma_end(tokens, place) + 1 if token.text == PRAGMA else place + 1
            if len(result) > start and (self._waiting or self._pushed or self._packs[-1]):
                result[start].marks, self._waiting = (*self._waiting, *self._pushed), []
                result[start].pack, self.has_marks = self._packs[-1], True
        return result

    def _rewrite(self, tokens: Sequence[Token], place: int, result: list[Token]) -> int:
        """Appends what stands for the tokens from `place` on, and returns where they end."""
        token = tokens[place]
        text, at = token.text, token.position
        if text == PRAGMA:
            end = _pragma_end(tokens, place)
            self._pragma(tokens[place + 1 : end], at, tokens[end + 1 : end + 200], result)
            return end + 1
        if text == "[" and (end := self._section(tokens, place, result)):
            return end
        if text in _ATTRIBUTES:
            return self._attributes(tokens, place, result)
        if text.startswith("_Cilk_"):
            return self._cilk(tokens, place, result)
        if text.startswith("__sec_") and _text_at(tokens, place + 1) == "(":
            return self._notation(tokens, place, result)
        if text == "{":
            self._braces.append(self._in_code or _opens_code(result))
        elif text == "}":
            del self._braces[-1:]
        is_respelt = self._is_cpp and text in _IN_CPP
        result.append(replace(token, text=_IN_CPP[text], shown=text) if is_respelt else token)
        return place + 1

    @property
    def _in_code(self) -> bool:
        return any(self._braces[-1:])

    # Pragmas

    def _pragma(
        self, words: Sequence[Token], at: Position, following: Sequence[Token], result: list[Token]
    ) -> None:
        texts = [word.text for word in words]
        directive = parser.parse(words, at) if words else None
        if texts[:1] == ["pack"]:
            self._pack(texts)
            result += made(f'_Pragma("{" ".join(texts)}")', at)
        elif directive is None:
            if texts and texts[0] not in tables.HARMLESS:
                hint = suggest(texts[0], [*tables.INTEL, "omp", "offload_attribute"])
                message = f"#pragma {texts[0]} is ignored. {hint if hint.startswith('Did') else ''}"
                self._problems.say("warning", "unknown-pragma", at, message.strip())
        elif directive.words == ("omp", "declare", "reduction"):
            self._reductions.add(words[3:], at)
        elif _DECLARATIVE & {*directive.words} or (directive.refusal and not self._in_code):
            self._declarative(directive, following)
        elif self._in_code:
            self._directive(directive, result)
        elif not self._braces or directive.words[0] not in tables.HINTS:
            raise bad_pragma(f"{directive} must stand inside a function.")

    def _directive(self, directive: Directive, result: list[Token]) -> None:
        """Emits a directive's marker.

        In a block it is a statement of its own, and elsewhere it must not count as one.
        """
        items: list[Sequence[Token]] = []

        def numbered(item: Sequence[Token]) -> int:
            items.append(item)
            return len(items) - 1

        self._reductions.attach(directive)
        at, marker = directive.position, directive.mapped(numbered)
        for clause in directive.all(*_COPYING) if self._is_cpp else ():
            items += ([*made(f"__{clause.name}(", at), *x, *made(")", at)] for x in clause.items)
        call = self.call(marker, items, at)
        if tables.stands_alone(directive) or _text_at(result, -1) in (";", "{", "}"):
            result += call + made(";", at)
        else:
            result += made("if (", at) + call + made("); else", at)

    def _declarative(self, directive: Directive, following: Sequence[Token]) -> None:
        words, at = tuple(clause.name for clause in directive.clauses), directive.position
        last = directive.words[-1]
        if directive.refusal:
            raise Unsupported(directive.refusal)
        if "end" in directive.words or "pop" in words:
            if not self._pushed:
                raise bad_pragma(f"{directive} ends nothing that was begun.")
            self._pushed.pop()
        elif last == "simd":
            self._waiting.append(IntelAttribute(VECTOR, at, words))
            if next((x.text for x in following if x.text in ("(", ";", "=", "{")), "") != "(":
                message = "#pragma omp declare simd has no effect, since no function follows it."
                self._problems.say("warning", "directive-ignored", at, message)
        elif last == "threadprivate" or (last == "target" and words):
            attributes = [THREAD_LOCAL if last == "threadprivate" else ON_CARDS]
            for word, after in pairwise((*words, "")):
                if after == "(":
                    attributes[1:] = [LINKED] * (word == "link")
                elif after != "::":
                    self.listed[word] += (Listing(x, at, self._in_code) for x in attributes)
        elif last == "target" or ("push" in words and "target" in words):
            self._pushed.append(IntelAttribute("none" if "none" in words else ON_CARDS, at))
        elif "push" in words and SHARED in words:
            self._pushed.append(IntelAttribute(SHARED, at))
        else:
            raise bad_pragma(
                "offload_attribute takes (push, target(mic)), (push, _Cilk_shared) or (pop)."
            )

    def _pack(self, words: list[str]) -> None:
        sizes = [int(word) for word in words if word in ("1", "2", "4", "8", "16")]
        if "push" in words:
            self._packs.append(self._packs[-1])
        elif "pop" in words:
            self._packs = self._packs[:-1] or [0]
        if sizes or not {"push", "pop"} & {*words}:
            self._packs[-1] = sizes[0] if sizes else 0

    # Attributes

    def _attributes(self, tokens: Sequence[Token], place: int, result: list[Token]) -> int:
        at, end = tokens[place].position, group_end(tokens, place + 1)
        place += 1
        while place < end:
            name, first, place = tokens[place].text.strip("_"), place, place + 1
            if not name.isidentifier():
                continue
            place = group_end(tokens, place) if _text_at(tokens, place) == "(" else place
            arguments = tokens[first + 1 : place]
            if name in (ON_CARDS, VECTOR):
                self._waiting.append(
                    IntelAttribute(name, at, tuple(x.text for x in arguments[1:-1]))
                )
            elif name == "thread":
                self._waiting.append(IntelAttribute(THREAD_LOCAL, at))
            else:
                name = "aligned" if name == "align" else name
                result += [*made(f"__attribute__((__{name}__", at), *arguments, *made("))", at)]
        return end

    # Cilk Plus

    def _section(self, tokens: Sequence[Token], place: int, result: list[Token]) -> int:
        """0 if the brackets hold no section."""
        end, at = group_end(tokens, place), tokens[place].position
        inside = tokens[place + 1 : end - 1]
        parts = split(inside, ":") if any(x.text == ":" for x in inside) else []
        if len(parts) not in (2, 3):
            return 0
        marker = SectionMarker(tuple(map(bool, parts)))
        call = self.call(marker, filter(None, parts), at)
        shown = ":".join(spelt(part) for part in parts)
        for token in (call := [replace(token, shown="") for token in call])[:1]:
            token.shown = shown
        result += [tokens[place], *call, tokens[end - 1]]
        return end

    def _notation(self, tokens: Sequence[Token], place: int, result: list[Token]) -> int:
        """Most of these have the type of their first argument, as a comma gives it."""
        name, at, end = tokens[place].text, tokens[place].position, group_end(tokens, place + 1)
        first, *others = split(tokens[place + 2 : end - 1], ",")
        if name.endswith(("_ind", "_index", "zero")):
            type = "long" if name.endswith("_ind") else "int"
            inside = made(f"({type})", at) + self.call(NotationMarker(name), [first, *others], at)
        else:
            inside = self.call(NotationMarker(name), others, at) + made(",", at)
            inside += self.rewritten(first)
        result += [Token("(", at, f"{name}("), *inside, Token(")", at)]
        return end

    def _cilk(self, tokens: Sequence[Token], place: int, result: list[Token]) -> int:
        text, at = tokens[place].text, tokens[place].position
        if text == SHARED:
            self._waiting.append(IntelAttribute(SHARED, at))
        elif text == "_Cilk_for":
            self._directive(Directive((text,), [], at), result)
            result.append(Token("for", at))
        elif text == "_Cilk_sync":
            result += self.call(Directive(("omp", "taskwait"), [], at), [], at)
        elif text in ("_Cilk_spawn", *_OFFLOADS):
            return self._cilk_call(tokens, place, result)
        else:
            result.append(tokens[place])
        return place + 1

    def _cilk_call(self, tokens: Sequence[Token], place: int, result: list[Token]) -> int:
        keyword, at = tokens[place].text, tokens[place].position
        place += (spawns := keyword == "_Cilk_spawn")
        word, cards = _text_at(tokens, place), []
        place += (offloads := word in _OFFLOADS)
        if word == "_Cilk_offload_to":
            cards, place = [tokens[place + 1 : (end := group_end(tokens, place)) - 1]], end
        if _text_at(tokens, place) == "_Cilk_for" and not spawns:
            clauses = [Clause("target", items=[*cards])]
            self._directive(Directive(("_Cilk_offload",), clauses, at), result)
            return place
        end, is_called = place, False
        while not is_called or _text_at(tokens, end) in (".", "->", "(", "{"):
            if _text_at(tokens, end) in ("", ";", ")", "}"):
                raise SourceError(f"{keyword} needs a call of a function.", "syntax")
            is_called, end = tokens[end].text == "(", group_end(tokens, end)
        call = self.call(CilkMarker(spawns, offloads), cards, at)
        result += made("(", at) + call + made(",", at) + self.rewritten(tokens[place:end])
        result += made(")", at)
        return end


def _text_at(tokens: Sequence[Token], place: int) -> str:
    return tokens[place].text if -len(tokens) <= place < len(tokens) else ""


def _pragma_end(tokens: Sequence[Token], place: int) -> int:
    return next((k for k in range(place, len(tokens)) if tokens[k].text == END_PRAGMA), len(tokens))


def _opens_code(before: Sequence[Token]) -> bool:
    """Whether a brace after these tokens opens no namespace, class or `extern "C"`."""
    head = list(takewhile(lambda x: x not in (";", "{", "}"), (x.text for x in reversed(before))))
    is_named = any(x.isidentifier() or x[0] == '"' or x in (">", ">>") for x in head[:1])
    return not is_named or head[0] in _BEFORE_A_BODY or "->" in head
