"""YAML files as plain data that remembers where each key was written.

The positions survive merging and overriding, so that a message about a value points to the file and
line, or the option, that it came from.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from simphi.diagnostics import Diagnostic, InputError, Position, refusal
from simphi.documents.explanations import explained
from simphi.documents.reader import MAX_BYTES, MAX_DEPTH, Reader, scalar
from simphi.documents.values import KeyPath, paths_in, shown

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
        reader = Reader(source, file, has_lines=True)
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
            message = f"'{key}' must be a mapping of keys to values, not {shown(data)}."
            raise refusal("bad-value", position, message)
        inner = {path[1:]: at for path, at in self.positions.items() if path[:1] == (key,)}
        return Document(data or {}, inner | {(): position})

    def with_value(self, dotted_key: str, value: Any, position: Position) -> "Document":
        """A copy with one value replaced. Each key on the way to it is made to hold a mapping."""
        keys = tuple(dotted_key.split("."))
        if not all(keys) or len(keys) > MAX_DEPTH:
            message = f"{shown(dotted_key)} is not a key. Write one such as 'params.n'."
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
                    positions.update((p, origin.position(p)) for p in paths_in(value, inner))
            return data

        return Document(merge(self.data, overrides.data, ()), positions)

    def validate(self, model: type[_Model]) -> _Model:
        """The data as `model`, or an `InputError` with every problem."""
        try:
            return model.model_validate(self.data)
        except ValidationError as failure:
            problems = [
                Diagnostic(id, "error", self.position(path), message)
                for path, id, message in explained(failure, self.data, model)
            ]
        raise InputError(*sorted(problems, key=lambda p: (p.position.file, p.position.line)))


def parse_value(text: str, position: Position) -> Any:
    """A value from the command line: YAML if it opens with a bracket or quote, else one scalar."""
    text = text.strip()
    if text.startswith(("[", "{", "'", '"')):
        return Reader(text.encode(errors="replace"), position, has_lines=False).read()
    return scalar(text)
