"""Lists the paths to the parts of some plain data, and quotes a value for a message."""

from collections.abc import Iterator
from typing import Any

KeyPath = tuple[str | int, ...]


def paths_in(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The paths of everything inside `value`, which is at `path`."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


def shown(value: Any) -> str:
    """A value as a message quotes it."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, bool | None):
        return "empty" if value is None else str(value).lower()
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
