"""Reads and sets the keys of a scenario in its text, so that comments and layout stay.

The controls have no values of their own: each is a key of the scenario. A value is its spelling.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from simphi.diagnostics import InputError, Position, refusal
from simphi.documents import Document
from simphi.documents.reader import Reader
from simphi.report.text import setting_text
from simphi.sweeps.grid import Grid

_POSITION = Position("the scenario")


def data_of(text: str) -> dict[str, Any] | None:
    """The keys and values of a scenario's text, or None if it is not a valid mapping."""
    with suppress(InputError):
        data = Reader(text.encode(errors="replace"), _POSITION, has_lines=False).read()
        return data or {} if isinstance(data, dict | None) else None
    return None


def spellings(text: str) -> dict[str, str] | None:
    """Each dotted key's value, as written. Lists are left out."""
    with suppress(yaml.YAMLError):
        return None if data_of(text) is None else dict(_leaves(_root(text), ""))
    return None


def first_of_sweep(text: str) -> dict[str, str]:
    """The first value of each swept key that the scenario does not also set."""
    with suppress(InputError):
        first = next(iter(Grid.written(Document.of(data_of(text) or {}, _POSITION))), {})
        own = spellings(text) or {}
        return {key: setting_text(x.value) for key, x in first.items() if key not in own}
    return {}


def with_key(text: str, key: str, value: str | None) -> str:
    """The text with one key set, or removed if the value is None.

    It refuses a text in which it cannot change that key alone.
    """
    if (before := spellings(text)) is None:
        raise refusal("cannot-set", _POSITION, "Mend the scenario's text first.")
    apart = {
        k: x for k, x in before.items() if not f"{k}.".startswith(f"{key}.") and not _holds(k, key)
    }
    wanted = apart | ({} if value is None else {key: value})
    for spelling in [None] if value is None else [value, json.dumps(value, ensure_ascii=False)]:
        new = _changed(text, _root(text), key.split("."), spelling)
        if spellings(new) == wanted:
            return new
    raise refusal("cannot-set", _POSITION, f"The lab cannot set '{key}' here. Edit the text.")


def _holds(outer: str, key: str) -> bool:
    return key.startswith(f"{outer}.")


def _root(text: str) -> Any:
    return yaml.compose(text, yaml.BaseLoader)


def _leaves(node: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _leaves(value, f"{path}.{key.value}".removeprefix("."))
    elif isinstance(node, yaml.ScalarNode) and node.value and path:
        yield path, node.value


def _changed(text: str, mapping: Any, path: list[str], spelling: str | None) -> str:
    entries = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    place = next((k for k, (key, _) in enumerate(entries) if key.value == path[0]), None)
    if place is None:
        added = f"{path[0]}: {_nested(path[1:], spelling or '')}"
        return text if spelling is None else _appended(text, mapping, added)
    key, value = entries[place]
    if path[1:] and isinstance(value, yaml.MappingNode):
        return _changed(text, value, path[1:], spelling)
    if spelling is None:
        return text if path[1:] else _removed(text, mapping, place)
    return f"{text[: key.end_mark.index]}: {_nested(path[1:], spelling)}{text[_end(value) :]}"


def _nested(path: list[str], spelling: str) -> str:
    return "".join(f"{{{key}: " for key in path) + spelling + "}" * len(path)


def _appended(text: str, mapping: Any, entry: str) -> str:
    if not isinstance(mapping, yaml.MappingNode):
        return f"{text.rstrip()}\n{entry}\n".lstrip("\n")
    if mapping.flow_style:
        at = _end(mapping.value[-1][1]) if mapping.value else mapping.end_mark.index - 1
        return f"{text[:at]}{', ' * bool(mapping.value)}{entry}{text[at:]}"
    at, indent = _line_end(text, _end(mapping)), " " * mapping.value[0][0].start_mark.column
    return f"{text[:at]}\n{indent}{entry}{text[at:]}"


def _removed(text: str, mapping: Any, place: int) -> str:
    (key, value), entries = mapping.value[place], mapping.value
    start, end = key.start_mark.index, _end(value)
    if not mapping.flow_style:
        start, end = start - key.start_mark.column, _line_end(text, end) + 1
    elif entries[place + 1 :]:
        end = entries[place + 1][0].start_mark.index
    elif place:
        start = _end(entries[place - 1][1])
    return text[:start] + text[end:]


def _end(node: Any) -> int:
    """After its last character. The mark of a block lies beyond any comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index)


def _line_end(text: str, end: int) -> int:
    return f"{text}\n".index("\n", end - 1)
