"""Says between which factors of a predicted time four of five real runs are expected.

The time is divided among kinds of code, by what bounds it and by the shape of its loops. Each kind
has the range of the errors that were measured on such code, from scenarios/validation/ranges.yaml.
A run's range is their geometric mean, weighted by time.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from math import prod
from weakref import WeakKeyDictionary

import numpy as np

from simphi.cost.issue import issue_cycles
from simphi.cost.plan import Plan
from simphi.documents import Document
from simphi.machine.schema import Machine
from simphi.result.record import TimeSplit, Uncertainty
from simphi.scenario.draft import VALIDATION_FOLDER
from simphi.timing.account import Account, Totals
from simphi.timing.core.work import Effect
from simphi.trace.counts import Array, Tally

Ranges = Mapping[str, tuple[float, float]]  # by kind

RANGES_FILE = VALIDATION_FOLDER / "ranges.yaml"
KINDS = {
    "streaming": "streams through the caches or the memory",
    "scattered": "waits for lines that nothing prefetches",
    "arithmetic": "is compiled arithmetic in long loops",
    "branchy": "is scalar code with branches and calls",
    "short loops": "is in vector loops of few passes",
    "overheads": "goes to transfers, allocation and barriers",
    "untested": "rests on mechanisms that no measurement tests",
}
UNKNOWN_COMPILER = "compiler unknown"
COMPILED = ("scattered", "arithmetic", "branchy", "short loops")  # which that widens
_UNTESTED = (Effect.FALSE_SHARING, Effect.TASKS, Effect.LIBRARY_CALLS, Effect.DEPENDENT_MISSES)
_SHORT = 16  # passes
_WORTH_NAMING = 0.1  # of the time
_BRANCHY = WeakKeyDictionary[Plan, Array]()  # for each segment, 1 or 0


@cache
def measured_ranges() -> Ranges:
    ranges = Document.read(RANGES_FILE).data
    return {kind: (own["low"], own["high"]) for kind, own in ranges.items()}


def uncertainty(kinds: Mapping[str, float], knows_compiler: bool, ranges: Ranges) -> Uncertainty:
    """`kinds` has the share of the time for each."""

    def range_of(kind: str) -> tuple[float, float]:
        other = ranges[kind if knows_compiler or kind not in COMPILED else UNKNOWN_COMPILER]
        return min(ranges[kind][0], other[0]), max(ranges[kind][1], other[1])

    low, high = (prod(range_of(kind)[end] ** x for kind, x in kinds.items()) for end in (0, 1))
    reasons = [
        f"{kind}: {share:.0%} of the time {KINDS[kind]}"
        for kind, share in sorted(kinds.items(), key=lambda item: -item[1])
        if share >= _WORTH_NAMING
    ]
    if not knows_compiler and sum(kinds.get(kind, 0) for kind in COMPILED) >= _WORTH_NAMING:
        reasons.append(f"{UNKNOWN_COMPILER}: give its command line as `compiler`")
    return Uncertainty(round(low, 3), round(high, 3), tuple(reasons), dict(kinds))


def kinds_of(sides: Iterable[tuple[Account, Machine]], split: TimeSplit | None) -> dict[str, float]:
    """The share of a run's time for each kind of code that it has."""
    seconds = Totals[str]()
    for account, machine in sides:
        seconds.add(_seconds(account, machine))
    if split:
        seconds["overheads"] += split.transfer_s + split.allocation_s + split.launch_s
    shares = {kind: round(x / (seconds.total() or 1), 4) for kind, x in seconds.items()}
    return {kind: share for kind, share in shares.items() if share} or {"overheads": 1.0}


def _seconds(account: Account, machine: Machine) -> dict[str, float]:
    causes, effects = account.causes, account.effects
    fixed = max(causes["overhead"] - effects[Effect.PAGE_FAULTS], 0)  # those go with their loops
    moving = sum(causes[name] for name in (*machine.memories, *list(machine.caches)[1:]))
    on_core = causes.total() - causes["overhead"] - moving
    untested = min(sum(effects[effect] for effect in _UNTESTED), on_core)
    scattered = min(effects[Effect.LATE_LINES], on_core - untested)
    cycles = Totals[str]()
    for plan, tallies in account.tallies.items():
        cycles.add(_cycles(plan, tallies))
    each = (on_core - untested - scattered) / (cycles.total() or 1)
    others = {"streaming": moving, "scattered": scattered, "overheads": fixed, "untested": untested}
    return {
        kind: float(x) for kind, x in (others | {k: each * x for k, x in cycles.items()}).items()
    }


def _cycles(plan: Plan, tallies: Array) -> dict[str, float]:
    outline, times = plan.outline, tallies[:, Tally.PASSES] + tallies[:, Tally.SCALAR]
    cycles, is_short = times * plan.vector_code.cycles, np.zeros(len(times))
    for loop in plan.vectors:
        entries = max(times[outline.segment[loop].number], 1)
        if (passes := times[outline.body[loop].number]) and passes < _SHORT * entries:
            is_short[[s.number for s in outline.segments if loop in s.loops]] = 1
            setup = plan.vector_code.overheads[loop].vector_entry
            cycles[outline.body[loop].number] += entries * issue_cycles(setup, plan.machine.core)[0]
    short, branchy = cycles @ is_short, cycles @ (_branchy(plan) * (1 - is_short))
    return {"short loops": short, "branchy": branchy, "arithmetic": cycles.sum() - short - branchy}


def _branchy(plan: Plan) -> Array:
    """The segments outside all loops, and those of scalar loops with a branch or a call."""
    if plan not in _BRANCHY:
        code, segments = plan.vector_code, plan.outline.segments
        loops = {s.loops[-1:] for s in segments if s.conditional or not s.loops}
        loops |= {node.segment.loops[-1:] for node in code.rows if node.kind == "call"}
        _BRANCHY[plan] = np.array(
            [s.loops[-1:] in loops and not code.graph.vector_loop(s) for s in segments], float
        )
    return _BRANCHY[plan]
