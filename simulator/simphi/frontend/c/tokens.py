"""Turns the preprocessor's words into the parser's tokens, respelling other dialects as C."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from pycparser.c_lexer import CLexer, Token

from simphi.diagnostics import Position
from simphi.frontend.c.preprocessor import END_PRAGMA, PRAGMA
from simphi.frontend.c.problems import CError, Problems, refused, unsupported
from simphi.frontend.c.syntax import Attribute

_SAME_AS = {
    **dict.fromkeys(["__restrict", "__restrict__"], "restrict"),
    **dict.fromkeys(["__inline", "__inline__", "__forceinline"], "inline"),
    **dict.fromkeys(["__alignof", "__alignof__"], "_Alignof"),
    **dict.fromkeys(["__FUNCTION__", "__PRETTY_FUNCTION__"], "__func__"),
    **{"__const": "const", "__volatile__": "volatile", "__signed__": "signed", "__int64": "long"},
    **{"__builtin_offsetof": "offsetof", "__extension__": ""},
}
_SPECIAL = {
    **dict.fromkeys(["typeof", "__typeof", "__typeof__"], "TYPEOF"),
    **{PRAGMA: "PPPRAGMA", END_PRAGMA: "END_PRAGMA"},
}
_ATTRIBUTES = ("__attribute__", "__attribute", "__declspec", "_declspec")
_FOREIGN = ("_mm", "__m", "MPI_", "pthread_", "va_", "_Complex")  # refused wherever they stand
_CPP_ONLY = {
    **dict.fromkeys(["class", "public", "private", "virtual", "this", "operator"], "classes"),
    **{"template": "templates", "namespace": "namespaces", "try": "exceptions"},
    **dict.fromkeys(["cout", "cerr", "cin"], "streams"),
}
_ARITHMETIC = ("CHAR", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "UNSIGNED", "_BOOL")


def position_of(token: Any) -> Position:
    return Position(token.filename, token.lineno)


def tokenize(words: Iterable[tuple[str, Position]], is_cpp: bool, problems: Problems) -> list[Any]:
    tokens: list[Any] = []
    in_pragma = False
    for text, position in words:
        in_pragma = text == PRAGMA or (in_pragma and text != END_PRAGMA)
        if text.startswith(_FOREIGN) and (error := refused(text)):
            problems.add(error, position)
        for kind, value in _lexed(_SAME_AS.get(text, text)):
            if kind == "BAD" and not in_pragma:
                problems.add(_stray(value), position)
            else:
                tokens.append(Token(kind, value, position.line, 0, position.file))
    tokens = list(_with_attributes(_as_c(tokens, problems) if is_cpp else tokens))
    for number, token in enumerate(tokens):
        token.column = number  # tells any two apart
    return tokens


@lru_cache(4096)
def _lexed(text: str) -> tuple[tuple[str, str], ...]:
    if text in _SPECIAL:
        return ((_SPECIAL[text], text),)
    if len(text) > 1 and text[0] == '"':
        return (("STRING_LITERAL", text),)
    faults: list[object] = []
    lexer = CLexer(lambda *fault: faults.append(fault))
    lexer.input(text)
    found = tuple((token.type, token.value) for token in iter(lexer.token, None))
    is_whole = len(found) == bool(text) and not faults and not text.startswith("#")
    return found if is_whole else (("BAD", text),)


def _stray(text: str) -> CError:
    if text in "\"'":
        return CError(f"This {text} is never closed.")
    if text.isascii():
        return CError(f"{text[:40]!r} is no C token.")
    return CError(f"{text[:40]!a} is no C token. Was it pasted from a slide? Type it again.")


def group_end(tokens: list[Any], start: int, opening: str = "(", closing: str = ")") -> int:
    """The place after the bracket that closes the one at `start`."""
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place].value == opening) - (tokens[place].value == closing)
        if depth <= 0:
            return place + 1
    return len(tokens)


def _with_attributes(tokens: list[Any]) -> Iterator[Any]:
    """Each attribute becomes one token, which the parser takes for a type qualifier."""
    place = 0
    while place < len(tokens):
        token, place = tokens[place], place + 1
        if token.value == "_Cilk_shared":
            yield _like(token, "VOLATILE", Attribute(token.value))
        elif token.value in _ATTRIBUTES:
            end = group_end(tokens, place)
            while place < end:
                name, place = tokens[place].value, place + 1
                if name.isidentifier():
                    has_arguments = place < end and tokens[place].value == "("
                    stop = group_end(tokens, place) if has_arguments else place
                    attribute = Attribute(name.strip("_"))
                    attribute.tokens, place = tokens[place:stop], stop
                    yield _like(token, "VOLATILE", attribute)
        else:
            if _is_old_definition(tokens, place - 1):
                yield _like(token, "INT", "int")
            yield token


def _is_old_definition(tokens: list[Any], place: int) -> bool:
    """Whether `f(a) float a; {` starts here, which the parser takes only with a result's type."""
    before = tokens[place - 1].type if place else "SEMI"
    if before not in ("SEMI", "RBRACE") or tokens[place].type != "ID":
        return False
    end = group_end(tokens, place + 1)
    return place + 3 < end < len(tokens) and tokens[end].type in _ARITHMETIC


def _like(token: Any, kind: str, value: str) -> Any:
    return Token(kind, value, token.lineno, 0, token.filename)


def _as_c(tokens: list[Any], problems: Problems) -> list[Any]:
    """C++ that is C in all but its spelling."""
    result: list[Any] = []
    place, in_pragma, dropped = 0, False, set()
    while place < len(tokens):
        token, skipped = tokens[place], 1
        in_pragma = token.type == "PPPRAGMA" or (in_pragma and token.type != "END_PRAGMA")
        opening, closing = _like(token, "LPAREN", "("), _like(token, "RPAREN", ")")
        match [following.value for following in tokens[place : place + 4]]:
            case _ if place in dropped:
                pass
            case ["using", "namespace", _, ";"]:
                skipped = 4
            case ["std", ":", ":", *_]:
                skipped = 3
            case ["extern", '"C"', "{", *_]:
                skipped = 3
                dropped.add(group_end(tokens, place + 2, "{", "}") - 1)
            case ["extern", '"C"', *_]:
                skipped = 2
            case ["static_cast" | "reinterpret_cast" | "const_cast", "<", *_]:
                skipped = group_end(tokens, place + 1, "<", ">") - place
                result += [opening, *tokens[place + 2 : place + skipped - 1], closing]
            case [_, "(", inside, *_] if token.type in _ARITHMETIC and inside != "*":
                result += [opening, token, closing]
            case [name, *_] if name in _CPP_ONLY and not in_pragma:
                error = unsupported(f"C++ {_CPP_ONLY[name]} are not supported. Write it as C.")
                problems.add(error, position_of(token))
                raise problems.refusal()
            case _:
                result.append(token)
        place += skipped
    return result
