"""Reads a type as clang prints it, such as `const std::vector<int> *(*)[4]`.

clang's tree has most types only as text. This is no parser of the source: the text is in clang's
own normal form. Names in it are handed to a resolver, and what cannot be told becomes an opaque
shape.
"""

from __future__ import annotations

import re
from ast import literal_eval
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Shape(NamedTuple):
    """A type, with every typedef resolved. Two are equal if C++ takes them for the same.

    Its `kind` is "basic" or "opaque" with a name as `detail`, "tag" with the declaration of a class
    or enum, "value" with a template's number, "[]" with a length or its text, "()" with the
    parameters, "vector" with its lanes, or else a wrapper: "*", "&", "&&", "member", "complex" or a
    qualifier.
    """

    kind: str
    inner: Shape | None = None
    detail: Any = None

    @property
    def of(self) -> Shape:
        assert self.inner
        return self.inner

    @property
    def bare(self) -> Shape:
        return self.of.bare if self.kind in QUALIFIERS else self

    def has(self, qualifier: str) -> bool:
        """An array has those of its elements."""
        return self.kind == qualifier or (
            self.kind in (*QUALIFIERS, "[]") and self.of.has(qualifier)
        )

    def qualified(self, qualifier: str) -> Shape:
        if self.kind == "[]":
            return self._replace(inner=self.of.qualified(qualifier))
        return self if self.has(qualifier) or self.is_reference else Shape(qualifier, self)

    @property
    def is_reference(self) -> bool:
        return self.bare.kind in ("&", "&&")

    def layers(self) -> list[Shape]:
        """It, and what it points at or holds, and so on."""
        return [self, *self.inner.layers()] if self.inner and self.kind != "()" else [self]


class NamePart(NamedTuple):
    name: str
    arguments: tuple[Shape, ...] | None


Resolver = Callable[[Sequence[NamePart], bool, str], Shape]  # also: whether it is a tag, its text

QUALIFIERS = ("const", "restrict", "may_alias")
ELLIPSIS = Shape("basic", None, "...")
BASIC_WORDS = {
    *("void", "bool", "_Bool", "char", "short", "int", "long", "float", "double", "signed"),
    *("unsigned", "wchar_t", "char16_t", "char32_t", "__int128", "_Float16", "__float128"),
}
_TAGS = ("struct", "class", "union", "enum")
_WORD = re.compile(
    r"\((?:lambda|unnamed|anonymous)[^()]*\)|::|&&|\.\.\.|->|'(?:\\.|[^'])+'|[\w$]+|\S"
)
_MEMBER_POINTER = re.compile(r"[\w:<>, ]*?::\*")
_TYPE_OPERATOR = re.compile(r"(typeof|decltype|_Atomic|_BitInt)$|__(remove|add|decay|make|under)")
_LANES = re.compile(r"__vector_size__\((\d+) \*")
_NUMBER = re.compile(r"(\d+)[ULul]*")
_CONSTANTS = {"true": 1, "false": 0}


def opaque(text: str) -> Shape:
    return Shape("opaque", None, text)


def reference_to(shape: Shape, kind: str) -> Shape:
    if not shape.is_reference:
        return Shape(kind, shape)
    return Shape(min(kind, shape.bare.kind), shape.bare.of)


def turned(shape: Shape) -> Shape:
    """clang prints `T *` as `int *[3]` if T is `int[3]`. This gives the pointer that was meant."""
    inner = shape.of if shape.of.bare.kind in ("*", "&", "&&") else turned(shape.of)
    return inner.bare._replace(inner=shape._replace(inner=inner.bare.of))


def parse(text: str, resolve: Resolver) -> Shape:
    reader = _Reader(text, resolve)
    shape = reader.value() or reader.type()
    return opaque(text) if reader.peek() else shape


