"""The records of a walk through an offload program: who holds what after each directive.

Sizes are in bytes. Scalars that travel by value are left out.
"""

from dataclasses import dataclass
from typing import Literal

DirectiveKind = Literal["offload", "transfer", "wait", "on host", "skipped", "end"]


@dataclass(frozen=True)
class DirectiveRequest:
    """What one directive asked for. The tuples hold names of arrays, and `waits` holds tags."""

    kind: DirectiveKind
    file: str
    line: int
    card: int | None = None
    is_asynchronous: bool = False
    signal: str | None = None
    waits: tuple[str, ...] = ()
    allocated: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    returned: tuple[str, ...] = ()
    freed: tuple[str, ...] = ()
    sent_bytes: int = 0
    returned_bytes: int = 0


@dataclass(frozen=True)
class CardBuffer:
    """A buffer on a card, or a card's pages of a shared array."""

    card: int
    size: int
    valued_bytes: int  # that were sent or written
    newer_bytes: int = 0  # that the card has written, and the host has not received
    is_exact: bool = True  # False: that is an upper bound
    is_stale: bool = False  # the host has changed values of which this has a copy
    copy_of: tuple[str, ...] = ()  # the host's arrays that it has exchanged values with
    is_shared: bool = False


@dataclass(frozen=True)
class HostArray:
    """An array of the host's that some directive has named."""

    name: str  # in the latest such directive
    size: int
    stale_bytes: int  # for which a card has newer values
    lost_bytes: int  # whose newer values were freed with their buffer
    is_exact: bool  # False: those two are upper bounds
    buffers: tuple[CardBuffer, ...]  # that stand for it


@dataclass(frozen=True)
class Flight:
    """An offload whose end no host thread has waited for."""

    directive: DirectiveRequest
    has_ended: bool  # by the clock, which the program cannot rely on


@dataclass(frozen=True)
class DirectiveStep:
    """The moment at which a host thread goes on from a directive."""

    directive: DirectiveRequest
    thread: str
    time_s: float  # start-up included
    arrays: tuple[HostArray, ...]
    in_flight: tuple[Flight, ...]


@dataclass(frozen=True)
class Origin:
    """The directive that caused a span, which is given by its index in the timeline."""

    span: int
    file: str
    line: int


@dataclass(frozen=True)
class Stepping:
    """A program's first steps, and the origins of all its spans on links and cards."""

    steps: tuple[DirectiveStep, ...]
    omitted: int  # later steps
    origins: tuple[Origin, ...]
