"""The tokens of preprocessed text, and the marks that attributes and pragmas leave on them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simphi.diagnostics import Position

PRAGMA, END_PRAGMA = "#pragma", "\n"  # the tokens around a pragma's own

_PATTERN = r"""(?sx)
    (?:u8|[uUL])?R"([^\s()\\]{0,16})\(.*?\)\1"
  | (?:u8|[uUL])?(?:"(?:\\.|[^"\\\n])*"(?:_\w*|s\b)?|'(?:\\.|[^'\\\n])*')
  | \.?\d(?:[eEpP][-+]|'\w|[\w.])*
  | (?:[\w$\x80-\xff]|\\[uU])+
  | \.\.\.|<<=|>>=|->\*|\.\*|::|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|<%|%>
  | \S
"""
TOKEN = re.compile(_PATTERN, re.ASCII)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_TIGHT = {".", "->", "::"}
_PREFIXES = {"!", "~", "+", "-", "*", "&", "++", "--"}


class IntelAttribute(NamedTuple):
    """An attribute that clang does not know: target, _Cilk_shared or vector, with its words."""

    name: str
    position: Position
    words: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Token:
    text: str  # with one character for each byte
    position: Position
    shown: str | None = None  # how messages spell it, if the user has not written `text`
    marks: tuple[IntelAttribute, ...] = ()  # for the declaration that it is in
    pack: int = 0  # the largest alignment that #pragma pack allows here; 0: any


def made(text: str, position: Position) -> list[Token]:
    """Tokens that the user has not written."""
    return [Token(match[0], position, "") for match in TOKEN.finditer(text)]


def decoded(text: str) -> str:
    return text.encode("latin-1", "replace").decode(errors="replace")


def group_end(tokens: Sequence[Token], start: int) -> int:
    """The place after the token at `start` or, if that opens a bracket, after the closing one."""
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place].text in _CLOSING) - (tokens[place].text in _CLOSING.values())
        if depth <= 0:
            return place + 1
    return len(tokens)


def split(tokens: Sequence[Token], separator: str) -> list[list[Token]]:
    """At each separator that is outside brackets, and does not belong to a `?`."""
    parts: list[list[Token]] = [[]]
    place = choices = 0
    while place < len(tokens):
        text, end = tokens[place].text, group_end(tokens, place)
        if text == separator and not choices:
            parts.append([])
        else:
            choices += (text == "?") - (text == ":" and choices > 0)
            parts[-1] += tokens[place:end]
        place = end
    return parts


def spelt(tokens: Iterable[Token]) -> str:
    """An expression with the usual spaces, and without the parentheses of macros' arguments."""
    words: list[str] = []
    for word in filter(None, (x.text if x.shown is None else x.shown for x in tokens)):
        is_lone = word == ")" and words[-2:-1] == ["("] and not _ends_operand(words[-3:-2])
        words[-2:] = words[-1:] if is_lone else [*words[-2:], word]
    text, is_glued, choices = "", True, 0
    for place, word in enumerate(words):
        follows_operand = _ends_operand(words[max(place - 1, 0) : place])
        is_suffix = follows_operand and word in ("(", "[", "++", "--")
        is_tight = word in _TIGHT or (word == ":" and not choices)
        choices += (word == "?") - (word == ":" and choices > 0)
        text += word if is_glued or is_suffix or is_tight or word in ")]," else f" {word}"
        is_glued = is_tight or word in "([" or (word in _PREFIXES and not follows_operand)
    return decoded(text)


def _ends_operand(last: Sequence[str]) -> bool:
    return any(word[-1].isalnum() or word[-1] in "_)]\"'" or word in ("++", "--") for word in last)
