"""Prints one run as a student reads it: the answer first, then the reasons.

The functions that yield facts, as pairs of a label and a text, also serve the report page.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from simphi.report.text import (
    counted,
    diagnostic_lines,
    document,
    figure,
    labelled,
    share_text,
    table,
    without_colours,
    wrapped,
)
from simphi.report.timeline import timeline
from simphi.result.record import (
    Assumption,
    Check,
    FunctionReport,
    LoopReport,
    OffloadReport,
    Result,
    ThreadPlacement,
)
from simphi.result.uncertainty import UNKNOWN_COMPILER
from simphi.units import format_bytes, format_time, giga_rate

_BOUNDS = {
    "issue": "the rate at which the cores issue instructions",
    "vpu": "the arithmetic of the vector units",
    "latency": "waiting for results or for memory, with too little else to do",
    "link": "moving data between the host and the card",
    "overhead": "fixed costs, such as allocating, launching and joining threads",
    "host": "the work done on the host",
}
_COUNTS = {
    "bounds": "from the loop bounds",
    "executed": "counted by running it",
    "sampled": "estimated from a sample of the iterations",
}

_WORTH_NAMING = 0.05  # of a call's time
_MOST_FUNCTIONS = 12
_MOST_ERRORS = 4  # that the answer names
Facts = Iterator[tuple[str, str]]


def summary(result: Result) -> str:
    return document(
        [
            wrapped(f"{result.workload} on {result.machine}"),
            labelled(answer(result)),
            _loops(result.loops),
            _functions(result.functions),
            _section("Threads", labelled(placement_facts(result.placement))),
            _section("Work and data", labelled(data_facts(result))),
            _section("This rests on", labelled(assumption_facts(result.assumptions))),
            _section("Why the range is this wide", labelled(range_facts(result))),
            _section("Diagnostics", diagnostic_lines(result.diagnostics, "  ")),
            timeline(result.offload.timeline, subject(result)),
            _section("Where that time goes", labelled(split_facts(result.offload))),
            _section("Standard error", _indented(result.stderr)),
            _section("Output", _indented(result.stdout)),
        ]
    )


def _indented(output: str) -> list[str]:
    return [f"  {line}" for line in without_colours(output).splitlines()]


def subject(result: Result) -> str:
    """What the headline, the loops and the timeline all describe."""
    return "the program" if result.is_program else "a warm call"


def _section(title: str, lines: list[str]) -> list[str]:
    return [title, *lines] if lines else []


def answer(result: Result) -> Facts:
    if errors := error_text(result):
        yield "Errors", errors
    warm = result.warm_call_s
    if warm is None:
        yield "Time", "none: the program stopped at a fault, which is given below"
    else:
        yield "Time", f"{format_time(warm)} for {_timed(result)}"
        if band := result.uncertainty:
            low, high = (format_time(warm * factor) for factor in (band.low, band.high))
            yield "Range", f"{low} to {high}, for most real runs"
        flops, operands = giga_rate(result.flops, warm), giga_rate(result.bytes, warm)
        yield "Rate", f"{figure(flops)} GFLOP/s and {figure(operands)} GB/s of operands"
    if warm and (alone := result.offload.host_only_s):
        ratio, word = (alone / warm, "faster") if alone >= warm else (warm / alone, "slower")
        yield "Host alone", f"{format_time(alone)}, so offloading is {figure(ratio)} times {word}"
    if warm and (hidden := hidden_text(result.offload)):
        yield "Transfers", hidden
    if result.bound:
        turns = [x.position.line for x in result.diagnostics if x.id == "contention"]
        contention = (
            turns
            and result.bound == "overhead"
            and f"contention: threads take turns at line {turns[0]}"
        )
        yield "Bound by", contention or bound_text(result.bound)
    yield "Check", _check(result.check)
    if result.value is not None:
        yield "Returned", str(result.value)
    if result.first_call_s is not None:
        label = "In all" if result.is_program else "First call"
        yield label, f"{format_time(result.first_call_s)}, {_paid_once(result.offload)} included"
    if result.repeat > 1 and result.last_call_s is not None and result.time_s is not None:
        yield "Last call", format_time(result.last_call_s)
        yield "In all", f"{format_time(result.time_s)} for {counted(result.repeat, 'call')}"


def error_text(result: Result) -> str:
    """How many errors a run has, and which. It is empty if there are none."""
    errors = [found for found in result.diagnostics if found.severity == "error"]
    names = [x.id + f" at line {x.position.line}" * bool(x.position.line) for x in errors]
    if len(names) > _MOST_ERRORS:
        names[_MOST_ERRORS:] = [f"and {len(names) - _MOST_ERRORS:,} more"]
    return f"{len(errors):,}, so the program is wrong: {', '.join(names)}" * bool(errors)


def hidden_share(offload: OffloadReport) -> float | None:
    """The share of the time with a transfer in which something computes, if there are any."""
    split = offload.split
    whole = split and split.transfer_s + split.hidden_transfer_s
    return split.hidden_transfer_s / whole if split and whole else None


def hidden_text(offload: OffloadReport) -> str:
    if not offload.split or (share := hidden_share(offload)) is None:
        return ""
    whole = format_time(offload.split.transfer_s + offload.split.hidden_transfer_s)
    return f"{whole}, {share_text(share)} hidden behind computing"


def _paid_once(offload: OffloadReport) -> str:
    """Names what a first call pays and a warm one does not."""
    first, warm = offload.first_call_split, offload.split
    if not (first and warm):
        return "start-up"
    parts = {
        "start-up": first.startup_s,
        "allocation": first.allocation_s - warm.allocation_s,
        "transfers": first.transfer_s - warm.transfer_s,
    }
    least = _WORTH_NAMING * (first.compute_s + first.transfer_s + first.allocation_s)
    named = (f"{format_time(x)} of {name}" for name, x in parts.items() if x > least)
    return " and ".join(named) or "start-up"


def _timed(result: Result) -> str:
    if result.is_program:
        return "the program, without start-up"
    if result.offload.resident:
        return "a warm call, with the data already on the card"
    return "a warm call, transfers included" if result.offload.timeline else "a warm call"


def _check(check: Check) -> str:
    status = check.status.upper() if check.status == "mismatch" else check.status
    size = ", ".join(f"{name}={value}" for name, value in check.params.items())
    return f"{status} at {size}: {check.detail}" if size else f"{status}: {check.detail}"


def _loops(loops: tuple[LoopReport, ...]) -> list[str]:
    if not loops:
        return []
    header = ["Loops", "time", "threads", "SIMD", "lanes active"]
    heading, *rows = table([header, *map(_loop_row, loops)], "<><<>")
    lines = [heading]
    for loop, row in zip(loops, rows, strict=True):
        reason = "" if loop.reason == "vectorized" else loop.reason  # the row says that much
        lines += [row, *wrapped(reason, "  " * (loop.depth + 3))]
    return lines


def loop_name(loop: LoopReport) -> str:
    return f"{loop.function}, line {loop.line}" + " (host)" * loop.on_host


def _loop_row(loop: LoopReport) -> list[str]:
    return [
        f"{'  ' * (loop.depth + 1)}{loop_name(loop)}",
        format_time(loop.time_s),
        "parallel" if loop.parallel else "-",
        f"{loop.vector_length} lanes" if loop.vectorized else "no",
        f"{loop.mask_utilization:.0%}" if loop.vectorized else "-",
    ]


def function_rows(functions: Sequence[FunctionReport]) -> list[list[str]]:
    """A header, and the functions in their order, which puts the most time of their own first."""
    rows = [
        [
            f"{x.name}, line {x.line}" if x.line else f"{x.name} (library)",
            f"{x.calls:,}",
            format_time(x.self_time_s),
            format_time(x.time_s),
        ]
        for x in functions
    ]
    return [["Functions", "calls", "own time", "with callees"], *rows]


def _functions(functions: Sequence[FunctionReport]) -> list[str]:
    if len(functions) < 2:
        return []
    header, *rows = function_rows(functions[:_MOST_FUNCTIONS])
    lines = table([header, *([f"  {name}", *cells] for name, *cells in rows)], "<>>>")
    if rest := functions[_MOST_FUNCTIONS:]:
        seconds = format_time(sum(x.self_time_s for x in rest))
        lines.append(f"  and {len(rest):,} more, with {seconds} of their own; --json has them all")
    return lines


def assumption_facts(assumptions: tuple[Assumption, ...]) -> Facts:
    names = defaultdict(list)
    for one in assumptions:
        names["Assumed" if one.kind == "parameter" else "Untested", one.reason].append(one.name)
    for (kind, reason), own in names.items():
        yield kind, f"{', '.join(own)}: {reason}"


def range_facts(result: Result) -> Facts:
    for reason in result.uncertainty.reasons if result.uncertainty else ():
        kind, _, text = reason.partition(": ")
        yield (
            ("Compiler", f"unknown: {text}")
            if kind == UNKNOWN_COMPILER
            else (kind.capitalize(), text)
        )


def placement_facts(placement: ThreadPlacement) -> Facts:
    loads = Counter(placement.cores)
    if not loads:
        return
    cores_by_load = sorted(Counter(loads.values()).items(), reverse=True)
    sharing = ", ".join(
        f"{counted(threads, 'thread')} {'each ' * (cores > 1)}on {counted(cores, 'core')}"
        for threads, cores in cores_by_load
    )
    threads = counted(len(placement.cores), "thread")
    yield "Team", f"{threads} on {len(loads)} of {placement.machine_cores} cores"
    yield "Sharing", sharing
    yield "Affinity", placement.affinity
    yield "Schedule", placement.schedule


def split_facts(offload: OffloadReport) -> Facts:
    if not (split := offload.split):
        return
    transfer = format_time(split.transfer_s)
    if hidden := split.hidden_transfer_s:
        share = share_text(hidden_share(offload) or 0)
        transfer += f", and {format_time(hidden)} more ({share}) hidden behind computing"
    elif split.transfer_s:
        transfer += ", none of it hidden behind computing"
    yield "Start-up", format_time(split.startup_s)
    yield "Allocation", format_time(split.allocation_s)
    yield "Transfer", transfer
    yield "Compute", format_time(split.compute_s)
    yield "Launch", format_time(split.launch_s)
    yield "Idle", format_time(split.idle_s)


def data_facts(result: Result) -> Facts:
    if result.flops is not None and result.bytes is not None and result.counts:
        work = f"{result.flops:,} flops and {format_bytes(result.bytes)} of operands"
        yield "All code" if result.is_program else "A call", f"{work}, {_COUNTS[result.counts]}"
    if result.memory:
        yield "Memory mode", result.memory
    if result.traffic:
        levels = ", ".join(f"{name} {format_bytes(size)}" for name, size in result.traffic.items())
        yield "Traffic", levels if result.is_program else f"{levels} in a warm call"
    offload = result.offload
    if offload.chunks and offload.buffers:
        yield "Offload", f"{counted(offload.chunks, 'chunk')}, {counted(offload.buffers, 'buffer')}"
    if offload.to_card_bytes or offload.to_host_bytes:
        calls = f" in {result.repeat:,} calls" if result.repeat > 1 else ""
        sent, returned = format_bytes(offload.to_card_bytes), format_bytes(offload.to_host_bytes)
        yield "Link", f"{sent} to the card and {returned} back{calls}"


def bound_text(bound: str) -> str:
    return f"{bound}: {_BOUNDS.get(bound, f'the rate at which {bound} supplies data')}"
