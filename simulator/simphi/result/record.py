"""What a run found. Times are in seconds and sizes in bytes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from simphi.cost.listing import ModelledInstruction
from simphi.diagnostics import Diagnostic
from simphi.offload.timeline import Hazard, Span
from simphi.result.plain import FORMAT_VERSION, plain


@dataclass(frozen=True)
class Check:
    """The comparison of the simulated values with numba's."""

    status: Literal["match", "mismatch", "skipped"]
    detail: str  # a sentence: how close, where they differ, or why skipped
    params: dict[str, Any] = field(default_factory=dict)  # the size that was checked
    elements: int = 0  # values compared
    max_error: float | None = None  # largest difference, relative to its array's largest value


@dataclass(frozen=True)
class LoopReport:
    """One source loop, on the host or on the device, in a warm call or in a whole program."""

    function: str
    file: str
    line: int
    depth: int  # loops around it
    parallel: bool
    vectorized: bool
    vector_length: int  # 1 if not vectorized
    reason: str  # why it is not vectorized, or how it is
    mask_utilization: float
    time_s: float  # with its inner loops, and with what it calls
    self_time_s: float
    flops: int  # these three as `time_s`
    bytes: int
    memory_bytes: int
    causes: dict[str, float]  # seconds of its self time
    on_host: bool  # of a card
    instructions: tuple[ModelledInstruction, ...] = field(default=(), kw_only=True)
    self_flops: int | None = field(default=None, kw_only=True)  # older results lack it


@dataclass(frozen=True)
class FunctionReport:
    """One function of a program, or a library routine, on the host and the cards together."""

    name: str
    file: str  # `<library>` for a library routine
    line: int
    calls: int
    time_s: float  # with its callees
    self_time_s: float


@dataclass(frozen=True)
class ThreadPlacement:
    """The team that ran. If several did, it is the parallel one that took the most time."""

    cores: tuple[int, ...]  # of thread 0, 1, 2, ...
    affinity: str
    schedule: str
    machine_cores: int
    cores_per_tile: int = 1
    busy: tuple[float, ...] = ()  # for each core: the share of the computing in which it has work


@dataclass(frozen=True)
class TimeSplit:
    """Each moment of the timeline counts once, for the first of these that goes on in it."""

    compute_s: float
    transfer_s: float
    allocation_s: float
    launch_s: float
    startup_s: float
    idle_s: float
    hidden_transfer_s: float  # part of compute_s: transfers that go on meanwhile


@dataclass(frozen=True)
class OffloadReport:
    """What went on between the host and the cards."""

    to_card_bytes: int = 0  # array bytes of all calls
    to_host_bytes: int = 0
    chunks: int | None = None
    buffers: int | None = None
    resident: bool = False
    cards: int = 0  # that were used
    host_only_s: float | None = None  # the same kernels on the host alone, warm
    split: TimeSplit | None = None  # of the timeline
    timeline: tuple[Span, ...] = ()  # of a warm call or a program; none if native
    hazards: tuple[Hazard, ...] = ()
    first_call_split: TimeSplit | None = None  # of a kernel


@dataclass(frozen=True)
class Roofs:
    """The most that the cores in use can do, a second."""

    flops: dict[str, float]  # by `scalar`, `vector` and `FMA`
    bandwidths: dict[str, float]  # by level, and the link's as `PCIe`
    element_size: int  # that `flops` are for


@dataclass(frozen=True)
class Assumption:
    """An assumed figure or an untested mechanism, on which a tenth of the time or more rests."""

    kind: Literal["parameter", "mechanism"]
    name: str  # of a parameter: its dotted key in the machine file
    reason: str


@dataclass(frozen=True)
class Uncertainty:
    """The factors on a predicted time between which four of five real runs are expected."""

    low: float
    high: float
    reasons: tuple[str, ...]  # for the width
    kinds: dict[str, float]  # the share of the time for each kind of code


@dataclass(frozen=True)
class Result:
    """The outcome of `simphi.run` or `simphi.simulate`.

    `loops`, `traffic`, `bound`, `placement` and the timeline are those of a warm call or, for a
    program, of all of it. If the program stops at a fault before it can be timed, the figures are
    None.
    """

    workload: str
    machine: str
    memory: str  # the mode that was used
    repeat: int
    time_s: float | None
    first_call_s: float | None
    last_call_s: float | None
    warm_call_s: float | None  # a call with threads started and caches warm, whatever `repeat` is
    flops: int | None
    bytes: int | None
    bound: str | None
    counts: Literal["bounds", "executed", "sampled"] | None  # where the counts of work came from
    placement: ThreadPlacement
    check: Check
    traffic: dict[str, int] = field(default_factory=dict)
    offload: OffloadReport = field(default_factory=OffloadReport)
    loops: tuple[LoopReport, ...] = ()
    roofs: Roofs | None = None
    scenario: dict[str, Any] = field(default_factory=dict)  # its keys, as they were given
    assumptions: tuple[Assumption, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    stdout: str = ""
    is_program: bool = False  # a host program, the whole of which counts as the one call
    value: Any = None  # what the kernel returned, if it was run at full size
    arrays: dict[str, Any] = field(default_factory=dict, repr=False)  # its arguments afterwards
    functions: tuple[FunctionReport, ...] = ()  # of a program
    first_call_traffic: dict[str, int] = field(default_factory=dict)  # it finds the caches empty
    uncertainty: Uncertainty | None = field(default=None, kw_only=True)  # if it has a time
    stderr: str = field(default="", kw_only=True)  # of a C program

    @property
    def ok(self) -> bool:
        """False if the values differ from the reference or a diagnostic is an error."""
        errors = any(diagnostic.severity == "error" for diagnostic in self.diagnostics)
        return self.check.status != "mismatch" and not errors

    def to_dict(self) -> dict[str, Any]:
        """What `simphi run --json` prints: every field but `arrays`."""
        return {"version": FORMAT_VERSION, **plain(self)}
