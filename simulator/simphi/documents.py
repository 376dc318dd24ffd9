"""YAML files as plain data that remembers where each key was written."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from simphi.diagnostics import Diagnostic, InputError, Position, refusal, suggest
from simphi.units import parse_number

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_ALIASES = 100
MAX_VALUES = 20_000

KeyPath = tuple[str | int, ...]
_Model = TypeVar("_Model", bound=BaseModel)


@dataclass(frozen=True)
class Document:
    """A mapping, and the positions of its keys. The empty path is the mapping's own position."""

    data: dict[str, Any]
    positions: Mapping[KeyPath, Position]

    @classmethod
    def read(cls, path: Path | str) -> "Document":
        """The mapping in a YAML file."""
        file = Position(str(path))
        try:
            with open(path, "rb") as stream:
                source = stream.read(MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise refusal("unreadable-file", file, f"Cannot read this file: {reason}.") from None
        reader = _Reader(source, file, has_lines=True)
        data = reader.read()
        if not isinstance(data, dict | None):
            message = "The file must hold 'key: value' lines, with a space after each colon."
            raise refusal("yaml-syntax", reader.positions[()], message)
        return cls(data or {}, reader.positions)

    @classmethod
    def of(cls, mapping: Mapping[str, Any], position: Position) -> "Document":
        """A mapping that comes from no file: all its keys are at `position`."""
        return cls(dict(mapping), {(): position})

    def position(self, path: KeyPath = ()) -> Position:
        """Where `path` was written or, failing that, the nearest key that holds it."""
        while path not in self.positions:
            path = path[:-1]
        return self.positions[path]

    def child(self, key: str) -> "Document":
        """The mapping under `key`; empty if there is nothing."""
        data, position = self.data.get(key), self.position((key,))
        if not isinstance(data, dict | None):
            message = f"'{key}' must be a mapping of keys to values, not {_shown(data)}."
            raise refusal("bad-value", position, message)
        inner = {path[1:]: at for path, at in self.positions.items() if path[:1] == (key,)}
        return Document(data or {}, inner | {(): position})

    def with_value(self, dotted_key: str, value: Any, position: Position) -> "Document":
        """A copy with one value replaced. What is on the way to it and no mapping becomes one."""
        keys = tuple(dotted_key.split("."))
        if not all(keys) or len(keys) > MAX_DEPTH:
            message = f"{_shown(dotted_key)} is not a key. Write one such as 'params.n'."
            raise refusal("unknown-key", position, message)
        data = inner = dict(self.data)
        replaced = keys
        for depth, key in enumerate(keys[:-1], start=1):
            if isinstance(inner.get(key), dict):
                inner[key] = dict(inner[key])
            else:
                inner[key] = {}
                replaced = min(replaced, keys[:depth], key=len)
            inner = inner[key]
        inner[keys[-1]] = value
        kept = {p: at for p, at in self.positions.items() if p[: len(replaced)] != replaced}
        return Document(data, kept | {replaced: position})

    def merged(self, overrides: "Document") -> "Document":
        """A copy with `overrides` laid over it: mappings merge, and all else is replaced."""
        positions: dict[KeyPath, Position] = {(): overrides.position()}

        def merge(below: dict[str, Any], above: dict[str, Any], path: KeyPath) -> dict[str, Any]:
            data = below | above
            for key, value in data.items():
                inner = (*path, key)
                origin = overrides if key in above else self
                positions[inner] = origin.position(inner)
                if isinstance(above.get(key), dict) and isinstance(below.get(key), dict):
                    data[key] = merge(below[key], value, inner)
                else:
                    positions.update((p, origin.position(p)) for p in _paths(value, inner))
            return data

        return Document(merge(self.data, overrides.data, ()), positions)

    def validate(self, model: type[_Model]) -> _Model:
        """The data as `model`, or an `InputError` with every problem."""
        try:
            return model.model_validate(self.data)
        except ValidationError as failure:
            errors: dict[KeyPath, list[ErrorDetails]] = {}
            for error in failure.errors():
                errors.setdefault(_path_of(error, self.data), []).append(error)
        # A value that may take several forms fails each; the form that got furthest is meant.
        outer = {path[:depth] for path in errors for depth in range(len(path))}
        # What an unknown key holds is not worth a word.
        unknown = {path for path in errors if any(map(_is_unknown_key, errors[path]))}
        problems = []
        for path in errors:
            within_unknown = any(path[:depth] in unknown for depth in range(len(path)))
            if not within_unknown and (path in unknown or path not in outer):
                id, message = _explain(errors[path], path, model)
                problems.append(Diagnostic(id, "error", self.position(path), message))
        raise InputError(*sorted(problems, key=lambda p: (p.position.file, p.position.line)))


def parse_value(text: str, position: Position) -> Any:
    """A value from the command line: YAML if it opens with a bracket or quote, else one scalar."""
    text = text.strip()
    if text.startswith(("[", "{", "'", '"')):
        return _Reader(text.encode(errors="replace"), position, has_lines=False).read()
    return _scalar(text)


def _paths(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The paths of everything inside `value`, which is at `path`."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from _paths(value[key], (*path, key))


# Reading

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_TOO_DEEP = f"The limit is {MAX_DEPTH} levels of nesting."
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _scalar(text: str) -> Any:
    """What an unquoted word means: only true, false, null and decimal numbers are not text."""
    number = parse_number(text)
    return _WORDS.get(text.lower(), text) if number is None else number


class _Reader:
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
            value = event.value if event.style else _scalar(event.value)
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
            if key[:1].isspace():
                message = "This line is indented with no-break spaces. Use ordinary spaces."
                raise self._refuse(event, message)
            if (
                in_braces
                and isinstance(value, yaml.ScalarEvent)
                and not (value.value or value.style)
            ):
                message = (
                    f"{_shown(key)} has no value. Inside braces a colon needs a space after it, "
                    "and a comma ends a value: write decimals with a point, and put text that "
                    "has commas or braces in quotes."
                )
                raise self._refuse(event, message)
            if key in mapping:
                first = self.positions[(*path, key)]
                message = f"{_shown(key)} is set twice: here and at {first}. Keep one."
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
        for inner in _paths(value, path):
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
        if re.match(rb"[ -]*\t", b"".join(self.source.split(b"\n")[line : line + 1])):
            message = "This line is indented with a tab. YAML allows only spaces there."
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


# Explaining what pydantic found

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "path": "a path",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping of keys to values",
    "model": "a mapping of keys to values",
    "none": "empty",
    "literal_error": "{expected}",
    "enum": "{expected}",
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "at most {le}",
}


def _path_of(error: ErrorDetails, data: Any) -> KeyPath:
    """The error's location in the data, without pydantic's names for the members of unions."""
    path: KeyPath = ()
    for step in error["loc"][: -1 if error["type"] == "missing" else None]:
        keys = range(len(data)) if isinstance(data, list | tuple) else data
        if isinstance(keys, dict | range) and step in keys:
            path, data = (*path, step), data[step]
    return (*path, error["loc"][-1]) if error["type"] == "missing" else path


def _explain(errors: list[ErrorDetails], path: KeyPath, model: type[BaseModel]) -> tuple[str, str]:
    """The id and message for one value's errors: it has one for each form that it may take."""
    name = ".".join(map(str, path))
    for error in sorted(errors, key=_is_unknown_key, reverse=True):
        if error["type"] == "missing":
            return "missing-key", f"{name!r} is missing."
        if error["type"] == "value_error":
            reason = str(error["ctx"]["error"]).rstrip(".")
            stop = "" if reason.endswith("?") else "."
            subject = f"{name!r} " if reason.startswith(("must ", "cannot ")) else f"{name!r}: "
            return "bad-value", f"{subject if name else ''}{reason}{stop}"
        if _is_unknown_key(error):
            valid = _choices([error]) or list(_keys(model, path[:-1]))
            same = [key for key in valid if key.lower() == str(path[-1]).lower()]
            hint = f"Did you mean '{same[0]}'?" if same else suggest(str(path[-1]), valid)
            return "unknown-key", f"Unknown key {_shown(name)}. {hint}"
    value = errors[0]["input"]
    expected = " or ".join(dict.fromkeys(map(_expected, errors)))
    message = f"{name!r} must be {expected}, not {_shown(value)}."
    if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]+(,[0-9]+)+", value):
        message += " Write decimals with a point, and thousands with no comma."
    elif isinstance(value, str) and (hint := suggest(value, _choices(errors))).endswith("?"):
        message += f" {hint}"
    return "bad-value", message


def _is_unknown_key(error: ErrorDetails) -> bool:
    return error["type"] == "extra_forbidden" or error["loc"][-1:] == ("[key]",)


def _expected(error: ErrorDetails) -> str:
    words = _EXPECTED.get(error["type"]) or _EXPECTED.get(error["type"].partition("_")[0])
    return words.format(**error.get("ctx", {})) if words else f"valid ({error['msg']})"


def _choices(errors: list[ErrorDetails]) -> list[str]:
    listed = " ".join(str(error.get("ctx", {}).get("expected", "")) for error in errors)
    return re.findall("'([^']*)'", listed)


def _keys(annotation: Any, path: KeyPath) -> Iterator[str]:
    """The keys that a value of type `annotation` may have at `path`."""
    if get_origin(annotation) in (dict, Mapping, list, tuple):
        path = path[1:]
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        if not path:
            yield from fields
        elif path[0] in fields:
            yield from _keys(fields[str(path[0])].annotation, path[1:])
    for argument in get_args(annotation):
        yield from _keys(argument, path)


def _shown(value: Any) -> str:
    """A value as a message quotes it."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, bool | None):
        return "empty" if value is None else str(value).lower()
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
