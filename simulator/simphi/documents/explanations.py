"""Rewrites pydantic's validation errors as one plain sentence for each wrong value."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from simphi.diagnostics import suggest
from simphi.documents.values import KeyPath, shown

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


def explained(
    failure: ValidationError, data: Any, model: type[BaseModel]
) -> Iterator[tuple[KeyPath, str, str]]:
    """The path, id and message of each problem."""
    errors: dict[KeyPath, list[ErrorDetails]] = {}
    for error in failure.errors():
        errors.setdefault(_path_of(error, data), []).append(error)
    # A value that may take several forms fails each; the form that got furthest is meant.
    outer = {path[:depth] for path in errors for depth in range(len(path))}
    # What an unknown key holds is not worth a word.
    unknown = {path for path in errors if any(map(_is_unknown_key, errors[path]))}
    for path in errors:
        within_unknown = any(path[:depth] in unknown for depth in range(len(path)))
        if not within_unknown and (path in unknown or path not in outer):
            yield path, *_explain(errors[path], path, model)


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
            return "unknown-key", f"Unknown key {shown(name)}. {hint}"
    value = errors[0]["input"]
    expected = " or ".join(dict.fromkeys(map(_expected, errors)))
    message = f"{name!r} must be {expected}, not {shown(value)}."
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
