"""Reads YAML within limits of size, and notes the line of every key.

Only PyYAML's parser is used. Its own loader would read `64e6` as text and `off` as false, keep the
last of two equal keys, and forget the lines.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from simphi.diagnostics import InputError, Position, refusal
from simphi.documents.values import KeyPath, paths_in, shown
from simphi.units import parse_number

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_ALIASES = 100
MAX_VALUES = 20_000
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_TOO_DEEP = f"The limit is {MAX_DEPTH} levels of nesting."
_NO_BREAK = ":\N{NO-BREAK SPACE}".encode()
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def scalar(text: str) -> Any:
    """What an unquoted word means: only true, false, null and decimal numbers are not text."""
    number = parse_number(text)
    return _WORDS.get(text.lower(), text) if number is None else number


class Reader:
    """Builds data from the parser's events, so that limits hold before anything large exists."""

    def __init__(self, source: bytes, origin: Position, has_lines: bool) -> None:
        self.source = source
        self.origin = origin
        self.has_lines = has_lines
        self.events: Iterator[Any] = yaml.parse(source, _LOADER)
        self.positions: dict[KeyPath, Position] = {(): self._at(0)}
        self.anchors: dict[str, Any] = {}
        self.aliases = 0
        self.values = 0

    def read(self) -> Any:
        """The data of the one document in the source, or None if it is empty."""
        if len(self.source) > MAX_BYTES:
            message = f"This is larger than the limit of {MAX_BYTES // 1024} KiB."
            raise refusal("yaml-limit", self.origin, message)
        documents: list[Any] = []
        try:
            for event in self.events:
                if isinstance(event, yaml.NodeEvent):
                    value = self._value(event, ())
                    if value is not None and documents:
                        raise self._refuse(event, "A second document starts here. Remove '---'.")
                    documents += [] if value is None else [value]
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            position = self._at(self.source.count(b"\n", 0, error.position))
            message = f"This is not UTF-8 text ({error.reason}). Save the file as UTF-8."
            raise refusal("yaml-syntax", position, message) from None
        return documents[0] if documents else None

    def _value(self, event: Any, path: KeyPath) -> Any:
        self._count(event, path)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, path)
        if event.tag:
            raise self._refuse(event, "Tags ('!') are not read. Put text with a '!' in quotes.")
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else scalar(event.value)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(path, in_braces=bool(event.flow_style))
        else:
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                self.positions[(*path, len(value))] = self._start(item)
                value.append(self._value(item, (*path, len(value))))
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def _mapping(self, path: KeyPath, in_braces: bool) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refuse(event, "A key must be a plain name.")
            key, value = event.value, next(self.events)
            if key[:1].isspace() and not event.style:  # a quoted key may start with spaces
                message = "This line is indented with no-break spaces. Use ordinary spaces."
                raise self._refuse(event, message)
            if (
                in_braces
                and isinstance(value, yaml.ScalarEvent)
                and not (value.value or value.style)
            ):
                message = (
                    f"{shown(key)} has no value. Inside braces a colon needs a space after it, "
                    "and a comma ends a value: write decimals with a point, and put text that "
                    "has commas or braces in quotes."
                )
                raise self._refuse(event, message)
            if key in mapping:
                first = self.positions[(*path, key)]
                message = f"{shown(key)} is set twice: here and at {first}. Keep one."
                raise self._refuse(event, message, "repeated-key")
            self.positions[(*path, key)] = self._start(event)
            mapping[key] = self._value(value, (*path, key))
        if isinstance(mapping.get("<<"), dict):
            inherited: dict[str, Any] = mapping.pop("<<")
            return inherited | mapping
        return mapping

    def _alias(self, event: yaml.AliasEvent, path: KeyPath) -> Any:
        self.aliases += 1
        if self.aliases > MAX_ALIASES:
            raise self._refuse(event, f"The limit is {MAX_ALIASES} aliases.", "yaml-limit")
        if event.anchor not in self.anchors:
            raise self._refuse(event, f"No finished anchor '&{event.anchor}' comes before this.")
        value = self.anchors[event.anchor]
        for inner in paths_in(value, path):
            self._count(event, inner)
        return value

    def _count(self, event: yaml.Event, path: KeyPath) -> None:
        self.values += 1
        if len(path) > MAX_DEPTH:
            raise self._refuse(event, _TOO_DEEP, "yaml-limit")
        if self.values > MAX_VALUES:
            message = f"The limit is {MAX_VALUES} values, counting what aliases repeat."
            raise self._refuse(event, message, "yaml-limit")

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        # These problems are noticed some way after their cause.
        began_earlier = re.search("flow|quoted|simple key", error.context or "")
        mark = error.context_mark if began_earlier else error.problem_mark
        line = mark.line if mark else 0
        if "nesting" in str(error.problem):  # the parser looks ahead, and has a limit of its own
            return refusal("yaml-limit", self._at(line), _TOO_DEEP)
        lines = dict(enumerate(self.source.split(b"\n")))
        before, own = lines.get(line - 1, b""), lines.get(line, b"")
        if re.match(rb"[ -]*\t", own):
            message = "This line is indented with a tab. YAML allows only spaces there."
        elif _NO_BREAK in own or _NO_BREAK in before:  # the parser may notice it a line late
            line = line if _NO_BREAK in own else line - 1
            message = "A no-break space follows this key's colon. Use an ordinary space."
        elif own.startswith(b"```"):
            message = "This line is a Markdown code fence. Remove it, and its partner."
        else:
            message = (
                f"This is not valid YAML: {error.problem}. Check the indentation, that a space "
                "follows each key's colon, that brackets and quotes are closed, and that text "
                "with special characters is in single quotes."
            )
        return refusal("yaml-syntax", self._at(line), message)

    def _refuse(self, event: Any, message: str, id: str = "yaml-syntax") -> InputError:
        return refusal(id, self._start(event), message)

    def _start(self, event: Any) -> Position:
        return self._at(event.start_mark.line)

    def _at(self, line_from_zero: int) -> Position:
        return Position(self.origin.file, line_from_zero + 1) if self.has_lines else self.origin
