"""What a survey found. Times are in seconds and sizes in bytes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from simphi.offload.steps import Stepping
from simphi.result.record import LoopReport, Result


@dataclass(frozen=True)
class Trips:
    """The fewest, the median and the most iterations of a loop's calls."""

    min: int
    median: int
    max: int
    sampled: bool  # not every call was seen


@dataclass(frozen=True)
class Parts:
    """The shares of a vector loop's iterations that ran in its peel, its body and its remainder."""

    peel: float
    body: float
    remainder: float
    peels: int  # calls, or threads' chunks, that began with one


@dataclass(frozen=True)
class Reference:
    """One end of a dependence, as the source has it."""

    text: str
    line: int


@dataclass(frozen=True)
class DependenceReport:
    """`sink` uses an element or a scalar after `source` did, in an earlier iteration."""

    kind: str  # "read after write", "write after read" or "write after write"
    source: Reference
    sink: Reference
    status: Literal["proved", "assumed", "observed"]
    distance: int | None  # the shortest
    watched: float | None = None  # the share of the iterations in which it was looked for


@dataclass(frozen=True)
class AccessReport:
    """How one load or store moves through memory as its loop advances."""

    text: str
    line: int
    kind: Literal["load", "store"]
    pattern: Literal["unit", "constant", "variable"]  # a stride of 0 is a unit one
    stride: float | None  # in elements
    alignment: int | None  # of its whole vectors, or of its first element; at most a cache line
    aligned: bool | None  # to a vector, if it is a contiguous one
    gather: str | None  # the pattern of its lanes, if it is a gather or a scatter


@dataclass(frozen=True)
class LaneRow:
    """One row of the picture of a vector pass: an access or a masked statement, lane by lane."""

    label: str
    cells: tuple[int | None, ...]  # an element or an iteration for each lane; None: masked off


@dataclass(frozen=True)
class SurveyedLoop(LoopReport):
    """A loop's report, with all that the survey adds to it."""

    source: tuple[str, ...]  # its first lines
    calls: int
    trips: Trips | None
    remark: int | None  # Intel's number for the verdict
    gain: float | None
    efficiency: float | None
    scalar_cycles: float | None  # an iteration, as estimated
    vector_cycles: float | None
    parts: Parts | None
    intensity: float | None  # flops an operand byte
    memory_intensity: float | None
    traits: tuple[str, ...]
    dependences: tuple[DependenceReport, ...]
    accesses: tuple[AccessReport, ...]
    lanes: tuple[tuple[LaneRow, ...], ...]  # its first passes


@dataclass(frozen=True)
class Recommendation:
    """A change that is advised at a line of the source."""

    id: str
    file: str
    line: int
    message: str
    gain: float | None = None  # the warm call's time over that with the change; None: not simulated
    settings: dict[str, Any] = field(default_factory=dict)  # that make the change, by dotted key
    sources: dict[str, str] = field(default_factory=dict)  # new texts that make it, by file


@dataclass(frozen=True)
class UntriedChange:
    """A change whose trials were left out or stopped, because they would have taken too long."""

    id: str
    file: str
    line: int


@dataclass(frozen=True)
class SurveyedResult(Result):
    """The outcome of `simphi.advise`."""

    survey: tuple[SurveyedLoop, ...] = ()  # hottest first
    recommendations: tuple[Recommendation, ...] = ()
    stepping: Stepping | None = None  # of a program that has cards
    untried: tuple[UntriedChange, ...] = ()
