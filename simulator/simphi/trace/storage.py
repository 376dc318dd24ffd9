"""A block of simulated memory as the timer knows it: a name, a size and a place, but no bytes."""

from dataclasses import dataclass, field

PAGE = 4096


@dataclass(eq=False)
class Storage:
    """An array or another allocation. Two are the same only if they are one object."""

    name: str
    size: int
    offset: int = 0  # from a 4 KiB boundary
    memory: str | None = field(default=None, kw_only=True)  # that the program asks for by name
