"""A block of simulated memory as the timer knows it: a name, a size and a place, but no bytes."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import count

PAGE = 4096

_far_apart = count(1 << 60, 1 << 44)


@dataclass(eq=False)
class Storage:
    """An array or another allocation. Two are the same only if they are one object.

    `address` is that of its first byte, among all the data that the caches may hold. A C program's
    heap chooses it, so that a new block can take over the lines of a freed one. Any other storage
    lies far from all the rest, so no result depends on its address.
    """

    name: str
    size: int
    offset: int = 0  # from a 4 KiB boundary
    memory: str | None = field(default=None, kw_only=True)  # that the program asks for by name
    is_demand_paged: bool = field(default=False, kw_only=True)  # a first touch is a page fault
    mappings: float = field(default=0, kw_only=True)  # times that each call gets its pages anew
    is_private: bool = field(default=False, kw_only=True)  # it stands for a block of each thread
    address: int = field(default_factory=_far_apart.__next__, kw_only=True, repr=False)

    @cached_property
    def plain(self) -> "Storage":
        """The same block for a trace to refer to, which keeps none of its bytes alive."""
        return Storage(**{x.name: getattr(self, x.name) for x in fields(Storage)})