class _Reader:
    def __init__(self, text: str, resolve: Resolver) -> None:
        self._text, self._resolve, self._place = text, resolve, 0
        self._words = list(_WORD.finditer(text))

    def peek(self, ahead: int = 0) -> str:
        place = self._place + ahead
        return self._words[place][0] if place < len(self._words) else ""

    def _next(self) -> str:
        self._place += 1
        return self.peek(-1)

    def _accept(self, *words: str) -> bool:
        self._place += (found := self.peek() in words)
        return found

    def _offset(self, ahead: int = 0) -> int:
        return self._words[self._place + ahead].start() if self.peek(ahead) else len(self._text)

    def _skip_group(self) -> str:
        """Moves past a group in brackets, and returns the text between them."""
        start, depth = self._offset(1), 0
        while word := self._next():
            depth += (word in "([") - (word in ")]")
            if not depth:
                break
        return self._text[start : self._offset(-1)]

    def type(self) -> Shape:
        return self._declarator(self._specifiers())

    def _specifiers(self) -> Shape:
        words, flags, named, start = list[str](), set[str](), None, self._offset()
        while word := self.peek():
            if word in (
                "const",
                "volatile",
                "restrict",
                "__restrict",
                "typename",
                "_Complex",
                *_TAGS,
            ):
                flags.add(self._next().strip("_"))
            elif word == "__attribute__":
                self._next()
                flags.add(self._skip_group())
            elif word in BASIC_WORDS and not named:
                words.append(self._next().replace("_Bool", "bool"))
            elif not (words or named) and (word.isidentifier() or word == "::" or len(word) > 3):
                named = self._name(bool(flags.intersection(_TAGS)))
            else:
                break
        lanes = next(filter(None, map(_LANES.search, flags)), None)
        if any("vector" in flag for flag in flags if not lanes) or not (words or named):
            return opaque(self._text[start : self._offset()].strip())
        shape = named or Shape("basic", None, " ".join(words))
        shape = Shape("complex", shape) if "Complex" in flags else shape
        shape = Shape("vector", shape, int(lanes[1])) if lanes else shape
        for qualifier in flags.intersection(QUALIFIERS):
            shape = shape.qualified(qualifier)
        return shape

    def _name(self, is_tag: bool) -> Shape:
        start, parts = self._offset(), [NamePart("", None)] * self._accept("::")
        while True:
            self._accept("template")
            name = self._next()
            if _TYPE_OPERATOR.match(name) and self.peek() == "(":
                name += self._skip_group()
            parts.append(NamePart(name, self._arguments() if self._accept("<") else None))
            if self.peek(1) == "*" or not self._accept("::"):
                return self._resolve(parts, is_tag, self._text[start : self._offset()].strip())

    def _arguments(self) -> tuple[Shape, ...]:
        found = []
        while self.peek() not in (">", ""):
            start = self._offset()
            shape = self.value() or self.type()
            while self.peek() not in (",", ">", ""):  # an expression
                self._skip_group()
                shape = opaque(self._text[start : self._offset()])
            found.append(shape)
            self._accept(",")
        self._next()
        return tuple(found)

    def value(self) -> Shape | None:
        sign = -1 if self._accept("-") else 1
        if number := _NUMBER.fullmatch(word := self.peek()):
            value = sign * int(number[1])
        elif word in _CONSTANTS or word.startswith("'"):
            value = _CONSTANTS[word] if word in _CONSTANTS else ord(literal_eval(word))
        else:
            return None
        self._next()
        return Shape("value", None, value)

    def _is_member_pointer(self, ahead: int = 0) -> bool:
        return bool(_MEMBER_POINTER.match(self._text, self._offset(ahead)))

    def _declarator(self, shape: Shape) -> Shape:
        while True:
            if self._accept("*"):
                shape = Shape("*", shape)
            elif self.peek() in ("&", "&&"):
                shape = reference_to(shape, self._next())
            elif self.peek() in ("const", "restrict", "__restrict"):
                shape = shape.qualified(self._next().strip("_"))
            elif self.peek().isidentifier() and self._is_member_pointer():
                self._name(False), self._accept("::"), self._accept("*")
                shape = Shape("member", shape)
            elif not self._accept("volatile"):
                break
        is_nested = self.peek(1) in ("*", "&", "&&") or self._is_member_pointer(1)
        if self.peek() != "(" or not is_nested:
            return self._suffixes(shape)
        inside = self._place + 1
        self._skip_group()
        shape, after = self._suffixes(shape), self._place
        self._place = inside
        shape, self._place = self._declarator(shape), after
        return shape

    def _suffixes(self, shape: Shape) -> Shape:
        if self.peek() == "[":
            text = self._skip_group()
            array = Shape(
                "[]", self._suffixes(shape), int(text) if text.isdigit() else text or None
            )
            return turned(array) if array.of.is_reference else array
        if not self._accept("("):
            return shape
        parameters = []
        while self.peek() not in (")", ""):
            parameters.append(ELLIPSIS if self._accept("...") else self.type())
            while self.peek() not in (",", ")", ""):
                self._skip_group()
            self._accept(",")
        self._next()
        while self._accept("const", "volatile", "&", "&&", "noexcept", "throw", "__attribute__"):
            if self.peek() == "(":
                self._skip_group()
        result = self.type() if self._accept("->") else shape
        return Shape("()", result, tuple(x for x in parameters if x.detail != "void"))
