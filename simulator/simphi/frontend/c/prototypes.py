"""Declares the functions of the C library that a file names, and no others.

The library's headers hold only types and macros. That keeps clang's tree small, and lets a program
call a function without its header. In C++ each is also in `std`, and a math function has overloads.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from simphi.diagnostics import Position
from simphi.frontend.c.tokens import Token, made
from simphi.intrinsics import intrinsic, is_intrinsic_name
from simphi.ir.program import LIBRARY_FILE
from simphi.libc import is_math, prototype, why_refused

_DECLARED = Position(LIBRARY_FILE)
_SPELLINGS = {"size_t": "unsigned long", "FILE": "struct _IO_FILE", "va_list": "char *"}
_IF_REAL = (
    "template <bool, class> struct __if {};"
    "template <class T> struct __if<true, T> { typedef T type; };"
)
_VECTORS = " ".join(
    f"typedef {element} __m{bits}{letter} __attribute__((vector_size({bits // 8})));"
    for bits in (128, 256, 512)
    for letter, element in (("", "float"), ("d", "double"), ("i", "long long"))
)
_GIVES_VECTOR = re.compile(
    r"(?!.*_(reduce_[a-z]+|extract|movemask|comi\w+)_[eps])"
    r".*_([ps][sd]|ep[iu]\d+x?|si\d{3}|[fi]\d+x\d)"
)
_ABSOLUTE = ("long", "long long", "float", "double", "long double")


def called_names(tokens: Sequence[Token]) -> set[str]:
    """The names that stand before a parenthesis or after `std::`.

    clang asks for any other that is needed.
    """
    texts = [token.text for token in tokens]
    called = {name for name, after in pairwise(texts) if after == "("}
    called |= {name for before, name in pairwise(texts) if before == "::"}
    return {name for name in called if name.isidentifier()}


def declarations(names: Collection[str], is_cpp: bool, headers: Collection[str]) -> list[Token]:
    """Each token shows the name that it helps to declare."""
    tokens = made(_IF_REAL, Position(LIBRARY_FILE)) * is_cpp
    # With <cmath> alone, sqrt of a float is std::sqrt's business.
    has_global_overloads = "cmath" not in headers or "math.h" in headers
    tokens += made(_VECTORS, Position(LIBRARY_FILE)) if any(map(is_intrinsic_name, names)) else []
    for name in sorted(names):
        text = " ".join(_declared(name, is_cpp, has_global_overloads))
        tokens += [replace(token, shown=name) for token in made(text, _DECLARED)]
    return tokens


def stand_in(name: str) -> list[Token]:
    """Lets clang accept a constant or a type that simphi lacks. A run that uses it is refused."""
    text = f"extern long {name};" if name.isupper() else f"typedef long {name};"
    return made(text, Position(LIBRARY_FILE))


def declared_by(token: Token) -> str | None:
    """The function whose declaration a token belongs to."""
    return token.shown if token.position is _DECLARED else None


@cache
def _prototype(name: str) -> str | None:
    text = prototype(name)
    return text and re.sub(r"\w+", lambda word: _SPELLINGS.get(word[0], word[0]), text)


def _declared(name: str, is_cpp: bool, has_global_overloads: bool) -> Iterator[str]:
    if is_intrinsic_name(name):
        yield _of_intrinsic(name, is_cpp)
        return
    if not (text := _prototype(name)):
        if is_cpp and why_refused(name) and not name.startswith("__m"):
            yield f'extern "C" int {name}(...);'  # as C does by itself
        return
    yield from (f"{tag};" for tag in re.findall(r"struct \w+", text))
    if not is_cpp:
        yield f"{text.replace('()', '(void)')};"
        return
    yield f'extern "C" {text}; namespace std {{ using ::{name};'
    if name == "abs":
        yield from (f"{type} abs({type});" for type in _ABSOLUTE)
    elif is_math(name):
        yield from (f"{text.replace('double', type)};" for type in ("float", "long double"))
        yield from _for_integers(text) if "*" not in text else ()
    yield "}"
    if name == "abs" or (is_math(name) and has_global_overloads):
        yield f"using std::{name};"


def _of_intrinsic(name: str, is_cpp: bool) -> str:
    """One that simphi lacks gets its likely result, so that its call is refused by name."""
    if found := intrinsic(name):
        text = found.prototype.replace("()", "(void)")
    else:
        bits, ending = name.split("_")[1].removeprefix("mm") or 128, name.rpartition("_")[2]
        letter = {"ps": "", "ss": "", "pd": "d", "sd": "d"}.get(ending, "i")
        result = f"__m{bits}{letter}" if _GIVES_VECTOR.fullmatch(name) else "int"
        text = f"{result} {name}({'...' * is_cpp})"
    return f'extern "C" {text};' if is_cpp else f"{text};"


def _for_integers(text: str) -> Iterator[str]:
    """Overloads of a math function by which any other mix of numbers is computed in double."""
    result, name, listed = re.split(r" (\w+)\(", text.removesuffix(")"))
    types = [f"T{k}" if x.startswith("double") else x for k, x in enumerate(listed.split(", "))]
    if free := [type for type in types if type.startswith("T")]:
        test = " && ".join(f"__is_arithmetic({type})" for type in free)
        yield f"template <{', '.join(f'class {type}' for type in free)}>"
        yield f"typename __if<{test}, {result}>::type {name}({', '.join(types)});"
