"""Keeps a file's `declare reduction` directives, and spells them out where a clause names one.

The operands become what two pointers of the prelude point at, so clang types each combiner.
"""

from collections import defaultdict
from collections.abc import Sequence

from simphi.diagnostics import Position
from simphi.frontend.c.tokens import Token, group_end, made, split
from simphi.frontend.directives.directive import Clause, Directive
from simphi.frontend.lowering.problems import bad_pragma

OPERANDS = "__omp_out", "__omp_in"
_POINTERS = dict(zip(("omp_out", "omp_in", "omp_priv", "omp_orig"), 2 * OPERANDS, strict=True))


class DeclaredReductions:
    def __init__(self) -> None:
        self._declared: dict[str, list[Clause]] = defaultdict(list)

    def add(self, words: Sequence[Token], at: Position) -> None:
        """`words` follow `declare reduction`."""
        end = group_end(words, 0)
        parts, rest = split(words[1 : end - 1], ":"), words[end:]
        if (
            len(parts) != 3
            or not all(parts)
            or [x.text for x in rest[:2]] not in ([], ["initializer", "("])
        ):
            raise bad_pragma("Write declare reduction(name : types : combiner) initializer(...).")
        name, types, combiner = parts
        for type in _types(types):
            pointer = [*made("(__typeof__(", at), *type, *made(") *)", at)]
            given = [combiner, *([self._initializer(rest[2:-1], type, at)] if rest else [])]
            items = [pointer + made("0", at), *(_with_operands(x, pointer, at) for x in given)]
            self._declared[name[0].text].append(Clause("declared", items=items))

    def _initializer(self, words: Sequence[Token], type: list[Token], at: Position) -> list[Token]:
        """As an assignment, if it is spelt as in a declaration."""
        texts = [x.text for x in words[:3]]
        if texts == ["omp_priv", "=", "{"]:
            return [*words[:2], *made("(", at), *type, *made(")", at), *words[2:]]
        if texts[:2] in (["omp_priv", "("], ["omp_priv", "{"]):
            return [words[0], *made("=", at), *type, *words[1:]]
        return list(words)

    def attach(self, directive: Directive) -> None:
        for clause in directive.all("reduction"):
            clause.modifiers = {str(k): x for k, x in enumerate(self._declared[clause.word])}


def _types(words: Sequence[Token]) -> list[list[Token]]:
    """A template's arguments have commas too."""
    types: list[list[Token]] = []
    for part in split(words, ","):
        is_open = types and sum(x.text.count("<") - x.text.count(">") for x in types[-1])
        types += [types.pop() + made(",", part[0].position) + part if is_open else part]
    return types


def _with_operands(words: Sequence[Token], pointer: list[Token], at: Position) -> list[Token]:
    def respelt(word: Token) -> list[Token]:
        if word.text not in _POINTERS:
            return [word]
        return [
            Token("(", at, word.text),
            *made("*", at),
            *pointer,
            *made(f"{_POINTERS[word.text]})", at),
        ]

    return [token for word in words for token in respelt(word)]
