"""The records of a timeline: what the host, each link and each card did, and when."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["startup", "allocation", "launch", "transfer", "compute"]


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of time in which one resource, the `lane`, did one thing."""

    lane: str  # "host", "host thread 1", "to card 0", "card 0", "from card 0"
    kind: Kind
    label: str
    start_s: float
    end_s: float

    def delayed(self, seconds: float) -> "Span":
        return Span(self.lane, self.kind, self.label, self.start_s + seconds, self.end_s + seconds)


@dataclass(eq=False)
class Moment:
    """When something was done. Compiled code is timed after it has run, which moves this on."""

    seconds: float


@dataclass(frozen=True)
class Hazard:
    """Marks when the program first did what an error is about, which may come to light later."""

    time_s: float
    id: str
    line: int


def covered(spans: Iterable[Span], start: float = 0.0, end: float = float("inf")) -> float:
    """The time between `start` and `end` in which any of the spans runs."""
    total = 0.0
    for first, last in sorted((span.start_s, min(span.end_s, end)) for span in spans):
        total += max(last - max(first, start), 0.0)
        start = max(start, last)
    return total
