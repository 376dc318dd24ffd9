"""The functions that routines call and the front end lowers by itself, so they have no code."""

from typing import Any


def dtype_of(number: Any) -> Any: ...


def is_complex(array: Any) -> Any: ...


def is_array(value: Any) -> Any: ...


def draw(generator: int) -> Any:
    """The next 32 bits."""


def draw_normal(generator: int) -> Any: ...


def refuse(message: str) -> Any:
    """Refuses the kernel, if the front end gets here."""
